//! Sentence vectors, as sentence-transformers makes them: the mean of the last states, normalised.

use anyhow::{Error, Result};

use super::Encoder;
use crate::responder::Responder;

/// With the two marks, the 256 tokens that sentence-transformers reads with all-MiniLM-L6-v2.
const MOST_TOKENS: usize = 254;

impl Encoder {
    pub fn embed(&self, texts: &[String], responder: &Responder) -> Result<Vec<Vec<f32>>> {
        let mut sequences = Vec::new();
        for text in texts {
            let encoding = self.tokenizer.encode(text.as_str(), false).map_err(Error::msg)?;
            let tokens = encoding.get_ids();
            sequences.push(tokens[..tokens.len().min(MOST_TOKENS).min(self.capacity)].to_vec());
        }
        self.run(&Vec::from_iter(sequences.iter().map(Vec::as_slice)), responder, |states| {
            let mean = states.mean(0)?.to_vec1::<f32>()?;
            let length = mean.iter().map(|it| it * it).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
            Ok(mean.iter().map(|it| it / length).collect())
        })
    }
}
