//! Kernels for AVX-512 with VNNI. Their twins are in `portable`.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::Lanes;
use super::avx2::{four_inputs, prefetch};
use super::q8::{Ahead, Block, GROUP_BYTES, GROUPS, SCALES_AT, TileBlock};

pub fn is_available() -> bool {
    super::avx2::is_available()
        && is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512vl")
        && is_x86_feature_detected!("avx512vnni")
}

#[target_feature(enable = "avx512f,avx512bw,avx512vl")]
pub fn run<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[target_feature(enable = "avx512f,avx512bw,avx512vl,avx512vnni")]
pub fn tile_product<const R: usize>(
    tile: &[TileBlock],
    rows: [&[Block]; R],
    ahead: Ahead,
) -> [Lanes; R] {
    assert!(rows.iter().all(|row| row.len() == tile.len()));
    let mut sums = [[_mm512_setzero_ps(); 2]; R];
    for (index, weights) in tile.iter().enumerate() {
        prefetch(ahead, index);
        // The instruction wants unsigned weights, so 128 is added to each and taken off up front.
        let mut dots = [[_mm512_setzero_si512(); 2]; R];
        for r in 0..R {
            dots[r] = [_mm512_set1_epi32(rows[r][index].unsigned_offset); 2];
        }
        for group in 0..GROUPS {
            let bytes = &weights[group * GROUP_BYTES..][..GROUP_BYTES];
            // SAFETY: `bytes` is as long as the two vectors, and the read is unaligned.
            let signed = unsafe { bytes.as_ptr().cast::<[__m512i; 2]>().read_unaligned() };
            let low = _mm512_xor_si512(signed[0], _mm512_set1_epi8(i8::MIN));
            let high = _mm512_xor_si512(signed[1], _mm512_set1_epi8(i8::MIN));
            for r in 0..R {
                let inputs = _mm512_set1_epi32(four_inputs(&rows[r][index], group));
                dots[r][0] = _mm512_dpbusd_epi32(dots[r][0], low, inputs);
                dots[r][1] = _mm512_dpbusd_epi32(dots[r][1], high, inputs);
            }
        }
        // SAFETY: a block ends with 64 bytes of scales, and the read is unaligned.
        let scales =
            unsafe { weights[SCALES_AT..].as_ptr().cast::<[__m256i; 2]>().read_unaligned() };
        for half in 0..2 {
            let scales = _mm512_cvtph_ps(scales[half]);
            for r in 0..R {
                let scale = _mm512_mul_ps(scales, _mm512_set1_ps(rows[r][index].scale));
                let dot = _mm512_cvtepi32_ps(dots[r][half]);
                sums[r][half] = _mm512_fmadd_ps(dot, scale, sums[r][half]);
            }
        }
    }
    sums.map(to_lanes)
}

#[target_feature(enable = "avx512f")]
pub fn accumulate(sums: &mut [Lanes; 4], weights: [&[f32]; 4], vectors: &[Lanes]) {
    assert!(weights.iter().all(|weights| weights.len() >= vectors.len()));
    let mut totals = sums.map(from_lanes);
    for (index, &vector) in vectors.iter().enumerate() {
        let vector = from_lanes(vector);
        for r in 0..4 {
            let weight = _mm512_set1_ps(weights[r][index]);
            totals[r][0] = _mm512_fmadd_ps(weight, vector[0], totals[r][0]);
            totals[r][1] = _mm512_fmadd_ps(weight, vector[1], totals[r][1]);
        }
    }
    *sums = totals.map(to_lanes);
}

#[inline(always)]
fn from_lanes(lanes: Lanes) -> [__m512; 2] {
    // SAFETY: both types are 32 floats.
    unsafe { transmute(lanes) }
}

#[inline(always)]
fn to_lanes(vectors: [__m512; 2]) -> Lanes {
    // SAFETY: both types are 32 floats.
    unsafe { transmute(vectors) }
}
