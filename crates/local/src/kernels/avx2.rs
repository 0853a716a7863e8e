//! Kernels for AVX2. Their twins are in `portable`.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::Lanes;
use super::q8::{Ahead, Block, CACHE_LINE, GROUP_BYTES, GROUPS, SCALES_AT, TileBlock};

pub fn is_available() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("fma")
        && is_x86_feature_detected!("f16c")
}

#[target_feature(enable = "avx2")]
pub fn run<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[target_feature(enable = "avx2,fma,f16c")]
pub fn tile_product<const R: usize>(
    tile: &[TileBlock],
    rows: [&[Block]; R],
    ahead: Ahead,
) -> [Lanes; R] {
    assert!(rows.iter().all(|row| row.len() == tile.len()));
    let mut sums = [[_mm256_setzero_ps(); 4]; R];
    for (index, weights) in tile.iter().enumerate() {
        prefetch(ahead, index);
        // SAFETY: a block ends with 64 bytes of scales, and the read is unaligned.
        let scales =
            unsafe { weights[SCALES_AT..].as_ptr().cast::<[__m128i; 4]>().read_unaligned() };
        for (quarter, scales) in scales.into_iter().enumerate() {
            let mut dots = [_mm256_setzero_si256(); R];
            for group in 0..GROUPS {
                let bytes = &weights[group * GROUP_BYTES + quarter * 32..][..32];
                // SAFETY: `bytes` is as long as the vector, and the load is unaligned.
                let signed = unsafe { _mm256_loadu_si256(bytes.as_ptr().cast()) };
                // The instruction wants unsigned weights, so their signs move to the inputs.
                let sizes = _mm256_abs_epi8(signed);
                for r in 0..R {
                    let inputs = _mm256_set1_epi32(four_inputs(&rows[r][index], group));
                    let pairs = _mm256_maddubs_epi16(sizes, _mm256_sign_epi8(inputs, signed));
                    let fours = _mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
                    dots[r] = _mm256_add_epi32(dots[r], fours);
                }
            }
            let scales = _mm256_cvtph_ps(scales);
            for r in 0..R {
                let scale = _mm256_mul_ps(scales, _mm256_set1_ps(rows[r][index].scale));
                let dot = _mm256_cvtepi32_ps(dots[r]);
                sums[r][quarter] = _mm256_fmadd_ps(dot, scale, sums[r][quarter]);
            }
        }
    }
    sums.map(to_lanes)
}

#[target_feature(enable = "avx2,fma")]
pub fn accumulate(sums: &mut [Lanes; 4], weights: [&[f32]; 4], vectors: &[Lanes]) {
    assert!(weights.iter().all(|weights| weights.len() >= vectors.len()));
    // Two rows at a time, because four would not fit in the registers.
    for (sums, weights) in sums.as_chunks_mut::<2>().0.iter_mut().zip(weights.as_chunks::<2>().0) {
        let mut totals = sums.map(from_lanes);
        for (index, &vector) in vectors.iter().enumerate() {
            for (totals, weights) in totals.iter_mut().zip(weights) {
                let weight = _mm256_set1_ps(weights[index]);
                for (total, values) in totals.iter_mut().zip(from_lanes(vector)) {
                    *total = _mm256_fmadd_ps(weight, values, *total);
                }
            }
        }
        *sums = totals.map(to_lanes);
    }
}

#[inline(always)]
pub fn four_inputs(block: &Block, group: usize) -> i32 {
    i32::from_le_bytes(block.quants.as_chunks::<4>().0[group].map(|quant| quant as u8))
}

#[inline]
#[target_feature(enable = "sse")]
pub fn prefetch(ahead: Ahead, block: usize) {
    let start = ahead.start.wrapping_add(block * ahead.lines_per_block * CACHE_LINE);
    for line in 0..ahead.lines_per_block {
        _mm_prefetch::<_MM_HINT_T1>(start.wrapping_add(line * CACHE_LINE).cast());
    }
}

#[inline(always)]
fn from_lanes(lanes: Lanes) -> [__m256; 4] {
    // SAFETY: both types are 32 floats.
    unsafe { transmute(lanes) }
}

#[inline(always)]
fn to_lanes(vectors: [__m256; 4]) -> Lanes {
    // SAFETY: both types are 32 floats.
    unsafe { transmute(vectors) }
}
