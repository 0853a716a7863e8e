//! What else than the chatbot could be behind a difference, or could hide one.

use std::collections::BTreeSet;

use rehearsal_core::{Judgment, ModelSpec, Outcome, TargetSpec};

use super::pairing::{Pair, Trials, matching_suites};
use super::{Contender, SkippedCase};
use crate::counted;

pub(super) fn caveats(
    before: &Contender,
    after: &Contender,
    pairs: &[Pair],
    skipped: &[SkippedCase],
) -> Vec<String> {
    let mut warnings = Vec::from_iter(judges(pairs));
    for (old, new) in matching_suites(before, after) {
        let (old, new) = (&before.suites[old], &after.suites[new]);
        warnings.extend(tester("simulator", &old.setup.simulator, &new.setup.simulator));
        warnings.extend(tester("generator", &old.setup.generator, &new.setup.generator));
    }
    for side in [before, after] {
        let name = &side.name;
        if side.errors() > 0 {
            warnings.push(format!(
                "{} in {name} counted neither as a pass nor as a failure. A chatbot that \
                 breaks where it would fail looks better than it is.",
                counted(side.errors(), "error")
            ));
        }
        for suite in &side.suites {
            if !suite.is_finished {
                warnings.push(format!("The comparison is partial, for {name} is not finished."));
            }
            if let Some(run) = &suite.failures_of {
                warnings.push(format!(
                    "Only the cases that failed in run {run} were played in {name}. Some pass by \
                     luck on a second try, so against that run it looks better than it is."
                ));
            }
            if suite.plan.as_ref().is_none_or(|plan| plan.target == TargetSpec::Recorded) {
                warnings.push(format!(
                    "Cases are paired by name and checks, for {name} does not say how they were \
                     written. A case whose messages were edited is not noticed."
                ));
            }
        }
    }
    let overruled = |side: for<'a, 'b> fn(&'a Pair<'b>) -> &'a Trials<'b>| {
        pairs.iter().flat_map(|pair| &side(pair).0).filter(|it| it.is_overruled()).count()
    };
    let (old, new) = (overruled(|pair| &pair.before), overruled(|pair| &pair.after));
    if old != new {
        warnings.push(format!(
            "Labels overruled {old} of the outcomes in {} and {new} in {}. Review both alike, or \
             the review itself makes a difference.",
            before.name, after.name
        ));
    }
    if !pairs.is_empty() && skipped.len() > pairs.len() {
        warnings
            .push("Most cases are left out, so the verdict speaks only for the rest.".to_owned());
    }
    let mut seen = BTreeSet::new();
    warnings.retain(|warning| seen.insert(warning.clone()));
    warnings
}

/// Goes by the verdicts, since a run may have been judged again.
fn judges(pairs: &[Pair]) -> Option<String> {
    let [old, new] = [true, false].map(|is_before| {
        let trials = pairs.iter().map(|pair| if is_before { &pair.before } else { &pair.after });
        let verdicts = trials.flat_map(Trials::judgments).filter(|it| it.outcome != Outcome::Error);
        verdicts.filter(|it| it.judge.is_some()).collect::<Vec<_>>()
    });
    let all = |verdicts: &[&Judgment], field: fn(&Judgment) -> Option<&String>| {
        verdicts.iter().filter_map(|it| field(it)).cloned().collect::<BTreeSet<_>>()
    };
    let [was, is] =
        [&old, &new].map(|side| Vec::from_iter(all(side, |it| it.judge.as_ref())).join(", "));
    let [old, new] = [&old, &new].map(|side| all(side, |it| it.fingerprint.as_ref()));
    let change = if was != is {
        let [was, is] = [&was, &is].map(|names| if names.is_empty() { "none" } else { names });
        format!("from {was} to {is}")
    } else if !old.is_subset(&new) && !new.is_subset(&old) {
        format!("({is} has other weights, settings or prompts, or another address)")
    } else {
        return None;
    };
    Some(format!(
        "The judge changed {change}. A difference may be the judge's and not the chatbot's; judge \
         both runs again with one judge."
    ))
}

fn tester(role: &str, before: &Option<ModelSpec>, after: &Option<ModelSpec>) -> Option<String> {
    let (old, new) = before.as_ref().zip(after.as_ref()).filter(|(old, new)| old != new)?;
    let change = match old.to_string() == new.to_string() {
        true => "its settings".to_owned(),
        false => format!("from {old} to {new}"),
    };
    Some(format!("The {role} changed {change}, so the chatbot met other users."))
}
