//! The forward pass's arithmetic in our own CPU kernels.

use std::io;

use anyhow::{Context, Result};
use candle_core::quantized::GgmlDType;
use half::f16;
use rehearsal_kernels::attention::{PAGE, Page, Sequence, attend};
use rehearsal_kernels::{Format, Isa, Matrix, Multiplier, quantise_q8_0, rows};

use super::network::{Attention, Backend};
use super::{Config, Step, Stored, chosen_rows};

pub struct Native {
    config: Config,
    isa: Isa,
    multiplier: Multiplier,
}

impl Native {
    pub fn new(config: Config, isa: Isa) -> Self {
        Self { config, isa, multiplier: Multiplier::new(isa) }
    }

    fn prepare_heads(&self, attention: &Attention<'_, Self>, index: usize, row: &mut [f32]) {
        let (config, isa) = (&self.config, self.isa);
        attention.biases.inspect(|biases| rows::add(isa, row, biases));
        let heads = &mut row[..config.query_width() + config.key_width()];
        if let Some([for_queries, for_keys]) = attention.head_norms {
            let (queries, keys) = heads.split_at_mut(config.query_width());
            rows::normalise(isa, queries, for_queries, config.norm_epsilon);
            rows::normalise(isa, keys, for_keys, config.norm_epsilon);
        }
        if let Some(angles) = attention.angles {
            let own = index * angles.pairs()..(index + 1) * angles.pairs();
            let (cosines, sines) = (&angles.cosines[own.clone()], &angles.sines[own]);
            rows::rotate(isa, heads, config.head_width, config.pairing, cosines, sines);
        }
    }
}

/// The format that weights of this kind are run in, and whether that is how they are stored.
pub fn format_for(kind: GgmlDType) -> (Format, bool) {
    match kind {
        GgmlDType::F16 => (Format::F16, true),
        GgmlDType::Q8_0 => (Format::Q8_0, true),
        GgmlDType::Q6K => (Format::Q6_K, true),
        GgmlDType::Q5K => (Format::Q5_K, true),
        GgmlDType::Q4K => (Format::Q4_K, true),
        GgmlDType::Q4_0 => (Format::Q4_0, true),
        GgmlDType::F32 | GgmlDType::BF16 => (Format::F16, false),
        _ => (Format::Q8_0, false),
    }
}

fn recode(values: &[f32], format: Format, bytes: &mut [u8]) -> io::Result<()> {
    let is_whole = match format {
        Format::F16 => bytes.as_chunks_mut().0.iter_mut().zip(values).all(|(bytes, &value)| {
            let half = f16::from_f32(value);
            *bytes = half.to_le_bytes();
            half.is_finite()
        }),
        _ => quantise_q8_0(values, bytes),
    };
    is_whole.then_some(()).ok_or_else(|| io::Error::other("some weights are not numbers"))
}

impl Backend for Native {
    type Matrix = Matrix;
    type Vector = Vec<f32>;
    type Rows = Vec<f32>;

    fn matrix(&self, stored: &Stored<'_>) -> Result<Matrix> {
        let (format, is_as_stored) = format_for(stored.kind);
        let matrix =
            Matrix::read(format, stored.rows, stored.columns, |rows, bytes| match is_as_stored {
                true => (stored.fetch)(rows, bytes),
                false => recode(&stored.floats(rows)?, format, bytes),
            });
        matrix.context("cannot read the weights into memory")
    }

    fn vector(&self, values: Vec<f32>) -> Result<Vec<f32>> {
        Ok(values)
    }

    fn no_rows(&self) -> Result<Vec<f32>> {
        Ok(Vec::new())
    }

    fn embed(&self, table: &Matrix, steps: &[Step<'_>], into: &mut Vec<f32>) -> Result<()> {
        let (tokens, width) = (steps.iter().flat_map(|step| step.tokens), self.config.width);
        into.resize(tokens.clone().count() * width, 0.0);
        let scale = self.config.embedding_scale;
        rows::for_each_chunk(into, width, |first, rows| {
            for (row, &token) in rows.chunks_mut(width).zip(tokens.clone().skip(first)) {
                table.row(token as usize, row);
                row.iter_mut().for_each(|value| *value *= scale);
            }
        });
        Ok(())
    }

    fn copy(&self, rows: &Vec<f32>, into: &mut Vec<f32>) {
        into.clone_from(rows);
    }

    fn normalise(&self, rows: &mut Vec<f32>, weights: &Vec<f32>) -> Result<()> {
        rows::normalise(self.isa, rows, weights, self.config.norm_epsilon);
        Ok(())
    }

    fn add(&self, sums: &mut Vec<f32>, more: &Vec<f32>) -> Result<()> {
        rows::add(self.isa, sums, more);
        Ok(())
    }

    fn project(&mut self, rows: &Vec<f32>, by: &[Matrix], into: &mut Vec<f32>) -> Result<()> {
        self.multiplier.multiply(rows, by, into);
        Ok(())
    }

    fn gate(&mut self, rows: &Vec<f32>, by: &[Matrix; 2], into: &mut Vec<f32>) -> Result<()> {
        self.multiplier.multiply_gated(rows, by, self.config.activation, into);
        Ok(())
    }

    fn attend(
        &self,
        attention: &Attention<'_, Self>,
        projected: &mut Vec<f32>,
        steps: &mut [Step<'_>],
        into: &mut Vec<f32>,
    ) -> Result<()> {
        let (config, heads) = (&self.config, self.config.heads_of(attention.layer));
        let stride = config.query_width() + 2 * config.key_width();
        rows::for_each_chunk(projected, stride, |first, rows| {
            for (index, row) in (first..).zip(rows.chunks_mut(stride)) {
                self.prepare_heads(attention, index, row);
            }
        });
        let mut rows = projected.chunks(stride);
        for step in steps.iter_mut() {
            let positions = step.positions();
            let blank = || Page::new(config.layers.len() * config.key_width());
            step.cache.pages.resize_with(positions.end.div_ceil(PAGE), blank);
            for (position, row) in positions.zip(&mut rows) {
                let (keys, values) = row[config.query_width()..].split_at(config.key_width());
                step.cache.pages[position / PAGE].store(&heads, position % PAGE, keys, values);
            }
        }
        let sequences = steps.iter().map(|step| Sequence {
            pages: &step.cache.pages,
            length: step.cache.tokens.len(),
            rows: step.tokens.len(),
        });
        attend(self.isa, &heads, projected, stride, sequences, into);
        Ok(())
    }

    fn choose(&self, rows: &mut Vec<f32>, steps: &[Step<'_>]) -> Result<()> {
        let width = rows.len() / steps.iter().map(|step| step.tokens.len()).sum::<usize>();
        let mut kept = 0;
        for row in chosen_rows(steps) {
            rows.copy_within(row * width..(row + 1) * width, kept);
            kept += width;
        }
        rows.truncate(kept);
        Ok(())
    }

    fn hand_over(&self, rows: &mut Vec<f32>, into: &mut Vec<f32>) -> Result<()> {
        std::mem::swap(rows, into);
        Ok(())
    }
}
