//! One transformer decoder for every supported family, set by the model's [`Config`].

mod angles;
mod cache;
mod config;
mod native;
mod network;
mod stored;
mod tensors;

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, ensure};
use candle_core::Device;
use rehearsal_kernels::Isa;

pub use self::cache::{Cache, common_prefix};
pub use self::config::{Activation, Config, LayerShape, Pairing, Rotary};
use self::native::Native;
pub use self::native::format_for;
pub use self::network::{Depth, Tap};
use self::network::{Forward, Network};
pub use self::stored::{Stored, Weights};
use self::tensors::Tensors;

/// One sequence's part in a batch.
pub struct Step<'a> {
    pub cache: &'a mut Cache,
    /// What the sequence reads next.
    pub tokens: &'a [u32],
    /// Which of `tokens` to return a row for.
    pub rows: Range<usize>,
}

impl Step<'_> {
    /// Where its tokens stand in the sequence, once the cache lists them.
    fn positions(&self) -> Range<usize> {
        self.cache.tokens.len() - self.tokens.len()..self.cache.tokens.len()
    }
}

pub struct Decoder {
    config: Config,
    network: Mutex<Box<dyn Forward>>,
}

impl Decoder {
    /// For the CPU, in our own kernels.
    pub fn load(weights: &impl Weights) -> Result<Self> {
        Self::load_for(Isa::best(), weights)
    }

    pub fn load_for(isa: Isa, weights: &impl Weights) -> Result<Self> {
        let config = weights.config().clone();
        let network = Network::load(Native::new(config.clone(), isa), weights)?;
        Ok(Self { config, network: Mutex::new(Box::new(network)) })
    }

    /// In candle's kernels.
    pub fn load_onto(device: &Device, weights: &impl Weights) -> Result<Self> {
        let config = weights.config().clone();
        let backend = Tensors { config: config.clone(), device: device.clone() };
        Ok(Self { config, network: Mutex::new(Box::new(Network::load(backend, weights)?)) })
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Reads each step's tokens into its cache, and leaves the chosen rows' logits in `logits`,
    /// one after another.
    pub fn read(&self, steps: &mut [Step<'_>], logits: &mut Vec<f32>) -> Result<()> {
        self.read_to(Depth::Logits, steps, &mut [], logits)
    }

    /// The same, as far as `depth`, filling the taps on the way. A cache that was read to a depth
    /// is of no use to a deeper pass.
    pub fn read_to(
        &self,
        depth: Depth,
        steps: &mut [Step<'_>],
        taps: &mut [Tap],
        rows: &mut Vec<f32>,
    ) -> Result<()> {
        self.forward(steps, depth, taps, rows)?;
        steps.iter_mut().for_each(|step| step.cache.depth = depth);
        Ok(())
    }

    /// The same, with a vector for each row.
    pub fn logits(&self, steps: &mut [Step<'_>]) -> Result<Vec<Vec<f32>>> {
        let mut logits = Vec::new();
        self.read(steps, &mut logits)?;
        Ok(logits.chunks(self.config.vocabulary).map(<[f32]>::to_vec).collect())
    }

    /// The chosen rows' states after `depth` layers. The deeper layers never see the tokens, so
    /// the caches are left as they were.
    pub fn hidden_states(&self, steps: &mut [Step<'_>], depth: usize) -> Result<Vec<Vec<f32>>> {
        let mut states = Vec::new();
        self.forward(steps, Depth::Layers(depth), &mut [], &mut states)?;
        for step in steps {
            step.cache.cut(step.positions().start);
        }
        Ok(states.chunks(self.config.width).map(<[f32]>::to_vec).collect())
    }

    fn forward(
        &self,
        steps: &mut [Step<'_>],
        depth: Depth,
        taps: &mut [Tap],
        into: &mut Vec<f32>,
    ) -> Result<()> {
        if let (Depth::Layers(depth), layers) = (depth, self.config.layers.len()) {
            let allowed = 1..=layers;
            ensure!(allowed.contains(&depth), "the depth must be from 1 to {layers}, not {depth}");
        }
        ensure!(steps.iter().all(|it| it.cache.depth >= depth), "a cache lacks the deeper layers");
        let mut tokens = steps.iter().flat_map(|step| step.tokens).peekable();
        ensure!(tokens.peek().is_some(), "there is nothing to read");
        ensure!(
            tokens.all(|&token| (token as usize) < self.config.vocabulary),
            "the tokenizer has more tokens than the model's vocabulary"
        );
        ensure!(steps.iter().all(|it| it.rows.end <= it.tokens.len()), "a chosen row has no token");
        for step in steps.iter_mut() {
            step.cache.tokens.extend(step.tokens);
        }
        let mut network = self.network.lock().unwrap_or_else(PoisonError::into_inner);
        network.forward(steps, depth, taps, into)?;
        // Folding without stopping early lets the loop be vectorised.
        let is_finite = |all: &[f32]| all.iter().fold(true, |so_far, it| so_far & it.is_finite());
        ensure!(
            is_finite(into) && taps.iter().all(|tap| is_finite(&tap.states)),
            "the model's output is not a number, so its weights are corrupt; \
             remove the model and prepare it again"
        );
        Ok(())
    }
}

/// Their numbers in the whole batch.
fn chosen_rows(steps: &[Step<'_>]) -> impl Iterator<Item = usize> {
    let firsts =
        steps.iter().scan(0, |next, it| Some(std::mem::replace(next, *next + it.tokens.len())));
    firsts.zip(steps).flat_map(|(first, step)| first + step.rows.start..first + step.rows.end)
}
