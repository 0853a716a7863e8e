//! The vector operations that kernels are written in, and the choice among instruction sets.

#[cfg(target_arch = "x86_64")]
pub mod avx2;
#[cfg(target_arch = "x86_64")]
pub mod avx512;
#[cfg(target_arch = "aarch64")]
pub mod neon;
mod portable;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod twice;

use std::sync::LazyLock;

pub use self::portable::Portable;

/// An instruction set. A value of an implementing type is the proof that this processor has it.
///
/// A vector has `WIDTH` lanes of four bytes. Loads take the start of a slice, and panic if that is
/// too short. The dot products add, in each lane, its four bytes times the four `inputs`.
pub trait Simd: Copy {
    const WIDTH: usize;
    /// Whether `dot_signed` takes each weight as 128 more than it is.
    const RAISES_SIGNED: bool = false;
    type Ints: Copy;
    type Floats: Copy;

    fn ints(self, bytes: &[u8]) -> Self::Ints;
    fn splat_int(self, value: i32) -> Self::Ints;
    fn add_ints(self, a: Self::Ints, b: Self::Ints) -> Self::Ints;
    fn and(self, a: Self::Ints, b: Self::Ints) -> Self::Ints;
    fn shift_left(self, a: Self::Ints, bits: i32) -> Self::Ints;
    /// Keeps the sign.
    fn shift_right(self, a: Self::Ints, bits: i32) -> Self::Ints;
    fn dot_signed(self, sums: Self::Ints, weights: Self::Ints, inputs: i32) -> Self::Ints;
    /// For weights from 0 to 127.
    fn dot_small(self, sums: Self::Ints, weights: Self::Ints, inputs: i32) -> Self::Ints;
    /// For weights from 0 to 15, at most eight times from zero, and then `finish_nibbles`.
    #[inline(always)]
    fn dot_nibbles(self, sums: Self::Ints, weights: Self::Ints, inputs: i32) -> Self::Ints {
        self.dot_small(sums, weights, inputs)
    }
    #[inline(always)]
    fn finish_nibbles(self, sums: Self::Ints) -> Self::Ints {
        sums
    }

    fn floats(self, values: &[f32]) -> Self::Floats;
    /// From 16-bit floats.
    fn halves(self, bytes: &[u8]) -> Self::Floats;
    fn signed_bytes(self, bytes: &[u8]) -> Self::Floats;
    fn store(self, a: Self::Floats, into: &mut [f32]);
    fn splat(self, value: f32) -> Self::Floats;
    fn convert(self, a: Self::Ints) -> Self::Floats;
    fn bits(self, a: Self::Floats) -> Self::Ints;
    fn with_bits(self, a: Self::Ints) -> Self::Floats;
    fn add(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn mul(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn div(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    /// A NaN in `b` comes through, here and in `min`.
    fn max(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn min(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn mul_add(self, a: Self::Floats, b: Self::Floats, c: Self::Floats) -> Self::Floats;

    /// Asks for memory that will be wanted soon. The address need not be valid.
    #[inline(always)]
    fn prefetch(self, _address: *const u8) {}
}

/// An instruction set that this processor has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Isa(pub(crate) Level);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2<false>),
    #[cfg(target_arch = "x86_64")]
    AvxVnni(avx2::Avx2<true>),
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon(neon::Neon),
}

impl Isa {
    pub const PORTABLE: Self = Self(Level::Portable);

    pub fn best() -> Self {
        static BEST: LazyLock<Isa> =
            LazyLock::new(|| Isa::available().pop().unwrap_or(Isa::PORTABLE));
        *BEST
    }

    /// From the slowest to the fastest.
    pub fn available() -> Vec<Self> {
        let levels = [
            Some(Level::Portable),
            #[cfg(target_arch = "x86_64")]
            avx2::Avx2::detect().map(Level::Avx2),
            #[cfg(target_arch = "x86_64")]
            avx2::Avx2::detect().map(Level::AvxVnni),
            #[cfg(target_arch = "x86_64")]
            avx512::Avx512::detect().map(Level::Avx512),
            #[cfg(target_arch = "aarch64")]
            neon::Neon::detect().map(Level::Neon),
        ];
        levels.into_iter().flatten().map(Self).collect()
    }

    pub fn name(self) -> &'static str {
        match self.0 {
            Level::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(_) => "AVX2",
            #[cfg(target_arch = "x86_64")]
            Level::AvxVnni(_) => "AVX-VNNI",
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(_) => "AVX-512",
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) => "NEON",
        }
    }
}

/// Compiles `$body` for every instruction set, and runs it with that of `$isa` as `$simd`. All
/// that the body calls must be `#[inline(always)]`.
macro_rules! vectorised {
    ($isa:expr, |$simd:pat_param| $body:expr) => {
        match $isa.0 {
            $crate::simd::Level::Portable => $crate::simd::Portable.run(
                #[inline(always)]
                |$simd| $body,
            ),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Level::Avx2(set) => set.run(
                #[inline(always)]
                |$simd| $body,
            ),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Level::AvxVnni(set) => set.run(
                #[inline(always)]
                |$simd| $body,
            ),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Level::Avx512(set) => set.run(
                #[inline(always)]
                |$simd| $body,
            ),
            #[cfg(target_arch = "aarch64")]
            $crate::simd::Level::Neon(set) => set.run(
                #[inline(always)]
                |$simd| $body,
            ),
        }
    };
}
pub(crate) use vectorised;

/// Writes methods of [`Simd`] whose bodies are intrinsics.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! intrinsics {
    ($($name:ident($($argument:ident: $kind:ty),*) -> $output:ty = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, $($argument: $kind),*) -> $output {
            // SAFETY: `self` exists only if the processor has these instructions. Memory is touched
            // only by `read` and `write`, with vector types, for which any bytes are valid.
            unsafe { $body }
        }
    )*};
}
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
use intrinsics;

/// # Safety
/// Any bytes must be a valid `V`, and `T` must have no padding.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[inline(always)]
unsafe fn read<V, T>(from: &[T]) -> V {
    assert!(size_of_val(from) >= size_of::<V>());
    // SAFETY: the slice is long enough, the read is unaligned, and the rest is the caller's promise.
    unsafe { from.as_ptr().cast::<V>().read_unaligned() }
}

/// # Safety
/// `V` must have no padding.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[inline(always)]
unsafe fn write<V>(vector: V, into: &mut [f32]) {
    assert!(size_of_val(into) >= size_of::<V>());
    // SAFETY: the slice is long enough, the write is unaligned, and any bytes are valid floats.
    unsafe { into.as_mut_ptr().cast::<V>().write_unaligned(vector) }
}
