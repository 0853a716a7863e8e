use super::{Config, Step};

/// One rotary's cosines and sines for each row of a batch.
pub struct Angles {
    frequencies: Vec<f32>,
    gain: f32,
    pub cosines: Vec<f32>,
    pub sines: Vec<f32>,
}

impl Angles {
    pub fn of(config: &Config) -> Vec<Self> {
        let blank = |frequencies, gain| Self { frequencies, gain, cosines: vec![], sines: vec![] };
        config.rotaries.iter().map(|rotary| blank(rotary.frequencies(), rotary.gain)).collect()
    }

    pub fn pairs(&self) -> usize {
        self.frequencies.len()
    }

    pub fn place(&mut self, steps: &[Step<'_>]) {
        self.cosines.clear();
        self.sines.clear();
        for position in steps.iter().flat_map(Step::positions) {
            for frequency in &self.frequencies {
                let (sine, cosine) = (position as f32 * frequency).sin_cos();
                self.cosines.push(self.gain * cosine);
                self.sines.push(self.gain * sine);
            }
        }
    }
}
