//! JUnit's XML, which CI systems show: a test suite for each suite, a test for each conversation.

use std::collections::HashSet;
use std::fmt::{self, Display};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};

use rehearsal_core::{Conversation, Outcome, SuiteSetup, preview};
use rehearsal_report::Summary;

use super::overview::cast;
use super::review::{self, Verdict};
use super::{Conversations, Overview, Played, printable};

/// The conversations come suite by suite.
pub fn write(
    overview: &Overview,
    conversations: Conversations,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (run, unfinished) = (&overview.run, overview.unfinished());
    let mut all = overview.all_played();
    all.errors += u64::from(unfinished.is_some());
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<testsuites name="{}" {}>"#, Attribute(&run.name), counts(all))?;
    let started = Attribute(&run.started_at);
    for ((suite, played), index) in run.suites.iter().zip(&overview.played).zip(0..) {
        let (name, counts) = (Attribute(&suite.name), counts(*played));
        writeln!(out, r#"  <testsuite name="{name}" {counts} timestamp="{started}">"#)?;
        properties(overview, suite, index, out)?;
        let mut titles = Titles::default();
        for conversation in (&mut *conversations).take(played.total() as usize) {
            let conversation = conversation?;
            let title = titles.unique(review::title(&conversation, suite.trials > 1));
            test_case(&conversation, &suite.name, &title, out)?;
        }
        writeln!(out, "  </testsuite>")?;
    }
    // What did run may all have passed, and the build must not look green for that.
    if let Some(reason) = unfinished {
        let counts = counts(Played { errors: 1, ..Played::default() });
        writeln!(out, r#"  <testsuite name="Rehearsal" {counts} timestamp="{started}">"#)?;
        writeln!(out, r#"    <testcase name="The run finishes" classname="Rehearsal">"#)?;
        writeln!(out, r#"      <error message="{}" type="unfinished"/>"#, Attribute(&reason))?;
        writeln!(out, "    </testcase>\n  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}

fn counts(played: Played) -> String {
    let (tests, Played { failed, errors, unchecked, .. }) = (played.total(), played);
    format!(r#"tests="{tests}" failures="{failed}" errors="{errors}" skipped="{unchecked}""#)
}

fn properties(
    overview: &Overview,
    suite: &SuiteSetup,
    index: u32,
    out: &mut dyn Write,
) -> io::Result<()> {
    let own = overview.breakdown.suites.iter().find(|slice| slice.suite_index == Some(index));
    let whole = Some(&overview.summary).filter(|_| overview.run.suites.len() == 1);
    let summary: Option<&Summary> = own.map(|slice| &slice.summary).or(whole);
    let interval = summary.and_then(|summary| summary.interval);
    let figures = [
        ("pass_rate", summary.and_then(|summary| summary.pass_rate)),
        ("interval_low", interval.map(|[low, _]| low)),
        ("interval_high", interval.map(|[_, high]| high)),
        ("min_pass_rate", Some(suite.min_pass_rate)),
    ];
    let figures = figures.into_iter().filter_map(|(name, it)| Some((name, format!("{:.4}", it?))));
    writeln!(out, "    <properties>")?;
    let run = ("run", overview.run.id.to_string());
    for (name, value) in [run].into_iter().chain(cast(suite)).chain(figures) {
        let (name, value) = (name.to_lowercase(), Attribute(&value));
        writeln!(out, r#"      <property name="{name}" value="{value}"/>"#)?;
    }
    writeln!(out, "    </properties>")
}

fn test_case(
    conversation: &Conversation,
    suite: &str,
    title: &str,
    out: &mut dyn Write,
) -> io::Result<()> {
    let messages = &conversation.transcript.messages;
    let waited: f64 = messages.iter().filter_map(|it| it.latency_ms).map(|ms| ms as f64).sum();
    let (name, class, seconds) = (Attribute(title), Attribute(suite), waited.abs() / 1000.0);
    writeln!(out, r#"    <testcase name="{name}" classname="{class}" time="{seconds:.3}">"#)?;
    match conversation.outcome {
        Some(Outcome::Pass) => {}
        Some(Outcome::Fail) => problem("failure", conversation, out)?,
        Some(Outcome::Error) => problem("error", conversation, out)?,
        None => writeln!(out, r#"      <skipped message="Nothing was checked."/>"#)?,
    }
    let verdicts = review::verdicts(conversation).map(|verdict| verdict.text());
    let parts = [format!("Conversation {}", conversation.trial.id), review::dialogue(messages)];
    let log = parts.into_iter().chain(verdicts).collect::<Vec<_>>().join("\n\n");
    // Jenkins and GitLab would attach the file that such a marker names.
    let log = log.replace("[[ATTACHMENT|", "[[ ATTACHMENT|");
    writeln!(out, "      <system-out>{}</system-out>\n    </testcase>", Text(&log))
}

fn problem(tag: &str, conversation: &Conversation, out: &mut dyn Write) -> io::Result<()> {
    let (fault, problems) = (review::fault(conversation), review::problems(conversation));
    let kind = match problems.first() {
        Some(verdict) if fault.is_none() => verdict.judgment.kind.as_str(),
        _ => "conversation",
    };
    let gist = review::gist(conversation).unwrap_or_default();
    let all: Vec<_> = fault.into_iter().chain(problems.iter().map(Verdict::text)).collect();
    let (message, kind, all) = (Attribute(&gist), Attribute(kind), all.join("\n\n"));
    writeln!(out, r#"      <{tag} message="{message}" type="{kind}">{}</{tag}>"#, Text(&all))
}

/// CI systems keep only one of the tests that share a name.
#[derive(Default)]
struct Titles {
    hasher: RandomState,
    taken: HashSet<u64>,
}

impl Titles {
    fn unique(&mut self, title: String) -> String {
        let mut title = if title.contains('\n') { preview(&title) } else { title };
        while !self.taken.insert(self.hasher.hash_one(&title)) {
            title = format!("{title} (test {})", self.taken.len() + 1);
        }
        title
    }
}

struct Text<'a>(&'a str);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = printable(self.0).replace('&', "&amp;").replace('<', "&lt;");
        f.write_str(&text.replace('>', "&gt;"))
    }
}

struct Attribute<'a>(&'a str);

impl Display for Attribute<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = Text(self.0).to_string().replace('"', "&quot;").replace('\r', "&#13;");
        f.write_str(&text.replace('\n', "&#10;").replace('\t', "&#9;"))
    }
}
