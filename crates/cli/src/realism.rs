//! How much like people a run's simulated users were.

use clap::Args;
use rehearsal_app::{App, Discernment, LapseRate, Realism, Result, StyleMeasure, YardstickKind};
use rehearsal_core::RunId;
use serde_json::json;

use crate::import::ReadingFlags;
use crate::output::{Exit, Output, counted, inert, percent, table};

#[derive(Args)]
pub struct Options {
    /// A run's id, or `latest`
    run: String,
    /// Real conversations to compare with: an imported run, or a file of logs
    #[arg(long, value_name = "RUN|FILE")]
    reference: Option<String>,
    #[command(flatten)]
    reading: ReadingFlags,
}

pub fn realism(app: &App, output: Output, options: Options) -> Result<Exit> {
    let realism =
        app.realism(&options.run, options.reference.as_deref(), &options.reading.options()?)?;
    Ok(output.print(&json!({ "realism": realism }), || {
        let mut sections = vec![tables(&realism)];
        sections.extend(realism.classifier.as_ref().map(classifier));
        sections.extend(spoiled(&realism));
        sections.extend((realism.reference.kind != YardstickKind::Logs).then(|| {
            "Compare with your own logs, and try a classifier, with: --reference RUN|FILE"
                .to_owned()
        }));
        sections.join("\n\n")
    }))
}

/// For a run's report.
pub fn in_brief(realism: &Realism, run: &RunId) -> String {
    format!("{}\nSee the figures with: rehearsal realism {run}", inert(&realism.sentence))
}

pub fn spoiled(realism: &Realism) -> Option<String> {
    (realism.spoiled > 0).then(|| {
        let (spoiled, all) = (realism.spoiled, counted(realism.conversations, "conversation"));
        format!("The simulator spoiled {spoiled} of {all}, which is not held against the chatbot.")
    })
}

fn tables(realism: &Realism) -> String {
    let measure = |it: &StyleMeasure| {
        let mark = if it.differs { "differs" } else { "" };
        [it.label.to_owned(), it.show(it.simulated), it.show(it.reference), mark.to_owned()]
    };
    let lapse = |it: &LapseRate| match it.count.zip(it.rate) {
        Some((count, rate)) => {
            [it.label.to_owned(), percent(rate), format!("{count} of {}", counted(it.of, it.unit))]
        }
        None => [it.label.to_owned(), "-".to_owned(), "not known".to_owned()],
    };
    let mut text = format!(
        "{} in {}, compared with {}\n\n{}\n{}",
        counted(realism.turns, "simulated turn"),
        counted(realism.read, "conversation"),
        inert(&realism.reference.name),
        table(
            ["STYLE", "SIMULATED", "REFERENCE", ""],
            &Vec::from_iter(realism.style.iter().map(measure))
        ),
        table(["LAPSE", "RATE", "COUNT"], &Vec::from_iter(realism.lapses.iter().map(lapse))),
    );
    if let Some(count @ 1..) = realism.gave_up {
        text += &format!("{} gave up on the chatbot.\n", counted(count, "user"));
    }
    text.extend(realism.notes.iter().map(|note| format!("\n{}", inert(note))));
    text.trim_end().to_owned()
}

fn classifier(found: &Discernment) -> String {
    let sides = [("simulated", &found.simulated_words), ("real", &found.real_words)];
    let lines = sides.into_iter().filter(|(_, words)| !words.is_empty());
    let lines = lines.map(|(side, words)| format!("\nWords of {side} turns: {}", words.join(", ")));
    inert(&format!("{}{}", found.sentence, lines.collect::<String>()))
}
