//! A run of tau-bench or a simulation of tau2-bench, which may be cut down to its reward.

use rehearsal_core::Outcome;
use serde_json::Value;

use super::details::{self, number};
use crate::fields::{at, field, word};
use crate::{OutsideVerdict, Recording, messages};

const SOURCE: &str = "tau-bench";
/// How near to 1 the benchmark takes a reward for a success.
const TOLERANCE: f64 = 1e-6;

pub(super) fn read(run: &Value) -> Result<Recording, String> {
    let task = word(run, &["task_id"]).ok_or("the run has no \"task_id\"")?;
    let info = at(run, &["info"]);
    let rewarded = field(run, &["reward_info"]).unwrap_or(run);
    let messages = field(run, &["traj", "messages"]).map(messages::read).transpose()?;
    let verdict = match (word(info, &["error"]), number(rewarded, &["reward"])) {
        (Some(error), _) => Some(details::failure(SOURCE, error)),
        (None, None) if messages.is_none() => return Err("the run has no \"reward\"".to_owned()),
        (None, reward) => reward.map(|reward| OutsideVerdict {
            outcome: Some(Outcome::from_pass((reward - 1.0).abs() <= TOLERANCE)),
            score: Some(reward),
            ..details::verdict(SOURCE, "reward")
        }),
    };
    let mut metadata = details::only(run, &["termination_reason", "duration", "agent_cost"]);
    for key in ["instruction", "user_id", "actions", "outputs"] {
        details::keep(&mut metadata, key, at(info, &["task", key]));
    }
    Ok(Recording {
        id: word(run, &["id"]),
        messages: messages.unwrap_or_default(),
        case: Some(format!("task {task}")),
        trial: details::trial(run, "trial", 0),
        metadata,
        verdicts: verdict.into_iter().collect(),
        ..Recording::default()
    })
}
