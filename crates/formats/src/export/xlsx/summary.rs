//! The workbook's first sheet, with a name and a value on each row.

use rehearsal_report::Summary;
use rust_xlsxwriter::{FormatAlign, Worksheet, XlsxError};

use super::sheet::{Styles, fitted};
use crate::export::Overview;
use crate::export::overview::cast;

const MOST_K: usize = 20;

enum Entry {
    Text(String),
    Count(u64),
    Share(Option<f64>),
}

pub(super) fn sheet(
    overview: &Overview,
    limits: &[String],
    styles: &Styles,
) -> Result<Worksheet, XlsxError> {
    let mut sheet = Worksheet::new();
    sheet.set_name("Summary")?.set_column_width(0, 34)?.set_column_width(1, 100)?;
    let [number, share] =
        [&styles.number, &styles.share].map(|style| style.clone().set_align(FormatAlign::Left));
    for ((name, entry), row) in entries(overview, limits).into_iter().zip(0..) {
        sheet.write_string_with_format(row, 0, name, &styles.heading)?;
        match entry {
            Entry::Text(text) => {
                sheet.write_string_with_format(row, 1, fitted(&text), &styles.text)
            }
            Entry::Count(count) => sheet.write_number_with_format(row, 1, count as f64, &number),
            Entry::Share(Some(rate)) => sheet.write_number_with_format(row, 1, rate, &share),
            Entry::Share(None) => sheet.write_string_with_format(row, 1, "none", &styles.text),
        }?;
    }
    Ok(sheet)
}

fn entries(overview: &Overview, limits: &[String]) -> Vec<(String, Entry)> {
    let Overview { run, summary, .. } = overview;
    let Summary { pass_hat_k, pass_at_k, .. } = summary;
    let text = |name: &str, text: &str| (name.to_owned(), Entry::Text(text.to_owned()));
    let count = |name: &str, count| (name.to_owned(), Entry::Count(count));
    let rate = |name: &str, rate, interval: Option<[f64; 2]>| {
        [
            (name.to_owned(), Entry::Share(rate)),
            ("95% interval, from".to_owned(), Entry::Share(interval.map(|[low, _]| low))),
            ("95% interval, to".to_owned(), Entry::Share(interval.map(|[_, high]| high))),
        ]
    };

    let mut entries = vec![
        text("Name", &run.name),
        text("Run", &run.id.0),
        text("Started", &run.started_at),
        text("Conclusion", overview.verdict()),
    ];
    entries.extend(rate("Pass rate", summary.pass_rate, summary.interval));
    entries.extend([
        count("Passed", summary.passed),
        count("Failed", summary.failed),
        count("Errors", summary.errors),
        count("Unchecked", summary.unchecked),
        count("Overruled by a label", summary.overruled),
    ]);
    if let Some((name, corrected)) = overview.correction() {
        entries.extend(rate(name, Some(corrected.pass_rate), Some(corrected.interval)));
    }
    for ((k, all), any) in pass_hat_k.iter().zip(pass_at_k.values()).take(MOST_K).skip(1) {
        entries.push((format!("All of {k} trials pass"), Entry::Share(Some(*all))));
        entries.push((format!("At least one of {k} passes"), Entry::Share(Some(*any))));
    }
    entries.extend(overview.comparisons.iter().map(|sentence| text("Comparison", sentence)));
    for suite in &run.suites {
        entries.push(text("Suite", &suite.name));
        entries.extend(cast(suite).iter().map(|(part, name)| text(part, name)));
        entries.push(("Needs".to_owned(), Entry::Share(Some(suite.min_pass_rate))));
    }
    entries.extend(overview.caveats().iter().chain(limits).map(|note| text("Note", note)));
    entries
}
