//! Whatever a conversation holds stays text in each format, within the format's limits.

use std::io::{self, Cursor};

use calamine::{Data, Reader, Xlsx};
use quick_junit::{NonSuccessKind, TestCaseStatus};
use rehearsal_core::{
    Check, Conversation, Judgment, Message, Outcome, Run, RunStatus, Transcript, Trial,
    TrialResult, Usage,
};
use rehearsal_formats::export::{Overview, Played, csv, html, judges, junit, markdown, xlsx};
use serde_json::{from_value, json};

const AWKWARD: [&str; 9] = [
    "=SUM(A1:A9)",
    "+1, \"quoted\";\t-2\r\n@third",
    "</script><script>alert(1)</script><img src=x onerror='alert(1)'><!--",
    "]]> &amp; <a b=\"c\"/>",
    "nul \0 escape \u{1b}[31m end \u{fffe}\u{ffff}",
    "@octocat fixes #12, GH-3 and [this](https://example.com) :tada: www.example.com",
    "a | b \\| c `` d\n# heading\n```",
    "{{ 7 * 7 }} {% raw %}",
    "한국어 😀 \u{202e}مرحبا",
];

fn conversation(index: usize, text: &str, outcome: Option<Outcome>) -> Conversation {
    let trial: Trial = from_value(json!({
        "id": format!("c{index}"), "suite_index": 0, "suite": text, "case_index": index,
        "case": text, "persona": text, "trial": 1,
    }))
    .unwrap();
    let mut reply = Message::assistant(text);
    reply.tool_calls = from_value(json!([{ "name": text, "arguments": { text: text } }])).unwrap();
    let messages = [Message::user(text), reply];
    let transcript: Transcript = from_value(
        json!({ "messages": messages, "ending": "recorded", "metadata": { text: text } }),
    )
    .unwrap();
    let check = Check::Criterion { text: text.to_owned() };
    let judgment = outcome.map(|outcome| Judgment { outcome, ..Judgment::error(&check, text) });
    Conversation::new(trial, transcript, Vec::from_iter(judgment))
}

fn failing(texts: &[&str]) -> Vec<Conversation> {
    texts.iter().enumerate().map(|(at, text)| conversation(at, text, Some(Outcome::Fail))).collect()
}

fn overview(conversations: &[Conversation]) -> Overview {
    let name = &conversations[0].trial.suite;
    let suite = json!({
        "name": name, "path": "", "revision": "", "target": name, "trials": 1, "min_pass_rate": 1,
        "seed": 0,
    });
    let run: Run = from_value(json!({
        "id": "run1", "name": name, "suites": [suite], "warnings": [name], "status": "finished",
        "started_at": "2026-01-02T03:04:05Z", "planned": conversations.len(),
    }))
    .unwrap();
    let results: Vec<_> = conversations.iter().map(result).collect();
    let (tallies, mut played) = (rehearsal_report::tally(&results), Played::default());
    conversations.iter().for_each(|it| played.count(it.outcome));
    Overview {
        summary: rehearsal_report::summarise(&tallies),
        conclusion: rehearsal_report::conclude(&run, &tallies),
        breakdown: rehearsal_report::break_down(&results),
        corrected: None,
        realism: None,
        agreement: Vec::new(),
        test_agreement: Vec::new(),
        comparisons: vec![name.clone()],
        notes: Vec::new(),
        played: vec![played],
        awaiting_judgment: 0,
        run,
    }
}

fn result(conversation: &Conversation) -> TrialResult {
    TrialResult {
        trial: conversation.trial.clone(),
        cluster: conversation.trial.id.0.clone(),
        finished: true,
        outcome: conversation.outcome,
        judgments: conversation.judgments.clone(),
        labels: Vec::new(),
    }
}

fn each(conversations: &[Conversation]) -> impl Iterator<Item = io::Result<Conversation>> {
    conversations.iter().cloned().map(Ok)
}

