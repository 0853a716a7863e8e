//! The models that we vouch for, from models/catalog.json, and those that we only suggest.

use std::sync::LazyLock;

use serde::Deserialize;

use super::snapshot::Snapshot;
use crate::weights::Quantisation;

#[derive(Deserialize)]
pub struct Listing {
    pub name: String,
    pub description: String,
    pub licence: String,
    pub default: bool,
    pub weak_judge: bool,
    /// At Q8_0.
    disk_bytes: u64,
    #[serde(flatten)]
    pub snapshot: Snapshot,
}

#[derive(Deserialize)]
pub struct Suggestion {
    pub repository: String,
    pub description: String,
    pub licence: String,
    pub gated: bool,
    parameters: u64,
}

/// From the weakest to the strongest.
pub static CATALOG: LazyLock<Vec<Listing>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../../models/catalog.json"))
        .expect("the catalog is compiled in, and tests read it")
});

pub static SUGGESTED: LazyLock<Vec<Suggestion>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../../models/suggested.json"))
        .expect("the suggestions are compiled in, and tests read them")
});

/// Finds a model by its name or its repository, in any letter case.
pub fn find(name: &str) -> Option<&'static Listing> {
    CATALOG.iter().find(|listing| {
        listing.name.eq_ignore_ascii_case(name)
            || listing.snapshot.repository.eq_ignore_ascii_case(name)
    })
}

pub fn suggestion(repository: &str) -> Option<&'static Suggestion> {
    SUGGESTED.iter().find(|suggestion| suggestion.repository.eq_ignore_ascii_case(repository))
}

impl Listing {
    pub fn disk_bytes(&self, quantisation: Quantisation) -> u64 {
        (self.disk_bytes as f64 * (bits(quantisation) / bits(Quantisation::Q8_0))) as u64
    }
}

impl Suggestion {
    pub fn disk_bytes(&self, quantisation: Quantisation) -> u64 {
        (self.parameters as f64 * bits(quantisation) / 8.0) as u64
    }
}

/// Roughly what a weight takes, for a model whose config is not here yet.
fn bits(quantisation: Quantisation) -> f64 {
    match quantisation {
        Quantisation::F16 => 16.0,
        Quantisation::Q8_0 => 8.5,
        Quantisation::Q6_K => 6.6,
        Quantisation::Q4_K | Quantisation::Q4_0 => 4.7,
    }
}
