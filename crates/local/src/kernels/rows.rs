//! Norms and activations, written so that the compiler vectorises them.

use candle_core::{Device, Result, Tensor};

use super::{Isa, LANES, Lanes, threads, with_values};

/// Adding this to a small float leaves the nearest integer in the low bits.
pub(super) const ROUNDER: f32 = 12_582_912.0;

/// Rows must be a multiple of [`LANES`] long.
pub fn rms_norm(rows: &Tensor, weights: &[f32], epsilon: f32) -> Result<Tensor> {
    map_rows(
        rows,
        weights.len(),
        #[inline(always)]
        |row, output| {
            let mut squares = [0.0; LANES];
            for values in row.as_chunks::<LANES>().0 {
                for (square, value) in squares.iter_mut().zip(values) {
                    *square += value * value;
                }
            }
            let scale = 1.0 / (squares.iter().sum::<f32>() / row.len() as f32 + epsilon).sqrt();
            for ((output, value), weight) in output.iter_mut().zip(row).zip(weights) {
                *output = value * scale * weight;
            }
        },
    )
}

/// candle's own addition wakes a second pool of threads, which spin on the cores that ours need.
pub fn add(a: &Tensor, b: &Tensor) -> Result<Tensor> {
    let sums =
        with_values(a, |a| with_values(b, |b| a.iter().zip(b).map(|(a, b)| a + b).collect()));
    Tensor::from_vec(sums??, a.shape(), &Device::Cpu)
}

/// The SiLU of the first half of each row, times its second half.
pub fn swiglu(rows: &Tensor) -> Result<Tensor> {
    map_rows(
        rows,
        rows.dim(1)? / 2,
        #[inline(always)]
        |row, output| {
            let (gates, values) = row.split_at(output.len());
            for ((output, gate), value) in output.iter_mut().zip(gates).zip(values) {
                *output = gate / (1.0 + exp(-gate)) * value;
            }
        },
    )
}

/// Turns the first `length` scores into unscaled softmax weights and the rest into zeros, and
/// returns their sum.
#[inline(always)]
pub(super) fn softmax_weights(scores: &mut [Lanes], length: usize) -> f32 {
    scores.as_flattened_mut()[length..].fill(f32::NEG_INFINITY);
    let mut largest = [f32::NEG_INFINITY; LANES];
    for scores in scores.iter() {
        for (largest, &score) in largest.iter_mut().zip(scores) {
            *largest = if score > *largest { score } else { *largest };
        }
    }
    let largest = largest.into_iter().fold(f32::NEG_INFINITY, f32::max);
    for score in scores.as_flattened_mut() {
        // Smaller weights change nothing, and their products would be slow subnormal numbers.
        *score = if *score - largest < -40.0 { 0.0 } else { exp(*score - largest) };
    }
    let mut sums = [0.0; LANES];
    for weights in scores.iter() {
        for (sum, weight) in sums.iter_mut().zip(weights) {
            *sum += weight;
        }
    }
    sums.iter().sum()
}

/// Within two parts in ten million: a power of two times a Taylor series for the remainder.
#[inline(always)]
fn exp(x: f32) -> f32 {
    const LN_2_HIGH: f32 = 355.0 / 512.0;
    const LN_2_LOW: f32 = -2.121_944_4e-4;
    let x = x.clamp(-80.0, 80.0);
    let shifted = x * std::f32::consts::LOG2_E + ROUNDER;
    let power = shifted - ROUNDER;
    let rest = x - power * LN_2_HIGH - power * LN_2_LOW;
    let mut series = 1.0 / 720.0;
    for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = series * rest + coefficient;
    }
    series * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

fn map_rows(
    rows: &Tensor,
    width: usize,
    map: impl Fn(&[f32], &mut [f32]) + Sync,
) -> Result<Tensor> {
    let (count, columns) = rows.dims2()?;
    let mut output = vec![0.0; count * width];
    with_values(rows, |rows| {
        threads::for_each(rows.chunks(columns).zip(output.chunks_mut(width)), |(row, output)| {
            Isa::best().vectorised(
                #[inline(always)]
                || map(row, output),
            );
        });
    })?;
    Tensor::from_vec(output, (count, width), &Device::Cpu)
}
