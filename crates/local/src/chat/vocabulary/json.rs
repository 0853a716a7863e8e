//! Reads a tokenizer.json. Its large parts are borrowed from the text, to save time and memory.

use std::borrow::Cow;
use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::splitting::steps;
use super::{Alphabet, Marker, Markers, Merges, Spacing, Splitting, Vocabulary};

/// Eight times Gemma's.
const MOST_TOKENS: usize = 1 << 21;

#[derive(Deserialize)]
struct File<'a> {
    #[serde(default)]
    added_tokens: Vec<Marker>,
    #[serde(default)]
    normalizer: Value,
    #[serde(default)]
    pre_tokenizer: Value,
    #[serde(borrow)]
    model: Model<'a>,
}

#[derive(Deserialize)]
struct Model<'a> {
    #[serde(borrow)]
    vocab: &'a RawValue,
    #[serde(borrow)]
    merges: Option<&'a RawValue>,
    byte_fallback: Option<bool>,
    ignore_merges: Option<bool>,
    continuing_subword_prefix: Option<String>,
    end_of_word_suffix: Option<String>,
}

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

pub fn read(text: &str) -> Result<Vocabulary> {
    vocabulary(text).context("the model's tokenizer.json cannot be used")
}

fn vocabulary(text: &str) -> Result<Vocabulary> {
    const UNSUPPORTED: &str =
        "it is not supported; choose a model that uses byte-level BPE or BPE with byte fallback";
    let File { added_tokens, normalizer, pre_tokenizer, model } = serde_json::from_str(text)?;
    let pairs = model.merges.context(UNSUPPORTED)?.get();
    let affixes = [&model.continuing_subword_prefix, &model.end_of_word_suffix];
    ensure!(affixes.into_iter().flatten().all(String::is_empty), UNSUPPORTED);
    let byte_level = steps(&pre_tokenizer).iter().any(|step| step["type"] == "ByteLevel");
    let alphabet = if byte_level {
        let whole_words = model.ignore_merges == Some(true);
        Alphabet::Bytes(Splitting::new(&normalizer, &pre_tokenizer, whole_words)?.into())
    } else {
        ensure!(model.byte_fallback == Some(true), UNSUPPORTED);
        let steps = [steps(&normalizer), steps(&pre_tokenizer)].concat();
        Alphabet::Characters(Spacing::from_steps(&steps)?)
    };

    let spellings = spellings(serde_json::from_str(model.vocab.get())?, &added_tokens)?;
    let markers = Markers::new(added_tokens);
    let merges = Merges::new(&spellings, &markers, !byte_level);
    // Older files write a pair as one text with a space in it.
    let merges = match serde_json::from_str::<Vec<Text<'_>>>(pairs) {
        Ok(pairs) => merges.with_pairs(pairs.iter().filter_map(|pair| pair.0.split_once(' '))),
        Err(_) => {
            let pairs: Vec<[Text<'_>; 2]> = serde_json::from_str(pairs)?;
            merges.with_pairs(pairs.iter().map(|[left, right]| (&*left.0, &*right.0)))
        }
    };
    Ok(Vocabulary { spellings, markers, merges, alphabet })
}

fn spellings(tokens: HashMap<String, u32>, markers: &[Marker]) -> Result<Vec<String>> {
    let ids = tokens.values().chain(markers.iter().map(|marker| &marker.id));
    let largest = *ids.max().context("it has no tokens")? as usize;
    ensure!(largest < MOST_TOKENS, "a token cannot have the number {largest}");
    let mut spellings = vec![String::new(); largest + 1];
    let added = markers.iter().map(|marker| (marker.content.clone(), marker.id));
    for (spelling, id) in added.chain(tokens) {
        spellings[id as usize] = spelling;
    }
    Ok(spellings)
}
