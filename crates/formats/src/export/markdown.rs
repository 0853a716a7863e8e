//! A summary for a pull request, in GitHub's Markdown.

use std::io::{self, Write};

use rehearsal_core::{Conversation, Outcome, preview, shortened_line};
use rehearsal_report::{Summary, counted, kappa_text, percent};

use super::overview::{Split, cast, counts, range, share};
use super::{Conversations, Overview, printable, review};

/// GitHub refuses a comment of over 65,536 characters. The rest is left for what a job adds.
pub const MOST_BYTES: usize = 60_000;
/// What the closing lines may take.
const RESERVED_BYTES: usize = 500;
const MOST_ROWS: usize = 15;
/// How many conversations it lists.
pub const MOST_PROBLEMS: usize = 25;
const MOST_CHECKS_OF_ONE: usize = 5;
const MOST_K: usize = 8;
const MOST_CHARACTERS: usize = 500;

/// The conversations that did not pass come first.
pub fn write(
    overview: &Overview,
    conversations: Conversations,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut page = Page::default();
    page.add(&headline(overview));
    for comparison in overview.comparisons.iter().take(MOST_ROWS) {
        page.add(&text(comparison));
    }
    let caveats = overview.caveats().into_iter().take(MOST_ROWS);
    page.add(&caveats.map(|caveat| format!("- {}\n", text(&caveat))).collect::<String>());
    page.add(&reliability(&overview.summary));
    for split in overview.splits().into_iter().filter(|split| !split.says_nothing()) {
        page.add(&rates(overview, split));
    }
    page.add(&agreement(overview));
    page.add(&setup(overview));

    let (all, mut listed) = (overview.summary.failed + overview.summary.errors, 0);
    if all > 0 {
        page.add("### What did not pass");
    }
    for conversation in conversations.take(MOST_PROBLEMS.min(all as usize)) {
        listed += u64::from(page.add(&problem(overview, &conversation?)));
    }
    out.write_all(page.text.as_bytes())?;
    if all > listed {
        writeln!(out, "{} more did not pass.\n", all - listed)?;
    }
    if page.is_shortened {
        writeln!(out, "Parts of this summary were left out to fit a comment.\n")?;
    }
    let id = code(&overview.run.id.0);
    writeln!(out, "Rehearsal run {id}. Its HTML report has every conversation.")
}

#[derive(Default)]
struct Page {
    text: String,
    is_shortened: bool,
}

impl Page {
    /// Adds a block whole or not at all, and says which.
    fn add(&mut self, block: &str) -> bool {
        let fits = self.text.len() + block.len() + RESERVED_BYTES <= MOST_BYTES;
        if fits && !block.is_empty() {
            self.text += block.trim_end();
            self.text += "\n\n";
        }
        self.is_shortened |= !fits;
        fits
    }
}

fn headline(overview: &Overview) -> String {
    let Overview { run, summary, .. } = overview;
    let rate = match summary.pass_rate {
        Some(rate) => {
            format!("**Pass rate {}** (95% interval {})", percent(rate), range(summary.interval))
        }
        None => "**No pass rate**".to_owned(),
    };
    let corrected = overview.correction().map(|(name, it)| {
        let (rate, range) = (percent(it.pass_rate), range(Some(it.interval)));
        format!("\n\n**{name} {rate}** (95% interval {range})")
    });
    let (verdict, name) = (overview.verdict(), text(&preview(&run.name)));
    format!("## {verdict}: {name}\n\n{rate}: {}.{}", counts(summary), corrected.unwrap_or_default())
}

fn reliability(summary: &Summary) -> String {
    let points = summary.pass_hat_k.iter().zip(summary.pass_at_k.values());
    let rows = points
        .zip(summary.cases_at_k.values())
        .take(MOST_K)
        .map(|(((k, all), any), n)| [k.to_string(), percent(*all), percent(*any), n.to_string()]);
    let rows = rows.filter(|_| summary.pass_hat_k.len() > 1);
    table(["Trials", "All pass", "At least one passes", "Cases"], rows)
}

fn rates(overview: &Overview, mut split: Split) -> String {
    let left_out = split.keep_lowest(MOST_ROWS);
    let rows = split.rates.iter().map(|rate| {
        let Summary { passed, failed, errors, pass_rate, interval, .. } = rate.summary;
        [
            cell(&overview.name_of(rate.group)),
            share(*pass_rate),
            range(*interval),
            format!("{passed} of {}", passed + failed),
            errors.to_string(),
        ]
    });
    let table = table([split.by, "Pass rate", "95% interval", "Passed", "Errors"], rows);
    match left_out {
        0 => table,
        more => format!("{table}\nThese are the lowest {MOST_ROWS} of {}.", more + MOST_ROWS),
    }
}

fn agreement(overview: &Overview) -> String {
    let rows = overview.agreements().take(MOST_ROWS).map(|(against, it)| {
        [
            cell(&it.judge),
            counted(it.n, against),
            format!("{} ({})", share(it.accuracy), range(it.accuracy_interval)),
            kappa_text(it.kappa, it.kappa_interval),
            it.errors.to_string(),
        ]
    });
    table(["Judge", "Against", "Accuracy", "Kappa", "Errors"], rows)
}

