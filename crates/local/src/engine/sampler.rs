use anyhow::{Result, ensure};
use candle_core::{Device, Tensor};
use candle_transformers::generation::LogitsProcessor;

/// Tokens this many nats below the likeliest, about one in ten million, are never drawn. Leaving
/// them out spares sorting the whole vocabulary for each token.
const NEGLIGIBLE: f32 = 16.0;

pub struct Sampler {
    processor: LogitsProcessor,
    temperature: f32,
}

impl Sampler {
    pub fn new(seed: u64, temperature: f64, top_p: Option<f64>) -> Result<Self> {
        ensure!(
            (0.0..=100.0).contains(&temperature),
            "the temperature must be from 0 to 100, not {temperature}"
        );
        if let Some(top_p) = top_p {
            ensure!((0.0..=1.0).contains(&top_p), "top_p must be from 0 to 1, not {top_p}");
        }
        // candle reads a top_p of zero as no limit, where users mean the likeliest token alone.
        let temperature = if top_p == Some(0.0) { 0.0 } else { temperature };
        let processor = LogitsProcessor::new(seed, Some(temperature), top_p);
        Ok(Self { processor, temperature: temperature as f32 })
    }

    pub fn sample(&mut self, logits: &[f32]) -> Result<u32> {
        let floor = largest(logits) - NEGLIGIBLE * self.temperature;
        let mut tokens: Vec<usize> = (0..logits.len()).filter(|&i| logits[i] >= floor).collect();
        tokens.sort_by(|&a, &b| logits[b].total_cmp(&logits[a]));
        let logits = Tensor::from_iter(tokens.iter().map(|&token| logits[token]), &Device::Cpu)?;
        Ok(tokens[self.processor.sample(&logits)? as usize] as u32)
    }
}

/// The probability, out of the whole vocabulary, of each set of tokens.
pub fn probabilities(logits: &[f32], sets: &[Vec<u32>]) -> Vec<f64> {
    let largest = largest(logits);
    let weight = |logit: &f32| f64::from(logit - largest).exp();
    let total: f64 = logits.iter().map(weight).sum();
    let share = |set: &Vec<u32>| {
        set.iter().filter_map(|&token| logits.get(token as usize)).map(weight).sum::<f64>() / total
    };
    sets.iter().map(share).collect()
}

fn largest(logits: &[f32]) -> f32 {
    // Separate lanes let the loop be vectorised.
    let (chunks, rest) = logits.as_chunks::<16>();
    let mut lanes = [f32::NEG_INFINITY; 16];
    for chunk in chunks {
        for (lane, &logit) in lanes.iter_mut().zip(chunk) {
            *lane = if logit > *lane { logit } else { *lane };
        }
    }
    lanes.iter().chain(rest).copied().fold(f32::NEG_INFINITY, f32::max)
}
