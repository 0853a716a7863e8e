//! Finds the cases that two sides both played, unchanged and to a verdict.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use rehearsal_core::{Case, Judgment, Outcome, Plan, SuiteSetup, TargetSpec, TrialResult};

use super::{Contender, PlayedSuite, SkipReason, SkippedCase};
use crate::Counts;
use crate::groups::grouped;

/// A case's name, persona and augmenter.
type Key<'a> = (&'a str, Option<&'a str>, Option<&'a str>);

/// One side's trials of a case. There is at least one.
pub(super) struct Trials<'a>(pub Vec<&'a TrialResult>);

pub(super) struct Pair<'a> {
    pub suite_index: u32,
    pub suite: &'a str,
    pub before: Trials<'a>,
    pub after: Trials<'a>,
}

type Likeness<'a> = &'a dyn Fn(&SuiteSetup, &SuiteSetup) -> bool;

/// The positions of the suites that are the same on both sides. A suite may have been moved or
/// renamed, and two lone suites are taken to be the same, since they were given to be compared.
pub fn matching_suites(before: &Contender, after: &Contender) -> Vec<(usize, usize)> {
    let are_lone = before.suites.len() == 1 && after.suites.len() == 1;
    let likenesses: [Likeness<'_>; 3] = [
        &|a, b| a.suite_name() == b.suite_name() && a.path == b.path,
        &|a, b| a.suite_name() == b.suite_name(),
        &|a, b| a.path == b.path || are_lone,
    ];
    let mut matches: Vec<(usize, usize)> = Vec::new();
    for are_alike in likenesses {
        for (new, suite) in after.suites.iter().enumerate() {
            let fits = |old: &usize| {
                are_alike(&before.suites[*old].setup, &suite.setup)
                    && matches.iter().all(|taken| taken.0 != *old && taken.1 != new)
            };
            let found = (0..before.suites.len()).find(fits);
            matches.extend(found.map(|old| (old, new)));
        }
    }
    matches.sort_by_key(|(_, new)| *new);
    matches
}

pub(super) fn pair<'a>(
    before: &'a Contender,
    after: &'a Contender,
) -> (Vec<Pair<'a>>, Vec<SkippedCase>) {
    let (mut pairs, mut skipped) = (Vec::new(), Vec::new());
    let mut skip = |suite: &PlayedSuite, (case, persona, augmenter): Key, reason| {
        let why = match reason {
            SkipReason::OnlyBefore => format!("only in {}", before.name),
            SkipReason::OnlyAfter => format!("only in {}", after.name),
            SkipReason::CaseChanged => "the case was edited".to_owned(),
            SkipReason::ChecksChanged => "graded by other checks".to_owned(),
            SkipReason::Errors => "errors left a side without a verdict".to_owned(),
            SkipReason::NoVerdict => "not played or not checked on a side".to_owned(),
        };
        skipped.push(SkippedCase {
            suite: suite.setup.suite_name().to_owned(),
            case: case.to_owned(),
            persona: persona.map(str::to_owned),
            augmenter: augmenter.map(str::to_owned),
            reason,
            why,
        });
    };
    let matches = matching_suites(before, after);
    for (&(old, new), suite_index) in matches.iter().zip(0..) {
        let (old, new) = (&before.suites[old], &after.suites[new]);
        let scripts = Script::of(old).zip(Script::of(new));
        let old_cases = cases(old);
        let order: Vec<_> = old_cases.iter().map(|(key, _)| *key).collect();
        let mut unmatched: HashMap<_, _> = old_cases.into_iter().collect();
        for (key, after) in cases(new) {
            let Some(before) = unmatched.remove(&key) else {
                skip(new, key, SkipReason::OnlyAfter);
                continue;
            };
            let pair = Pair { suite_index, suite: new.setup.suite_name(), before, after };
            match scripts.as_ref().and_then(|it| pair.edit(it)).or_else(|| pair.obstacle()) {
                Some(reason) => skip(new, key, reason),
                None => pairs.push(pair),
            }
        }
        for key in order.into_iter().filter(|key| unmatched.contains_key(key)) {
            skip(old, key, SkipReason::OnlyBefore);
        }
    }
    let (olds, news): (Vec<_>, Vec<_>) = matches.into_iter().unzip();
    for (side, matched, reason) in
        [(before, olds, SkipReason::OnlyBefore), (after, news, SkipReason::OnlyAfter)]
    {
        for (_, suite) in side.suites.iter().enumerate().filter(|(at, _)| !matched.contains(at)) {
            cases(suite).into_iter().for_each(|(key, _)| skip(suite, key, reason));
        }
    }
    (pairs, skipped)
}

