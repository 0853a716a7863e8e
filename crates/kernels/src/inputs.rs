//! Rows of floats as blocks of signed bytes, which is how quantised weights meet them.

use half::f16;

use crate::rows::ROUNDER;
use crate::simd::{Isa, vectorised};

/// Values that share a scale.
pub const BLOCK: usize = 32;
/// The runs of four values in a block.
pub const GROUPS: usize = BLOCK / 4;

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Block {
    quants: [[u8; 4]; GROUPS],
    pub scale: f32,
    /// What corrects a dot product with weights that were each raised by 128.
    pub less_128: i32,
    /// The same for each half of the block, and weights raised by 32.
    pub halves_less_32: [i32; 2],
}

impl Block {
    #[inline(always)]
    pub fn of(values: &[f32; BLOCK]) -> Self {
        // Comparing bits vectorises, and lets a NaN through to the scale.
        let mut largest = 0;
        for value in values {
            largest = largest.max(value.abs().to_bits());
        }
        let scale = f32::from_bits(largest) / 127.0;
        let inverse = if scale >= f32::MIN_POSITIVE { 1.0 / scale } else { 0.0 };
        let (mut block, mut sums) = (Self { scale, ..Self::default() }, [0i32; 2]);
        let quants = block.quants.as_flattened_mut().as_chunks_mut::<16>().0;
        for ((quants, values), sum) in
            quants.iter_mut().zip(values.as_chunks::<16>().0).zip(&mut sums)
        {
            for (quant, value) in quants.iter_mut().zip(values) {
                *quant = (value * inverse + ROUNDER).to_bits() as u8;
                *sum += i32::from(*quant as i8);
            }
        }
        block.less_128 = -128 * (sums[0] + sums[1]);
        block.halves_less_32 = [-32 * sums[0], -32 * sums[1]];
        block
    }

    #[inline(always)]
    pub fn group(&self, index: usize) -> i32 {
        i32::from_le_bytes(self.quants[index])
    }
}

/// Writes `values` as GGUF's Q8_0 blocks, and says whether all of them could be represented.
pub fn quantise_q8_0(values: &[f32], bytes: &mut [u8]) -> bool {
    vectorised!(Isa::best(), |_| {
        let mut finite = true;
        let stored = bytes.as_chunks_mut::<{ 2 + BLOCK }>().0;
        for (bytes, values) in stored.iter_mut().zip(values.as_chunks().0) {
            let block = Block::of(values);
            let scale = f16::from_f32(block.scale);
            finite &= scale.is_finite();
            bytes[..2].copy_from_slice(&scale.to_le_bytes());
            bytes[2..].copy_from_slice(block.quants.as_flattened());
        }
        finite
    })
}
