//! A model's chat set-up as Hugging Face publishes it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use rehearsal_core::{Undecodable, decode_text};
use serde_json::Value;

use crate::chat::{ChatSetup, TokenizerSource};

pub fn chat_setup(locate: &dyn Fn(&str) -> PathBuf, settings: &Value) -> Result<ChatSetup> {
    let optional = |name: &str| {
        let path = locate(name);
        if path.exists() { read_json(&path) } else { Ok(Value::Null) }
    };
    let tokenizer = optional("tokenizer_config.json")?;
    let generation = optional("generation_config.json")?;

    let template_file = locate("chat_template.jinja");
    // Models that also read images may keep it with their processor.
    let processor = optional("chat_template.json")?;
    let holder = if tokenizer["chat_template"].is_null() { &processor } else { &tokenizer };
    let template = match &holder["chat_template"] {
        _ if template_file.exists() => Some(read_text(&template_file)?),
        Value::Array(named) => (named.iter().find(|template| template["name"] == "default"))
            .and_then(|template| template["template"].as_str().map(str::to_owned)),
        template => template.as_str().map(str::to_owned),
    };
    let template = template.filter(|template| !template.trim().is_empty()).context(
        "the model has no chat template, in chat_template.jinja or tokenizer_config.json; \
         choose its instruction-tuned version",
    )?;
    let special = optional("special_tokens_map.json")?;
    let token = |key: &str| {
        let mut places = [&tokenizer[key], &special[key]].into_iter();
        places.find_map(|token| token.as_str().or(token["content"].as_str())).map(str::to_owned)
    };
    let declared =
        [&generation, settings, &settings["text_config"]].map(|file| &file["eos_token_id"]);
    let end_tokens = declared
        .into_iter()
        .flat_map(|ids| ids.as_array().map_or(std::slice::from_ref(ids), Vec::as_slice))
        .filter_map(|id| id.as_u64()?.try_into().ok());
    let path = locate("tokenizer.json");
    ensure!(
        path.exists(),
        "{} is missing; save the tokenizer again with transformers, or use a GGUF file of the model",
        path.display()
    );
    Ok(ChatSetup {
        tokenizer: TokenizerSource::Json(read_text(&path)?),
        adds_bos: false,
        template,
        bos_token: token("bos_token"),
        eos_token: token("eos_token"),
        end_tokens: end_tokens.collect(),
        temperature: generation["temperature"].as_f64().map(|value| value as f32),
        top_p: generation["top_p"].as_f64().map(|value| value as f32),
    })
}

fn read_text(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let text = decode_text(&bytes).map_err(|Undecodable { line, column, message }| {
        anyhow!("{}:{line}:{column}: {message}", path.display())
    })?;
    Ok(text.into_owned())
}

pub fn read_json(path: &Path) -> Result<Value> {
    serde_json::from_str(&read_text(path)?)
        .with_context(|| format!("{} is not valid JSON", path.display()))
}