fn cases(suite: &PlayedSuite) -> Vec<(Key<'_>, Trials<'_>)> {
    let keyed = suite.results.iter().map(|result| {
        let trial = &result.trial;
        ((trial.case.as_str(), trial.persona.as_deref(), trial.augmenter.as_deref()), result)
    });
    grouped(keyed).into_iter().map(|(key, trials)| (key, Trials(trials))).collect()
}

/// The variables that have one value in every case. They are part of the chatbot's prompt rather
/// than of any case's situation.
pub fn shared_variables(plan: &Plan) -> BTreeSet<&String> {
    // Deleting a case's conversations leaves it in the plan, blank.
    let is_blank = |it: &Case| it.history.is_empty() && it.inputs.is_empty() && it.user.is_none();
    let cases = || plan.cases.iter().filter(|case| !is_blank(case));
    let first = cases().take(1).flat_map(|case| &case.variables);
    let shared =
        first.filter(|(name, value)| cases().all(|it| it.variables.get(*name) == Some(*value)));
    shared.map(|(name, _)| name).collect()
}

/// The cases as they were written.
struct Script<'a> {
    plan: &'a Plan,
    shared: BTreeSet<&'a String>,
}

impl<'a> Script<'a> {
    fn of(suite: &'a PlayedSuite) -> Option<Self> {
        let plan = suite.plan.as_ref().filter(|plan| plan.target != TargetSpec::Recorded)?;
        Some(Self { plan, shared: shared_variables(plan) })
    }

    fn case(&self, trials: &Trials) -> Option<&'a Case> {
        self.plan.cases.get(trials.0[0].trial.case_index as usize)
    }
}

impl<'a> Pair<'a> {
    pub fn cluster(&self) -> (u32, &'a str) {
        (self.suite_index, &self.after.0[0].cluster)
    }

    fn edit(&self, (before, after): &(Script, Script)) -> Option<SkipReason> {
        let (old, new) = (before.case(&self.before)?, after.case(&self.after)?);
        let is_own = |name: &String| {
            (old.variables.contains_key(name) && !before.shared.contains(name))
                || (new.variables.contains_key(name) && !after.shared.contains(name))
        };
        let [old_variables, new_variables] = [old, new].map(|case| {
            case.variables.iter().filter(|(name, _)| is_own(name)).collect::<BTreeMap<_, _>>()
        });
        let says_the_same =
            (&old.history, &old.inputs, &old.user) == (&new.history, &new.inputs, &new.user);
        if !says_the_same || old_variables != new_variables {
            return Some(SkipReason::CaseChanged);
        }
        let holds = |a: &Case, b: &Case| a.checks.iter().all(|check| b.checks.contains(check));
        (!holds(old, new) || !holds(new, old)).then_some(SkipReason::ChecksChanged)
    }

    fn obstacle(&self) -> Option<SkipReason> {
        let mut sides = [&self.before, &self.after].into_iter();
        match sides.find(|trials| trials.counts().trials == 0) {
            Some(trials) if trials.count(Outcome::Error) > 0 => Some(SkipReason::Errors),
            Some(_) => Some(SkipReason::NoVerdict),
            // Judging a run again can add checks that its plan does not hold.
            None => {
                (self.before.checks() != self.after.checks()).then_some(SkipReason::ChecksChanged)
            }
        }
    }
}

impl<'a> Trials<'a> {
    pub fn with(&self, outcome: Outcome) -> impl Iterator<Item = &'a TrialResult> {
        self.0.iter().copied().filter(move |result| result.outcome == Some(outcome))
    }

    pub fn count(&self, outcome: Outcome) -> u64 {
        self.with(outcome).count() as u64
    }

    pub fn counts(&self) -> Counts {
        self.0.iter().filter_map(|result| result.outcome).map(Counts::from).sum()
    }

    pub fn judgments(&self) -> impl Iterator<Item = &'a Judgment> {
        self.0.iter().copied().flat_map(|result| Judgment::deciding(&result.judgments))
    }

    fn checks(&self) -> BTreeSet<(&'a str, &'a str)> {
        self.judgments().map(|it| (it.kind.as_str(), it.check.as_str())).collect()
    }
}
