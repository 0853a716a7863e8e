//! Judges side by side: the figures first, and last what they come to.

use console::style;
use rehearsal_app::{
    Comparison, Concord, Disagreement, Effort, JudgeComparison, JudgePair, PairedTest,
    ProbabilityCurve, Reviewers, kappa_text,
};
use rehearsal_core::{RunId, preview};

use super::agreement::{self, share};
use super::conversation::badge;
use super::joined;
use crate::output::{cell, counted, dollars, inert, interval, percent, table};

/// Beyond these, criteria would flood the terminal. The JSON has them all.
const MOST_CRITERIA: usize = 20;

pub fn in_full(all: &JudgeComparison) -> String {
    let mut sections = Vec::new();
    for criterion in all.criteria.iter().take(MOST_CRITERIA) {
        sections.push(title(&preview(&criterion.check)));
        sections.extend(figures(&criterion.comparison));
        sections.push(inert(&criterion.comparison.advice.sentence));
    }
    let unlisted = all.criteria.len().saturating_sub(MOST_CRITERIA) as u64 + all.minor_criteria;
    if !all.criteria.is_empty() || unlisted > 0 {
        sections.push(title("All criteria"));
    }
    sections.extend((unlisted > 0).then(|| format!("{unlisted} of them are not shown apart.")));
    sections.extend(figures(&all.overall));
    sections.extend(all.overall.calibration.iter().map(calibration));
    sections.extend(disagreements(&all.overall, !all.criteria.is_empty() || unlisted > 0));
    sections.push(inert(&all.overall.advice.sentence));
    joined(&sections)
}

/// For the end of a run's report.
pub fn in_brief(all: &JudgeComparison, run: &RunId) -> String {
    let mut sections = figures(&all.overall);
    let has_rivals = all.overall.advice.candidate.is_some();
    for criterion in all.criteria.iter().take(MOST_CRITERIA).filter(|_| has_rivals) {
        let sentence = inert(&criterion.comparison.advice.sentence);
        sections.push(format!("{}\n{sentence}", style(cell(&criterion.check)).dim()));
    }
    let sentence = inert(&all.overall.advice.sentence);
    sections.push(format!("{sentence}\nSee the disagreements with: rehearsal judges {run}"));
    joined(&sections)
}

fn title(text: &str) -> String {
    style(format!("== {}", inert(text))).bold().to_string()
}

fn titled(heading: &str, body: &str) -> String {
    format!("{}\n{body}", style(inert(heading)).bold())
}

fn figures(comparison: &Comparison) -> Vec<String> {
    let Comparison { judges, agreement, left_out, pairs, reviewers, .. } = comparison;
    let sections = [
        efforts(judges),
        agreement::with_labels(agreement, Some(left_out)),
        between_judges(pairs),
        tests(pairs),
        reviewers.as_ref().map(between_reviewers),
    ];
    sections.into_iter().flatten().collect()
}

fn efforts(judges: &[Effort]) -> Option<String> {
    let row = |it: &Effort| {
        let seconds = match it.seconds_per_verdict {
            Some(seconds) if seconds < 0.005 => "under 0.01".to_owned(),
            Some(seconds) => format!("{seconds:.2}"),
            None if it.cached > 0 && it.cached == it.verdicts => "unknown (cached)".to_owned(),
            None => "unknown".to_owned(),
        };
        [
            inert(&it.judge),
            it.verdicts.to_string(),
            it.passes.to_string(),
            it.errors.to_string(),
            seconds,
            dollars(it.cost_per_verdict),
            dollars(it.cost_per_verdict.map(|cost| cost * 1000.0)),
        ]
    };
    let columns =
        ["JUDGE", "VERDICTS", "PASSES", "ERRORS", "SECONDS EACH", "COST EACH", "PER 1,000"];
    let rows: Vec<_> = judges.iter().map(row).collect();
    (!rows.is_empty()).then(|| table(columns, &rows))
}

fn concord(first: &str, second: &str, both: &Concord) -> [String; 5] {
    let name = |name: &str| if name.is_empty() { "(unnamed)".to_owned() } else { cell(name) };
    [
        name(first),
        name(second),
        share(both.agreement, both.agreed, both.n),
        interval(both.agreement_interval),
        kappa_text(both.kappa, both.kappa_interval),
    ]
}

const CONCORD: [&str; 5] = ["FIRST", "SECOND", "AGREE", "95% INTERVAL", "KAPPA"];

