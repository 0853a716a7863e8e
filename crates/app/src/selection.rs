//! Narrows a prepared run to some of its cases: by name, by an earlier run's failures, or by shard.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

use rehearsal_core::{Case, Plan, RunId, preview};
use rehearsal_store::{Part, Shard};
use serde::Deserialize;
use ts_rs::TS;

use crate::runs::require_cases;
use crate::{App, Error, ErrorCode, PreparedRun, Result, files};

/// The names that a message offers when a pattern matches none.
const MOST_NAMES: usize = 5;

/// A case is run if it meets all that is given here.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, TS)]
#[serde(default)]
pub struct Selection {
    /// Names of cases, or of matrices, in any letter case. `*` stands for any text.
    pub cases: Vec<String>,
    /// A run's id, or `latest`.
    pub failures_of: Option<String>,
    /// Which shard, from 1, of how many.
    pub shard: Option<(u32, u32)>,
}

impl App {
    /// Leaves only the selected cases, brings the forecast up to date, and notes what is left out.
    pub async fn narrow(&self, prepared: &mut PreparedRun, selection: &Selection) -> Result<()> {
        if *selection == Selection::default() {
            return Ok(());
        }
        require_cases(prepared)?;
        let whole = conversations(&prepared.plans);
        let mut part = Part { cases: selection.cases.clone(), ..Part::default() };
        keep_named(&mut prepared.plans, &selection.cases)?;
        if let Some(run) = &selection.failures_of {
            part.failures_of = Some(self.keep_failures(prepared, run)?);
        }
        drop_empty_suites(prepared);
        let filtered = filter_warning(&part, conversations(&prepared.plans), whole);
        if let Some((index, count)) = selection.shard {
            part.shard = Some(keep_shard(&mut prepared.plans, index, count)?);
        }

        self.forecast_again(prepared).await?;
        for warning in filtered.into_iter().chain(part.shard.as_ref().map(shard_warning)) {
            prepared.forecast.warnings.push(warning.clone());
            prepared.forecast.caveats.push(warning);
        }
        prepared.part = Some(part);
        Ok(())
    }

    fn keep_failures(&self, prepared: &mut PreparedRun, name: &str) -> Result<RunId> {
        let run = self.store().find_run(name)?;
        let mut tallies = self.store().tallies(&run.id)?;
        let has_errors = tallies.iter().any(|tally| tally.errors > 0);
        tallies.retain(|tally| tally.failed > 0);
        if tallies.is_empty() {
            let cure = format!(
                "; try its errors again (command line: `rehearsal resume {} --retry-errors`)",
                run.id
            );
            let cure = if has_errors { cure.as_str() } else { ", so there is nothing to run" };
            return Err(Error::input(format!("no case failed in run {}{cure}", run.id)));
        }
        for (plan, setup) in prepared.plans.iter_mut().zip(&prepared.setups) {
            // A suite that has moved is known by its name. What failed in one variant is played by all.
            let by_path = run.suites.iter().find(|suite| suite.path == setup.path);
            let by_name = || run.suites.iter().find(|it| it.suite_name() == setup.suite_name());
            let path = by_path.or_else(by_name).map(|suite| &suite.path);
            let own =
                tallies.iter().filter(|it| Some(&run.suites[it.suite_index as usize].path) == path);
            let failed: HashSet<_> = own
                .map(|tally| (tally.case.clone(), tally.persona.clone(), tally.augmenter.clone()))
                .collect();
            plan.cases.retain(|case| {
                let augmenter = case.augmenter.as_ref().map(|augmenter| augmenter.label());
                failed.contains(&(case.name.clone(), case.persona().map(str::to_owned), augmenter))
            });
        }
        match conversations(&prepared.plans) {
            0 => Err(Error::input(format!(
                "none of the cases that failed in run {} is among these; it was a run of {}",
                run.id, run.name
            ))),
            _ => Ok(run.id),
        }
    }
}

fn conversations(plans: &[Plan]) -> u64 {
    plans.iter().map(Plan::conversations).sum()
}

fn keep_named(plans: &mut [Plan], patterns: &[String]) -> Result<()> {
    let is_named = |case: &Case, pattern: &str| {
        std::iter::once(&case.name).chain(&case.parent).any(|name| matches(pattern, name))
    };
    let all = || plans.iter().flat_map(|plan| &plan.cases);
    if let Some(idle) = patterns.iter().find(|it| !all().any(|case| is_named(case, it))) {
        let mut seen = HashSet::new();
        let names = all().map(|case| case.parent.as_ref().unwrap_or(&case.name));
        let names = names.filter(|name| seen.insert(*name)).take(MOST_NAMES);
        let names: Vec<_> = names.map(|name| format!("\"{}\"", preview(name))).collect();
        return Err(Error::input(format!(
            "no case is named \"{idle}\"; use a name such as {}, where * stands for any text",
            names.join(", ")
        )));
    }
    for plan in plans.iter_mut().filter(|_| !patterns.is_empty()) {
        plan.cases.retain(|case| patterns.iter().any(|pattern| is_named(case, pattern)));
    }
    Ok(())
}

