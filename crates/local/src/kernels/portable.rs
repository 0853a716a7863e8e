//! The safe twin of each vector kernel, for other processors and for tests to compare with.

use half::f16;

use super::q8::{Block, GROUP_BYTES, SCALES_AT, TileBlock};
use super::{LANES, Lanes};

pub fn tile_product<const R: usize>(tile: &[TileBlock], rows: [&[Block]; R]) -> [Lanes; R] {
    let mut sums = [[0.0; LANES]; R];
    for (index, weights) in tile.iter().enumerate() {
        let (quants, scales) = weights.split_at(SCALES_AT);
        let scales = scales.as_chunks::<2>().0;
        let scales: Lanes = std::array::from_fn(|lane| f16::from_le_bytes(scales[lane]).to_f32());
        for (sums, row) in sums.iter_mut().zip(rows) {
            let block = &row[index];
            let mut dots = [0i32; LANES];
            let groups = quants.as_chunks::<GROUP_BYTES>().0;
            for (group, inputs) in groups.iter().zip(block.quants.as_chunks::<4>().0) {
                for (dot, weights) in dots.iter_mut().zip(group.as_chunks::<4>().0) {
                    for (&weight, &input) in weights.iter().zip(inputs) {
                        *dot += i32::from(weight as i8) * i32::from(input);
                    }
                }
            }
            for lane in 0..LANES {
                sums[lane] =
                    multiply_add(dots[lane] as f32, scales[lane] * block.scale, sums[lane]);
            }
        }
    }
    sums
}

pub fn accumulate(sums: &mut [Lanes; 4], weights: [&[f32]; 4], vectors: &[Lanes]) {
    for (sums, weights) in sums.iter_mut().zip(weights) {
        for (&weight, vector) in weights.iter().zip(vectors) {
            for (sum, &value) in sums.iter_mut().zip(vector) {
                *sum = multiply_add(weight, value, *sum);
            }
        }
    }
}

/// Fused only where the instruction is certain to exist, because emulating it is very slow.
#[inline(always)]
fn multiply_add(a: f32, b: f32, c: f32) -> f32 {
    if cfg!(target_arch = "aarch64") { a.mul_add(b, c) } else { a * b + c }
}
