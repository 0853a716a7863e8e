//! Holds a reply to a JSON schema, by ruling out each token that would break it.

use std::cell::OnceCell;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use llguidance::api::TopLevelGrammar;
use llguidance::toktrie::{ApproximateTokEnv, TokEnv, TokRxInfo, TokTrie};
use llguidance::{JsonCompileOptions, Matcher, ParserFactory};
use serde_json::Value;

use crate::chat::Chat;

/// One model's token trie, which is built when the first schema arrives.
#[derive(Default)]
pub struct Constraints(OnceCell<Result<ParserFactory>>);

pub struct Constraint(Matcher);

impl Constraints {
    /// The constraint on what follows `opening`.
    pub fn compile(&self, schema: &Value, opening: &str, chat: &Chat) -> Result<Constraint> {
        ensure!(schema.is_object(), "the reply's JSON schema must be an object");
        let factory = self.0.get_or_init(|| factory(chat));
        let factory = factory.as_ref().map_err(|error| anyhow!("{error:#}"))?;

        // A small model that may write any amount of white space sometimes writes nothing else.
        let layout = JsonCompileOptions {
            item_separator: ", ?".into(),
            key_separator: ": ?".into(),
            whitespace_flexible: false,
            ..JsonCompileOptions::default()
        };
        let mut schema = schema.clone();
        layout.apply_to(&mut schema);
        let parser = factory.create_parser(TopLevelGrammar::from_json_schema(schema));
        let mut matcher = Matcher::new(parser);
        if let Some(error) = matcher.get_error() {
            bail!(unsupported(&error));
        }
        if !opening.is_empty() {
            let fits = matcher.consume_tokens(&chat.vocabulary.encode(opening)?).is_ok();
            ensure!(fits, "the reply's opening does not fit its JSON schema");
        }
        Ok(Constraint(matcher))
    }
}

impl Constraint {
    /// The logits, with every token that may not come next made impossible.
    pub fn restrict(&mut self, logits: &[f32]) -> Result<Vec<f32>> {
        let allowed =
            self.0.compute_mask_or_eos().map_err(|error| unsupported(&error.to_string()))?;
        let mut restricted = vec![f32::NEG_INFINITY; logits.len()];
        for token in allowed.iter().map(|token| token as usize).filter(|&at| at < logits.len()) {
            restricted[token] = logits[token];
        }
        ensure!(restricted.iter().any(|logit| logit.is_finite()), unsupported("no token fits it"));
        Ok(restricted)
    }

    /// Returns whether the token completes the JSON.
    pub fn advance(&mut self, token: u32) -> Result<bool> {
        self.0.consume_token(token).map_err(|error| unsupported(&error.to_string()))?;
        Ok(self.0.is_stopped())
    }
}

fn factory(chat: &Chat) -> Result<ParserFactory> {
    let (vocabulary, size) = (&chat.vocabulary, chat.vocabulary.size());
    let ends = Vec::from_iter(chat.end_tokens.range(..size).copied());
    let end = *ends.first().context("the model has no token that ends a reply")?;
    let words = (0..size).map(|token| {
        let mut bytes = vocabulary.bytes(token);
        if vocabulary.marker(token).is_some() || ends.contains(&token) {
            bytes.insert(0, TokTrie::SPECIAL_TOKEN_MARKER);
        }
        bytes
    });
    let trie = TokTrie::from(&TokRxInfo::new(size, end), &Vec::from_iter(words));
    let tokens: TokEnv = Arc::new(ApproximateTokEnv::new(trie.with_eos_tokens(&ends)));
    let mut factory = ParserFactory::new_simple(&tokens)?;
    factory.quiet();
    Ok(factory)
}

/// The lines after the first describe the parser's state.
fn unsupported(error: &str) -> anyhow::Error {
    let reason = error.lines().next().unwrap_or_default();
    anyhow!("a local model cannot be held to this JSON schema ({reason}); simplify the schema")
}