fn written<T>(write: impl FnOnce(&mut Vec<u8>) -> io::Result<T>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn workbook(all: &[Conversation], most_rows: u32) -> (Xlsx<Cursor<Vec<u8>>>, Vec<String>) {
    let mut bytes = Vec::new();
    let notes = xlsx::write(&overview(all), &mut each(all), most_rows, &mut bytes).unwrap();
    (Xlsx::new(Cursor::new(bytes)).unwrap(), notes)
}

fn column(book: &mut Xlsx<Cursor<Vec<u8>>>, sheet: &str, name: &str) -> Vec<Data> {
    let cells = book.worksheet_range(sheet).unwrap();
    let at = cells.rows().next().unwrap().iter().position(|cell| cell == name).unwrap();
    cells.rows().skip(1).map(|row| row[at].clone()).collect()
}

#[test]
fn no_csv_cell_begins_a_formula_and_the_messages_are_whole() {
    let all = failing(&AWKWARD);
    let text = written(|out| csv::write(&mut each(&all), out));
    assert!(!text.contains(['\0', '\u{1b}']));
    let mut table = ::csv::Reader::from_reader(text.as_bytes());
    let rows: Vec<_> = table.records().map(Result::unwrap).collect();
    assert_eq!(rows.len(), all.len());
    for (row, conversation) in rows.iter().zip(&all) {
        assert!(row.iter().all(|cell| !cell.starts_with(['=', '+', '-', '@', '\t', '\r'])));
        let messages: Vec<Message> = serde_json::from_str(&row[row.len() - 1]).unwrap();
        assert_eq!(messages, conversation.transcript.messages);
    }
}

#[test]
fn a_workbook_holds_text_and_no_formula() {
    let (mut book, notes) = workbook(&failing(&AWKWARD), xlsx::MOST_ROWS);
    assert_eq!(column(&mut book, "Judgments", "reason")[0], AWKWARD[0]);
    assert_eq!(column(&mut book, "Messages", "text")[4], AWKWARD[2]);
    for sheet in book.sheet_names() {
        assert!(book.worksheet_formula(&sheet).unwrap().is_empty(), "{sheet}");
    }
    assert!(notes.is_empty());
}

#[test]
fn a_workbook_says_where_it_met_the_limits_of_excel() {
    let mut all = failing(&["a", "b", "c"]);
    // Each of these counts twice.
    all[0].transcript.messages[0].content = "😀".repeat(16_384);
    let (mut book, notes) = workbook(&all, 4);
    let cell = column(&mut book, "Messages", "text")[0].to_string();
    assert!(cell.ends_with("has it whole]") && cell.encode_utf16().count() <= 32_767);
    // A third row would fit on each sheet, but would part a conversation.
    assert_eq!(column(&mut book, "Messages 3", "conversation_id"), ["c2", "c2"]);
    let summary = book.worksheet_range("Summary").unwrap();
    assert!(notes.iter().all(|note| summary.cells().any(|(.., cell)| cell == note.as_str())));
    assert!(notes[0].contains("takes 3 sheets") && notes.last().unwrap().contains("2 cells"));
}

fn junit_of(overview: &Overview, all: &[Conversation]) -> quick_junit::Report {
    let xml = written(|out| junit::write(overview, &mut each(all), out));
    assert!(!xml.contains(['\0', '\u{1b}', '\u{fffe}', '\u{ffff}']));
    quick_junit::Report::deserialize_from_str(&xml).unwrap()
}

#[test]
fn junit_keeps_failures_errors_and_unchecked_conversations_apart() {
    let outcomes = [Some(Outcome::Pass), Some(Outcome::Fail), Some(Outcome::Error), None];
    let all: Vec<_> = (0..4).map(|at| conversation(at, AWKWARD[3], outcomes[at])).collect();
    let report = junit_of(&overview(&all), &all);
    assert_eq!([report.tests, report.failures, report.errors], [4, 1, 1]);
    let cases = &report.test_suites[0].test_cases;
    let kinds = cases.iter().map(|case| match &case.status {
        TestCaseStatus::Success { .. } => "pass",
        TestCaseStatus::Skipped { .. } => "skipped",
        TestCaseStatus::NonSuccess { kind, description, .. } => {
            assert!(description.as_ref().unwrap().ends_with(AWKWARD[3]));
            if *kind == NonSuccessKind::Error { "error" } else { "failure" }
        }
    });
    assert_eq!(kinds.collect::<Vec<_>>(), ["pass", "failure", "error", "skipped"]);
    let names: std::collections::HashSet<_> = cases.iter().map(|it| it.name.as_str()).collect();
    assert_eq!(names.len(), 4);
}

#[test]
fn junit_is_valid_with_any_text_and_not_green_for_an_unfinished_run() {
    let all = failing(&AWKWARD);
    let mut paused = overview(&all);
    paused.run.status = RunStatus::Paused;
    let report = junit_of(&paused, &all);
    assert_eq!(report.test_suites[0].test_cases.len(), AWKWARD.len());
    assert_eq!((report.errors, report.test_suites[1].test_cases.len()), (1, 1));
}

#[test]
fn markdown_puts_all_but_ordinary_words_in_code() {
    let expected = [
        (
            "It doesn't say (at 9.30) \"well-known\" 안녕.",
            "It doesn't say (at 9.30) \"well-known\" 안녕.",
        ),
        ("by -7.5 (+1.0 to -9.1, p < 0.001) = 2", "by -7.5 (+1.0 to -9.1, p < 0.001) = 2"),
        ("= <b --1", "`= <b --1`"),
        ("ask @octocat #12 now", "ask `@octocat #12` now"),
        ("see GH-3 or a5c3785ed", "see `GH-3` or `a5c3785ed`"),
        ("![x](http://a.b) or www.a.b :tada:", "`![x](http://a.b)` or `www.a.b :tada:`"),
        ("1. first\n\n# <b>", "`1.` first `# <b>`"),
        ("a `` @b", "a ``` `` @b ```"),
        ("- $x$ &#64;me *a*", "`- $x$ &#64;me *a*`"),
    ];
    for (raw, shown) in expected {
        assert_eq!(markdown::text(raw), shown);
    }
}

#[test]
fn markdown_fits_a_comment_and_counts_what_it_leaves_out() {
    let texts: Vec<_> = (0..60).map(|at| format!("{at} {}", "😀😀😀😀 @ ".repeat(200))).collect();
    let all = failing(&texts.iter().map(String::as_str).collect::<Vec<_>>());
    let page = written(|out| markdown::write(&overview(&all), &mut each(&all), out));
    assert!(page.len() <= markdown::MOST_BYTES && page.contains("left out to fit"));
    let listed = page.matches("**Failed:**").count();
    assert!(listed > 0 && page.contains(&format!("{} more did not pass.", 60 - listed)));
}

#[test]
fn markdown_does_not_call_a_run_without_checks_passed() {
    let all = [conversation(0, "Logs", None)];
    let page = written(|out| markdown::write(&overview(&all), &mut each(&all), out));
    assert!(page.starts_with("## Not checked: Logs\n\n**No pass rate**"), "{page}");
}

#[test]
fn no_text_adds_a_tag_to_the_web_page() {
    let tags = |text: &str| {
        let texts: Vec<_> = (0..502).map(|at| format!("{text}{at}")).collect();
        let all = failing(&texts.iter().map(String::as_str).collect::<Vec<_>>());
        let page = written(|out| html::write(&overview(&all), &mut each(&all), out));
        assert_eq!(page.matches("<details").count(), 502);
        assert_eq!(page.matches(r#"<script type="text/plain""#).count(), 2);
        assert!(page.contains("default-src 'none'") && !page.contains('\0'));
        ['<', '>', '"'].map(|mark| page.matches(mark).count())
    };
    assert_eq!(tags(&AWKWARD.concat()), tags("plain"));
}

struct Unpriced;

impl rehearsal_report::JudgeTerms for Unpriced {
    fn is_local(&self, _: &str) -> bool {
        false
    }

    fn cost(&self, _: &str, _: Option<Usage>) -> Option<f64> {
        None
    }
}

#[test]
fn the_table_of_judges_keeps_names_as_text_and_leaves_unknown_figures_empty() {
    let mut results: Vec<_> = failing(&AWKWARD).iter().map(result).collect();
    for verdict in results.iter_mut().flat_map(|it| &mut it.judgments) {
        verdict.judge = Some("=judge|one".to_owned());
    }
    results[0].judgments[0].outcome = Outcome::Error;
    let all = rehearsal_report::compare_judges(&results, &Unpriced, 0);

    let text = written(|out| judges::csv(&all, out));
    let mut table = ::csv::Reader::from_reader(text.as_bytes());
    let rows: Vec<_> = table.records().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 1 + AWKWARD.len());
    let overall: Vec<_> = rows[0].iter().skip(1).take(8).collect();
    assert_eq!(overall, ["'=judge|one", "no", "8", "0", "1", "0", "0", ""]);
    assert!(rows.iter().flatten().all(|cell| !cell.starts_with(['=', '+', '-', '@', '\t', '\r'])));

    let mut bytes = Vec::new();
    judges::xlsx(&all, &mut bytes).unwrap();
    let mut book = Xlsx::new(Cursor::new(bytes)).unwrap();
    assert_eq!(book.sheet_names(), ["Judges", "Pairs", "Notes"]);
    assert_eq!(column(&mut book, "Judges", "check")[1], AWKWARD[0]);
    assert_eq!(column(&mut book, "Judges", "errors")[0], Data::Float(1.0));
    assert_eq!(column(&mut book, "Judges", "dollars_per_verdict")[0], Data::Empty);
    assert!(book.worksheet_formula("Judges").unwrap().is_empty());

    let text = written(|out| judges::markdown(&all, out));
    assert!(text.contains("| `=judge\\|one` | 0 of 8 | 1 | – |"), "{text}");
    assert!(text.contains("## `</script>") && !text.contains("\n# heading"), "{text}");
}
