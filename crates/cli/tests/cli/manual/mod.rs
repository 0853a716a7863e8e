//! The manual: its generated pages are current, and its links lead somewhere.

mod commands;
mod links;
mod suite_keys;

use std::path::{Path, PathBuf};

const UPDATE: &str = "REHEARSAL_UPDATE_MANUAL";

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().to_owned()
}

/// Compares a page of `docs` with what it should hold, or rewrites it if asked to.
fn assert_current(page: &str, text: &str) {
    let path = root().join("docs").join(page);
    let text = format!("<!-- Generated: see CONTRIBUTING.md. -->\n\n{text}");
    if std::env::var_os(UPDATE).is_some() {
        std::fs::write(&path, &text).unwrap();
    }
    let published = std::fs::read_to_string(path).unwrap();
    assert!(published.lines().eq(text.lines()), "{page} is stale; run this test with {UPDATE}=1");
}

/// A Markdown table after an empty line, or nothing if it has no rows.
fn table<const N: usize>(header: [&str; N], rows: &[[String; N]]) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let mut text = format!("\n| {} |\n|{}\n", header.join(" | "), " --- |".repeat(N));
    for row in rows {
        let cells = row.each_ref().map(|cell| cell.replace('|', "\\|"));
        text += &format!("| {} |\n", cells.join(" | "));
    }
    text
}

/// What follows the `#` in a link to a heading, by GitHub's rule.
fn anchor(heading: &str) -> String {
    let kept = |c: &char| c.is_alphanumeric() || ['-', '_'].contains(c);
    heading.trim().to_lowercase().replace(' ', "-").chars().filter(kept).collect()
}
