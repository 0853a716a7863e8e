//! The ways that weights are stored, and the inner loop of the product for each.
//!
//! A GGUF file keeps a row as a series of units of 32 or 256 weights. A tile holds the units of 32
//! rows, field by field and lane by lane, so that one vector instruction advances many outputs.
//! The file layouts are ggml's: <https://github.com/ggml-org/ggml/blob/master/docs/gguf.md>.

mod grouped;
mod simple;

use half::f16;

pub use self::grouped::{Q6K, WithMinimums};
pub use self::simple::{Halves, Q4, Q8, accumulate};
use crate::inputs::Block;
use crate::simd::Simd;
use crate::{LANES, Lanes};

/// Four bytes of each of a tile's rows.
const WORD: usize = 4 * LANES;
/// A 16-bit float of each of a tile's rows.
pub const HALF: usize = 2 * LANES;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(non_camel_case_types)]
pub enum Format {
    F16,
    Q8_0,
    Q6_K,
    Q5_K,
    Q4_K,
    Q4_0,
}

/// Evaluates `$body` with `$name` as the [`Scheme`] of a format.
macro_rules! with_scheme {
    ($format:expr, $name:ident => $body:expr) => {
        $crate::schemes::with_scheme!($format, $name => $body, among
            F16: Halves, Q8_0: Q8, Q6_K: Q6K, Q5_K: WithMinimums<5>, Q4_K: WithMinimums<4>, Q4_0: Q4)
    };
    ($format:expr, $name:ident => $body:expr, among $($each:ident: $scheme:ident $(<$bits:literal>)?),*) => {
        match $format {
            $($crate::Format::$each => {
                type $name = $crate::schemes::$scheme $(<$bits>)?;
                $body
            })*
        }
    };
}
pub(crate) use with_scheme;

impl Format {
    pub const ALL: [Self; 6] =
        [Self::F16, Self::Q8_0, Self::Q6_K, Self::Q5_K, Self::Q4_K, Self::Q4_0];

    /// A row's length must be a multiple of this.
    pub fn unit_columns(self) -> usize {
        with_scheme!(self, S => S::COLUMNS)
    }

    /// The size of a row in a GGUF file.
    pub fn row_bytes(self, columns: usize) -> usize {
        with_scheme!(self, S => columns / S::COLUMNS * S::FILE_BYTES)
    }
}

/// The rows of a pass, as floats and as blocks.
#[derive(Clone, Copy)]
pub struct Pass<'a, const R: usize> {
    pub floats: [&'a [f32]; R],
    pub blocks: &'a [[Block; R]],
}

pub trait Scheme {
    /// The weights in a unit.
    const COLUMNS: usize;
    /// The size of one row's unit in a file.
    const FILE_BYTES: usize;
    /// The size of all 32 rows' unit in a tile.
    const TILE_BYTES: usize;

    /// Copies one row's unit from a file into its lane.
    fn repack(stored: &[u8], lane: usize, unit: &mut [u8]);

    fn weight(unit: &[u8], lane: usize, column: usize) -> f32;

    /// Adds to the vector of sums that starts at `lane` the products of the row's block number
    /// `block`, whose weights are in `unit`.
    fn add_block<S: Simd, const R: usize>(
        simd: S,
        unit: &[u8],
        block: usize,
        lane: usize,
        pass: &Pass<'_, R>,
        sums: &mut [Lanes; R],
    );
}

/// Puts each item of `N` bytes in its lane of consecutive vectors.
#[inline(always)]
fn spread<const N: usize>(items: &[u8], lane: usize, into: &mut [u8]) {
    for (index, item) in items.as_chunks::<N>().0.iter().enumerate() {
        into[(index * LANES + lane) * N..][..N].copy_from_slice(item);
    }
}

/// Byte `index` of those that were spread as words.
fn byte_at(words: &[u8], lane: usize, index: usize) -> u8 {
    words[index / 4 * WORD + 4 * lane + index % 4]
}

fn half_at(halves: &[u8], lane: usize) -> f32 {
    f16::from_le_bytes(halves.as_chunks().0[lane]).to_f32()
}

/// The `count` bits from `shift` upwards of each byte of a word.
#[inline(always)]
fn bit_field<S: Simd>(simd: S, word: &[u8], lane: usize, shift: usize, count: u32) -> S::Ints {
    let mask = simd.splat_int(((1 << count) - 1) * 0x0101_0101);
    simd.and(simd.shift_right(simd.ints(&word[4 * lane..]), shift as i32), mask)
}

#[inline(always)]
fn add_product<S: Simd>(simd: S, a: S::Floats, b: S::Floats, sums: &mut [f32]) {
    simd.store(simd.mul_add(a, b, simd.floats(sums)), sums);
}
