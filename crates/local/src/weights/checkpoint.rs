//! A model as Hugging Face publishes it, presented with GGUF's names and row order.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use candle_core::{Device, Tensor};
use serde_json::Value;

use super::safetensors::{self, Entry, Float};
use crate::chat::ChatSetup;
use crate::decoder::{ARCHITECTURES, Config, Matrix, Weights};

pub struct Checkpoint {
    pub chat: ChatSetup,
    config: Config,
    tensors: HashMap<String, Entry>,
}

/// A tensor as it is stored, whose rows are converted on demand.
pub struct Rows {
    bytes: Vec<u8>,
    float: Float,
    pub count: usize,
    pub width: usize,
    /// For queries and keys, the rows of a head, whose two halves GGUF interleaves.
    interleaved: Option<usize>,
}

impl Checkpoint {
    /// Opens the model whose files `locate` finds by name.
    pub fn open(locate: &dyn Fn(&str) -> PathBuf) -> Result<Self> {
        let settings = read_json(&locate("config.json"))?;
        let mut config = Self::config_in(&settings)?;
        let chat = chat_setup(locate, &settings)?;

        let index = locate("model.safetensors.index.json");
        let index = index.exists().then(|| read_json(&index)).transpose()?;
        let mut stored = HashMap::new();
        for file in weight_files(index.as_ref())? {
            let path = locate(&file);
            ensure!(path.exists(), "{} is missing; weights must be safetensors", path.display());
            stored.extend(safetensors::entries(&path)?);
        }
        config.tied_embeddings = (settings["tie_word_embeddings"].as_bool())
            .unwrap_or_else(|| !stored.contains_key("lm_head.weight"));

        let mut tensors = HashMap::new();
        for (name, shape) in config.tensors() {
            let original = original_name(&name);
            let entry = stored.remove(&original);
            let entry = entry.with_context(|| format!("the weights have no {original}"))?;
            entry.float()?;
            ensure!(
                entry.shape == shape,
                "{original} has the shape {:?}, but config.json calls for {shape:?}",
                entry.shape
            );
            tensors.insert(name, entry);
        }
        Ok(Self { chat, config, tensors })
    }

    /// Reads a config.json, refusing whatever the decoder would get wrong.
    pub fn config_in(settings: &Value) -> Result<Config> {
        let architecture = settings["model_type"].as_str().unwrap_or("unnamed");
        ensure!(
            ARCHITECTURES.contains(&architecture),
            "the architecture \"{architecture}\" is not supported; choose a model of type {}",
            ARCHITECTURES.join(" or ")
        );
        let rotary = &settings["rope_parameters"];
        let differs = |value: &Value, usual: &str| !value.is_null() && value != usual;
        for (feature, used) in [
            ("rope_scaling", !settings["rope_scaling"].is_null()),
            ("rope_type", differs(&rotary["rope_type"], "default")),
            ("hidden_act", differs(&settings["hidden_act"], "silu")),
            ("attention_bias", settings["attention_bias"] == true),
            ("mlp_bias", settings["mlp_bias"] == true),
            ("use_sliding_window", settings["use_sliding_window"] == true),
            ("quantization_config", !settings["quantization_config"].is_null()),
        ] {
            ensure!(!used, "the model's {feature} setting is not supported; choose another model");
        }

        let optional = |key: &str| settings[key].as_u64().map(|size| size as usize);
        let size = |key: &str| optional(key).with_context(|| format!("config.json has no {key}"));
        let (width, heads) = (size("hidden_size")?, size("num_attention_heads")?);
        let layers = size("num_hidden_layers")?;
        ensure!(layers <= 1024, "the model's number of layers cannot be {layers}");
        let smollm3 = architecture == "smollm3";
        let interval = optional("no_rope_layer_interval").unwrap_or(4);
        let rotates = |layer: usize| match settings["no_rope_layers"][layer].as_u64() {
            Some(flag) => flag != 0,
            None => !(layer + 1).is_multiple_of(interval),
        };
        let base = settings["rope_theta"].as_f64().or(rotary["rope_theta"].as_f64());
        Config {
            architecture: architecture.to_owned(),
            vocabulary: size("vocab_size")?,
            window: size("max_position_embeddings")?,
            width,
            feed_forward_width: size("intermediate_size")?,
            heads,
            key_value_heads: optional("num_key_value_heads").unwrap_or(heads),
            head_width: optional("head_dim").unwrap_or(width / heads.max(1)),
            norm_epsilon: settings["rms_norm_eps"].as_f64().unwrap_or(1e-6) as f32,
            rotary_base: base.unwrap_or(if smollm3 { 2e6 } else { 1e4 }) as f32,
            rotary_layers: (0..layers).map(|layer| !smollm3 || rotates(layer)).collect(),
            tied_embeddings: false,
        }
        .checked()
    }

