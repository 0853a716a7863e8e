//! The forward pass's arithmetic in candle's tensors, which is how it reaches CUDA and Metal.
//!
//! On the CPU it is slow, and serves tests as a second implementation in full precision.

use std::sync::Arc;

use anyhow::Result;
use candle_core::quantized::QMatMul;
use candle_core::quantized::ggml_file::qtensor_from_ggml;
use candle_core::{D, DType, Device, Module, Tensor};
use candle_nn::ops::{rms_norm, softmax_last_dim};
use candle_nn::rotary_emb::{rope, rope_i};

use super::angles::Angles;
use super::network::{Attention, Backend};
use super::{Activation, Config, Pairing, Step, Stored, chosen_rows};

pub struct Tensors {
    pub config: Config,
    pub device: Device,
}

impl Tensors {
    /// From a row for each token to heads, tokens and dimensions.
    fn heads(
        &self,
        rows: &Tensor,
        norm: Option<&Tensor>,
        angles: Option<&Angles>,
    ) -> Result<Tensor> {
        let (count, width) = (rows.dim(0)?, self.config.head_width);
        let mut heads = rows.reshape((count, (), width))?.transpose(0, 1)?.contiguous()?;
        if let Some(weights) = norm {
            heads = rms_norm(&heads, weights, self.config.norm_epsilon)?;
        }
        let Some(angles) = angles else { return Ok(heads) };
        let table = |values| Tensor::from_slice(values, (count, angles.pairs()), &self.device);
        let turn = if self.config.pairing == Pairing::Halves { rope } else { rope_i };
        let turning = 2 * angles.pairs();
        let before = heads.narrow(2, 0, turning)?.contiguous()?.unsqueeze(0)?;
        let turned = turn(&before, &table(&angles.cosines)?, &table(&angles.sines)?)?.squeeze(0)?;
        if turning == width {
            return Ok(turned);
        }
        Ok(Tensor::cat(&[turned, heads.narrow(2, turning, width - turning)?], 2)?.contiguous()?)
    }

    /// One sequence's queries against its cache, which first gains the new keys and values.
    fn answer(
        &self,
        layer: usize,
        step: &mut Step<'_>,
        [queries, keys, values]: [Tensor; 3],
    ) -> Result<Tensor> {
        let (heads, positions) = (self.config.heads_of(layer), step.positions());
        let layers = Arc::make_mut(&mut step.cache.tensors);
        let joined = |which: usize, new: Tensor| match positions.start {
            0 => new.force_contiguous(),
            read => Tensor::cat(&[layers[layer][which].narrow(1, 0, read)?, new], 1)?.contiguous(),
        };
        let (keys, values) = (joined(0, keys)?, joined(1, values)?);
        match layers.get_mut(layer) {
            Some(known) => *known = [keys.clone(), values.clone()],
            None => layers.push([keys.clone(), values.clone()]),
        }

        let (count, length) = (positions.len(), positions.end);
        let grouped = queries.contiguous()?.reshape((heads.keys, (), heads.width))?;
        let mut scores = (grouped.matmul(&keys.t()?)? * f64::from(heads.scale))?;
        if count > 1 || length > heads.window {
            let mask = positions.flat_map(|position| {
                let seen = (position + 1).saturating_sub(heads.window)..=position;
                (0..length).map(move |at| if seen.contains(&at) { 0.0 } else { f32::NEG_INFINITY })
            });
            let mask = Tensor::from_vec(mask.collect(), (count, length), &self.device)?;
            let by_head = scores.reshape((heads.queries, count, length))?;
            scores = by_head.broadcast_add(&mask)?.reshape(scores.shape())?;
        }
        let answers = softmax_last_dim(&scores)?.matmul(&values)?;
        let answers = answers.reshape((heads.queries, count, heads.width))?.transpose(0, 1)?;
        Ok(answers.reshape((count, ()))?)
    }
}

impl Backend for Tensors {
    type Matrix = QMatMul;
    type Vector = Tensor;
    type Rows = Tensor;