/// Only `*` is special, because the names of a matrix's cells hold brackets.
fn matches(pattern: &str, name: &str) -> bool {
    let (pattern, name) = (pattern.trim().to_lowercase(), name.trim().to_lowercase());
    let Some((first, others)) = pattern.split_once('*') else { return pattern == name };
    let (middle, last) = others.rsplit_once('*').unwrap_or(("", others));
    let between = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    between
        .and_then(|text| {
            middle.split('*').try_fold(text, |rest, piece| Some(rest.split_once(piece)?.1))
        })
        .is_some()
}

fn drop_empty_suites(prepared: &mut PreparedRun) {
    for index in (0..prepared.plans.len()).rev() {
        if prepared.plans[index].cases.is_empty() {
            prepared.plans.remove(index);
            prepared.setups.remove(index);
            prepared.forecast.suites.remove(index);
        }
    }
}

/// Deals the cases out, the largest first, each to the shard that has the least so far. A case's
/// personas, augmenters and trials stay together, because a report compares them.
fn keep_shard(plans: &mut [Plan], index: u32, count: u32) -> Result<Shard> {
    if !(1..=count).contains(&index) {
        return Err(Error::input(format!(
            "there is no shard {index} of {count}; they count from 1"
        )));
    }
    let (mut known, mut sizes) = (HashMap::new(), Vec::<u64>::new());
    let mut groups = Vec::new();
    for (suite, plan) in plans.iter().enumerate() {
        let own = plan.cases.iter().map(|case| {
            let group = *known.entry((suite, &case.name)).or_insert(sizes.len());
            sizes.resize(sizes.len().max(group + 1), 0);
            sizes[group] += u64::from(plan.trials);
            group
        });
        groups.push(own.collect::<Vec<_>>());
    }
    if sizes.len() < count as usize {
        let cases = sizes.len();
        return Err(Error::input(format!(
            "{count} shards are more than there are cases to share; use at most {cases}"
        )));
    }
    let mut largest_first: Vec<_> = (0..sizes.len()).collect();
    largest_first.sort_by_key(|group| Reverse(sizes[*group]));
    let mut loads: BinaryHeap<_> = (1..=count).map(|shard| Reverse((0, shard))).collect();
    let mut is_ours = vec![false; sizes.len()];
    for group in largest_first {
        if let Some(mut lightest) = loads.peek_mut() {
            let Reverse((load, shard)) = &mut *lightest;
            *load += sizes[group];
            is_ours[group] = *shard == index;
        }
    }

    let digest = digest(plans)?;
    let keep = |(plan, groups): (&mut Plan, Vec<usize>)| {
        let all = (0..).zip(std::mem::take(&mut plan.cases));
        let (positions, cases) = all.filter(|(at, _)| is_ours[groups[*at as usize]]).unzip();
        plan.cases = cases;
        positions
    };
    let positions = plans.iter_mut().zip(groups).map(keep).collect();
    Ok(Shard { index, count, digest, positions, deleted: Vec::new() })
}

fn digest(plans: &[Plan]) -> Result<String> {
    let cases: Vec<_> = plans.iter().map(|plan| &plan.cases).collect();
    let unwritable = |problem| Error::new(ErrorCode::Storage, format!("cannot shard: {problem}"));
    Ok(files::revision(&serde_json::to_vec(&cases).map_err(unwritable)?))
}

fn filter_warning(part: &Part, kept: u64, whole: u64) -> Option<String> {
    let names: Vec<_> = part.cases.iter().map(|pattern| format!("\"{pattern}\"")).collect();
    let named = (!names.is_empty()).then(|| format!(" named {}", names.join(" or ")));
    let failed = part.failures_of.as_ref().map(|run| format!(" that failed in run {run}"));
    let which: String = named.into_iter().chain(failed).collect();
    (kept < whole).then(|| {
        format!(
            "Only the cases{which} are selected ({kept} of {whole} conversations), so the rate is \
             not that of the whole suite."
        )
    })
}

pub(crate) fn shard_warning(Shard { index, count, .. }: &Shard) -> String {
    format!(
        "This is only shard {index} of {count}. Merge them all to make one run \
         (command line: `rehearsal merge`)."
    )
}

/// What a run's name gains, so that a list of runs tells a part from a whole.
pub(crate) fn suffix(part: Option<&Part>) -> String {
    match part {
        None => String::new(),
        Some(Part { shard: Some(Shard { index, count, .. }), .. }) => {
            format!(" (shard {index}/{count})")
        }
        Some(Part { failures_of: Some(run), .. }) => format!(" (failures of {run})"),
        Some(_) => " (selected cases)".to_owned(),
    }
}
