//! The case that one conversation gives.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rehearsal_core::{Case, Check, Conversation, Judgment, Message, Role, preview};
use rehearsal_suite::{name_after, written_check};
use serde_json::{Map, Value, json};

use super::{CaseDraft, CaseRequest, CaseTurn, Receiving};
use crate::{Error, Result, counted};

pub(super) struct Moment {
    conversation: Conversation,
    /// As it was played.
    case: Case,
    /// The suite that it was played from.
    pub origin: Option<PathBuf>,
    /// Where each turn begins among the messages. There is at least one.
    turns: Vec<usize>,
    /// All of the user's messages are sent again, and none of the replies becomes history.
    is_whole: bool,
}

impl Moment {
    pub fn new(conversation: Conversation, case: Case, origin: Option<PathBuf>) -> Result<Self> {
        let messages = conversation.transcript.messages.iter().enumerate();
        let turns: Vec<_> =
            messages.filter(|(_, it)| it.opens_turn()).map(|(index, _)| index).collect();
        if turns.is_empty() {
            let id = &conversation.trial.id;
            return Err(Error::input(format!(
                "the user says nothing in conversation {id}, so there is nothing to send again"
            )));
        }
        Ok(Self { conversation, case, origin, turns, is_whole: false })
    }

    pub fn whole(self) -> Self {
        Self { is_whole: true, ..self }
    }

    pub fn system(&self) -> Option<&str> {
        let first = self.messages().first().filter(|first| first.role == Role::System);
        self.case.system.as_deref().or(first.map(|first| first.content.as_str()))
    }

    pub fn draft(&self) -> CaseDraft {
        let ends = self.turns.iter().copied().skip(1).chain([self.messages().len()]);
        let turn = |(&start, end): (&usize, usize)| {
            let input = &self.messages()[start].content;
            let reply = self.messages()[start..end].iter().rfind(|it| it.is_reply());
            let reply = reply.map(|reply| preview(&reply.content)).unwrap_or_default();
            CaseTurn { input: preview(input), reply, name: name_after(input) }
        };
        CaseDraft {
            turns: self.turns.iter().zip(ends).map(turn).collect(),
            turn: self.usual_turn(),
            criteria: self.criteria(),
            checks: self.checks().map(|(check, _)| check.label()).collect(),
            suite: self.origin.clone(),
        }
    }

    /// The case as a suite writes it.
    pub fn case(
        &self,
        request: &CaseRequest,
        suite: &mut Receiving,
        notes: &mut BTreeSet<String>,
    ) -> Result<Value> {
        let turn = request.turn.unwrap_or_else(|| self.usual_turn());
        let Some(&start) = (turn as usize).checked_sub(1).and_then(|index| self.turns.get(index))
        else {
            let has = counted(self.turns.len() as u64, "turn");
            return Err(Error::input(format!(
                "there is no turn {turn}; the conversation has {has}, counted by the user's messages from 1"
            )));
        };
        let (before, input) = (&self.messages()[..start], &self.messages()[start].content);
        let mut case = json!({ "name": free_name(request.name.as_deref(), input, suite)? });

        let is_own = |(name, value): &(String, Value)| suite.variables.get(name) != Some(value);
        let variables: Map<_, _> = self.case.variables.clone().into_iter().filter(is_own).collect();
        if !variables.is_empty() {
            case["variables"] = variables.into();
        }
        // The suite's own prompt is what the case tests.
        let said = before.iter().skip_while(|it| it.role == Role::System && !it.history);
        let said: Vec<_> = said.filter(|it| it.role != Role::Tool && has_words(it)).collect();
        let earlier_inputs = said.iter().filter(|it| it.role == Role::User).map(|it| &it.content);
        if self.is_whole {
            let Case { history, inputs, .. } = &self.case;
            if !history.is_empty() {
                case["history"] = history.iter().map(as_written).collect();
            }
            case["inputs"] = json!(inputs);
        } else if suite.takes_history || earlier_inputs.clone().next().is_none() {
            if suite.takes_history && !said.is_empty() {
                case["history"] = said.iter().copied().map(as_written).collect();
            }
            if before.iter().any(|it| !it.tool_calls.is_empty()) {
                notes.insert(
                    "Earlier tool calls and their results are left out of the history.".to_owned(),
                );
            }
            case["input"] = input.as_str().into();
        } else {
            case["inputs"] = earlier_inputs.chain([input]).cloned().collect();
            notes.insert("This chatbot keeps its own history, so the user's earlier messages are sent again too.".to_owned());
        }

        let is_shared = |label: &str| suite.checks.iter().any(|check| check.label() == label);
        let mut criteria = request.criteria.clone().unwrap_or_else(|| self.criteria());
        criteria.retain(|text| !text.trim().is_empty() && !is_shared(text.trim()));
        if !criteria.is_empty() {
            case["criteria"] = criteria.iter().map(|text| text.trim()).collect();
        }
        let checks: Vec<_> = self
            .checks()
            .filter(|(check, _)| !suite.checks.contains(check))
            .map(|(_, it)| it)
            .collect();
        if !checks.is_empty() {
            case["checks"] = checks.into();
        }
        Ok(case)
    }

