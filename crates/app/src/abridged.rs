//! What the window gets of things that may be too large to send to it whole.

use rehearsal_core::{Conversation, ConversationId, Message, Role, RunId};
use rehearsal_report::Slice;
use serde::Serialize;
use ts_rs::TS;

use crate::{App, Error, ErrorCode, Findings, LabelItem, Question, Queue, Result};

/// In bytes. A longer reply is cut.
const LONGEST_REPLY: usize = 200_000;
/// In bytes. The window shows less than this until it is asked for the whole.
const START_OF_REPLY: usize = 4_000;

/// A conversation in which only the start of each huge reply is given.
#[derive(Debug, Clone, Serialize, TS)]
pub struct AbridgedConversation {
    #[serde(flatten)]
    pub conversation: Conversation,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub cut_replies: Option<Vec<CutReply>>,
}

/// A question to label, whose replies are cut in the same way.
#[derive(Debug, Clone, Serialize, TS)]
pub struct AbridgedQuestion {
    #[serde(flatten)]
    pub question: Question,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub cut_replies: Option<Vec<CutReply>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct CutReply {
    /// Its position among the messages.
    pub message: usize,
    /// The length of the whole.
    pub characters: usize,
}

/// Findings with only the first cases and those with the lowest rates, in the run's order.
#[derive(Debug, Clone, Serialize, TS)]
pub struct AbridgedFindings {
    #[serde(flatten)]
    pub findings: Findings,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub cases_left_out: Option<usize>,
}

impl App {
    pub fn abridged_conversation(&self, id: &ConversationId) -> Result<AbridgedConversation> {
        let mut conversation = self.conversation(id)?;
        let cut_replies = cut_huge_replies(&mut conversation.transcript.messages);
        Ok(AbridgedConversation { conversation, cut_replies })
    }

    pub fn abridged_question(&self, item: &LabelItem, queue: &Queue) -> Result<AbridgedQuestion> {
        let mut question = self.question(item, queue)?;
        let cut_replies = cut_huge_replies(&mut question.messages);
        Ok(AbridgedQuestion { question, cut_replies })
    }

    /// The whole of one message, by its position.
    pub fn message_text(&self, id: &ConversationId, message: usize) -> Result<String> {
        let found = self.conversation(id)?.transcript.messages.into_iter().nth(message);
        found.map(|message| message.content).ok_or_else(|| {
            let problem = format!("conversation {id} has no message {message}; open it again");
            Error::new(ErrorCode::NotFound, problem)
        })
    }

    /// It has the first `most_cases`, and as many of the lowest.
    pub fn abridged_findings(&self, run: &RunId, most_cases: usize) -> Result<AbridgedFindings> {
        let mark = || self.mark(run, most_cases.into());
        self.shared.findings.get(mark, || Ok(abridge(self.findings(run)?, most_cases)))
    }
}

fn abridge(mut findings: Findings, most_cases: usize) -> AbridgedFindings {
    let all = std::mem::take(&mut findings.breakdown.cases);
    let total = all.len();
    findings.breakdown.cases = first_and_lowest(all, most_cases);
    let left_out = total - findings.breakdown.cases.len();
    AbridgedFindings { findings, cases_left_out: (left_out > 0).then_some(left_out) }
}

fn cut_huge_replies(messages: &mut [Message]) -> Option<Vec<CutReply>> {
    let mut cut = Vec::new();
    for (position, message) in messages.iter_mut().enumerate() {
        let text = &mut message.content;
        if message.role == Role::Assistant && text.len() > LONGEST_REPLY {
            let start = &text[..text.floor_char_boundary(START_OF_REPLY)];
            // A blank start would pass for a reply in which nothing was said.
            if !start.trim().is_empty() {
                cut.push(CutReply { message: position, characters: text.chars().count() });
                *text = start.to_owned();
            }
        }
    }
    (!cut.is_empty()).then_some(cut)
}

fn first_and_lowest(slices: Vec<Slice>, most: usize) -> Vec<Slice> {
    let rate = |at: usize| slices[at].summary.pass_rate.unwrap_or(f64::INFINITY);
    let mut lowest = Vec::from_iter(0..slices.len());
    lowest.sort_by(|&a, &b| rate(a).total_cmp(&rate(b)));
    lowest.truncate(most);
    lowest.sort_unstable();
    let is_kept = |at: &usize| *at < most || lowest.binary_search(at).is_ok();
    slices.into_iter().enumerate().filter(|(at, _)| is_kept(at)).map(|(_, slice)| slice).collect()
}
