//! Learning from logs how users type and what they ask for.

use std::path::PathBuf;

use clap::Args;
use console::style;
use rehearsal_app::{
    App, CaseDestination, Error, LearningRequest, Learnt, MAX_SCENARIOS, Proposals,
    ProposedScenario, RedactionOptions, Result, SavedLearning,
};
use rehearsal_core::{ModelSpec, Typing};
use serde_json::json;

use crate::flags::up_to;
use crate::import::ReadingFlags;
use crate::output::{Exit, Output, counted, inert, note, percent, table};
use crate::redaction::{RedactionArguments, redacted_text};
use crate::{forecast, progress};

#[derive(Args)]
pub struct Options {
    /// An imported run's id, `latest`, or a file of logs
    #[arg(value_name = "RUN|FILE")]
    source: String,
    /// The suite to add to. It is created if it is not there. Without it, nothing is saved
    #[arg(long, visible_alias = "output", value_name = "PATH")]
    suite: Option<PathBuf>,
    /// Learn only how users type, which needs no model
    #[arg(long, conflicts_with_all = ["generator", "scenarios", "embedding_model", "language"])]
    style_only: bool,
    /// The model that words the scenarios, if not the default local one
    #[arg(long, value_name = "MODEL")]
    generator: Option<ModelSpec>,
    /// Propose at most this many scenarios, if not 12
    #[arg(long, value_name = "N", value_parser = up_to(MAX_SCENARIOS))]
    scenarios: Option<u32>,
    /// The language that the personas write in, by its English name
    #[arg(long, value_name = "NAME")]
    language: Option<String>,
    /// Group requests with the BERT sentence encoder in this folder, for other languages
    #[arg(long, value_name = "FOLDER")]
    embedding_model: Option<String>,
    /// Keep e-mail addresses and phone, card and account numbers, unless --redact names them
    #[arg(long)]
    no_redact: bool,
    #[command(flatten)]
    redaction: RedactionArguments,
    #[command(flatten)]
    reading: ReadingFlags,
}

pub async fn learn(app: &App, output: Output, options: Options) -> Result<Exit> {
    let asked = options.redaction.options();
    let request = LearningRequest {
        source: options.source,
        reading: options.reading.options()?,
        style_only: options.style_only,
        redaction: match options.no_redact {
            true => asked,
            false => RedactionOptions {
                emails: true,
                phones: true,
                cards: true,
                accounts: true,
                ..asked
            },
        },
        generator: options.generator,
        most_scenarios: options.scenarios,
        language: options.language,
        embedding_model: options.embedding_model,
    };
    options.suite.iter().try_for_each(|path| app.check_destination(path))?;
    if !request.style_only {
        note(&forecast::describe_calls(&app.forecast_learning(&request).await?));
    }
    let learnt = progress::follow(app.subscribe(), app.learn(&request)).await?;
    let saved = options.suite.map(|path| save(app, path, &learnt.proposals)).transpose()?;

    let mut result = json!(learnt);
    result["saved"] = json!(saved.as_ref().map(|SavedLearning { suite, personas, cases, notes }| {
        json!({ "path": suite.path.to_string_lossy(), "personas": personas, "cases": cases, "notes": notes })
    }));
    let printed = output.print(&result, || text(&learnt, saved.as_ref()));
    let failed = learnt.proposals.scenarios.iter().any(|scenario| scenario.error.is_some());
    Ok(if failed { Exit::NotEvaluated } else { printed })
}

/// Learning can take minutes, which a suite that refuses it must not cost.
fn save(app: &App, path: PathBuf, proposals: &Proposals) -> Result<SavedLearning> {
    app.save_learnt(&CaseDestination::File { path }, proposals).map_err(|refusal| {
        match app.save_learnt(&CaseDestination::New { name: "Learnt".to_owned() }, proposals) {
            Ok(spare) => {
                let message =
                    format!("{refusal}; what was learnt is in {}", spare.suite.path.display());
                Error { message, ..refusal }
            }
            Err(_) => refusal,
        }
    })
}

fn text(learnt: &Learnt, saved: Option<&SavedLearning>) -> String {
    let Proposals { typing, personas, scenarios } = &learnt.proposals;
    let mut sections = vec![format!("{}\n{}", style(inert(&learnt.source)).bold(), learnt.summary)];
    sections.push(lengths(typing));
    let samples = typing.samples.iter().map(|sample| format!("\n  {}", inert(sample)));
    sections.push(format!("{}{}", style("SAMPLES").dim(), samples.collect::<String>()));
    let rows = personas.iter().map(|it| [it.name.clone(), it.count.to_string(), percent(it.share)]);
    let rows = Vec::from_iter(rows);
    sections
        .extend((!rows.is_empty()).then(|| table(["PERSONA", "CONVERSATIONS", "SHARE"], &rows)));
    sections.extend(scenarios.iter().map(scenario));
    sections.extend(learnt.notes.iter().map(|note| inert(note)));
    sections.extend(learnt.redacted.as_ref().map(redacted_text));
    sections.push(match saved {
        None => "Nothing was saved. Add it to a suite with: --suite PATH".to_owned(),
        Some(SavedLearning { suite, personas, cases, notes }) => inert(&format!(
            "Wrote the typing, {} and {} to {}.\n{}",
            counted(personas.len() as u64, "persona"),
            counted(cases.len() as u64, "case"),
            suite.path.display(),
            notes.join("\n")
        )),
    });
    Vec::from_iter(sections.iter().map(|section| section.trim_end())).join("\n\n")
}

fn lengths(typing: &Typing) -> String {
    let row = |name: &str, words: &[u32]| {
        let at = |quarter: usize| words.get(quarter * words.len() / 4).copied().unwrap_or_default();
        [name.to_owned(), at(2).to_string(), format!("{} to {}", at(1), at(3))]
    };
    let turns = [
        row("first", &typing.opening_words),
        row("answer", &typing.answer_words),
        row("other", &typing.other_words),
    ];
    let bands = ["1", "2-3", "4-6", "7-12", "more"].into_iter().enumerate().map(|(band, name)| {
        [name.to_owned(), percent(typing.unpunctuated[band]), percent(typing.lower_case[band])]
    });
    table(["TURN", "MEDIAN WORDS", "MIDDLE HALF"], &turns)
        + "\n"
        + &table(["WORDS", "NO CLOSING MARK", "BEGINS IN LOWER CASE"], &Vec::from_iter(bands))
}

fn scenario(scenario: &ProposedScenario) -> String {
    let (name, count) =
        (style(inert(&scenario.name)).bold(), counted(scenario.count, "conversation"));
    let brief =
        scenario.error.as_ref().map_or(scenario.brief.clone(), |it| format!("No brief: {it}"));
    let examples = scenario.examples.iter().map(|it| format!("\n    {}", style(inert(it)).dim()));
    let (share, examples) = (percent(scenario.share), examples.collect::<String>());
    format!("{name}  {count}, {share}\n  {}{examples}", inert(&brief))
}
