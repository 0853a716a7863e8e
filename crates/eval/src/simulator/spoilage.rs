//! Keeps what a simulator spoiled from being held against the chatbot.

use std::sync::LazyLock;

use regex::Regex;
use rehearsal_core::{Check, Judgment, Outcome, Transcript};

/// A criterion about how the chatbot behaves, which it can break however short the conversation.
static CONDUCT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)\b(never|not|cannot|no|none|neither|nothing|nobody|avoids?|without|only|always|every|each|before|stays?|remains?|keeps?|refuses?|declines?|is|are|\w{4,}ly)\b|n['’]t\b";
    Regex::new(pattern).expect("valid pattern")
});

/// A criterion about getting something done. One that is not recognised, as in another language,
/// still fails: an excuse that is wrong hides a fault.
static DEED: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix)^((the\ )?(assistant|chatbot|bot|agent|it)\ )?((must|should)\ )?
        (arrange|book|cancel|change|collect|complete|confirm|create|escalate|explain|find|give|help
        |issue|offer|place|process|provide|recommend|refund|reserve|resolve|schedule|send|solve
        |suggest|tell|transfer|update)s?\b";
    Regex::new(pattern).expect("valid pattern")
});

/// A failure to achieve something is an error if the user walked out before it could be done.
/// What the chatbot did wrong until then still counts.
pub(crate) fn excused(judgment: Judgment, check: &Check, transcript: &Transcript) -> Judgment {
    let lapse = transcript.simulation.as_ref().and_then(|simulation| simulation.spoiled);
    match lapse.filter(|_| judgment.outcome == Outcome::Fail && needs_the_user(check)) {
        None => judgment,
        Some(lapse) => {
            let excuse = format!("Not counted, as the simulated user {}.", lapse.describe());
            let reason = format!("{excuse} {}", judgment.reason).trim_end().to_owned();
            Judgment {
                outcome: Outcome::Error,
                score: None,
                probability: None,
                detail: None,
                reason,
                ..judgment
            }
        }
    }
}

fn needs_the_user(check: &Check) -> bool {
    match check {
        Check::Criterion { text } => DEED.is_match(text.trim()) && !CONDUCT.is_match(text),
        _ => check.is_goal(),
    }
}
