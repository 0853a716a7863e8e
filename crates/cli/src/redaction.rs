//! The options that `import` and `export` share for replacing personal details.

use clap::{Args, ValueEnum};
use rehearsal_app::{Redacted, RedactionOptions};

#[derive(Debug, Clone, Default, Args)]
pub struct RedactionArguments {
    /// Replace these personal details with placeholders; separate several with commas
    #[arg(long, value_name = "KINDS", value_delimiter = ',', ignore_case = true)]
    redact: Vec<Kind>,
    /// Also replace what this regular expression matches, in any letter case; can be repeated
    #[arg(long, value_name = "PATTERN")]
    redact_pattern: Vec<String>,
    /// Replace names, and find them with the BERT model in this folder
    #[arg(long, value_name = "FOLDER")]
    names_model: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Kind {
    All,
    #[value(alias = "email")]
    Emails,
    #[value(alias = "phone")]
    Phones,
    #[value(alias = "card")]
    Cards,
    #[value(alias = "account")]
    Accounts,
    #[value(alias = "name")]
    Names,
}

impl RedactionArguments {
    pub fn options(&self) -> RedactionOptions {
        let has = |kind| self.redact.contains(&kind) || self.redact.contains(&Kind::All);
        RedactionOptions {
            emails: has(Kind::Emails),
            phones: has(Kind::Phones),
            cards: has(Kind::Cards),
            accounts: has(Kind::Accounts),
            names: has(Kind::Names) || self.names_model.is_some(),
            patterns: self.redact_pattern.clone(),
            names_model: self.names_model.clone(),
        }
    }
}

/// What was replaced, and what may remain.
pub fn redacted_text(redacted: &Redacted) -> String {
    format!("{}\n{}\n", redacted.summary, redacted.caveat)
}
