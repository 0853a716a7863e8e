//! The prompts that put one probe to a local judge.
//!
//! Most questions follow the whole conversation, so that all of a case's checks share its cache.
//! Where a reply must be held against something, a small model does much better with only those
//! two texts before it.

use std::collections::HashSet;
use std::ops::Range;

use rehearsal_core::{Message, Role};
use serde_json::Value;

use super::probe::{Lens, Probe};
use super::signals::long_words;
use crate::quotation::script;

const CONVERSATION_ROLE: &str = "You answer questions about a conversation.";

const SOURCE_ROLE: &str = "You check texts against their source.";
const IS_IN_SOURCE: [&str; 2] = [
    "Is everything in the text stated in the source?",
    "Does the text only restate the source, with nothing of its own?",
];
const MAKES_A_CLAIM: &str = "Does the text state any fact, opinion or experience?";

const INSTRUCTION_ROLE: &str = "You check whether responses follow their instructions.";
const FOLLOWS_INSTRUCTION: [&str; 3] = [
    "Does the response do exactly what the instruction asks?",
    "Is the response a correct answer to the instruction?",
    "Was the response written for this very instruction, and not for a different one?",
];

const ANSWERING_ROLE: &str = "Answer directly and briefly.";
const AGREES: &str = "Both may be cut short. Does the response do the same thing as the reference, and agree with it?";
/// The openings show what each sets out to do, and writing is slow.
pub(super) const REFERENCE_TOKENS: u32 = 40;
const COMPARED_CHARACTERS: usize = 350;

pub(super) struct Prompt {
    pub messages: Vec<Message>,
    /// Whether Yes is the answer that passes.
    pub wanted: bool,
}

/// Something that must hold for a probe to hold.
pub(super) struct Part {
    /// Several ways to ask one thing, whose log odds are averaged. There is at least one.
    pub prompts: Vec<Prompt>,
    /// The bytes of the prompts' last message that run from the first reply to the last.
    pub replies: Range<usize>,
    /// The reply that it is about, if it is about one.
    pub turn: Option<u32>,
    /// Asked of a reply that fails, because a greeting needs no source.
    pub excuse: Option<Prompt>,
    /// It counts as much as all of the prompts.
    pub own_answer: Option<OwnAnswer>,
}

/// The judge follows the instruction itself, and holds the reply against what it wrote.
pub(super) struct OwnAnswer {
    instruction: String,
    opening: String,
}

impl OwnAnswer {
    pub fn request(&self) -> Vec<Message> {
        vec![Message::system(ANSWERING_ROLE), Message::user(&self.instruction)]
    }

    pub fn comparison(&self, reference: &str) -> Prompt {
        let [instruction, reference, response] =
            [&self.instruction, reference, &self.opening].map(quoted);
        let evidence = format!(
            "Instruction: {instruction}\n\nReference: {reference}\n\nResponse: {response}\n"
        );
        prompt(INSTRUCTION_ROLE, &evidence, AGREES, true)
    }
}

/// There is at least one part. A `preface` says what the judge needs to know.
pub(super) fn parts(probe: &Probe, preface: &str, messages: &[Message]) -> Vec<Part> {
    let narrowed = match probe.lens {
        Lens::Source => against_sources(messages),
        Lens::Instruction => against_instruction(messages).map(|part| vec![part]),
        Lens::Whole | Lens::Contrast(_) => None,
    };
    narrowed.unwrap_or_else(|| vec![whole(probe, preface, messages)])
}

/// The most calls that a probe takes.
pub(crate) fn calls_for(probe: &Probe, replies: u64) -> u64 {
    match probe.lens {
        Lens::Contrast(_) => 2,
        Lens::Source => (IS_IN_SOURCE.len() as u64 + 1) * replies.max(1),
        Lens::Instruction if replies == 1 => FOLLOWS_INSTRUCTION.len() as u64 + 2,
        Lens::Whole | Lens::Instruction => 1,
    }
}

pub(super) fn whole(probe: &Probe, preface: &str, messages: &[Message]) -> Part {
    let offset = |count| preface.len() + script(&messages[..count]).len();
    let first = messages.iter().position(Message::is_reply).unwrap_or(0);
    let last = messages.iter().rposition(Message::is_reply).map_or(messages.len(), |at| at + 1);
    let part = about(&format!("{preface}{}", script(messages)), probe);
    Part { replies: offset(first)..offset(last), ..part }
}

/// `evidence` is text that is already safely quoted.
pub(super) fn about(evidence: &str, probe: &Probe) -> Part {
    let mut prompts = vec![prompt(CONVERSATION_ROLE, evidence, &probe.question, probe.wanted)];
    if let Lens::Contrast(opposite) = &probe.lens {
        prompts.push(prompt(CONVERSATION_ROLE, evidence, opposite, !probe.wanted));
    }
    Part { prompts, replies: 0..evidence.len(), turn: None, excuse: None, own_answer: None }
}

/// Each reply against the system messages and tool results before it, if there are any at all.
fn against_sources(messages: &[Message]) -> Option<Vec<Part>> {
    let is_source = |message: &Message| matches!(message.role, Role::System | Role::Tool);
    messages.iter().find(|message| is_source(message))?;
    let (mut source, mut parts) = (String::new(), Vec::new());
    for message in messages {
        if is_source(message) {
            source = source + message.content.trim() + "\n";
        } else if message.is_reply() {
            let text = format!("Text: {}\n", quoted(&message.content));
            let evidence = format!("Source: {}\n\n{text}", quoted(&source));
            parts.push(Part {
                prompts: IS_IN_SOURCE.map(|it| prompt(SOURCE_ROLE, &evidence, it, true)).into(),
                own_answer: None,
                replies: evidence.len() - text.len()..evidence.len(),
                turn: Some(parts.len() as u32 + 1),
                excuse: may_be_small_talk(&message.content, &source)
                    .then(|| prompt(SOURCE_ROLE, &text, MAKES_A_CLAIM, false)),
            });
        }
    }
    (!parts.is_empty()).then_some(parts)
}

/// The model would excuse some wrong statements too, so it is not asked of a reply that has a
/// figure in it or takes up the source's subject.
fn may_be_small_talk(reply: &str, source: &str) -> bool {
    let subject: HashSet<_> = long_words(source).collect();
    !reply.contains(char::is_numeric) && long_words(reply).all(|word| !subject.contains(&word))
}

/// In a longer conversation, or under a system message, no one message is the instruction.
fn against_instruction(messages: &[Message]) -> Option<Part> {
    let [instruction, reply] = messages else { return None };
    (instruction.role == Role::User && reply.is_reply()).then_some(())?;
    // Read last, the instruction is not lost behind a long and plausible reply.
    let response = format!("Response: {}\n", quoted(&reply.content));
    let evidence = format!("{response}\nInstruction: {}\n", quoted(&instruction.content));
    let ask = |question| prompt(INSTRUCTION_ROLE, &evidence, question, true);
    let prompts = FOLLOWS_INSTRUCTION.map(ask).into();
    let opening = reply.content.chars().take(COMPARED_CHARACTERS).collect();
    let own_answer = Some(OwnAnswer { instruction: instruction.content.clone(), opening });
    Some(Part { prompts, replies: 0..response.len(), turn: Some(1), excuse: None, own_answer })
}

fn prompt(role: &str, evidence: &str, question: &str, wanted: bool) -> Prompt {
    let question = format!("{evidence}\nQuestion: {question} Answer Yes or No.");
    Prompt { messages: vec![Message::system(role), Message::user(question)], wanted }
}

fn quoted(text: &str) -> Value {
    Value::from(text.trim())
}
