//! Formats whose unit is one block: 16-bit floats, Q8_0 and Q4_0.

use super::{HALF, Pass, Scheme, WORD, add_product, bit_field, byte_at, half_at, spread};
use crate::Lanes;
use crate::inputs::{BLOCK, GROUPS};
use crate::simd::Simd;

/// Unquantised weights, whose inputs stay floats too.
pub struct Halves;

impl Scheme for Halves {
    const COLUMNS: usize = BLOCK;
    const FILE_BYTES: usize = 2 * BLOCK;
    const TILE_BYTES: usize = BLOCK * HALF;

    fn repack(stored: &[u8], lane: usize, unit: &mut [u8]) {
        spread::<2>(stored, lane, unit);
    }

    fn weight(unit: &[u8], lane: usize, column: usize) -> f32 {
        half_at(&unit[column * HALF..], lane)
    }

    #[inline(always)]
    fn add_block<S: Simd, const R: usize>(
        simd: S,
        unit: &[u8],
        block: usize,
        lane: usize,
        pass: &Pass<'_, R>,
        sums: &mut [Lanes; R],
    ) {
        let mut factors = [[0.0; BLOCK]; R];
        for (factors, row) in factors.iter_mut().zip(pass.floats) {
            *factors = row.as_chunks().0[block];
        }
        accumulate(simd, unit.as_chunks().0, lane, &factors, sums);
    }
}

/// Adds `factors[r][i] * vectors[i]` to `sums[r]`, for every `i` in order, in the vector of lanes
/// that starts at `lane`.
#[inline(always)]
pub fn accumulate<S: Simd, const R: usize>(
    simd: S,
    vectors: &[[u8; HALF]],
    lane: usize,
    factors: &[Lanes; R],
    sums: &mut [Lanes; R],
) {
    let mut totals = [simd.splat(0.0); R];
    for (total, sums) in totals.iter_mut().zip(&*sums) {
        *total = simd.floats(&sums[lane..]);
    }
    for (index, vector) in vectors.iter().enumerate().take(BLOCK) {
        let vector = simd.halves(&vector[2 * lane..]);
        for (total, factors) in totals.iter_mut().zip(factors) {
            *total = simd.mul_add(simd.splat(factors[index]), vector, *total);
        }
    }
    for (total, sums) in totals.iter().zip(sums) {
        simd.store(*total, &mut sums[lane..]);
    }
}

/// A scale times a signed byte.
pub struct Q8;

impl Scheme for Q8 {
    const COLUMNS: usize = BLOCK;
    const FILE_BYTES: usize = 2 + BLOCK;
    const TILE_BYTES: usize = HALF + GROUPS * WORD;

    fn repack(stored: &[u8], lane: usize, unit: &mut [u8]) {
        repack_scaled(stored, lane, unit);
    }

    fn weight(unit: &[u8], lane: usize, column: usize) -> f32 {
        half_at(unit, lane) * f32::from(byte_at(&unit[HALF..], lane, column) as i8)
    }

    #[inline(always)]
    fn add_block<S: Simd, const R: usize>(
        simd: S,
        unit: &[u8],
        block: usize,
        lane: usize,
        pass: &Pass<'_, R>,
        sums: &mut [Lanes; R],
    ) {
        let inputs = &pass.blocks[block];
        let mut dots = [simd.splat_int(0); R];
        for (dot, input) in dots.iter_mut().zip(inputs) {
            *dot = simd.splat_int(if S::RAISES_SIGNED { input.less_128 } else { 0 });
        }
        for group in 0..GROUPS {
            let weights = simd.ints(&unit[HALF + group * WORD + 4 * lane..]);
            for (dot, input) in dots.iter_mut().zip(inputs) {
                *dot = simd.dot_signed(*dot, weights, input.group(group));
            }
        }
        let scales = simd.halves(&unit[2 * lane..]);
        for row in 0..R {
            let scale = simd.mul(scales, simd.splat(inputs[row].scale));
            add_product(simd, simd.convert(dots[row]), scale, &mut sums[row][lane..]);
        }
    }
}

/// A scale times a nibble less 8. The low nibbles are the first half of the block.
pub struct Q4;

impl Scheme for Q4 {
    const COLUMNS: usize = BLOCK;
    const FILE_BYTES: usize = 2 + BLOCK / 2;
    const TILE_BYTES: usize = HALF + GROUPS / 2 * WORD;

    fn repack(stored: &[u8], lane: usize, unit: &mut [u8]) {
        repack_scaled(stored, lane, unit);
    }

    fn weight(unit: &[u8], lane: usize, column: usize) -> f32 {
        let nibble = (byte_at(&unit[HALF..], lane, column % 16) >> (column / 16 * 4)) & 15;
        half_at(unit, lane) * (f32::from(nibble) - 8.0)
    }

    #[inline(always)]
    fn add_block<S: Simd, const R: usize>(
        simd: S,
        unit: &[u8],
        block: usize,
        lane: usize,
        pass: &Pass<'_, R>,
        sums: &mut [Lanes; R],
    ) {
        let inputs = &pass.blocks[block];
        let mut dots = [simd.splat_int(0); R];
        for word in 0..GROUPS / 2 {
            for half in 0..2 {
                let weights = bit_field(simd, &unit[HALF + word * WORD..], lane, 4 * half, 4);
                for (dot, input) in dots.iter_mut().zip(inputs) {
                    *dot = simd.dot_nibbles(*dot, weights, input.group(4 * half + word));
                }
            }
        }
        let scales = simd.halves(&unit[2 * lane..]);
        for row in 0..R {
            let less_8 = simd.shift_right(simd.splat_int(inputs[row].less_128), 4);
            let dot = simd.add_ints(simd.finish_nibbles(dots[row]), less_8);
            let scale = simd.mul(scales, simd.splat(inputs[row].scale));
            add_product(simd, simd.convert(dot), scale, &mut sums[row][lane..]);
        }
    }
}

#[inline(always)]
fn repack_scaled(stored: &[u8], lane: usize, unit: &mut [u8]) {
    spread::<2>(&stored[..2], lane, unit);
    spread::<4>(&stored[2..], lane, &mut unit[HALF..]);
}
