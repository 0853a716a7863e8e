//! The arithmetic of a forward pass on the CPU.
//!
//! Every kernel gives a row the same result whatever other rows it is computed with, so batching
//! and caching never change what a model says. None allocates once its buffers have grown.
//!
//! Each kernel is written once, over [`simd::Simd`]. That trait's portable form is the safe twin
//! of every instruction set. This is the only crate that may use `unsafe`.
#![allow(unsafe_code)]

pub mod attention;
mod inputs;
mod matrix;
mod output;
mod product;
pub mod rows;
mod schemes;
mod simd;
pub mod threads;

pub use inputs::quantise_q8_0;
pub use matrix::Matrix;
pub use product::Multiplier;
pub use schemes::Format;
pub use simd::Isa;

/// How many outputs a kernel computes side by side.
pub const LANES: usize = 32;
type Lanes = [f32; LANES];

/// Starts on a cache line, so that no vector within it straddles two.
#[repr(align(64))]
struct Aligned<T>(T);

/// The most rows that pass over some weights together. Their sums fill the vector registers.
const MOST_ROWS: usize = 8;

/// Splits rows into passes of eight, and the rest into passes of four, two and one.
fn passes(rows: std::ops::Range<usize>) -> impl Iterator<Item = std::ops::Range<usize>> {
    let mut next = rows.start;
    std::iter::from_fn(move || {
        let count = 1 << (rows.end - next).min(MOST_ROWS).checked_ilog2()?;
        next += count;
        Some(next - count..next)
    })
}

/// Evaluates `$body` with `$name` as a constant that equals the length of a pass.
macro_rules! with_pass_length {
    ($length:expr, $name:ident => $body:expr) => {
        $crate::with_pass_length!($length, $name => $body, among 1 2 4 8)
    };
    ($length:expr, $name:ident => $body:expr, among $($each:literal)*) => {
        match $length {
            $($each => {
                const $name: usize = $each;
                $body
            })*
            other => unreachable!("a pass cannot have {other} rows"),
        }
    };
}
use with_pass_length;
