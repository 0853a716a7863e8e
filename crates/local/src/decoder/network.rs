//! The forward pass, written once for every family and every device.

use anyhow::Result;

use super::angles::Angles;
use super::{Config, Step, Stored, Weights};

/// The arithmetic of one kind of device. Results go into rows that are used again, and so keep
/// their memory.
pub trait Backend: Sized {
    type Matrix;
    type Vector;
    type Rows;

    fn matrix(&self, stored: &Stored<'_>) -> Result<Self::Matrix>;
    fn vector(&self, values: Vec<f32>) -> Result<Self::Vector>;
    fn no_rows(&self) -> Result<Self::Rows>;

    fn embed(&self, table: &Self::Matrix, steps: &[Step<'_>], into: &mut Self::Rows) -> Result<()>;
    fn copy(&self, rows: &Self::Rows, into: &mut Self::Rows);
    fn normalise(&self, rows: &mut Self::Rows, weights: &Self::Vector) -> Result<()>;
    fn add(&self, sums: &mut Self::Rows, more: &Self::Rows) -> Result<()>;
    /// The products with several matrices, side by side.
    fn project(
        &mut self,
        rows: &Self::Rows,
        by: &[Self::Matrix],
        into: &mut Self::Rows,
    ) -> Result<()>;
    /// The activation of the first product, times the second.
    fn gate(
        &mut self,
        rows: &Self::Rows,
        by: &[Self::Matrix; 2],
        into: &mut Self::Rows,
    ) -> Result<()>;
    /// Takes each row's queries, keys and values side by side, adds the last two to the caches,
    /// and gives what the queries find there.
    fn attend(
        &self,
        attention: &Attention<'_, Self>,
        projected: &mut Self::Rows,
        steps: &mut [Step<'_>],
        into: &mut Self::Rows,
    ) -> Result<()>;
    /// Drops all but the rows that the steps choose.
    fn choose(&self, rows: &mut Self::Rows, steps: &[Step<'_>]) -> Result<()>;
    /// Leaves anything in `rows`.
    fn hand_over(&self, rows: &mut Self::Rows, into: &mut Vec<f32>) -> Result<()>;
}

/// What a layer does to its queries, keys and values before they meet, in this order.
pub struct Attention<'a, B: Backend> {
    pub layer: usize,
    pub biases: Option<&'a B::Vector>,
    /// For each head of the queries, and of the keys.
    pub head_norms: Option<&'a [B::Vector; 2]>,
    pub angles: Option<&'a Angles>,
}

/// How far a pass goes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    Layers(usize),
    #[default]
    Logits,
}

/// Receives the state of every row of a batch, after this many layers.
pub struct Tap {
    pub depth: usize,
    pub states: Vec<f32>,
}

pub trait Forward: Send {
    /// The steps' caches must already list their tokens.
    fn forward(
        &mut self,
        steps: &mut [Step<'_>],
        depth: Depth,
        taps: &mut [Tap],
        into: &mut Vec<f32>,
    ) -> Result<()>;
}

pub struct Network<B: Backend> {
    backend: B,
    embeddings: B::Matrix,
    layers: Vec<Layer<B>>,
    output_norm: B::Vector,
    output: Option<B::Matrix>,
    angles: Vec<Angles>,
    /// The states, and three sets of rows to work in.
    rows: [B::Rows; 4],
}

struct Layer<B: Backend> {
    rotary: Option<usize>,
    attention_norm: B::Vector,
    query_key_value: [B::Matrix; 3],
    biases: Option<B::Vector>,
    head_norms: Option<[B::Vector; 2]>,
    attention_output: [B::Matrix; 1],
    feed_forward_norm: B::Vector,
    gate_and_up: [B::Matrix; 2],
    down: [B::Matrix; 1],
    /// After attention, and after the feed-forward block.
    post_norms: Option<[B::Vector; 2]>,
}

impl<B: Backend> Network<B> {
    pub fn load(backend: B, weights: &dyn Weights) -> Result<Self> {
        let config = weights.config();
        let matrix = |name| backend.matrix(&weights.matrix(name)?);
        let layers = (0..config.layers.len()).map(|index| Layer::load(&backend, weights, index));
        Ok(Self {
            embeddings: matrix("token_embd.weight")?,
            layers: layers.collect::<Result<_>>()?,
            output_norm: backend.vector(weights.vector("output_norm.weight")?)?,
            output: (!config.tied_embeddings).then(|| matrix("output.weight")).transpose()?,
            angles: Angles::of(config),
            rows: [backend.no_rows()?, backend.no_rows()?, backend.no_rows()?, backend.no_rows()?],
            backend,
        })
    }
}

impl<B: Backend> Layer<B> {
    fn load(backend: &B, weights: &dyn Weights, index: usize) -> Result<Self> {
        let Config { layers, biases, head_norms, post_norms, .. } = weights.config();
        let matrix = |part| backend.matrix(&weights.matrix(&format!("blk.{index}.{part}.weight"))?);
        let norm = |part| backend.vector(weights.vector(&format!("blk.{index}.{part}.weight"))?);
        let norms = |is_present: bool, first, second| {
            is_present.then(|| anyhow::Ok([norm(first)?, norm(second)?])).transpose()
        };
        let bias = |part| weights.vector(&format!("blk.{index}.attn_{part}.bias"));
        let all_biases = || backend.vector([bias("q")?, bias("k")?, bias("v")?].concat());
        Ok(Self {
            rotary: layers[index].rotary,
            attention_norm: norm("attn_norm")?,
            query_key_value: [matrix("attn_q")?, matrix("attn_k")?, matrix("attn_v")?],
            biases: biases.then(all_biases).transpose()?,
            head_norms: norms(*head_norms, "attn_q_norm", "attn_k_norm")?,
            attention_output: [matrix("attn_output")?],
            feed_forward_norm: norm("ffn_norm")?,
            gate_and_up: [matrix("ffn_gate")?, matrix("ffn_up")?],
            down: [matrix("ffn_down")?],
            post_norms: norms(*post_norms, "post_attention_norm", "post_ffw_norm")?,
        })
    }
}

impl<B: Backend> Forward for Network<B>
where
    Self: Send,
{
    fn forward(
        &mut self,
        steps: &mut [Step<'_>],
        depth: Depth,
        taps: &mut [Tap],
        into: &mut Vec<f32>,
    ) -> Result<()> {
        let Self { backend, rows: [states, narrow, wide, attended], .. } = self;
        let layers = match depth {
            Depth::Layers(count) => &self.layers[..count],
            Depth::Logits => &self.layers,
        };
        let last_is_tapped = taps.iter().any(|tap| tap.depth == layers.len());
        let chooses_nothing = steps.iter().all(|step| step.rows.is_empty());
        if chooses_nothing {
            into.clear();
        }
        self.angles.iter_mut().for_each(|angles| angles.place(steps));
        backend.embed(&self.embeddings, steps, states)?;
        for (index, layer) in layers.iter().enumerate() {
            backend.copy(states, narrow);
            backend.normalise(narrow, &layer.attention_norm)?;
            backend.project(narrow, &layer.query_key_value, wide)?;
            let attention = Attention {
                layer: index,
                biases: layer.biases.as_ref(),
                head_norms: layer.head_norms.as_ref(),
                angles: layer.rotary.map(|rotary| &self.angles[rotary]),
            };
            backend.attend(&attention, wide, steps, attended)?;
            // With the last keys and values stored, nothing needs the other rows.
            if index + 1 == layers.len() && !last_is_tapped {
                if chooses_nothing {
                    return Ok(());
                }
                backend.choose(states, steps)?;
                backend.choose(attended, steps)?;
            }
            backend.project(attended, &layer.attention_output, narrow)?;
            layer.post_norms.iter().try_for_each(|norms| backend.normalise(narrow, &norms[0]))?;
            backend.add(states, narrow)?;

            backend.copy(states, narrow);
            backend.normalise(narrow, &layer.feed_forward_norm)?;
            backend.gate(narrow, &layer.gate_and_up, wide)?;
            backend.project(wide, &layer.down, narrow)?;
            layer.post_norms.iter().try_for_each(|norms| backend.normalise(narrow, &norms[1]))?;
            backend.add(states, narrow)?;
            for tap in taps.iter_mut().filter(|tap| tap.depth == index + 1) {
                backend.copy(states, narrow);
                backend.hand_over(narrow, &mut tap.states)?;
            }
        }
        if chooses_nothing {
            return Ok(());
        }
        if last_is_tapped {
            backend.choose(states, steps)?;
        }
        if let Depth::Layers(_) = depth {
            return backend.hand_over(states, into);
        }
        backend.normalise(states, &self.output_norm)?;
        let output = self.output.as_ref().unwrap_or(&self.embeddings);
        backend.project(states, std::slice::from_ref(output), wide)?;
        backend.hand_over(wide, into)
    }
}
