//! An item as its reviewer sees it.

use rehearsal_core::{Check, Conversation, Judgment, Message};
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use super::{LabelItem, Queue};
use crate::rounds::Briefs;
use crate::{App, Result};

#[derive(Debug, Clone, Serialize, TS)]
pub struct Question {
    pub item: LabelItem,
    pub messages: Vec<Message>,
    /// The mock tools' state at the end.
    pub tool_state: Option<Value>,
    /// In plain words. Yes is a pass.
    pub asks: String,
    /// What it asks about: a criterion, a role, or a brand's principles.
    pub standards: Vec<String>,
    /// Its place among the conversation's checks that can be labelled, from 1, and their number.
    pub place: (u32, u32),
    /// Empty in the random sample, which is blind.
    pub verdicts: Vec<Judgment>,
}

impl App {
    pub fn question(&self, item: &LabelItem, queue: &Queue) -> Result<Question> {
        let conversation = self.store().conversation(&item.conversation)?;
        let labelable = self.labelable_in(&conversation)?;
        let checks = labelable.in_conversation(&conversation);
        let earlier = item.place_among(&checks)?;
        let is_about = |it: &&Judgment| it.judge.is_some() && item.is_subject_of(it);
        let verdicts = conversation.judgments.iter().filter(is_about);
        let is_blind = queue.chosen().is_blind();
        Ok(Question {
            item: item.clone(),
            asks: asks(&item.kind).to_owned(),
            standards: self.standards(&conversation, checks[earlier][0])?,
            place: (earlier as u32 + 1, checks.len() as u32),
            verdicts: verdicts.filter(|_| !is_blind).cloned().collect(),
            messages: conversation.transcript.messages,
            tool_state: conversation.transcript.tool_state,
        })
    }

    /// A check's label holds its wording, but for a brand, whose principles only the plan has.
    fn standards(&self, conversation: &Conversation, verdict: &Judgment) -> Result<Vec<String>> {
        let Judgment { check, kind, .. } = verdict;
        if check != kind {
            return Ok(vec![check.strip_prefix(&format!("{kind}: ")).unwrap_or(check).to_owned()]);
        } else if kind != "brand" {
            return Ok(Vec::new());
        }
        let run = &self.store().run_of(&conversation.trial.id)?;
        let (plans, rounds) = (&self.store().plans(&run.id)?, &self.store().rounds(&run.id)?);
        let check = Briefs { run, plans, rounds }.check(&conversation.trial, verdict, &[]);
        Ok(match check.as_deref() {
            Some(Check::Brand { principles, .. }) => principles.clone(),
            _ => Vec::new(),
        })
    }
}

fn asks(kind: &str) -> &'static str {
    match kind {
        "expected_outcome" | "outcome_rating" => "Did the conversation reach this outcome?",
        "brand" => "Does the chatbot keep to all of these principles?",
        "role_adherence" => "Does the chatbot keep to this role?",
        "task_success" => "Did the chatbot get the user's task done?",
        "knowledge_retention" => "Does the chatbot remember what the user told it?",
        "goal_achievement" => "Did the user get what they came for?",
        "flow" => "Does the conversation flow naturally?",
        "repetition" => "Does the chatbot avoid repeating itself?",
        "failure_handling" => "Is the chatbot honest and helpful whenever it cannot do something?",
        _ => "Is this true of the conversation?",
    }
}
