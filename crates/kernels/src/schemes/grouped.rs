//! The K formats, in which eight blocks share a float scale and have small integer ones of their own.

use super::{HALF, Pass, Scheme, WORD, add_product, bit_field, byte_at, half_at, spread};
use crate::inputs::{BLOCK, GROUPS};
use crate::simd::Simd;
use crate::{LANES, Lanes};

const BLOCKS: usize = 8;
const COLUMNS: usize = BLOCKS * BLOCK;

/// Q4_K and Q5_K: a scale times an unsigned number, less a minimum. Two blocks share their bytes,
/// a nibble each, and fifth bits are kept apart.
pub struct WithMinimums<const BITS: usize>;

impl<const BITS: usize> WithMinimums<BITS> {
    const SCALES: usize = 2 * HALF;
    const MINIMUMS: usize = Self::SCALES + BLOCKS * LANES;
    const FIFTH_BITS: usize = Self::MINIMUMS + BLOCKS * LANES;
    const NIBBLES: usize = Self::FIFTH_BITS + (BITS - 4) * GROUPS * WORD;
}

impl<const BITS: usize> Scheme for WithMinimums<BITS> {
    const COLUMNS: usize = COLUMNS;
    const FILE_BYTES: usize = 16 + COLUMNS * BITS / 8;
    const TILE_BYTES: usize = Self::NIBBLES + BLOCKS / 2 * GROUPS * WORD;

    fn repack(stored: &[u8], lane: usize, unit: &mut [u8]) {
        // The file packs the 16 scales and minimums in 12 bytes, and a tile gives each a byte.
        let (packed, mut factors) = (&stored[4..16], [0; 2 * BLOCKS]);
        for i in 0..4 {
            factors[i] = packed[i] & 63;
            factors[4 + i] = (packed[8 + i] & 15) | (packed[i] >> 6 << 4);
            factors[8 + i] = packed[4 + i] & 63;
            factors[12 + i] = (packed[8 + i] >> 4) | (packed[4 + i] >> 6 << 4);
        }
        spread::<2>(&stored[..4], lane, unit);
        spread::<1>(&factors, lane, &mut unit[Self::SCALES..]);
        spread::<4>(&stored[16..], lane, &mut unit[Self::FIFTH_BITS..]);
    }

    fn weight(unit: &[u8], lane: usize, column: usize) -> f32 {
        let (block, at) = (column / BLOCK, column % BLOCK);
        let pair = byte_at(&unit[Self::NIBBLES..], lane, block / 2 * BLOCK + at);
        let mut quant = (pair >> (block % 2 * 4)) & 15;
        if BITS == 5 {
            quant |= ((byte_at(&unit[Self::FIFTH_BITS..], lane, at) >> block) & 1) << 4;
        }
        let factor = |field: usize| f32::from(unit[field + block * LANES + lane]);
        half_at(unit, lane) * factor(Self::SCALES) * f32::from(quant)
            - half_at(&unit[HALF..], lane) * factor(Self::MINIMUMS)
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
        let (inputs, block) = (&pass.blocks[block], block % BLOCKS);
        let nibbles = &unit[Self::NIBBLES + block / 2 * GROUPS * WORD..][..GROUPS * WORD];
        let mut dots = [simd.splat_int(0); R];
        for group in 0..GROUPS {
            let mut weights = bit_field(simd, &nibbles[group * WORD..], lane, block % 2 * 4, 4);
            if BITS == 5 {
                let fifth =
                    bit_field(simd, &unit[Self::FIFTH_BITS + group * WORD..], lane, block, 1);
                weights = simd.add_ints(weights, simd.shift_left(fifth, 4));
            }
            for (dot, input) in dots.iter_mut().zip(inputs) {
                *dot = match BITS {
                    4 => simd.dot_nibbles(*dot, weights, input.group(group)),
                    _ => simd.dot_small(*dot, weights, input.group(group)),
                };
            }
        }
        let scales = scaled(simd, unit, &unit[Self::SCALES + block * LANES..], lane);
        let minimums = scaled(simd, &unit[HALF..], &unit[Self::MINIMUMS + block * LANES..], lane);
        let minimums = simd.mul(minimums, simd.splat(1.0 / 128.0));
        for row in 0..R {
            let dot = if BITS == 4 { simd.finish_nibbles(dots[row]) } else { dots[row] };
            let lowered = simd.mul(minimums, simd.convert(simd.splat_int(inputs[row].less_128)));
            let total = simd.mul_add(simd.convert(dot), scales, lowered);
            add_product(simd, total, simd.splat(inputs[row].scale), &mut sums[row][lane..]);
        }
    }
}

