//! A model's chat set-up as GGUF metadata, under llama.cpp's keys where it has them.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, Result, bail, ensure};
use candle_core::quantized::gguf_file::Value;

use crate::chat::{Chat, ChatSetup, Scheme, TokenKind, TokenList, TokenizerSource};

const TEMPERATURE: &str = "general.sampling.temp";
const TOP_P: &str = "general.sampling.top_p";
const TOKENIZER: &str = "tokenizer.huggingface.json";
const TEMPLATE: &str = "tokenizer.chat_template";
const END_TOKENS: &str = "rehearsal.end_token_ids";
const BOS_TOKEN: &str = "rehearsal.bos_token";
const EOS_TOKEN: &str = "rehearsal.eos_token";

const MODEL: &str = "tokenizer.ggml.model";
const SPLITTING: &str = "tokenizer.ggml.pre";
const TOKENS: &str = "tokenizer.ggml.tokens";
const KINDS: &str = "tokenizer.ggml.token_type";
const MERGES: &str = "tokenizer.ggml.merges";
const SCORES: &str = "tokenizer.ggml.scores";
const ADDS_SPACE: &str = "tokenizer.ggml.add_space_prefix";
const ADDS_BOS: &str = "tokenizer.ggml.add_bos_token";
const BOS_ID: &str = "tokenizer.ggml.bos_token_id";
const EOS_ID: &str = "tokenizer.ggml.eos_token_id";
const END_OF_TURN_ID: &str = "tokenizer.ggml.eot_token_id";
const END_OF_MESSAGE_ID: &str = "tokenizer.ggml.eom_token_id";

type Metadata = HashMap<String, Value>;

/// The entries for a model with `vocabulary` rows of embeddings. We read the original tokenizer
/// back; the list is for other programs that open the file.
pub fn describe(setup: &ChatSetup, vocabulary: usize) -> Result<Vec<(&'static str, Value)>> {
    let chat = Chat::new(setup)?;
    let mut entries = vec![
        (END_TOKENS, array(setup.end_tokens.iter().copied(), Value::U32)),
        (TEMPLATE, Value::String(setup.template.clone())),
        (ADDS_BOS, Value::Bool(chat.opening_token.is_some())),
    ];
    if let TokenizerSource::Json(text) = &setup.tokenizer {
        entries.push((TOKENIZER, Value::String(text.clone())));
    }
    let id = |token: &Option<String>| chat.vocabulary.marker_named(token.as_deref()?);
    let optional = [
        (TEMPERATURE, setup.temperature.map(Value::F32)),
        (TOP_P, setup.top_p.map(Value::F32)),
        (BOS_TOKEN, setup.bos_token.clone().map(Value::String)),
        (EOS_TOKEN, setup.eos_token.clone().map(Value::String)),
        (BOS_ID, id(&setup.bos_token).map(Value::U32)),
        (EOS_ID, id(&setup.eos_token).map(Value::U32)),
        (END_OF_TURN_ID, chat.end_of_turn.map(Value::U32)),
    ];
    entries.extend(optional.into_iter().filter_map(|(key, value)| Some((key, value?))));

    let TokenList { tokens, scheme } = chat.vocabulary.list(vocabulary);
    entries.push((KINDS, array(tokens.iter().map(|(_, kind)| *kind as i32), Value::I32)));
    entries.push((TOKENS, array(tokens.into_iter().map(|(text, _)| text), Value::String)));
    match scheme {
        Scheme::Bytes { splitting, merges } => {
            entries.push((MODEL, Value::String("gpt2".into())));
            entries.push((MERGES, array(merges, Value::String)));
            entries.extend(splitting.map(|name| (SPLITTING, Value::String(name))));
        }
        Scheme::Characters { adds_space, scores } => entries.extend([
            (MODEL, Value::String("llama".into())),
            (SPLITTING, Value::String("default".into())),
            (SCORES, array(scores, Value::F32)),
            (ADDS_SPACE, Value::Bool(adds_space)),
        ]),
    }
    Ok(entries)
}

