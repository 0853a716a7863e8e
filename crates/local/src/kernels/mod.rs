//! The arithmetic of a forward pass on the CPU.
//!
//! Every kernel gives a row the same result whatever other rows it is computed with, so batching
//! and caching never change what a model says. This is the only module that may use `unsafe`.
#![allow(unsafe_code)]

pub mod attention;
#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod portable;
pub mod q8;
pub mod rows;
pub mod threads;

use std::sync::LazyLock;

use candle_core::{Result, Storage, Tensor, bail};

/// How many outputs a kernel computes side by side.
pub const LANES: usize = 32;
pub type Lanes = [f32; LANES];

/// An instruction set that this processor has. Holding one is the proof that its kernels may run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Isa(Level);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Level {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512Vnni,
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
            (Level::Portable, true),
            #[cfg(target_arch = "x86_64")]
            (Level::Avx2, avx2::is_available()),
            #[cfg(target_arch = "x86_64")]
            (Level::Avx512Vnni, avx512::is_available()),
        ];
        levels.into_iter().filter(|(_, present)| *present).map(|(level, _)| Self(level)).collect()
    }

    /// Runs plain Rust compiled for this instruction set. The closure and all that it calls must
    /// be `#[inline(always)]` to gain from it.
    #[inline(always)]
    fn vectorised<T>(self, work: impl FnOnce() -> T) -> T {
        match self.0 {
            Level::Portable => work(),
            // SAFETY: an `Isa` exists only for instructions that the processor has.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { avx2::run(work) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512Vnni => unsafe { avx512::run(work) },
        }
    }

    /// Multiplies `R` quantised rows by one tile of weights.
    fn tile_product<const R: usize>(
        self,
        tile: &[q8::TileBlock],
        rows: [&[q8::Block]; R],
        ahead: q8::Ahead,
    ) -> [Lanes; R] {
        match self.0 {
            Level::Portable => portable::tile_product(tile, rows),
            // SAFETY: an `Isa` exists only for instructions that the processor has.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { avx2::tile_product(tile, rows, ahead) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512Vnni => unsafe { avx512::tile_product(tile, rows, ahead) },
        }
    }

    /// Adds `weights[r][i] * vectors[i]` to `sums[r]`, for every `i` in order.
    fn accumulate(self, sums: &mut [Lanes; 4], weights: [&[f32]; 4], vectors: &[Lanes]) {
        match self.0 {
            Level::Portable => portable::accumulate(sums, weights, vectors),
            // SAFETY: an `Isa` exists only for instructions that the processor has.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { avx2::accumulate(sums, weights, vectors) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512Vnni => unsafe { avx512::accumulate(sums, weights, vectors) },
        }
    }
}

/// Lends the values of a contiguous `f32` tensor on the CPU.
pub fn with_values<T>(tensor: &Tensor, read: impl FnOnce(&[f32]) -> T) -> Result<T> {
    let (storage, layout) = tensor.storage_and_layout();
    match (&*storage, layout.contiguous_offsets()) {
        (Storage::Cpu(values), Some((start, end))) => Ok(read(&values.as_slice()?[start..end])),
        _ => bail!("expected a contiguous tensor on the CPU"),
    }
}
