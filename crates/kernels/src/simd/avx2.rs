//! AVX2, alone or with the 256-bit VNNI of recent Intel laptops.

use std::arch::x86_64::*;

use super::{Simd, intrinsics, read, write};

type Ints = __m256i;
type Floats = __m256;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Avx2<const VNNI: bool>(());

impl<const VNNI: bool> Avx2<VNNI> {
    pub fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("f16c")
            && (!VNNI || is_x86_feature_detected!("avxvnni"));
        present.then_some(Self(()))
    }

    pub fn run<T>(self, work: impl FnOnce(Self) -> T) -> T {
        #[target_feature(enable = "avx2,fma,f16c")]
        fn plain<S, T>(set: S, work: impl FnOnce(S) -> T) -> T {
            work(set)
        }
        #[target_feature(enable = "avx2,fma,f16c,avxvnni")]
        fn with_vnni<S, T>(set: S, work: impl FnOnce(S) -> T) -> T {
            work(set)
        }
        // SAFETY: only `detect` makes `self`, and it found these features.
        unsafe { if VNNI { with_vnni(self, work) } else { plain(self, work) } }
    }
}

impl<const VNNI: bool> Simd for Avx2<VNNI> {
    const WIDTH: usize = 8;
    const RAISES_SIGNED: bool = VNNI;
    type Ints = Ints;
    type Floats = Floats;

    intrinsics! {
        ints(bytes: &[u8]) -> Ints = read(bytes);
        splat_int(value: i32) -> Ints = _mm256_set1_epi32(value);
        add_ints(a: Ints, b: Ints) -> Ints = _mm256_add_epi32(a, b);
        and(a: Ints, b: Ints) -> Ints = _mm256_and_si256(a, b);
        shift_left(a: Ints, bits: i32) -> Ints = _mm256_sllv_epi32(a, _mm256_set1_epi32(bits));
        shift_right(a: Ints, bits: i32) -> Ints = _mm256_srav_epi32(a, _mm256_set1_epi32(bits));
        dot_signed(sums: Ints, weights: Ints, inputs: i32) -> Ints = {
            let inputs = _mm256_set1_epi32(inputs);
            if VNNI {
                let raised = _mm256_xor_si256(weights, _mm256_set1_epi8(i8::MIN));
                _mm256_dpbusd_avx_epi32(sums, raised, inputs)
            } else {
                // Raised weights would overflow 16 bits, so their signs move to the inputs.
                let signed = _mm256_sign_epi8(inputs, weights);
                let pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(weights), signed);
                _mm256_add_epi32(sums, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)))
            }
        };
        dot_small(sums: Ints, weights: Ints, inputs: i32) -> Ints = if VNNI {
            _mm256_dpbusd_avx_epi32(sums, weights, _mm256_set1_epi32(inputs))
        } else {
            let pairs = _mm256_maddubs_epi16(weights, _mm256_set1_epi32(inputs));
            _mm256_add_epi32(sums, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)))
        };
        // Eight pairs of products fit in 16 bits, so they are widened once and not each time.
        dot_nibbles(sums: Ints, weights: Ints, inputs: i32) -> Ints = if VNNI {
            _mm256_dpbusd_avx_epi32(sums, weights, _mm256_set1_epi32(inputs))
        } else {
            _mm256_add_epi16(sums, _mm256_maddubs_epi16(weights, _mm256_set1_epi32(inputs)))
        };
        finish_nibbles(sums: Ints) -> Ints =
            if VNNI { sums } else { _mm256_madd_epi16(sums, _mm256_set1_epi16(1)) };
        floats(values: &[f32]) -> Floats = read(values);
        halves(bytes: &[u8]) -> Floats = _mm256_cvtph_ps(read(bytes));
        signed_bytes(bytes: &[u8]) -> Floats =
            _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(_mm_cvtsi64_si128(read(bytes))));
        store(a: Floats, into: &mut [f32]) -> () = write(a, into);
        splat(value: f32) -> Floats = _mm256_set1_ps(value);
        convert(a: Ints) -> Floats = _mm256_cvtepi32_ps(a);
        bits(a: Floats) -> Ints = _mm256_castps_si256(a);
        with_bits(a: Ints) -> Floats = _mm256_castsi256_ps(a);
        add(a: Floats, b: Floats) -> Floats = _mm256_add_ps(a, b);
        mul(a: Floats, b: Floats) -> Floats = _mm256_mul_ps(a, b);
        div(a: Floats, b: Floats) -> Floats = _mm256_div_ps(a, b);
        max(a: Floats, b: Floats) -> Floats = _mm256_max_ps(a, b);
        min(a: Floats, b: Floats) -> Floats = _mm256_min_ps(a, b);
        mul_add(a: Floats, b: Floats, c: Floats) -> Floats = _mm256_fmadd_ps(a, b, c);
        prefetch(address: *const u8) -> () = _mm_prefetch::<_MM_HINT_T1>(address.cast());
    }
}
