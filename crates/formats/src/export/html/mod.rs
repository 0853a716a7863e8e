//! A report in one file, which opens offline and can make no request.

mod charts;
mod conversation;

use std::io::{self, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use minijinja::value::Serde;
use minijinja::{Environment, Value, context};
use rehearsal_report::{Agreement, counted, kappa_text, percent};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::overview::{cast, range, share};
use super::{Conversations, Overview, printable};

/// So many conversations are listed at a time. The others wait in the file as inert text, since a
/// browser cannot lay out a large run's all at once.
const PAGE: u64 = 500;

const TEMPLATES: [(&str, &str); 3] = [
    ("top.html", include_str!("top.html")),
    ("conversation.html", include_str!("conversation.html")),
    ("bottom.html", include_str!("bottom.html")),
];

/// The conversations are listed in the order in which they come.
pub fn write(
    overview: &Overview,
    conversations: Conversations,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut templates = Environment::new();
    for (name, source) in TEMPLATES {
        templates.add_template(name, source).map_err(io::Error::other)?;
    }
    let mut render = |name: &str, values: Value| {
        let page = templates.get_template(name).and_then(|template| template.render(values));
        out.write_all(printable(&page.map_err(io::Error::other)?).as_bytes())
    };
    let (style, style_hash) = with_hash(include_str!("report.css"));
    let (script, script_hash) = with_hash(include_str!("report.js"));
    let (tables, rows) = charts::rate_tables(overview);
    let report = Value::from(Serde(head(overview)));
    let (tables, page) = (Value::from(Serde(tables)), PAGE);
    render("top.html", context!(report => report.clone(), tables, style, style_hash, script_hash))?;
    for (conversation, place) in conversations.zip(0..) {
        let shown = conversation::view(overview, &conversation?, &rows);
        render("conversation.html", context!(it => Serde(shown), waits => place >= PAGE))?;
    }
    render("bottom.html", context!(report, script, page))
}

/// Our own style or script, and the hash by which the page's policy allows it and nothing else.
fn with_hash(source: &str) -> (Value, Value) {
    // A browser hashes it with plain line ends, whichever a checkout has.
    let source = source.replace("\r\n", "\n");
    let hash = format!("'sha256-{}'", STANDARD.encode(Sha256::digest(&source)));
    (Value::from_safe_string(source), Value::from_safe_string(hash))
}

fn head(overview: &Overview) -> serde_json::Value {
    let Overview { run, summary, .. } = overview;
    let played = overview.all_played();
    let suites = run.suites.iter().map(|suite| {
        let mut setup = cast(suite);
        setup.push(("Each case", counted(suite.trials.into(), "trial")));
        setup.push(("Needs", percent(suite.min_pass_rate)));
        json!({ "name": suite.name, "setup": setup })
    });
    let corrected = overview.correction().map(|(name, it)| {
        json!({ "name": name, "rate": percent(it.pass_rate), "range": range(Some(it.interval)) })
    });
    json!({
        "id": run.id,
        "name": run.name,
        "started": run.started_at.replace('T', " ").replace('Z', " UTC"),
        "verdict": overview.verdict(),
        "conclusion": summary.pass_rate.map(|_| overview.conclusion),
        "rate": summary.pass_rate.map(percent),
        "range": range(summary.interval),
        "judged": summary.passed + summary.failed,
        "mark": charts::mark(summary),
        "corrected": corrected,
        "total": played.total(),
        "outcomes": charts::outcomes(played),
        "passed": summary.passed,
        "errors": counted(summary.errors, "error"),
        "has_errors": summary.errors > 0,
        "overruled": summary.overruled,
        "comparisons": overview.comparisons,
        "realism": overview.realism.as_ref().map(|it| &it.sentence),
        "spoiled": overview.realism.as_ref().map(|it| it.spoiled),
        "caveats": overview.caveats(),
        "suites": suites.collect::<Vec<_>>(),
        "curve": charts::curve(summary),
        "principles": overview.breakdown.principles,
        "agreement": overview.agreements().map(agreement).collect::<Vec<_>>(),
    })
}

fn agreement((against, it): (&str, &Agreement)) -> serde_json::Value {
    let figure = |rate, interval| json!({ "rate": share(rate), "range": range(interval) });
    json!({
        "judge": it.judge,
        "against": counted(it.n, against),
        "figures": [
            figure(it.accuracy, it.accuracy_interval),
            figure(it.sensitivity, it.sensitivity_interval),
            figure(it.specificity, it.specificity_interval),
        ],
        "kappa": kappa_text(it.kappa, it.kappa_interval),
        "errors": it.errors,
    })
}
