//! How a byte-level tokenizer cuts text into words, and the names that GGUF has for the ways.

use anyhow::{Result, anyhow, bail};
use serde_json::{Value, json};
use tokenizers::{
    NormalizedString, Normalizer, NormalizerWrapper, OffsetReferential, OffsetType,
    PreTokenizedString, PreTokenizer, PreTokenizerWrapper,
};

const NAMES: [&str; 8] =
    ["llama-bpe", "smaug-bpe", "qwen2", "gpt-4o", "tekken", "smollm", "gpt-2", "default"];

pub struct Splitting {
    normalizer: Option<NormalizerWrapper>,
    pre_tokenizer: PreTokenizerWrapper,
    /// A word that is a token stays one, whatever the merges would make of it.
    pub whole_words: bool,
    /// In `tokenizer.ggml.pre`.
    pub name: Option<&'static str>,
}

impl Splitting {
    /// From those parts of a tokenizer.json.
    pub fn new(normalizer: &Value, pre_tokenizer: &Value, whole_words: bool) -> Result<Self> {
        let own = outline(pre_tokenizer);
        let name = NAMES.into_iter().find(|&name| {
            outline(&pre_tokenizer_named(name)) == own && (whole_words || name != "llama-bpe")
        });
        Ok(Self {
            normalizer: serde_json::from_str(&normalizer.to_string())?,
            pre_tokenizer: serde_json::from_str(&pre_tokenizer.to_string())?,
            whole_words,
            name,
        })
    }

    pub fn named(name: &str) -> Result<Self> {
        let name = match name {
            "llama3" | "llama-v3" => "llama-bpe",
            "deepseek-r1-qwen" => "qwen2",
            _ if NAMES.contains(&name) => name,
            _ => bail!(
                "its pre-tokenizer \"{name}\" is not supported; add the model's Hugging Face \
                 folder instead, or choose a file that uses one of {}",
                NAMES.join(", ")
            ),
        };
        let normalizer = if name == "qwen2" { json!({ "type": "NFC" }) } else { Value::Null };
        Self::new(&normalizer, &pre_tokenizer_named(name), matches!(name, "llama-bpe" | "tekken"))
    }

    /// Each word comes with its bytes written as characters.
    pub fn for_each_word(&self, text: &str, mut take: impl FnMut(&str)) -> Result<()> {
        if text.is_empty() {
            return Ok(());
        }
        let failed = |error| anyhow!("cannot tokenise the text: {error}");
        let mut text = NormalizedString::from(text);
        if let Some(normalizer) = &self.normalizer {
            normalizer.normalize(&mut text).map_err(failed)?;
        }
        let mut words = PreTokenizedString::from(text);
        self.pre_tokenizer.pre_tokenize(&mut words).map_err(failed)?;
        for (word, ..) in words.get_splits(OffsetReferential::Normalized, OffsetType::None) {
            take(word);
        }
        Ok(())
    }
}

/// The steps of a normalizer, pre-tokenizer or decoder, which may be a sequence of them.
pub fn steps(part: &Value) -> Vec<&Value> {
    let keys = ["normalizers", "pretokenizers", "decoders"];
    match keys.iter().find_map(|&key| part[key].as_array()) {
        Some(parts) => parts.iter().flat_map(steps).collect(),
        None => Vec::from_iter((!part.is_null()).then_some(part)),
    }
}

/// What tells one pre-tokenizer from another.
fn outline(pre_tokenizer: &Value) -> Vec<Value> {
    let outline = |step: &Value| json!([step["type"], step["pattern"], step["use_regex"] != false]);
    steps(pre_tokenizer).into_iter().map(outline).collect()
}

/// The patterns are those that the models' makers publish, and llama.cpp's for "default".
fn pre_tokenizer_named(name: &str) -> Value {
    const ENDING: &str = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)";
    const LEAD: &str = r"[^\r\n\p{L}\p{N}]?";
    const UPPER: &str = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]";
    const LOWER: &str = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]";
    const SIGNS: &str = r" ?[^\s\p{L}\p{N}]+";
    const BLANKS: &str = r"\s*[\r\n]+|\s+(?!\S)|\s+";
    let split = |pattern: &str| {
        let pattern = json!({ "Regex": pattern });
        json!({ "type": "Split", "pattern": pattern, "behavior": "Isolated", "invert": false })
    };
    let bytes = |splits: bool| {
        json!({
            "type": "ByteLevel", "add_prefix_space": false, "trim_offsets": false,
            "use_regex": splits,
        })
    };
    let by_letters = |digits: &str| {
        let pattern = format!(r"{ENDING}|{LEAD}\p{{L}}+|{digits}|{SIGNS}[\r\n]*|{BLANKS}");
        vec![split(&pattern), bytes(false)]
    };
    let by_case = |ending: &str, digits: &str| {
        let words = format!("{LEAD}{UPPER}*{LOWER}+{ending}|{LEAD}{UPPER}+{LOWER}*{ending}");
        vec![split(&format!(r"{words}|{digits}|{SIGNS}[\r\n/]*|{BLANKS}")), bytes(false)]
    };
    let steps = match name {
        "llama-bpe" | "smaug-bpe" => by_letters(r"\p{N}{1,3}"),
        "qwen2" => by_letters(r"\p{N}"),
        "gpt-4o" => by_case(&format!("{ENDING}?"), r"\p{N}{1,3}"),
        "tekken" => by_case("", r"\p{N}"),
        "smollm" => vec![json!({ "type": "Digits", "individual_digits": true }), bytes(true)],
        "gpt-2" => vec![bytes(true)],
        _ => {
            let words = format!(r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{{L}}+| ?\p{{N}}+|{SIGNS}|\s+(?!\S)");
            let patterns = [r"[\p{P}$+<=>^~|]+", &words, r"\p{N}+", "[0-9]{3}"];
            patterns.into_iter().map(split).chain([bytes(false)]).collect()
        }
    };
    json!({ "type": "Sequence", "pretokenizers": steps })
}

/// Byte-level BPE writes a printable byte as itself, and the others in order from U+0100.
pub fn byte(character: char) -> Option<u8> {
    match u32::from(character) {
        code @ ..=0xff => Some(code as u8),
        code => (0..=0x20).chain(0x7f..=0xa0).chain([0xad]).nth(code as usize - 0x100),
    }
}
