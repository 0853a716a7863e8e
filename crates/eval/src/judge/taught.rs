//! What a judge can be taught from, and the verdicts of one that was.

use std::collections::BTreeSet;

use futures::future::try_join_all;
use rehearsal_core::{
    Check, Explain, Head, Inspection, Judgment, Message, ModelError, States, TaughtJudge, View,
    Views,
};

use super::lens::{self, Part};
use super::local::{Finding, Local};
use super::signals::signals;
use super::{probes, rejected};
use crate::Actor;
use crate::actor::{stable_hash, yes_or_no};
use crate::calls::replies;
use crate::quotation::script;

/// Heads are fitted to the states that the local prompts stir up, and to the signals. A change to
/// either needs a new version, and must go on asking the old way for the judges of this one.
pub const QUESTIONS_VERSION: u32 = 1;

/// A conversation under a criterion, seen in the ways that are `wanted`.
///
/// It asks all that a verdict would, while the conversation is in the engine's cache, so that a
/// model which remembers its answers can judge it after every refit without running.
pub async fn views(
    actor: &Actor,
    messages: &[Message],
    statement: &str,
    wanted: &BTreeSet<View>,
) -> Result<Views, ModelError> {
    let local = &Local::new(actor, messages, Explain::Failures);
    let (views, plain) = see(local, statement, wanted).await?;
    if let Some(plain) = plain {
        local.turn(&plain).await?;
    }
    Ok(views)
}

/// Names a conversation under a criterion by what it says, wherever and whenever it is stored.
pub fn example_id(messages: &[Message], statement: &str) -> String {
    format!("{:016x}", stable_hash(&(script(messages) + &TaughtJudge::key(statement))))
}

pub(super) async fn grade(
    local: &Local<'_>,
    check: &Check,
    statement: &str,
    head: &Head,
) -> Result<Judgment, ModelError> {
    let wanted: BTreeSet<_> = head.terms.iter().map(|term| term.view).collect();
    let (views, plain) = see(local, statement, &wanted).await?;
    let probability = head
        .probability(&views)
        .ok_or_else(|| rejected("its file does not fit its model; teach it again"))?;
    let pass = probability > 0.5;
    // A head sees the conversation as one, so it borrows the turn of a plain verdict that agrees.
    let turn = match plain.filter(|plain| plain.passes() == pass) {
        Some(plain) => local.turn(&plain).await?,
        None => (replies(local.messages) == 1).then_some(1),
    };
    let label = if pass { "pass" } else { "fail" };
    let reason = format!("This is more like the conversations that were labelled {label}.");
    let verdict = Judgment::verdict(check, pass, reason);
    Ok(Judgment { probability: Some(probability), turn, usage: local.usage(), ..verdict })
}

/// With the readout comes the finding behind it.
async fn see(
    local: &Local<'_>,
    statement: &str,
    wanted: &BTreeSet<View>,
) -> Result<(Views, Option<Finding>), ModelError> {
    let probes = probes(&TaughtJudge::key(statement));
    let parts = probes.iter().flat_map(|probe| lens::parts(probe, "", local.messages));
    let mut views = hidden_views(local, &Vec::from_iter(parts), wanted).await?;
    let mut plain = None;
    if wanted.contains(&View::Readout) {
        // These prompts have just been read, so the engine has all but their last token.
        let finding = plain.insert(local.weakest(probes).await?);
        views.insert(View::Readout, vec![finding.log_odds as f32]);
    }
    if wanted.contains(&View::Signals) {
        views.insert(View::Signals, signals(local.messages));
    }
    Ok((views, plain))
}

/// Averages over the plain judge's own prompts. Where No is the answer that passes, the last
/// state counts negatively, so that one direction means a pass under every criterion.
async fn hidden_views(
    local: &Local<'_>,
    parts: &[Part],
    wanted: &BTreeSet<View>,
) -> Result<Views, ModelError> {
    let hidden = wanted.iter().filter(|view| matches!(view, View::Last(_) | View::Mean(_)));
    let depths = Vec::from_iter(BTreeSet::from_iter(hidden.map(|view| view.depth())));
    if depths.is_empty() {
        return Ok(Views::new());
    }
    let mut inspections = Vec::new();
    for part in parts {
        for (index, prompt) in part.prompts.iter().enumerate() {
            let mut question = yes_or_no(prompt.messages.clone());
            if !wanted.contains(&View::Readout) {
                question.answers.clear();
            }
            let span = (index == 0).then(|| part.replies.clone());
            let inspection = Inspection { question, depths: depths.clone(), span };
            inspections.push(async move {
                let states = local.actor.model.read_states(inspection).await?;
                local.count(&states.reading);
                Ok::<_, ModelError>((if prompt.wanted { 1.0 } else { -1.0 }, states))
            });
        }
    }
    let read: Vec<(f32, States)> = try_join_all(inspections).await?;
    let mut views = Views::new();
    for (index, &depth) in depths.iter().enumerate() {
        let layers = || read.iter().filter_map(|(sign, it)| Some((*sign, it.layers.get(index)?)));
        views.insert(View::Last(depth), average(layers().map(|(sign, it)| (sign, &it.last))));
        views.insert(View::Mean(depth), average(layers().map(|(_, it)| (1.0, &it.mean))));
    }
    Ok(views)
}

/// Of the vectors that are not empty, each multiplied by its sign.
fn average<'a>(signed: impl Iterator<Item = (f32, &'a Vec<f32>)>) -> Vec<f32> {
    let signed: Vec<_> = signed.filter(|(_, vector)| !vector.is_empty()).collect();
    let mut mean = vec![0.0; signed.first().map_or(0, |(_, vector)| vector.len())];
    for (sign, vector) in &signed {
        let share = sign / signed.len() as f32;
        mean.iter_mut().zip(*vector).for_each(|(sum, value)| *sum += share * value);
    }
    mean
}
