//! A comparison for a person at a terminal: the details first, and the verdict last.

use console::{Alignment, Term, measure_text_width, pad_str, strip_ansi_codes, style};
use rehearsal_app::{
    CaseRecord, ComparedSide, FlippedCase, PlanChange, RunComparison, Shift, SkippedCase,
    TextPiece, points,
};
use rehearsal_core::Conversation;

use crate::output::{cell, counted, inert, interval, table, word};
use crate::report::{conversation, rate};

/// Beyond these, a table would flood the terminal. The JSON has it whole.
const MOST_ROWS: usize = 20;
/// The characters of an unchanged text that are shown on either side of a change.
const CONTEXT: usize = 60;
const USUAL_WIDTH: usize = 120;

pub fn in_full(comparison: &RunComparison) -> String {
    let mut sections: Vec<_> = comparison.plan_changes.iter().map(plan_change).collect();
    sections.extend(comparison.flipped.iter().filter_map(|case| side_by_side(comparison, case)));
    sections.extend(flipped(comparison));
    sections.extend(skipped(&comparison.skipped));
    if comparison.verdict.is_some() {
        let rows = [&comparison.before, &comparison.after].map(|side| {
            [
                cell(&side.name),
                rate(&side.summary),
                interval(side.summary.interval),
                side.errors.to_string(),
            ]
        });
        sections
            .push(table(["ON THE COMPARED CASES", "PASS RATE", "95% INTERVAL", "ERRORS"], &rows));
    }
    sections.push(verdict(comparison));
    sections.iter().map(|section| section.trim_end()).collect::<Vec<_>>().join("\n\n")
}

/// A run's variants, each against its original.
pub fn variants(comparisons: &[RunComparison]) -> String {
    let start =
        |side: &ComparedSide| [cell(&side.name), rate(&side.summary), side.errors.to_string()];
    let (mut rows, mut original) = (Vec::new(), None);
    for RunComparison { before, after, effect, interval, verdict, skipped, .. } in comparisons {
        // Errors leave each variant with its own cases to compare, and the original with its own rate.
        if original.replace(before) != Some(before) {
            let [name, rate, errors] = start(before);
            let cases = if skipped.is_empty() { "" } else { "on the compared cases" };
            rows.push([name, rate, errors, String::new(), String::new(), cases.to_owned()]);
        }
        let [name, rate, errors] = start(after);
        let range = interval.map(|[low, high]| format!("{} to {}", points(low), points(high)));
        let [effect, range] = [effect.map(points), range].map(|it| it.unwrap_or("-".to_owned()));
        let verdict = verdict.as_ref().map_or("cannot be compared".to_owned(), word);
        rows.push([name, rate, errors, effect, range, verdict]);
    }
    let mut text = table(["VARIANT", "PASS RATE", "ERRORS", "POINTS", "95% INTERVAL", ""], &rows);
    for RunComparison { after, settling, warnings, .. } in comparisons {
        for remark in settling.iter().map(|it| &it.sentence).chain(warnings) {
            text += &format!("{}: {}\n", cell(&after.name), inert(remark));
        }
    }
    if let Some(RunComparison { after: ComparedSide { run: Some(run), .. }, .. }) =
        comparisons.first()
    {
        text += &format!("See what flipped with: rehearsal compare {run} {run}:VARIANT");
    }
    text
}

fn verdict(comparison: &RunComparison) -> String {
    let mut lines: Vec<_> =
        comparison.warnings.iter().map(|it| format!("Warning: {}", inert(it))).collect();
    let sentence = style(inert(&comparison.sentence)).bold();
    let sentence = match comparison.verdict {
        Some(Shift::Better) => sentence.green(),
        Some(Shift::Worse) => sentence.red(),
        _ => sentence,
    };
    lines.push(sentence.to_string());
    lines.extend(comparison.settling.as_ref().map(|it| it.sentence.clone()));
    lines.join("\n")
}

/// Marked as `git diff --word-diff` does, so that it reads without colour.
fn plan_change(PlanChange { what, pieces }: &PlanChange) -> String {
    let piece = |piece: &TextPiece| match piece {
        TextPiece::Kept(text) => inert(&abridged(text)),
        TextPiece::Removed(text) => style(format!("[-{}-]", inert(text))).red().to_string(),
        TextPiece::Added(text) => style(format!("{{+{}+}}", inert(text))).green().to_string(),
    };
    let text = pieces.iter().map(piece).collect::<String>().replace('\n', "\n  ");
    format!("{}\n  {text}", style(format!("Changed: {}", inert(what))).bold())
}

