//! BERT models, which read a text whole and write nothing. They are small, and run on the CPU.

mod embedding;
mod names;

use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Error, Result, ensure};
use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::{BertModel, Config};
use serde::Deserialize;
use serde_json::Value;
use tokenizers::Tokenizer;
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::BertNormalizer;
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;

use self::names::Tagger;
use crate::library::Library;
use crate::machine::require_memory;
use crate::responder::Responder;

pub const CONFIG: &str = "config.json";
pub const WEIGHTS: &str = "model.safetensors";

/// How many tokens go through the model at once, padding included.
const BATCH_TOKENS: usize = 1024;

/// The encoder that was last used, by its name.
#[derive(Clone, Default)]
pub struct Loaded(Arc<Mutex<Option<(String, Encoder)>>>);

pub struct Encoder {
    model: BertModel,
    tokenizer: Tokenizer,
    /// The tokens that open and close a sequence.
    marks: [u32; 2],
    /// The most tokens between the marks.
    capacity: usize,
    tagger: Option<Tagger>,
}

impl Loaded {
    pub fn with<T>(
        &self,
        library: &Library,
        name: &str,
        work: impl FnOnce(&Encoder) -> Result<T>,
    ) -> Result<T> {
        let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = slot.take().filter(|(loaded, _)| loaded == name);
        let encoder = match kept {
            Some((_, encoder)) => encoder,
            None => Encoder::load(&library.encoder_folder(name)?)
                .with_context(|| format!("cannot load {name}"))?,
        };
        work(&slot.insert((name.to_owned(), encoder)).1)
            .with_context(|| format!("cannot use {name}"))
    }
}

impl Encoder {
    fn load(folder: &Path) -> Result<Self> {
        let settings = read_json(&folder.join(CONFIG))?;
        ensure!(
            settings["model_type"] == "bert",
            "its {CONFIG} gives the type {}; choose a model of the type \"bert\"",
            settings["model_type"]
        );
        let config = Config::deserialize(&settings)
            .with_context(|| format!("its {CONFIG} is not BERT's"))?;
        ensure!(
            config.num_attention_heads > 0 && config.max_position_embeddings >= 16,
            "its {CONFIG} gives sizes that no model has"
        );
        let tokenizer = read_tokenizer(folder)?;
        let mark = |token| {
            tokenizer.token_to_id(token).with_context(|| format!("its vocabulary has no {token}"))
        };
        let marks = [mark("[CLS]")?, mark("[SEP]")?];

        let path = folder.join(WEIGHTS);
        require_memory("it", path.metadata()?.len().saturating_mul(2))?;
        let unreadable = || format!("its {WEIGHTS} is damaged, or is another model's");
        let bytes = fs::read(path)?;
        let weights = VarBuilder::from_slice_safetensors(&bytes, DType::F32, &Device::Cpu)
            .with_context(unreadable)?;
        Ok(Self {
            tagger: Tagger::load(&settings, config.hidden_size, &weights)
                .with_context(unreadable)?,
            model: BertModel::load(weights, &config).with_context(unreadable)?,
            tokenizer,
            marks,
            capacity: config.max_position_embeddings - marks.len(),
        })
    }

    /// What `read` makes of each sequence's last states, which have a row for each token and mark.
    fn run<T>(
        &self,
        sequences: &[&[u32]],
        responder: &Responder,
        read: impl Fn(&Tensor) -> Result<T>,
    ) -> Result<Vec<T>> {
        let width = |index: usize| sequences[index].len() + self.marks.len();
        // Those of like length go together, which wastes little on padding.
        let mut order = Vec::from_iter(0..sequences.len());
        order.sort_by_key(|&index| std::cmp::Reverse(width(index)));
        let (mut results, mut rest) = (Vec::new(), order.as_slice());
        while let Some(&longest) = rest.first() {
            ensure!(!responder.is_cancelled(), "it was cancelled");
            let columns = width(longest);
            let fitting = rest.iter().take((BATCH_TOKENS / columns).max(1));
            let rows = fitting.take_while(|&&index| width(index) * 4 >= columns * 3).count();
            let (mut tokens, mut mask) = (Vec::new(), Vec::new());
            for (row, &index) in rest[..rows].iter().enumerate() {
                tokens.push(self.marks[0]);
                tokens.extend_from_slice(sequences[index]);
                tokens.push(self.marks[1]);
                mask.resize(tokens.len(), 1u32);
                tokens.resize((row + 1) * columns, 0);
                mask.resize(tokens.len(), 0);
            }
            let tokens = Tensor::from_vec(tokens, (rows, columns), &Device::Cpu)?;
            let mask = Tensor::from_vec(mask, (rows, columns), &Device::Cpu)?;
            let states = self.model.forward(&tokens, &tokens.zeros_like()?, Some(&mask))?;
            let total = states.sum_all()?.to_scalar::<f32>()?;
            ensure!(total.is_finite(), "its weights are damaged; get it again");
            for (row, &index) in rest[..rows].iter().enumerate() {
                results.push((index, read(&states.get(row)?.narrow(0, 0, width(index))?)?));
            }
            rest = &rest[rows..];
        }
        results.sort_by_key(|(index, _)| *index);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }
}

/// A text that spells a mark, such as `[SEP]`, stays text.
fn read_tokenizer(folder: &Path) -> Result<Tokenizer> {
    let (list, whole) = (folder.join("vocab.txt"), folder.join("tokenizer.json"));
    if !list.exists() && whole.exists() {
        let mut tokenizer = Tokenizer::from_file(whole).map_err(Error::msg)?;
        tokenizer.with_padding(None).with_truncation(None).map_err(Error::msg)?;
        tokenizer.set_encode_special_tokens(true);
        return Ok(tokenizer);
    }
    let pieces = WordPiece::from_file(&list.to_string_lossy()).build();
    let mut tokenizer =
        Tokenizer::new(pieces.map_err(Error::msg).context("cannot read its vocab.txt")?);
    let settings = read_json(&folder.join("tokenizer_config.json"))?;
    let lower_case = settings["do_lower_case"].as_bool().unwrap_or(true);
    let normalizer =
        BertNormalizer::new(true, true, settings["strip_accents"].as_bool(), lower_case);
    tokenizer.with_normalizer(Some(normalizer)).map_err(Error::msg)?;
    tokenizer.with_pre_tokenizer(Some(BertPreTokenizer));
    Ok(tokenizer)
}

fn read_json(path: &Path) -> Result<Value> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    serde_json::from_slice(&bytes).with_context(|| format!("{} is not valid JSON", path.display()))
}
