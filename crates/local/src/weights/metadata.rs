//! A model's shape and chat set-up as GGUF metadata, under llama.cpp's keys where it has them.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use candle_core::quantized::gguf_file::Value;

use crate::chat::{ChatSetup, Vocabulary};
use crate::decoder::{ARCHITECTURES, Config};

const ARCHITECTURE: &str = "general.architecture";
const TEMPERATURE: &str = "general.sampling.temp";
const TOP_P: &str = "general.sampling.top_p";
const TOKENIZER: &str = "tokenizer.huggingface.json";
const TEMPLATE: &str = "tokenizer.chat_template";
const ROTARY_LAYERS: &str = "rehearsal.rotary_layers";
const END_TOKENS: &str = "rehearsal.end_token_ids";
const BOS_TOKEN: &str = "rehearsal.bos_token";
const EOS_TOKEN: &str = "rehearsal.eos_token";

pub fn describe(config: &Config, chat: &ChatSetup) -> Result<Vec<(String, Value)>> {
    const MOSTLY_Q8_0: u32 = 7;
    let size = |size: usize| Value::U32(size as u32);
    let shape = [
        ("vocab_size", size(config.vocabulary)),
        ("context_length", size(config.window)),
        ("block_count", size(config.layers())),
        ("embedding_length", size(config.width)),
        ("feed_forward_length", size(config.feed_forward_width)),
        ("attention.head_count", size(config.heads)),
        ("attention.head_count_kv", size(config.key_value_heads)),
        ("attention.key_length", size(config.head_width)),
        ("attention.value_length", size(config.head_width)),
        ("attention.layer_norm_rms_epsilon", Value::F32(config.norm_epsilon)),
        ("rope.dimension_count", size(config.head_width)),
        ("rope.freq_base", Value::F32(config.rotary_base)),
    ];
    let mut entries = vec![
        (ARCHITECTURE, Value::String(config.architecture.clone())),
        ("general.file_type", Value::U32(MOSTLY_Q8_0)),
        ("general.quantization_version", Value::U32(2)),
        (ROTARY_LAYERS, array(config.rotary_layers.iter().copied(), Value::Bool)),
        (END_TOKENS, array(chat.end_tokens.iter().copied(), Value::U32)),
        (TEMPLATE, Value::String(chat.template.clone())),
        (TOKENIZER, Value::String(chat.tokenizer.clone())),
    ];
    entries.extend(chat.temperature.map(|value| (TEMPERATURE, Value::F32(value))));
    entries.extend(chat.top_p.map(|value| (TOP_P, Value::F32(value))));
    entries.extend(chat.bos_token.clone().map(|token| (BOS_TOKEN, Value::String(token))));
    entries.extend(chat.eos_token.clone().map(|token| (EOS_TOKEN, Value::String(token))));
    entries.extend(tokenizer_for_llama_cpp(config, chat)?);

    let shape = shape.map(|(key, value)| (format!("{}.{key}", config.architecture), value));
    Ok(entries.into_iter().map(|(key, value)| (key.to_owned(), value)).chain(shape).collect())
}

pub fn config(metadata: &HashMap<String, Value>, tied_embeddings: bool) -> Result<Config> {
    let architecture = get(metadata, ARCHITECTURE)?.to_string()?;
    ensure!(
        ARCHITECTURES.contains(&architecture.as_str()),
        "the architecture \"{architecture}\" is not supported"
    );
    let value = |key: &str| get(metadata, &format!("{architecture}.{key}"));
    let size = |key: &str| anyhow::Ok(value(key)?.to_u32()? as usize);
    let rotary_layers = get(metadata, ROTARY_LAYERS)?.to_vec()?.iter().map(Value::to_bool);
    Config {
        architecture: architecture.clone(),
        vocabulary: size("vocab_size")?,
        window: size("context_length")?,
        width: size("embedding_length")?,
        feed_forward_width: size("feed_forward_length")?,
        heads: size("attention.head_count")?,
        key_value_heads: size("attention.head_count_kv")?,
        head_width: size("attention.key_length")?,
        norm_epsilon: value("attention.layer_norm_rms_epsilon")?.to_f32()?,
        rotary_base: value("rope.freq_base")?.to_f32()?,
        rotary_layers: rotary_layers.collect::<Result<_, _>>()?,
        tied_embeddings,
    }
    .checked()
}