fn between_judges(pairs: &[JudgePair]) -> Option<String> {
    let rows: Vec<_> = pairs.iter().map(|it| concord(&it.first, &it.second, &it.concord)).collect();
    let on_ratings = |it: &JudgePair| {
        let (first, second, kappa) = (&it.first, &it.second, it.weighted_kappa?);
        Some(inert(&format!(
            "On ratings, {first} and {second} have a weighted kappa of {kappa:.2}.\n"
        )))
    };
    let body = table(CONCORD, &rows) + &pairs.iter().filter_map(on_ratings).collect::<String>();
    (!rows.is_empty()).then(|| titled("Agreement with each other", &body))
}

fn tests(pairs: &[JudgePair]) -> Option<String> {
    let row = |pair: &JudgePair| {
        let test: &PairedTest = pair.test.as_ref()?;
        let points = |share: f64| format!("{:+.1}", share * 100.0);
        let range = test
            .difference_interval
            .map(|[low, high]| format!(" ({} to {})", points(low), points(high)));
        Some([
            cell(&pair.first),
            cell(&pair.second),
            test.labels.to_string(),
            format!("{} / {}", test.only_first_right, test.only_second_right),
            points(test.difference) + &range.unwrap_or_default(),
            if test.adjusted_p < 0.001 {
                "<0.001".to_owned()
            } else {
                format!("{:.3}", test.adjusted_p)
            },
            test.better.as_ref().map_or("no clear difference".to_owned(), |judge| cell(judge)),
        ])
    };
    let columns =
        ["FIRST", "SECOND", "LABELS", "ALONE RIGHT", "SECOND GAINS, POINTS", "P", "BETTER"];
    let rows: Vec<_> = pairs.iter().filter_map(row).collect();
    (!rows.is_empty())
        .then(|| titled("Paired test of accuracy, on the same labels", &table(columns, &rows)))
}

fn between_reviewers(reviewers: &Reviewers) -> String {
    let Reviewers { shared, alpha, reading, pairs } = reviewers;
    let rows: Vec<_> = pairs.iter().map(|it| concord(&it.first, &it.second, &it.concord)).collect();
    let (alpha, items) = (kappa_text(*alpha, None), counted(*shared, "shared item"));
    let body =
        format!("{}Krippendorff's alpha is {alpha} on {items}. {reading}", table(CONCORD, &rows));
    titled("Agreement between reviewers", &body)
}

/// A row's bar marks what the judge said with `|`, and what people said with `o`.
fn calibration(curve: &ProbabilityCurve) -> String {
    const STEPS: usize = 20;
    let place = |share: f64| (share * STEPS as f64).round() as usize;
    let mut rows = Vec::new();
    for bin in &curve.bins {
        let mark = |at| match at {
            _ if at == place(bin.pass_rate) => 'o',
            _ if at == place(bin.probability) => '|',
            _ if (place(bin.interval[0])..=place(bin.interval[1])).contains(&at) => '-',
            _ => '.',
        };
        rows.push([
            percent(bin.probability),
            share(Some(bin.pass_rate), bin.passes, bin.labels),
            interval(Some(bin.interval)),
            (0..=STEPS).map(mark).collect(),
        ]);
    }
    let columns = ["JUDGE SAID |", "PEOPLE PASSED o", "95% INTERVAL", "0%               100%"];
    let heading = format!("Calibration of {} (Brier score {:.3})", curve.judge, curve.brier_score);
    titled(&heading, &table(columns, &rows))
}

fn disagreements(comparison: &Comparison, name_check: bool) -> Option<String> {
    let row = |it: &Disagreement| {
        let verdicts = it
            .verdicts
            .iter()
            .map(|it| format!("{} {}", badge(Some(it.outcome)), inert(&it.judge)));
        [
            it.conversation.to_string(),
            cell(&it.case),
            it.label.map_or("-".to_owned(), |label| badge(Some(label))),
            verdicts.collect::<Vec<_>>().join("  "),
            if name_check { cell(&it.check) } else { String::new() },
        ]
    };
    let rows: Vec<_> = comparison.disagreements.iter().map(row).collect();
    let all = counted(comparison.disagreement_count, "disagreement");
    let heading = match rows.len() as u64 {
        shown if shown < comparison.disagreement_count => format!("The first {shown} of {all}"),
        _ => all,
    };
    let columns =
        ["CONVERSATION", "CASE", "LABEL", "VERDICTS", if name_check { "CHECK" } else { "" }];
    (!rows.is_empty()).then(|| titled(&heading, &table(columns, &rows)))
}