fn setup(overview: &Overview) -> String {
    let lines = overview.run.suites.iter().take(MOST_ROWS).map(|suite| {
        let cast = cast(suite).into_iter();
        let cast = cast.map(|(part, name)| format!("{} {}, ", part.to_lowercase(), code(&name)));
        let (trials, needs) = (counted(suite.trials.into(), "trial"), percent(suite.min_pass_rate));
        let name = text(&preview(&suite.name));
        format!("- {name}: {}{trials} of each case, needs {needs}\n", cast.collect::<String>())
    });
    lines.collect()
}

fn problem(overview: &Overview, conversation: &Conversation) -> String {
    let suites = &overview.run.suites;
    let suite = suites.get(conversation.trial.suite_index as usize);
    let mut title = review::title(conversation, suite.is_some_and(|suite| suite.trials > 1));
    if let Some(suite) = suite.filter(|_| suites.len() > 1) {
        title = format!("{}: {title}", suite.name);
    }
    let word = |outcome| if outcome == Some(Outcome::Fail) { "Failed" } else { "Error" };
    let mut lines = vec![format!("**{}:** {}\n", word(conversation.outcome), text(&title))];
    lines.extend(review::fault(conversation).map(|fault| format!("- {}", text(&fault))));
    let problems = review::problems(conversation);
    lines.extend(problems.iter().take(MOST_CHECKS_OF_ONE).map(|verdict| {
        let unjudged = if verdict.outcome == Outcome::Error { "No verdict on: " } else { "" };
        let reason = Some(verdict.reason()).filter(|reason| !reason.trim().is_empty());
        let reason = reason.map(|reason| format!("\n  > {}", text(&reason))).unwrap_or_default();
        format!("- {unjudged}{}{reason}", text(&verdict.judgment.check))
    }));
    if let more @ 1.. = problems.len().saturating_sub(MOST_CHECKS_OF_ONE) {
        lines.push(format!("- and {}", counted(more as u64, "more check")));
    }
    lines.join("\n")
}

/// Nothing if there are no rows.
pub(super) fn table<const N: usize>(
    header: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> String {
    let body: String = rows.map(|row| format!("| {} |\n", row.join(" | "))).collect();
    if body.is_empty() {
        return body;
    }
    format!("| {} |\n| --- |{}\n{body}", header.join(" | "), " ---: |".repeat(N - 1))
}

/// A pipe ends a cell even inside code, and readers disagree on what a backslash before it escapes.
pub(super) fn cell(raw: &str) -> String {
    text(&preview(raw).replace("\\|", "\\ |")).replace('|', "\\|")
}

/// Anyone's text on one line, shortened. Backslashes would not stop GitHub from finding mentions,
/// links and references in it, so all but ordinary words go into code spans, where it does not look.
pub fn text(raw: &str) -> String {
    let line = one_line(raw);
    let words: Vec<_> = line.split(' ').enumerate().collect();
    let is_plain = |&(at, word): &(usize, &str)| {
        let would_begin_list = at == 0 && word.starts_with(|c: char| c.is_ascii_digit());
        // Between spaces, as in "p < 0.001", these begin no tag and underline no heading.
        let is_sign = at > 0 && matches!(word, "=" | "<");
        (is_sign || is_ordinary(word)) && !(would_begin_list && word.ends_with(['.', ')']))
    };
    let stretches = words.chunk_by(|a, b| is_plain(a) == is_plain(b)).map(|stretch| {
        let joined = stretch.iter().map(|(_, word)| *word).collect::<Vec<_>>().join(" ");
        if is_plain(&stretch[0]) { joined } else { code(&joined) }
    });
    stretches.collect::<Vec<_>>().join(" ")
}

fn one_line(raw: &str) -> String {
    // These would turn the rest of the line around.
    let is_override = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let line = printable(&shortened_line(raw, MOST_CHARACTERS)).replace(is_override, "\u{fffd}");
    if line.is_empty() { "(empty)".to_owned() } else { line }
}

/// A word or a number, with the punctuation of a sentence around it.
fn is_ordinary(word: &str) -> bool {
    let core = word.trim_start_matches(['(', '"', '\'']);
    let core = core.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '"', '\'', '%']);
    let has_digit = core.contains(|c: char| c.is_ascii_digit());
    let unsigned = core.strip_prefix(['+', '-']).unwrap_or(core);
    let is_number = has_digit && unsigned.chars().all(|c| c.is_ascii_digit() || ".,".contains(c));
    // With digits, a hyphen makes a reference such as `GH-12`.
    let is_joiner = |c| c == '\'' || (c == '-' && !has_digit);
    let is_word = !core.starts_with('-')
        && core.chars().all(|c| c.is_ascii_alphanumeric() || !c.is_ascii() || is_joiner(c));
    let mut hexadecimal = core.split(|c: char| !c.is_ascii_hexdigit());
    let names_commit = hexadecimal.any(|run| run.len() >= 7);
    (is_number || is_word) && !names_commit
}

fn code(raw: &str) -> String {
    let line = one_line(raw);
    let longest = line.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, gap) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{gap}{line}{gap}{fence}")
}
