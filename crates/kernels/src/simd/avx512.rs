//! AVX-512 with VNNI.

use std::arch::x86_64::*;

use super::twice::Twice;
use super::{Simd, intrinsics, read, write};

type Ints = __m512i;
type Floats = __m512;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Avx512(());

impl Avx512 {
    pub fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512vnni");
        present.then_some(Self(()))
    }

    pub fn run<T>(self, work: impl FnOnce(Twice<Self>) -> T) -> T {
        #[target_feature(enable = "avx512f,avx512bw,avx512vl,avx512vnni")]
        fn enabled<T>(set: Avx512, work: impl FnOnce(Twice<Avx512>) -> T) -> T {
            work(Twice(set))
        }
        // SAFETY: only `detect` makes `self`, and it found these features.
        unsafe { enabled(self, work) }
    }
}

impl Simd for Avx512 {
    const WIDTH: usize = 16;
    const RAISES_SIGNED: bool = true;
    type Ints = Ints;
    type Floats = Floats;

    intrinsics! {
        ints(bytes: &[u8]) -> Ints = read(bytes);
        splat_int(value: i32) -> Ints = _mm512_set1_epi32(value);
        add_ints(a: Ints, b: Ints) -> Ints = _mm512_add_epi32(a, b);
        and(a: Ints, b: Ints) -> Ints = _mm512_and_si512(a, b);
        shift_left(a: Ints, bits: i32) -> Ints = _mm512_sllv_epi32(a, _mm512_set1_epi32(bits));
        shift_right(a: Ints, bits: i32) -> Ints = _mm512_srav_epi32(a, _mm512_set1_epi32(bits));
        dot_signed(sums: Ints, weights: Ints, inputs: i32) -> Ints = {
            let raised = _mm512_xor_si512(weights, _mm512_set1_epi8(i8::MIN));
            _mm512_dpbusd_epi32(sums, raised, _mm512_set1_epi32(inputs))
        };
        dot_small(sums: Ints, weights: Ints, inputs: i32) -> Ints =
            _mm512_dpbusd_epi32(sums, weights, _mm512_set1_epi32(inputs));
        floats(values: &[f32]) -> Floats = read(values);
        halves(bytes: &[u8]) -> Floats = _mm512_cvtph_ps(read(bytes));
        signed_bytes(bytes: &[u8]) -> Floats = _mm512_cvtepi32_ps(_mm512_cvtepi8_epi32(read(bytes)));
        store(a: Floats, into: &mut [f32]) -> () = write(a, into);
        splat(value: f32) -> Floats = _mm512_set1_ps(value);
        convert(a: Ints) -> Floats = _mm512_cvtepi32_ps(a);
        bits(a: Floats) -> Ints = _mm512_castps_si512(a);
        with_bits(a: Ints) -> Floats = _mm512_castsi512_ps(a);
        add(a: Floats, b: Floats) -> Floats = _mm512_add_ps(a, b);
        mul(a: Floats, b: Floats) -> Floats = _mm512_mul_ps(a, b);
        div(a: Floats, b: Floats) -> Floats = _mm512_div_ps(a, b);
        max(a: Floats, b: Floats) -> Floats = _mm512_max_ps(a, b);
        min(a: Floats, b: Floats) -> Floats = _mm512_min_ps(a, b);
        mul_add(a: Floats, b: Floats, c: Floats) -> Floats = _mm512_fmadd_ps(a, b, c);
        prefetch(address: *const u8) -> () = _mm_prefetch::<_MM_HINT_T1>(address.cast());
    }
}