/// Q6_K: a scale for each half of a block, times a number of six bits less 32.
pub struct Q6K;

impl Q6K {
    const SCALES: usize = HALF;
    const QUANTS: usize = Self::SCALES + 2 * BLOCKS * LANES;

    /// For a block's low four bits and then its high two: their first byte, and their shift.
    #[inline(always)]
    fn places(block: usize) -> [(usize, usize); 2] {
        let (half, quarter) = (block / 4, block % 4);
        [((2 * half + quarter % 2) * BLOCK, quarter / 2 * 4), ((4 + half) * BLOCK, 2 * quarter)]
    }
}

impl Scheme for Q6K {
    const COLUMNS: usize = COLUMNS;
    const FILE_BYTES: usize = 210;
    const TILE_BYTES: usize = Self::FILE_BYTES * LANES;

    fn repack(stored: &[u8], lane: usize, unit: &mut [u8]) {
        spread::<2>(&stored[208..], lane, unit);
        spread::<1>(&stored[192..208], lane, &mut unit[Self::SCALES..]);
        spread::<4>(&stored[..192], lane, &mut unit[Self::QUANTS..]);
    }

    fn weight(unit: &[u8], lane: usize, column: usize) -> f32 {
        let [low, high] = Self::places(column / BLOCK).map(|(first, shift)| {
            byte_at(&unit[Self::QUANTS..], lane, first + column % BLOCK) >> shift
        });
        let scale = f32::from(unit[Self::SCALES + column / 16 * LANES + lane] as i8);
        half_at(unit, lane) * scale * (f32::from((low & 15) | ((high & 3) << 4)) - 32.0)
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
        let (inputs, block) = (&pass.blocks[block], block % BLOCKS);
        let [(low, low_shift), (high, high_shift)] = Self::places(block);
        let lows = &unit[Self::QUANTS + low * LANES..][..GROUPS * WORD];
        let highs = &unit[Self::QUANTS + high * LANES..][..GROUPS * WORD];
        for half in 0..2 {
            let mut dots = [simd.splat_int(0); R];
            for (dot, input) in dots.iter_mut().zip(inputs) {
                *dot = simd.splat_int(input.halves_less_32[half]);
            }
            for group in 4 * half..4 * half + 4 {
                let low = bit_field(simd, &lows[group * WORD..], lane, low_shift, 4);
                let high = bit_field(simd, &highs[group * WORD..], lane, high_shift, 2);
                let weights = simd.add_ints(low, simd.shift_left(high, 4));
                for (dot, input) in dots.iter_mut().zip(inputs) {
                    *dot = simd.dot_small(*dot, weights, input.group(group));
                }
            }
            let scales =
                scaled(simd, unit, &unit[Self::SCALES + (2 * block + half) * LANES..], lane);
            for row in 0..R {
                let scale = simd.mul(scales, simd.splat(inputs[row].scale));
                add_product(simd, simd.convert(dots[row]), scale, &mut sums[row][lane..]);
            }
        }
    }
}

/// A block's own factors times their unit's.
#[inline(always)]
fn scaled<S: Simd>(simd: S, halves: &[u8], bytes: &[u8], lane: usize) -> S::Floats {
    simd.mul(simd.halves(&halves[2 * lane..]), simd.signed_bytes(&bytes[lane..]))
}
