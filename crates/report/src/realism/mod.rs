//! How much like people a run's simulated users were.

mod classifier;
mod lapses;
mod style;

use rehearsal_core::{Occasion, Role, Transcript, Typing};
use serde::Serialize;
use ts_rs::TS;

use crate::{Language, UserTurns, counted};
pub use classifier::Discernment;
pub use lapses::LapseRate;
use style::{FEWEST_TURNS, Style};
pub use style::{StyleKind, StyleMeasure};

/// A run's conversations with simulated users.
pub struct Simulated<'a> {
    /// All of them, or a sample. Each comes with the number of its case's scripted inputs.
    pub read: Vec<(&'a Transcript, usize)>,
    pub total: u64,
    /// Among them all.
    pub spoiled: u64,
}

/// What simulated users are held against.
#[derive(Clone, Copy)]
pub enum Yardstick<'a> {
    Logs { name: &'a str, users: &'a [UserTurns] },
    Suite(&'a Typing),
    BuiltIn,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum YardstickKind {
    Logs,
    Suite,
    BuiltIn,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct RealismReference {
    pub kind: YardstickKind,
    /// To follow "compared with".
    pub name: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Realism {
    /// Those with a simulated user, and how many of them the simulator spoiled.
    pub conversations: u64,
    pub spoiled: u64,
    /// How many conversations the other figures come from, and their simulated turns.
    pub read: u64,
    pub turns: u64,
    /// Missing where it was not recorded.
    pub gave_up: Option<u64>,
    pub reference: RealismReference,
    pub style: Vec<StyleMeasure>,
    /// Present with enough real turns to compare.
    pub classifier: Option<Discernment>,
    pub lapses: Vec<LapseRate>,
    /// The main findings, for a report that has little room.
    pub sentence: String,
    pub notes: Vec<String>,
}

pub fn realism(simulated: &Simulated<'_>, yardstick: Yardstick<'_>) -> Realism {
    let transcripts = Vec::from_iter(simulated.read.iter().map(|(transcript, _)| *transcript));
    let users = Vec::from_iter(simulated.read.iter().map(|(it, inputs)| written(it, *inputs)));
    let (language, turns) = (Language::of(&users), count_turns(&users));
    let (reference, reference_style, reference_language) = yardstick.measured(&users);
    let is_foreign = matches!(
        (language, reference_language),
        (Language::English, Language::Other) | (Language::Other, Language::English)
    );

    let (mut notes, mut classifier, mut fewest_turns) = (Vec::new(), None, turns);
    if let Yardstick::Logs { users: real, .. } = yardstick {
        fewest_turns = turns.min(count_turns(real));
        match (!is_foreign).then(|| classifier::discern(&users, real)) {
            Some(Ok(found)) => classifier = Some(found),
            Some(Err(shortage)) => notes.push(shortage),
            None => {}
        }
    }
    if is_foreign {
        notes.push(
            "Only one side reads as English, so the two are not held against each other.".into(),
        );
    } else if fewest_turns < FEWEST_TURNS {
        notes.push(format!(
            "With under {FEWEST_TURNS} turns on a side, a difference may be chance."
        ));
    }
    if [language, reference_language].contains(&Language::Other) {
        notes.push("Politeness and lapses are recognised in English only.".into());
    }
    let records = Vec::from_iter(transcripts.iter().filter_map(|it| it.simulation.as_ref()));
    if let unrecorded @ 1.. = (transcripts.len() - records.len()) as u64 {
        let count = counted(unrecorded, "conversation");
        notes.push(format!("An earlier release played {count}, and recorded only early stops."));
    }
    let read = transcripts.len() as u64;
    if read < simulated.total {
        notes.push(format!("The figures come from {read} of {} conversations.", simulated.total));
    }

    let can_compare = !is_foreign && fewest_turns >= FEWEST_TURNS;
    let style = Style::of_turns(&users, language).beside(reference_style, can_compare);
    let lapses = lapses::rates(&transcripts, language);
    let is_told_apart = classifier.as_ref().is_some_and(|it| it.interval[0] > 0.5);
    let compared = can_compare.then_some(&style[..]);
    let sentence = sentence(turns as u64, &reference, compared, is_told_apart, &lapses);
    Realism {
        conversations: simulated.total,
        spoiled: simulated.spoiled,
        read,
        turns: turns as u64,
        gave_up: (!records.is_empty())
            .then(|| records.iter().filter(|it| it.gave_up).count() as u64),
        sentence,
        reference,
        style,
        classifier,
        lapses,
        notes,
    }
}

impl Yardstick<'_> {
    fn measured(self, simulated: &[UserTurns]) -> (RealismReference, Style, Language) {
        let named = |kind, name: &str| RealismReference { kind, name: name.to_owned() };
        match self {
            Self::Logs { name, users } => {
                let (language, turns) = (Language::of(users), count_turns(users) as u64);
                let name = format!("{} of {name}", counted(turns, "real turn"));
                (named(YardstickKind::Logs, &name), Style::of_turns(users, language), language)
            }
            Self::Suite(typing) => {
                let samples = typing.samples.iter().map(|text| (Occasion::Other, text.clone()));
                (
                    named(YardstickKind::Suite, "the suite's typing"),
                    Style::of_typing(typing, simulated),
                    Language::of(&[UserTurns(samples.collect())]),
                )
            }
            Self::BuiltIn => (
                named(YardstickKind::BuiltIn, "the built-in figures"),
                Style::usual(simulated),
                Language::English,
            ),
        }
    }
}

/// What the simulator wrote, before any augmenter. Without a record, it is all after the inputs.
fn written(transcript: &Transcript, inputs: usize) -> UserTurns {
    let messages = &transcript.messages;
    let places: Vec<usize> = match &transcript.simulation {
        Some(record) => record.written.iter().map(|&at| at as usize).collect(),
        None => {
            let is_sent = |at: &usize| messages[*at].role == Role::User && !messages[*at].history;
            (0..messages.len()).filter(is_sent).skip(inputs).collect()
        }
    };
    let turn = |at: usize| {
        let message = messages.get(at)?;
        let text = message.original.as_ref().unwrap_or(&message.content).trim();
        (!text.is_empty()).then(|| (Occasion::after(&messages[..at]), text.to_owned()))
    };
    UserTurns(places.into_iter().filter_map(turn).collect())
}

fn count_turns(users: &[UserTurns]) -> usize {
    users.iter().map(|user| user.0.len()).sum()
}

fn sentence(
    turns: u64,
    reference: &RealismReference,
    style: Option<&[StyleMeasure]>,
    is_told_apart: bool,
    lapses: &[LapseRate],
) -> String {
    let (turns, name) = (counted(turns, "simulated turn"), &reference.name);
    let apart = style.into_iter().flatten().filter(|it| it.differs).map(|it| {
        let label = it.label.to_lowercase();
        format!("{label}, {} against {}", it.show(it.simulated), it.show(it.reference))
    });
    let apart = Vec::from_iter(apart).join("; ");
    let mut text = match style {
        None => format!("Realism: {turns}, which cannot fairly be compared with {name}."),
        Some(_) if apart.is_empty() && is_told_apart => {
            format!("Realism: {turns}, close to {name} in style, but told apart by a classifier.")
        }
        Some(_) if apart.is_empty() => {
            format!("Realism: {turns}, close to {name} in all that was measured.")
        }
        Some(_) => format!("Realism: {turns}, unlike {name} in {apart}."),
    };
    for lapse in lapses {
        if let Some(count @ 1..) = lapse.count {
            text += &format!(" {}: {count} of {}.", lapse.label, counted(lapse.of, lapse.unit));
        }
    }
    text
}
