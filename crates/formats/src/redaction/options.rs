//! What is asked of a redaction, and what it reports.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Kind;

/// What to replace. The default is nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct RedactionOptions {
    pub emails: bool,
    pub phones: bool,
    pub cards: bool,
    pub accounts: bool,
    pub names: bool,
    /// Regular expressions, which match in any letter case. Blank ones are passed over.
    pub patterns: Vec<String>,
    /// A folder with the model that finds names, in place of the catalog's.
    pub names_model: Option<String>,
}

impl RedactionOptions {
    pub fn is_none(&self) -> bool {
        !Kind::ALL.into_iter().any(|kind| self.wants(kind))
    }

    pub(super) fn wants(&self, kind: Kind) -> bool {
        match kind {
            Kind::Email => self.emails,
            Kind::Phone => self.phones,
            Kind::Card => self.cards,
            Kind::Account => self.accounts,
            Kind::Name => self.names,
            Kind::Pattern => self.given_patterns().next().is_some(),
        }
    }

    pub(super) fn given_patterns(&self) -> impl Iterator<Item = &String> {
        self.patterns.iter().filter(|pattern| !pattern.trim().is_empty())
    }
}

/// How many times each kind of detail was replaced.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Redacted {
    pub emails: usize,
    pub phones: usize,
    pub cards: usize,
    pub accounts: usize,
    pub names: usize,
    pub patterns: usize,
    /// The counts in a sentence.
    pub summary: String,
    /// What may remain, which is to be shown with the summary.
    pub caveat: String,
}

impl Redacted {
    /// `counts` is in the order of [`Kind::ALL`].
    pub(super) fn new(counts: [usize; Kind::ALL.len()], options: &RedactionOptions) -> Self {
        let (wanted, unwanted): (Vec<_>, Vec<_>) =
            Kind::ALL.into_iter().partition(|&kind| options.wants(kind));
        let tell = |&kind: &Kind| match counts[kind as usize] {
            1 => format!("1 {}", kind.nouns()[0]),
            count => format!("{count} {}", kind.nouns()[1]),
        };
        let summary = format!("Replaced {}.", Vec::from_iter(wanted.iter().map(tell)).join(", "));

        let unsought = unwanted.iter().filter(|&&kind| kind != Kind::Pattern);
        let unsought = Vec::from_iter(unsought.map(|kind| kind.nouns()[1]));
        let mut caveat = String::new();
        if !unsought.is_empty() {
            caveat = format!("Not looked for: {}. ", unsought.join(", "));
        }
        caveat += "Redaction does not catch street addresses, dates of birth, ID numbers, \
                   passwords, or details that are spelled out or described.";
        if options.names {
            caveat += " It misses some names, above all in lower case or outside English.";
        }
        caveat += " Read the result before you share it.";

        let [emails, phones, cards, accounts, names, patterns] = counts;
        Self { emails, phones, cards, accounts, names, patterns, summary, caveat }
    }
}
