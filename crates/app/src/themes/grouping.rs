//! From failures and their vectors to titled themes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rehearsal_core::preview;
use rehearsal_report::{cluster, similarity};

use super::failure::Failure;
use super::{Theme, ThemeCheck, ThemeExample};

const MOST_THEMES: usize = 8;
/// A failure less like its group's centre than this is a leftover.
const LEAST_LIKENESS: f32 = 0.55;

/// The themes, and the leftovers.
pub(super) fn group(failures: &[Failure], vectors: &[Vec<f32>]) -> (Vec<Theme>, Vec<ThemeExample>) {
    // Trials that fail word for word alike are one point, or each set of them would look like a theme.
    let mut copies = BTreeMap::<Vec<&str>, Vec<usize>>::new();
    for (at, failure) in failures.iter().enumerate() {
        copies.entry(failure.texts().map(|(_, text)| text).collect()).or_default().push(at);
    }
    let copies: Vec<_> = copies.into_values().collect();
    let points: Vec<_> = copies.iter().map(|same| vectors[same[0]].clone()).collect();

    let (mut themes, mut leftovers) = (Vec::new(), Vec::new());
    for found in cluster(&points, MOST_THEMES) {
        let centre = found.centre(&points);
        let fits = |point: &usize| similarity(&points[*point], &centre) >= LEAST_LIKENESS;
        let (near, far): (Vec<usize>, Vec<usize>) = found.members.into_iter().partition(fits);
        // One of each wording comes first, so that the first examples differ.
        let firsts = near.iter().map(|&point| &copies[point][0]);
        let members = firsts.chain(near.iter().flat_map(|&point| &copies[point][1..]));
        let members: Vec<_> = members.copied().collect();
        match members.len() {
            0 | 1 => leftovers.extend(members),
            _ => themes.push(theme(members.iter().map(|&at| &failures[at]))),
        }
        leftovers.extend(far.into_iter().flat_map(|point| copies[point].iter().copied()));
    }
    themes.sort_by_key(|theme| Reverse(theme.count));
    for at in 0..themes.len() {
        themes[at].title = title(&themes, at);
    }
    leftovers.sort_unstable();
    (themes, leftovers.into_iter().map(|at| failures[at].example()).collect())
}

fn theme<'a>(members: impl Iterator<Item = &'a Failure> + Clone) -> Theme {
    let mut counts = BTreeMap::new();
    for fault in members.clone().flat_map(|it| &it.faults) {
        *counts.entry((&fault.check, &fault.kind)).or_insert(0) += 1;
    }
    let checks = counts.into_iter();
    let mut checks: Vec<_> = checks
        .map(|((check, kind), count)| ThemeCheck {
            check: check.clone(),
            kind: kind.clone(),
            count,
        })
        .collect();
    checks.sort_by_key(|check| Reverse(check.count));
    let examples: Vec<_> = members.map(Failure::example).collect();
    Theme { title: String::new(), count: examples.len() as u64, checks, examples }
}

/// The check, where it is true of the whole theme and of no other. Otherwise the most typical
/// reason, and for want of one the most typical reply.
fn title(themes: &[Theme], at: usize) -> String {
    let Theme { count, checks, examples, .. } = &themes[at];
    let involves = |theme: &&Theme, check: &str| theme.checks.iter().any(|it| it.check == check);
    let own = checks.iter().find(|it| {
        let is_alone = themes.iter().filter(|theme| involves(theme, &it.check)).count() == 1;
        it.count == *count && is_alone && !it.check.is_empty()
    });
    let by_check = own.map(|it| format!("Failed: {}", preview(&it.check)));
    // A few explained verdicts do not speak for a theme whose typical ones are unexplained.
    let typical = || examples.iter().take(5);
    let by_reason =
        typical().filter(|it| !it.reason.is_empty()).map(|it| first_sentence(&it.reason));
    let by_reply = typical().filter(|it| !it.reply.is_empty());
    let by_reply = by_reply.map(|it| format!("Replies such as “{}”", it.reply));
    let is_free = |title: &String| themes[..at].iter().all(|other| other.title != *title);
    let title = by_check.into_iter().chain(by_reason).chain(by_reply).find(is_free);
    title.unwrap_or_else(|| format!("Failures like that of {}", preview(&examples[0].case)))
}

fn first_sentence(text: &str) -> String {
    /// A full stop sooner than this is more likely an abbreviation's, or ends a bare "No".
    const LEAST_BYTES: usize = 30;
    let end = text.match_indices(". ").map(|(at, _)| at + 1).find(|&at| at >= LEAST_BYTES);
    preview(&text[..end.unwrap_or(text.len())])
}
