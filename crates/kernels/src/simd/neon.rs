//! NEON with the dot product, which Apple silicon and Arm cores since 2018 have.
//!
//! Two of its instructions are written as assembly, because Rust has no stable name for them.

use std::arch::aarch64::*;
use std::arch::{asm, is_aarch64_feature_detected};

use super::twice::Twice;
use super::{Simd, intrinsics, read, write};

type Ints = int32x4_t;
type Floats = float32x4_t;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Neon(());

impl Neon {
    pub fn detect() -> Option<Self> {
        is_aarch64_feature_detected!("dotprod").then_some(Self(()))
    }

    pub fn run<T>(self, work: impl FnOnce(Twice<Self>) -> T) -> T {
        #[target_feature(enable = "neon,dotprod")]
        fn enabled<T>(set: Neon, work: impl FnOnce(Twice<Neon>) -> T) -> T {
            work(Twice(set))
        }
        // SAFETY: only `detect` makes `self`, and it found these features.
        unsafe { enabled(self, work) }
    }
}

impl Simd for Neon {
    const WIDTH: usize = 4;
    type Ints = Ints;
    type Floats = Floats;

    intrinsics! {
        ints(bytes: &[u8]) -> Ints = read(bytes);
        splat_int(value: i32) -> Ints = vdupq_n_s32(value);
        add_ints(a: Ints, b: Ints) -> Ints = vaddq_s32(a, b);
        and(a: Ints, b: Ints) -> Ints = vandq_s32(a, b);
        shift_left(a: Ints, bits: i32) -> Ints = vshlq_s32(a, vdupq_n_s32(bits));
        shift_right(a: Ints, bits: i32) -> Ints = vshlq_s32(a, vdupq_n_s32(-bits));
        dot_signed(sums: Ints, weights: Ints, inputs: i32) -> Ints = dot(sums, weights, inputs);
        dot_small(sums: Ints, weights: Ints, inputs: i32) -> Ints = dot(sums, weights, inputs);
        floats(values: &[f32]) -> Floats = read(values);
        halves(bytes: &[u8]) -> Floats = widen(read(bytes));
        signed_bytes(bytes: &[u8]) -> Floats = {
            let shorts = vmovl_s8(vreinterpret_s8_s32(vdup_n_s32(read(bytes))));
            vcvtq_f32_s32(vmovl_s16(vget_low_s16(shorts)))
        };
        store(a: Floats, into: &mut [f32]) -> () = write(a, into);
        splat(value: f32) -> Floats = vdupq_n_f32(value);
        convert(a: Ints) -> Floats = vcvtq_f32_s32(a);
        bits(a: Floats) -> Ints = vreinterpretq_s32_f32(a);
        with_bits(a: Ints) -> Floats = vreinterpretq_f32_s32(a);
        add(a: Floats, b: Floats) -> Floats = vaddq_f32(a, b);
        mul(a: Floats, b: Floats) -> Floats = vmulq_f32(a, b);
        div(a: Floats, b: Floats) -> Floats = vdivq_f32(a, b);
        max(a: Floats, b: Floats) -> Floats = vmaxq_f32(a, b);
        min(a: Floats, b: Floats) -> Floats = vminq_f32(a, b);
        mul_add(a: Floats, b: Floats, c: Floats) -> Floats = vfmaq_f32(c, a, b);
    }
}

#[inline]
#[target_feature(enable = "neon,dotprod")]
fn dot(mut sums: Ints, weights: Ints, inputs: i32) -> Ints {
    // SAFETY: the instruction is enabled for this function, and touches these registers alone.
    unsafe {
        asm!(
            "sdot {0:v}.4s, {1:v}.16b, {2:v}.16b",
            inout(vreg) sums, in(vreg) weights, in(vreg) vdupq_n_s32(inputs),
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sums
}

#[inline(always)]
fn widen(halves: uint16x4_t) -> Floats {
    let floats;
    // SAFETY: every 64-bit Arm processor has the instruction, and it touches these registers alone.
    unsafe {
        asm!(
            "fcvtl {0:v}.4s, {1:v}.4h",
            lateout(vreg) floats, in(vreg) halves,
            options(pure, nomem, nostack),
        );
    }
    floats
}