    pub fn rows(&self, name: &str) -> Result<Rows> {
        let entry = self.tensors.get(name).with_context(|| format!("there is no {name}"))?;
        let width = entry.shape[entry.shape.len() - 1];
        let rotated = name.ends_with("attn_q.weight") || name.ends_with("attn_k.weight");
        Ok(Rows {
            bytes: entry.read()?,
            float: entry.float()?,
            count: entry.shape.iter().product::<usize>() / width,
            width,
            interleaved: rotated.then_some(self.config.head_width),
        })
    }
}

impl Rows {
    pub fn row(&self, row: usize) -> Vec<f32> {
        let row = match self.interleaved {
            Some(head) => row / head * head + row % head / 2 + row % 2 * (head / 2),
            None => row,
        };
        let length = self.width * self.float.bytes();
        self.float.decode(&self.bytes[row * length..][..length])
    }
}

/// Loads the model unquantised, to be compared with other implementations.
impl Weights for Checkpoint {
    fn config(&self) -> &Config {
        &self.config
    }

    fn vector(&self, name: &str) -> Result<Vec<f32>> {
        Ok(self.rows(name)?.row(0))
    }

    fn matrix(&self, names: &[String]) -> Result<Matrix> {
        let (mut values, mut count) = (Vec::new(), 0);
        for name in names {
            let rows = self.rows(name)?;
            values.reserve_exact(rows.count * rows.width);
            (0..rows.count).for_each(|row| values.extend(rows.row(row)));
            count += rows.count;
        }
        Ok(Matrix::Unquantised(Tensor::from_vec(values, (count, ()), &Device::Cpu)?))
    }
}

/// The files that hold the weights, given the index of a sharded model.
pub fn weight_files(index: Option<&Value>) -> Result<BTreeSet<String>> {
    let Some(index) = index else { return Ok(["model.safetensors".to_owned()].into()) };
    let shards =
        index["weight_map"].as_object().context("the index of weights has no weight_map")?;
    let names = shards.values().map(|file| match file.as_str() {
        Some(name) if name.ends_with(".safetensors") && !name.contains(['/', '\\', ':']) => {
            Ok(name.to_owned())
        }
        _ => bail!("the index of weights names {file}, which is not a safetensors file beside it"),
    });
    names.collect()
}

fn chat_setup(locate: &dyn Fn(&str) -> PathBuf, settings: &Value) -> Result<ChatSetup> {
    let optional = |name: &str| {
        let path = locate(name);
        if path.exists() { read_json(&path) } else { Ok(Value::Null) }
    };
    let tokenizer = optional("tokenizer_config.json")?;
    let generation = optional("generation_config.json")?;

    let template_file = locate("chat_template.jinja");
    let template = match &tokenizer["chat_template"] {
        _ if template_file.exists() => Some(read_text(&template_file)?),
        Value::Array(named) => (named.iter().find(|template| template["name"] == "default"))
            .and_then(|template| template["template"].as_str().map(str::to_owned)),
        template => template.as_str().map(str::to_owned),
    };
    let template = template.filter(|template| !template.trim().is_empty()).context(
        "the model has no chat template, in chat_template.jinja or tokenizer_config.json; \
         choose its instruction-tuned version",
    )?;
    let token = |key: &str| {
        tokenizer[key].as_str().or(tokenizer[key]["content"].as_str()).map(str::to_owned)
    };
    let declared = [&generation["eos_token_id"], &settings["eos_token_id"]];
    let end_tokens = declared
        .into_iter()
        .flat_map(|ids| ids.as_array().map_or(std::slice::from_ref(ids), Vec::as_slice))
        .filter_map(|id| id.as_u64()?.try_into().ok());
    Ok(ChatSetup {
        tokenizer: read_text(&locate("tokenizer.json"))?,
        template,
        bos_token: token("bos_token"),
        eos_token: token("eos_token"),
        end_tokens: end_tokens.collect(),
        temperature: generation["temperature"].as_f64().map(|value| value as f32),
        top_p: generation["top_p"].as_f64().map(|value| value as f32),
    })
}

fn original_name(name: &str) -> String {
    const NAMES: [(&str, &str); 13] = [
        ("token_embd", "model.embed_tokens"),
        ("output_norm", "model.norm"),
        ("output", "lm_head"),
        ("blk", "model.layers"),
        ("attn_norm", "input_layernorm"),
        ("attn_q", "self_attn.q_proj"),
        ("attn_k", "self_attn.k_proj"),
        ("attn_v", "self_attn.v_proj"),
        ("attn_output", "self_attn.o_proj"),
        ("ffn_norm", "post_attention_layernorm"),
        ("ffn_gate", "mlp.gate_proj"),
        ("ffn_up", "mlp.up_proj"),
        ("ffn_down", "mlp.down_proj"),
    ];
    let original = |part| NAMES.iter().find(|(ours, _)| *ours == part).map_or(part, |name| name.1);
    name.split('.').map(original).collect::<Vec<_>>().join(".")
}

fn read_text(path: &Path) -> Result<String> {
    let text =
        std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

fn read_json(path: &Path) -> Result<Value> {
    serde_json::from_str(&read_text(path)?)
        .with_context(|| format!("{} is not valid JSON", path.display()))
}
