//! The models that we vouch for, from models/catalog.json.

use std::sync::LazyLock;

use serde::Deserialize;

use super::hub::Snapshot;

#[derive(Deserialize)]
pub struct Listing {
    pub name: String,
    pub description: String,
    pub licence: String,
    pub default: bool,
    pub weak_judge: bool,
    pub disk_bytes: u64,
    pub memory_bytes: u64,
    #[serde(flatten)]
    pub snapshot: Snapshot,
}

pub static CATALOG: LazyLock<Vec<Listing>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../../models/catalog.json"))
        .expect("the catalog is compiled in, and tests read it")
});

/// Finds a model by its name or its repository, in any letter case.
pub fn find(name: &str) -> Option<&'static Listing> {
    CATALOG.iter().find(|listing| {
        listing.name.eq_ignore_ascii_case(name)
            || listing.snapshot.repository.eq_ignore_ascii_case(name)
    })
}