    fn messages(&self) -> &[Message] {
        &self.conversation.transcript.messages
    }

    /// The turn of the reply that a failure rests on, or else of the last reply, or else the last.
    fn usual_turn(&self) -> u32 {
        let messages = self.messages().iter().enumerate();
        let replies: Vec<_> =
            messages.filter(|(_, it)| it.is_reply()).map(|(index, _)| index).collect();
        let cited = self
            .conversation
            .failures()
            .into_iter()
            .find_map(|it| replies.get((it.turn? as usize).checked_sub(1)?));
        let last = replies.last().filter(|_| self.conversation.transcript.error.is_none());
        let reply = cited.or(last).copied().unwrap_or(usize::MAX);
        self.turns.partition_point(|&start| start < reply).max(1) as u32
    }

    /// The statements that failed, or all of them if nothing did.
    fn criteria(&self) -> Vec<String> {
        let failures = self.conversation.failures();
        let all = self.conversation.judgments.iter().chain(&self.conversation.labels);
        let judged: Vec<_> = if failures.is_empty() { all.collect() } else { failures };
        let is_statement =
            |it: &&Judgment| ["criterion", "expected_outcome"].contains(&it.kind.as_str());
        let mut seen = BTreeSet::new();
        let statements = judged.into_iter().filter(is_statement).map(|it| it.check.clone());
        statements.filter(|text| !text.is_empty() && seen.insert(text.clone())).collect()
    }

    /// The other checks that failed, or all of them if nothing did, each as a suite writes it.
    fn checks(&self) -> impl Iterator<Item = (&Check, Value)> {
        let failures = self.conversation.failures();
        let is_kept = move |check: &&Check| {
            failures.is_empty() || failures.iter().any(|it| it.check == check.label())
        };
        self.case
            .checks
            .iter()
            .filter(is_kept)
            .filter_map(|check| Some((check, written_check(check)?)))
    }
}

fn as_written(message: &Message) -> Value {
    json!({ "role": message.role, "content": message.content })
}

fn has_words(message: &Message) -> bool {
    !message.content.trim().is_empty()
}

/// A name that was chosen must be free, and one that was not is made so.
fn free_name(chosen: Option<&str>, input: &str, suite: &mut Receiving) -> Result<String> {
    let chosen = chosen.map(str::trim).filter(|name| !name.is_empty());
    let stem = chosen.map_or_else(|| name_after(input), str::to_owned);
    let (mut name, mut number) = (stem.clone(), 1);
    while !suite.names.insert(name.clone()) {
        if chosen.is_some() {
            return Err(Error::input(format!(
                "the suite already has a case named \"{name}\"; choose another name"
            )));
        }
        number += 1;
        name = format!("{stem} ({number})");
    }
    Ok(name)
}
