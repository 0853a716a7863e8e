//! A comparison of judges as tables: for all criteria together, and then for each.

mod rows;
mod text;

use std::io::{self, Write};

use rehearsal_report::{Comparison, JudgeComparison};
use serde_json::json;
pub use text::markdown;

use super::Notes;

const ALL_CRITERIA: &str = "All criteria together";

/// The table of judges alone.
pub fn csv(all: &JudgeComparison, out: &mut dyn Write) -> io::Result<()> {
    super::csv::write_table(rows::JUDGES, &rows::judges(all), out)
}

pub fn xlsx(all: &JudgeComparison, out: &mut (dyn Write + Send)) -> io::Result<Notes> {
    let remarks = scopes(all).flat_map(|(check, comparison)| {
        remarks(comparison).map(move |text| vec![json!(check), json!(text)])
    });
    let minor = minor_criteria(all).map(|text| vec![json!(ALL_CRITERIA), json!(text)]);
    let sheets = [
        ("Judges", rows::JUDGES, rows::judges(all)),
        ("Pairs", rows::PAIRS, rows::pairs(all)),
        ("Notes", &["check", "text"][..], remarks.chain(minor).collect()),
    ];
    super::xlsx::write_tables(&sheets, out)
}

/// Each comparison, with the criterion that it is about.
fn scopes(all: &JudgeComparison) -> impl Iterator<Item = (&str, &Comparison)> {
    let overall = (all.only_check.as_deref().unwrap_or(ALL_CRITERIA), &all.overall);
    std::iter::once(overall).chain(all.criteria.iter().map(|it| (&*it.check, &it.comparison)))
}

/// What the figures come to, and which labels they leave out.
fn remarks(comparison: &Comparison) -> impl Iterator<Item = &String> {
    std::iter::once(&comparison.advice.sentence).chain(&comparison.left_out.notes)
}

fn minor_criteria(all: &JudgeComparison) -> Option<String> {
    let count = all.minor_criteria;
    (count > 0).then(|| format!("Criteria with too few conversations to be shown apart: {count}."))
}