    fn matrix(&self, stored: &Stored<'_>) -> Result<QMatMul> {
        let (bytes, shape) = (stored.bytes(0..stored.rows)?, vec![stored.rows, stored.columns]);
        Ok(QMatMul::from_qtensor(qtensor_from_ggml(stored.kind, &bytes, shape, &self.device)?)?)
    }

    fn vector(&self, values: Vec<f32>) -> Result<Tensor> {
        Ok(Tensor::new(values, &self.device)?)
    }

    fn no_rows(&self) -> Result<Tensor> {
        Ok(Tensor::zeros((), DType::F32, &Device::Cpu)?)
    }

    fn embed(&self, table: &QMatMul, steps: &[Step<'_>], into: &mut Tensor) -> Result<()> {
        let tokens = steps.iter().flat_map(|step| step.tokens).copied();
        let rows = table.embedding(&Tensor::from_iter(tokens, &self.device)?)?;
        *into = (rows.to_dtype(DType::F32)? * f64::from(self.config.embedding_scale))?;
        Ok(())
    }

    fn copy(&self, rows: &Tensor, into: &mut Tensor) {
        into.clone_from(rows);
    }

    fn normalise(&self, rows: &mut Tensor, weights: &Tensor) -> Result<()> {
        *rows = rms_norm(rows, weights, self.config.norm_epsilon)?;
        Ok(())
    }

    fn add(&self, sums: &mut Tensor, more: &Tensor) -> Result<()> {
        *sums = (&*sums + more)?;
        Ok(())
    }

    fn project(&mut self, rows: &Tensor, by: &[QMatMul], into: &mut Tensor) -> Result<()> {
        let parts = by.iter().map(|matrix| matrix.forward(rows));
        *into = Tensor::cat(&parts.collect::<Result<Vec<_>, _>>()?, 1)?.contiguous()?;
        Ok(())
    }

    fn gate(&mut self, rows: &Tensor, [gate, up]: &[QMatMul; 2], into: &mut Tensor) -> Result<()> {
        let activated = match self.config.activation {
            Activation::Silu => gate.forward(rows)?.silu()?,
            Activation::Gelu => gate.forward(rows)?.gelu()?,
        };
        *into = (activated * up.forward(rows)?)?;
        Ok(())
    }

    fn attend(
        &self,
        attention: &Attention<'_, Self>,
        projected: &mut Tensor,
        steps: &mut [Step<'_>],
        into: &mut Tensor,
    ) -> Result<()> {
        if let Some(biases) = attention.biases {
            *projected = projected.broadcast_add(biases)?;
        }
        let (query_width, key_width) = (self.config.query_width(), self.config.key_width());
        let part = |start, width| projected.narrow(D::Minus1, start, width);
        let norm = |which: usize| attention.head_norms.map(|norms| &norms[which]);
        let queries = self.heads(&part(0, query_width)?, norm(0), attention.angles)?;
        let keys = self.heads(&part(query_width, key_width)?, norm(1), attention.angles)?;
        let values = self.heads(&part(query_width + key_width, key_width)?, None, None)?;

        let (mut answers, mut first) = (Vec::new(), 0);
        for step in steps.iter_mut().filter(|step| !step.tokens.is_empty()) {
            let own = |heads: &Tensor| heads.narrow(1, first, step.tokens.len());
            let own = [own(&queries)?, own(&keys)?, own(&values)?];
            answers.push(self.answer(attention.layer, step, own)?);
            first += step.tokens.len();
        }
        *into = Tensor::cat(&answers, 0)?;
        Ok(())
    }

    fn choose(&self, rows: &mut Tensor, steps: &[Step<'_>]) -> Result<()> {
        let chosen = Tensor::from_iter(chosen_rows(steps).map(|row| row as u32), &self.device)?;
        *rows = rows.index_select(&chosen, 0)?;
        Ok(())
    }

    fn hand_over(&self, rows: &mut Tensor, into: &mut Vec<f32>) -> Result<()> {
        *into = rows.flatten_all()?.to_vec1()?;
        Ok(())
    }
}
