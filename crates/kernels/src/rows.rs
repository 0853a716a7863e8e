//! Norms, activations and the other work on single rows.

use crate::simd::{Isa, Simd, vectorised};
use crate::{LANES, Lanes, threads};

/// Adding this to a small float leaves the nearest integer in the low bits.
pub(crate) const ROUNDER: f32 = 12_582_912.0;
/// Fewer values than this are done sooner than another thread could be told of them.
const VALUES_PER_TASK: usize = 16 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Activation {
    Silu,
    /// The approximation by `tanh`.
    Gelu,
}

impl Activation {
    /// Multiplies each value by the activation of its gate. The lengths are a multiple of [`LANES`].
    pub fn gate(self, isa: Isa, gates: &[f32], values: &mut [f32]) {
        vectorised!(isa, |simd| self.gate_with(simd, gates, values));
    }

    /// Both activations are the gate times a sigmoid: of the gate, or of a cubic in it.
    #[inline(always)]
    fn gate_with<S: Simd>(self, simd: S, gates: &[f32], values: &mut [f32]) {
        const GELU_SLOPE: f32 = 1.595_769;
        for (gates, values) in gates.chunks_exact(S::WIDTH).zip(values.chunks_exact_mut(S::WIDTH)) {
            let gate = simd.floats(gates);
            let slope = match self {
                Self::Silu => simd.splat(-1.0),
                Self::Gelu => {
                    let bend = simd.splat(-0.044_715 * GELU_SLOPE);
                    simd.mul_add(simd.mul(gate, gate), bend, simd.splat(-GELU_SLOPE))
                }
            };
            let power = exp(simd, simd.min(simd.splat(60.0), simd.mul(gate, slope)));
            let activated = simd.div(gate, simd.add(simd.splat(1.0), power));
            simd.store(simd.mul(activated, simd.floats(values)), values);
        }
    }
}

/// Scales each row to a mean square of one, and then by `weights`, whose length is the rows' and
/// a multiple of [`LANES`].
pub fn normalise(isa: Isa, rows: &mut [f32], weights: &[f32], epsilon: f32) {
    for_each_chunk(rows, weights.len(), |_, rows| {
        vectorised!(isa, |_| {
            for row in rows.chunks_exact_mut(weights.len()) {
                let mut squares = [0.0; LANES];
                for values in row.as_chunks::<LANES>().0 {
                    for (square, value) in squares.iter_mut().zip(values) {
                        *square += value * value;
                    }
                }
                let mean = reduce(squares, |a, b| a + b) / row.len() as f32;
                let scale = 1.0 / (mean + epsilon).sqrt();
                for (value, weight) in row.iter_mut().zip(weights) {
                    *value = *value * scale * weight;
                }
            }
        });
    });
}

pub fn add(isa: Isa, sums: &mut [f32], more: &[f32]) {
    assert_eq!(sums.len(), more.len());
    for_each_chunk(sums, 1, |first, sums| {
        vectorised!(isa, |_| {
            for (sum, more) in sums.iter_mut().zip(&more[first..]) {
                *sum += more;
            }
        });
    });
}

/// Which two of a head's dimensions turn together. Families order their weights differently.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pairing {
    Neighbours,
    /// One from each half of the dimensions that turn.
    Halves,
}

/// Turns the first dimensions of each head, a pair for each angle.
pub fn rotate(
    isa: Isa,
    heads: &mut [f32],
    width: usize,
    pairing: Pairing,
    cosines: &[f32],
    sines: &[f32],
) {
    vectorised!(isa, |_| {
        for head in heads.chunks_exact_mut(width) {
            let angles = cosines.iter().zip(sines);
            match pairing {
                Pairing::Neighbours => {
                    for ([a, b], (cos, sin)) in head.as_chunks_mut().0.iter_mut().zip(angles) {
                        (*a, *b) = (*a * cos - *b * sin, *a * sin + *b * cos);
                    }
                }
                Pairing::Halves => {
                    let (first, second) = head.split_at_mut(cosines.len());
                    for ((a, b), (cos, sin)) in first.iter_mut().zip(second).zip(angles) {
                        (*a, *b) = (*a * cos - *b * sin, *a * sin + *b * cos);
                    }
                }
            }
        }
    });
}

/// Shares whole rows among the threads. `work` also gets the number of its first row.
pub fn for_each_chunk(rows: &mut [f32], width: usize, work: impl Fn(usize, &mut [f32]) + Sync) {
    let per_task = VALUES_PER_TASK.div_ceil(width);
    let tasks = rows.chunks_mut(per_task * width).enumerate();
    threads::for_each(tasks, |(index, rows)| work(index * per_task, rows));
}

/// Combines the lanes in an order that no instruction set changes.
#[inline(always)]
pub(crate) fn reduce(mut lanes: Lanes, combine: impl Fn(f32, f32) -> f32) -> f32 {
    for half in [16, 8, 4, 2, 1] {
        for lane in 0..half {
            lanes[lane] = combine(lanes[lane], lanes[lane + half]);
        }
    }
    lanes[0]
}

/// A power of two times a Taylor series for the remainder: within two parts in ten million up to
/// 80, exactly one at zero, and exactly zero from -88 down.
#[inline(always)]
pub(crate) fn exp<S: Simd>(simd: S, x: S::Floats) -> S::Floats {
    const LN_2_HIGH: f32 = 355.0 / 512.0;
    const LN_2_LOW: f32 = -2.121_944_4e-4;
    let x = simd.max(simd.splat(-88.0), x);
    let shifted = simd.mul_add(x, simd.splat(std::f32::consts::LOG2_E), simd.splat(ROUNDER));
    let power = simd.add(shifted, simd.splat(-ROUNDER));
    let rest = simd.mul_add(power, simd.splat(-LN_2_HIGH), x);
    let rest = simd.mul_add(power, simd.splat(-LN_2_LOW), rest);
    let mut series = simd.splat(1.0 / 720.0);
    for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = simd.mul_add(series, rest, simd.splat(coefficient));
    }
    let exponent = simd.shift_left(simd.add_ints(simd.bits(shifted), simd.splat_int(127)), 23);
    simd.mul(series, simd.with_bits(exponent))
}