pub fn chat(metadata: &Metadata) -> Result<ChatSetup> {
    let template = optional(metadata, TEMPLATE, text)?.filter(|it| !it.trim().is_empty());
    let template = template.context(
        "it has no chat template; choose the model's instruction-tuned version, \
         or a newer conversion of it",
    )?;
    let spelt = |key| {
        let Some(id) = optional(metadata, key, id)? else { return Ok(None) };
        let tokens = required(metadata, TOKENS, |tokens| Ok(tokens.to_vec()?))?;
        tokens.get(id as usize).map(text).transpose()
    };
    let mut end_tokens = BTreeSet::new();
    end_tokens.extend(optional(metadata, END_TOKENS, each(id))?.unwrap_or_default());
    for key in [EOS_ID, END_OF_TURN_ID, END_OF_MESSAGE_ID] {
        end_tokens.extend(optional(metadata, key, id)?);
    }
    let tokenizer = match optional(metadata, TOKENIZER, text)? {
        Some(json) => TokenizerSource::Json(json),
        None => TokenizerSource::List(token_list(metadata)?),
    };
    let listed = matches!(tokenizer, TokenizerSource::List(_));
    Ok(ChatSetup {
        tokenizer,
        template,
        bos_token: optional(metadata, BOS_TOKEN, text)?.or(spelt(BOS_ID)?),
        eos_token: optional(metadata, EOS_TOKEN, text)?.or(spelt(EOS_ID)?),
        adds_bos: listed && optional(metadata, ADDS_BOS, flag)? == Some(true),
        end_tokens,
        temperature: optional(metadata, TEMPERATURE, number)?,
        top_p: optional(metadata, TOP_P, number)?,
    })
}

fn token_list(metadata: &Metadata) -> Result<TokenList> {
    let scheme = match required(metadata, MODEL, text)?.as_str() {
        "gpt2" => Scheme::Bytes {
            splitting: optional(metadata, SPLITTING, text)?,
            merges: required(metadata, MERGES, each(text))?,
        },
        "llama" => Scheme::Characters {
            adds_space: optional(metadata, ADDS_SPACE, flag)?.unwrap_or(true),
            scores: required(metadata, SCORES, each(number))?,
        },
        other => bail!(
            "its tokenizer \"{other}\" is not supported; choose a file that uses gpt2 or llama"
        ),
    };
    let texts = required(metadata, TOKENS, each(text))?;
    let kinds = required(metadata, KINDS, each(kind))?;
    ensure!(texts.len() == kinds.len(), "its tokenizer does not have a type for each token");
    let mut tokens = Vec::from_iter(texts.into_iter().zip(kinds));

    // Some conversions list a turn's markers as ordinary tokens, which users' text could spell.
    let named = [optional(metadata, BOS_ID, id)?, optional(metadata, EOS_ID, id)?];
    for (id, (text, kind)) in (0..).zip(&mut tokens).filter(|(_, it)| it.1 == TokenKind::Normal) {
        let barred = text.len() > 4 && text.starts_with("<|") && text.ends_with("|>");
        let gemmas = ["<start_of_turn>", "<end_of_turn>"].contains(&text.as_str());
        if barred || gemmas || named.contains(&Some(id)) {
            *kind = TokenKind::Control;
        }
    }
    Ok(TokenList { tokens, scheme })
}

fn optional<'a, T>(
    metadata: &'a Metadata,
    key: &str,
    read: impl Fn(&'a Value) -> Result<T>,
) -> Result<Option<T>> {
    // The cause is dropped because it would quote the value, which may be megabytes long.
    let read = |value| read(value).ok().with_context(|| format!("its {key} has the wrong type"));
    metadata.get(key).map(read).transpose()
}

fn required<'a, T>(
    metadata: &'a Metadata,
    key: &str,
    read: impl Fn(&'a Value) -> Result<T>,
) -> Result<T> {
    optional(metadata, key, read)?.with_context(|| format!("its metadata has no {key}"))
}

fn each<T>(read: fn(&Value) -> Result<T>) -> impl Fn(&Value) -> Result<Vec<T>> {
    move |value| value.to_vec()?.iter().map(read).collect()
}

fn text(value: &Value) -> Result<String> {
    Ok(value.to_string()?.clone())
}

fn number(value: &Value) -> Result<f32> {
    Ok(value.to_f32()?)
}

fn flag(value: &Value) -> Result<bool> {
    Ok(value.to_bool()?)
}

fn id(value: &Value) -> Result<u32> {
    match value {
        Value::I32(signed) => Ok(signed.cast_unsigned()),
        other => Ok(other.to_u64()?.try_into()?),
    }
}

fn kind(value: &Value) -> Result<TokenKind> {
    use TokenKind::{Byte, Control, Normal, Unknown, Unused, UserDefined};
    let (code, kinds) = (id(value)?, [Normal, Unknown, Control, UserDefined, Unused, Byte]);
    Ok(kinds.into_iter().find(|&kind| kind as u32 == code).unwrap_or(Unused))
}

fn array<T>(items: impl IntoIterator<Item = T>, value: fn(T) -> Value) -> Value {
    Value::Array(items.into_iter().map(value).collect())
}
