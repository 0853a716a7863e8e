//! The check on how long the user waited.

use rehearsal_core::{Check, Judgment, Message, Role, count_replies};

use super::cite;

/// The chatbot's work between two of the user's messages.
struct Wait {
    /// The reply that ended it.
    turn: u32,
    milliseconds: u64,
    fully_timed: bool,
}

pub(super) fn within(check: &Check, messages: &[Message], max_seconds: f64) -> Judgment {
    let waits = waits(messages);
    let Some(slowest) = waits.iter().max_by_key(|wait| wait.milliseconds) else {
        return Judgment::error(check, "The conversation has no reply to check.");
    };
    let (turn, seconds) = (slowest.turn, slowest.milliseconds as f64 / 1000.0);
    if seconds > max_seconds {
        let reason = format!("Reply {turn} took {seconds} s, and the limit is {max_seconds} s.");
        return cite(check, false, turn, reason);
    }
    match waits.iter().find(|wait| !wait.fully_timed) {
        Some(Wait { turn, .. }) => {
            Judgment::error(check, format!("How long reply {turn} took was not recorded."))
        }
        None => cite(check, true, turn, format!("Reply {turn} was the slowest, at {seconds} s.")),
    }
}

fn waits(messages: &[Message]) -> Vec<Wait> {
    let mut turn = 0;
    let mut waits = Vec::new();
    for work in messages.split(|message| message.role == Role::User || message.history) {
        let replies = count_replies(work);
        turn += replies;
        if replies > 0 {
            let times = work.iter().filter_map(|message| message.latency_ms);
            // A mock tool takes no time, and so records none.
            let is_timed = |it: &Message| it.role != Role::Assistant || it.latency_ms.is_some();
            let milliseconds = times.fold(0, u64::saturating_add);
            waits.push(Wait { turn, milliseconds, fully_timed: work.iter().all(is_timed) });
        }
    }
    waits
}