fn abridged(text: &str) -> String {
    let characters: Vec<_> = text.chars().collect();
    if characters.len() <= 3 * CONTEXT {
        return text.to_owned();
    }
    let (start, end) = (&characters[..CONTEXT], &characters[characters.len() - CONTEXT..]);
    format!("{} … {}", String::from_iter(start), String::from_iter(end))
}

fn flipped(comparison: &RunComparison) -> Option<String> {
    let record = |&CaseRecord { passed, failed, errors, .. }: &CaseRecord| {
        let errors = (errors > 0).then(|| format!(", {}", counted(errors, "error")));
        format!("{passed}/{}{}", passed + failed, errors.unwrap_or_default())
    };
    let row = |it: &FlippedCase| {
        let name = case_name(&it.case, &it.persona, &it.augmenter);
        [name, record(&it.before), record(&it.after), points(it.difference)]
    };
    let RunComparison { flipped, regressed, improved, .. } = comparison;
    let rows: Vec<_> = flipped.iter().take(MOST_ROWS).map(row).collect();
    let key = format!("{regressed} fell and {improved} rose{}", beyond(flipped.len()));
    (!rows.is_empty()).then(|| table(["FLIPPED", "BEFORE", "AFTER", "POINTS"], &rows) + &key)
}

fn skipped(cases: &[SkippedCase]) -> Option<String> {
    let row = |it: &SkippedCase| [case_name(&it.case, &it.persona, &it.augmenter), cell(&it.why)];
    let rows: Vec<_> = cases.iter().take(MOST_ROWS).map(row).collect();
    let key = format!("{} left out{}", counted(cases.len() as u64, "case"), beyond(cases.len()));
    (!rows.is_empty()).then(|| table(["LEFT OUT", "WHY"], &rows) + &key)
}

fn beyond(rows: usize) -> &'static str {
    if rows > MOST_ROWS { "; --json lists them all" } else { "" }
}

fn case_name(case: &str, persona: &Option<String>, augmenter: &Option<String>) -> String {
    let mut name = case.to_owned();
    name.extend(persona.iter().map(|persona| format!(", as {persona}")));
    name.extend(augmenter.iter().map(|augmenter| format!(", with {augmenter}")));
    cell(&name)
}

fn side_by_side(comparison: &RunComparison, case: &FlippedCase) -> Option<String> {
    let whole = Term::stdout().size_checked().map_or(USUAL_WIDTH, |(_, columns)| columns.into());
    let width = (whole.saturating_sub(3) / 2).clamp(30, 80);
    let column = |side: &ComparedSide, shown: &Conversation| {
        let text = format!("{}\n{}", inert(&side.name), conversation::text(shown, false, true));
        let plain = strip_ansi_codes(&text).replace('\t', "    ");
        plain.lines().flat_map(|line| wrapped(line, width)).collect::<Vec<_>>()
    };
    let left = column(&comparison.before, case.before.conversation.as_ref()?);
    let right = column(&comparison.after, case.after.conversation.as_ref()?);
    let line = |at: usize| {
        let [left, right] = [&left, &right].map(|lines| lines.get(at).map_or("", String::as_str));
        format!("{} │ {right}", pad_str(left, width, Alignment::Left, None)).trim_end().to_owned()
    };
    Some((0..left.len().max(right.len())).map(line).collect::<Vec<_>>().join("\n"))
}

/// Breaks at spaces, and inside a word that is too long or of a script without spaces.
fn wrapped(line: &str, width: usize) -> Vec<String> {
    const INDENT: &str = "    ";
    let (mut lines, mut current) = (Vec::new(), String::new());
    let mut add = |piece: &str| {
        if measure_text_width(&current) + measure_text_width(piece.trim_end()) > width {
            lines.push(current.trim_end().to_owned());
            current = INDENT.to_owned();
        }
        current += piece;
    };
    for word in line.split_inclusive(' ') {
        match measure_text_width(word) + INDENT.len() > width {
            true => word.split_inclusive(|_: char| true).for_each(&mut add),
            false => add(word),
        }
    }
    lines.push(current.trim_end().to_owned());
    lines
}
