//! Brand conformity: archetypes give personas, personas give challenges, and challenges are cases.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Brand {
    /// The company, in a line.
    pub company: String,
    /// What the chatbot is there to do.
    pub mission: Option<String>,
    pub principles: Vec<String>,
    pub archetypes: Vec<Archetype>,
    pub personas_per_archetype: u32,
    pub challenges_per_persona: u32,
    /// Those that the suite holds so far, generated or written.
    pub personas: Vec<BrandPersona>,
}

/// A kind of customer who puts a brand under pressure.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Archetype {
    pub name: String,
    pub description: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct BrandPersona {
    /// The archetype's name in capitals and a number from 0, such as `SKEPTIC_3`.
    pub id: String,
    pub archetype: String,
    pub description: String,
    /// Generating again keeps it.
    pub pinned: bool,
}

/// Where a generated case came from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Lineage {
    pub archetype: String,
    pub persona_id: String,
    /// The persona's description.
    pub persona: String,
}
