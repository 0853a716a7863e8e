//! Learns from what a server refuses. A model's name says too little about what it accepts.

use super::complaint::Complaint;
use super::wire::Ask;

const CAP_NAMES: &[&str] =
    &["max_tokens", "max_completion_tokens", "max_output_tokens", "maxoutputtokens", "num_predict"];

const SCHEMA_WORDS: &[&str] = &[
    "schema",
    "json_schema",
    "structured",
    "grammar",
    "response_format",
    "response format",
    "text.format",
    "output format",
    "output_config.format",
    "output_config:",
    "invalid format",
    "json mode",
    "responsejsonschema",
    "response_json_schema",
    "response_mime_type",
];

const EFFORT_WORDS: &[&str] = &[
    "reasoning_effort",
    "effort",
    "think",
    "thinking",
    "thinking_level",
    "thinking_budget",
    "thinking_config",
    "budget_tokens",
];

/// A change that we may make to a request without changing what the user asked for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Concession {
    NoStreamOptions,
    NoStream,
    OtherCapName,
    /// For a provider that demands a cap when the user set none.
    LowerDefaultCap,
    NoOptionalTemperature,
    NoSeed,
    NoSchema,
    NoReplayedReasoning,
    Alternation,
    NoSystemRole,
}

impl Concession {
    /// Those that a complaint may call for, likeliest first.
    pub fn answering(complaint: &Complaint) -> impl Iterator<Item = Self> {
        let blames = |words: &[&str]| complaint.blames(words);
        let unsupported = complaint.is_unsupported();
        let reasoning = blames(&["reasoning_content", "reasoning_details"])
            || (unsupported && blames(&["reasoning", "include"]) && !blames(EFFORT_WORDS));
        [
            (Self::NoStreamOptions, blames(&["stream_options", "include_usage"])),
            (Self::NoStream, blames(&["stream", "streaming", "streamgeneratecontent"])),
            // "Too large" names the cap too, and its other name would not cure that.
            (Self::OtherCapName, blames(CAP_NAMES) && unsupported),
            (Self::LowerDefaultCap, blames(CAP_NAMES)),
            (Self::NoOptionalTemperature, blames(&["temperature"])),
            (Self::NoSeed, blames(&["seed"])),
            (Self::NoSchema, blames(SCHEMA_WORDS)),
            (Self::NoReplayedReasoning, reasoning),
            (Self::Alternation, blames(&["alternate", "alternating"])),
            (Self::NoSystemRole, blames(&["system role", "developer instruction", "alternate"])),
        ]
        .into_iter()
        .filter_map(|(concession, fits)| fits.then_some(concession))
    }
}

#[derive(Clone, Default)]
pub(super) struct Concessions(Vec<Concession>);

impl Concessions {
    pub fn has(&self, concession: Concession) -> bool {
        self.0.contains(&concession)
    }

    pub fn add(&mut self, concession: Concession) {
        if !self.has(concession) {
            self.0.push(concession);
        }
    }
}

/// The setting that a complaint is about, by its name in a suite.
pub(super) fn refused_setting(complaint: &Complaint, sent: &Ask) -> Option<&'static str> {
    let settings: [(_, _, &[&str]); 4] = [
        ("temperature", sent.temperature().is_some(), &["temperature"]),
        ("top_p", sent.request.top_p.is_some(), &["top_p", "topp"]),
        ("reasoning_effort", sent.effort().is_some(), EFFORT_WORDS),
        ("max_tokens", sent.request.max_tokens.is_some(), CAP_NAMES),
    ];
    let refused =
        settings.into_iter().find(|(_, is_set, words)| *is_set && complaint.blames(words));
    refused.map(|(setting, ..)| setting)
}
