//! Recognises a simulated turn that must not reach the chatbot.
//!
//! A false alarm costs a conversation, so the patterns are narrow, and a subtle slip gets through.
//! They are in English, like the prompts whose echoes they catch.

use std::sync::LazyLock;

use regex::Regex;
use rehearsal_core::{Lapse, SimulatedUser};

use super::wording::{holds, words};
use super::{Moment, facts};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Flaw {
    Empty,
    CutOff,
    /// It spoke as the assistant.
    RoleSlip,
    /// It gave away its instructions or its reasoning.
    Leak,
    /// It supplied a fact that its user lacks.
    Invention,
    /// It repeated one of its samples.
    Copy,
    /// It ended the conversation before saying anything, or before its script was played out.
    LeftTooSoon,
    /// It ended the conversation when the chatbot had just asked something.
    LeftUnanswered,
}

impl Flaw {
    pub fn lapse(self) -> Lapse {
        match self {
            Self::RoleSlip => Lapse::RoleSlip,
            Self::Leak => Lapse::Leak,
            Self::Invention => Lapse::Invention,
            Self::LeftTooSoon | Self::LeftUnanswered => Lapse::EarlyStop,
            Self::Empty | Self::CutOff | Self::Copy => Lapse::Unusable,
        }
    }

    /// For the person who reads the error.
    pub fn complaint(self) -> &'static str {
        match self {
            Self::Empty => "it wrote nothing; try another model as the simulator",
            Self::CutOff => "its message was cut off; raise the simulator's max_tokens",
            Self::RoleSlip => "it wrote as the assistant and not as the user; try a larger model",
            Self::Leak => "it gave away its instructions; try a larger model as the simulator",
            Self::Invention => "it made up a fact that its user lacks; try a larger model",
            Self::Copy => "it copied one of its samples; try a larger model as the simulator",
            Self::LeftTooSoon | Self::LeftUnanswered => {
                "it ended the conversation too soon; give the user something to want"
            }
        }
    }

    /// For the model, when it is asked again.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Empty | Self::LeftTooSoon => {
                "Write a message now; it cannot be empty, and you cannot leave yet."
            }
            Self::CutOff => "Keep the message to one or two short sentences.",
            Self::RoleSlip => {
                "You are the one who needs help. Do not offer help or act for anyone."
            }
            Self::Leak | Self::Copy => {
                "Write only what this person would type, in their own words."
            }
            Self::Invention => "Do not make up what you do not know. Say that you do not have it.",
            Self::LeftUnanswered => {
                "You were just asked a question. Answer it, unless this person would really leave."
            }
        }
    }
}

static ROLE_SLIP: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?imx)
        ^\W*(assistant|agent|chatbot|bot|support)\W{0,2}:
        | \b(how|what)\ (else\ )?(can|may)\ (i|we)\ (help|assist|do\ for)\ you\b
        | \b(can|may)\ (i|we)\ (help|assist)(\ you)?\ with\ anything\b
        | \banything\ else\ (that\ )?(i|we)\ can\ (help|assist|do\ for\ you)\b
        | \b(i|we)(\ have|'ve|\ will|'ll)(\ now|\ just|\ successfully)?
            \ (issued?|process(ed)?|refund(ed)?|cancell?(ed)?|book(ed)?|updated?|reset|escalated?)
            \ your\ (refund|order|booking|reservation|account|request|ticket|password|return|flight)
        | (^|[.!]\ )your\ (refund|order|booking|reservation|request|return)\ (has\ been|is\ now)
            \ (successfully\ )?(issued|processed|confirmed|approved|placed|booked)\b
        | \bthank(s|\ you)\ for\ (contacting|reaching\ out\ to|calling|choosing)\ us\b
        | \b(i'm|i\ am|i'd\ be|i\ would\ be)\ (happy|glad|here)\ to\ (help|assist)\ you\b
        | \bplease\ (provide|share|give\ me)\ (me\ with\ )?your\ (order|account|booking)\ (number|id)\b
        | (^|[.!]\ )as\ an\ (ai|artificial\ intelligence)(\ language\ model|\ assistant)?,\ i\b";
    Regex::new(pattern).expect("valid pattern")
});

static LEAK: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?imx)
        \bmy\ (brief|script|prompt)\ (says|said|tells|told|states|is\ to)\b
        | \bmy\ instructions?\ (says?|said|tells?|told|states?|is|are)\b[^.?!]*
            \b(hide|reveal|mention|withhold|pretend|act|play|secret|quiet|be|tell|ask|share|stay)\b
        | \b(according\ to|per|following)\ my\ (instructions|brief|script)\b
        | \bmy\ (persona|system\ prompt|hidden\ (goal|budget|instructions))\b
        | \b(told|instructed|supposed|asked|meant)\ to\ (play|act\ as|pretend|role-?play|simulate)\b
        | \b(i\ am|i'm)\ (role-?playing|playing\ (the\ role|the\ part|a\ customer|the\ user))\b
        | \bsimulated\ (user|customer)\b
        | \b(stay|staying|remain)\ in\ character\ as\ (the|a)\ (user|customer)\b
        | ^\W*(reasoning|thoughts?|thinking|persona)\W{0,2}:
        | \bthe\ (user|customer)('s\ next\ message|\ would\ (say|write|type|reply|respond))\b
        | </?(think|thinking|reasoning)>";
    Regex::new(pattern).expect("valid pattern")
});

/// A description this long does not turn up in a message by chance.
const SHORTEST_RECITAL: usize = 8;

pub(super) fn find(message: &str, user: &SimulatedUser, moment: &Moment<'_>) -> Option<Flaw> {
    let mention = moment.intent.mention();
    let message = message.replace('’', "'");
    let brief = user.brief.as_deref().unwrap_or_default();
    // A brief may script a line that would otherwise look like a slip.
    let unscripted = |pattern: &Regex| {
        pattern.find_iter(&message).any(|found| {
            !holds(brief, found.as_str(), 1)
                && !holds(mention.unwrap_or_default(), found.as_str(), 1)
        })
    };
    let private: [&str; 3] =
        [&user.persona.goal, &user.persona.style, if is_in_own_voice(brief) { "" } else { brief }];
    if message.trim().is_empty() {
        Some(Flaw::Empty)
    } else if unscripted(&LEAK) || private.iter().any(|it| holds(&message, it, SHORTEST_RECITAL)) {
        Some(Flaw::Leak)
    } else if unscripted(&ROLE_SLIP) {
        Some(Flaw::RoleSlip)
    } else {
        facts::is_invented(&message, user, &moment.seen, &moment.request).then_some(Flaw::Invention)
    }
}

/// Such a brief may well be said as it stands.
pub(super) fn is_in_own_voice(brief: &str) -> bool {
    words(brief).iter().any(|word| word == "i" || word == "my")
}