pub fn chat(metadata: &HashMap<String, Value>) -> Result<ChatSetup> {
    let text = |key| metadata.get(key).map(|value| value.to_string().cloned()).transpose();
    let number = |key| metadata.get(key).map(Value::to_f32).transpose();
    let end_tokens = get(metadata, END_TOKENS)?.to_vec()?.iter().map(Value::to_u32);
    Ok(ChatSetup {
        tokenizer: get(metadata, TOKENIZER)?.to_string()?.clone(),
        template: get(metadata, TEMPLATE)?.to_string()?.clone(),
        bos_token: text(BOS_TOKEN)?,
        eos_token: text(EOS_TOKEN)?,
        end_tokens: end_tokens.collect::<Result<_, _>>()?,
        temperature: number(TEMPERATURE)?,
        top_p: number(TOP_P)?,
    })
}

/// We read the original tokenizer; these entries are for other programs that open the file.
fn tokenizer_for_llama_cpp(
    config: &Config,
    chat: &ChatSetup,
) -> Result<Vec<(&'static str, Value)>> {
    use serde_json::Value as Json;
    const NORMAL: i32 = 1;
    const CONTROL: i32 = 3;
    const USER_DEFINED: i32 = 4;
    const UNUSED: i32 = 5;

    let vocabulary = Vocabulary::new(&chat.tokenizer)?;
    let (tokens, kinds): (Vec<_>, Vec<_>) = (0..config.vocabulary as u32)
        .map(|id| match (vocabulary.marker(id), vocabulary.spelling(id)) {
            (Some(marker), _) if marker.special => (marker.content.clone(), CONTROL),
            (Some(marker), _) => (marker.content.clone(), USER_DEFINED),
            (None, Some(token)) => (token, NORMAL),
            (None, None) => (format!("[PAD{id}]"), UNUSED),
        })
        .unzip();
    let json: Json = serde_json::from_str(&chat.tokenizer)?;
    let merges = json["model"]["merges"].as_array().into_iter().flatten().filter_map(|merge| {
        let pair = || Some(format!("{} {}", merge[0].as_str()?, merge[1].as_str()?));
        merge.as_str().map(str::to_owned).or_else(pair)
    });
    let splitting = match json["pre_tokenizer"].to_string() {
        rules if rules.contains("Digits") => "smollm",
        rules if rules.contains("{1,3}") => "llama-bpe",
        _ => "gpt-2",
    };
    let id = |token: &Option<String>| vocabulary.marker_named(token.as_deref()?).map(Value::U32);
    let mut entries = vec![
        ("tokenizer.ggml.model", Value::String("gpt2".into())),
        ("tokenizer.ggml.pre", Value::String(splitting.into())),
        ("tokenizer.ggml.tokens", array(tokens, Value::String)),
        ("tokenizer.ggml.token_type", array(kinds, Value::I32)),
        ("tokenizer.ggml.merges", array(merges, Value::String)),
        ("tokenizer.ggml.add_bos_token", Value::Bool(false)),
    ];
    entries.extend(id(&chat.bos_token).map(|id| ("tokenizer.ggml.bos_token_id", id)));
    entries.extend(id(&chat.eos_token).map(|id| ("tokenizer.ggml.eos_token_id", id)));
    Ok(entries)
}

fn array<T>(items: impl IntoIterator<Item = T>, value: fn(T) -> Value) -> Value {
    Value::Array(items.into_iter().map(value).collect())
}

fn get<'a>(metadata: &'a HashMap<String, Value>, key: &str) -> Result<&'a Value> {
    metadata.get(key).with_context(|| format!("its metadata has no {key}"))
}
