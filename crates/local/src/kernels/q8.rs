//! Q8_0 weights, repacked into tiles, and their matrix product as a candle op.
//!
//! Q8_0 stores each run of 32 values as a 16-bit scale and 32 signed bytes. A tile interleaves 32
//! rows, four bytes of each at a time, so that one vector instruction advances many outputs.

use std::io::{self, Read};

use candle_core::{CpuStorage, CustomOp1, Layout, Shape, bail};
use half::f16;
use memmap2::MmapMut;

use super::{Isa, LANES, Lanes, threads};

/// Values that share a scale.
pub const BLOCK: usize = 32;
/// The size of a block in a GGUF file.
pub const BLOCK_BYTES: usize = 2 + BLOCK;

pub(super) const GROUPS: usize = BLOCK / 4;
pub(super) const GROUP_BYTES: usize = 4 * LANES;
pub(super) const SCALES_AT: usize = GROUPS * GROUP_BYTES;
pub(super) const CACHE_LINE: usize = 64;
const TILE_BLOCK_BYTES: usize = LANES * BLOCK_BYTES;
/// Input rows that pass over a tile together; their sums fill the vector registers.
const ROWS_PER_PASS: usize = 4;
/// Roughly the weights that a thread takes at a time.
const TASK_BYTES: usize = 512 << 10;

/// One block of each of a tile's rows: the interleaved bytes, then the scales.
pub(super) type TileBlock = [u8; TILE_BLOCK_BYTES];

/// A block of an input row.
#[derive(Clone, Copy, Default)]
pub(super) struct Block {
    pub quants: [i8; BLOCK],
    pub scale: f32,
    /// What corrects a dot product with weights that were each raised by 128.
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
    pub unsigned_offset: i32,
}

/// The memory that a pass should fetch while it computes. It is a hint and is never read.
#[derive(Clone, Copy)]
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
pub(super) struct Ahead {
    pub start: *const u8,
    pub lines_per_block: usize,
}

pub struct Q8Matrix {
    tiles: MmapMut,
    rows: usize,
    columns: usize,
    isa: Isa,
}

impl Q8Matrix {
    /// Repacks rows of Q8_0 blocks, laid out as in a GGUF file.
    pub fn read(
        mut source: impl Read + Send,
        rows: usize,
        columns: usize,
        isa: Isa,
    ) -> io::Result<Self> {
        assert!(columns > 0 && columns.is_multiple_of(BLOCK));
        let row_bytes = columns / BLOCK * BLOCK_BYTES;
        let mut tiles = MmapMut::map_anon(rows.next_multiple_of(LANES) * row_bytes)?;
        // Large pages make loading and decoding quicker, but either works without them.
        #[cfg(target_os = "linux")]
        let _ = tiles.advise(memmap2::Advice::HugePage);

        let mut outcome = Ok(());
        let tasks = tiles.chunks_mut(LANES * row_bytes).enumerate().map_while(|(index, tile)| {
            let mut bytes = vec![0; LANES.min(rows - index * LANES) * row_bytes];
            if outcome.is_ok() {
                outcome = source.read_exact(&mut bytes);
            }
            outcome.is_ok().then_some((tile, bytes))
        });
        threads::for_each(tasks, |(tile, bytes)| repack(&bytes, row_bytes, tile));
        outcome.map(|()| Self { tiles, rows, columns, isa })
    }

    /// One row as floats: an embedding.
    pub fn row(&self, row: usize) -> impl Iterator<Item = f32> {
        let lane = row % LANES;
        self.tile(row / LANES).iter().flat_map(move |block| {
            let scale = &block[SCALES_AT + 2 * lane..];
            let scale = f16::from_le_bytes([scale[0], scale[1]]).to_f32();
            (0..BLOCK).map(move |i| {
                scale * f32::from(block[i / 4 * GROUP_BYTES + lane * 4 + i % 4] as i8)
            })
        })
    }

    /// Multiplies each row of `inputs` by the transposed matrix.
    pub fn product(&self, inputs: &[f32]) -> Vec<f32> {
        assert!(inputs.len().is_multiple_of(self.columns));
        let inputs = self.quantise_inputs(inputs);
        let inputs: Vec<&[Block]> = inputs.chunks(self.columns / BLOCK).collect();
        let length = inputs.len() * self.rows;
        let mut values = Vec::with_capacity(length);
        let output = Output(values.as_mut_ptr());

        let tiles = self.rows.div_ceil(LANES);
        let per_task = (TASK_BYTES / (LANES * self.columns)).min(tiles / 8).max(1);
        threads::for_each((0..tiles).step_by(per_task), |first| {
            for tile in first..tiles.min(first + per_task) {
                let width = LANES.min(self.rows - tile * LANES);
                self.tile_product(tile, &inputs, |row, sums| {
                    // SAFETY: the range lies within `length`, and only this task has these columns.
                    unsafe { output.write(row * self.rows + tile * LANES, &sums[..width]) };
                });
            }
        });
        // SAFETY: the tasks have ended, and together they wrote every column of every row.
        unsafe { values.set_len(length) };
        values
    }

    fn quantise_inputs(&self, inputs: &[f32]) -> Vec<Block> {
        const BLOCKS_PER_TASK: usize = 512;
        let inputs = inputs.as_chunks::<BLOCK>().0;
        let mut blocks = vec![Block::default(); inputs.len()];
        let tasks = blocks.chunks_mut(BLOCKS_PER_TASK).zip(inputs.chunks(BLOCKS_PER_TASK));
        threads::for_each(tasks, |(blocks, inputs)| {
            self.isa.vectorised(
                #[inline(always)]
                || {
                    for (block, values) in blocks.iter_mut().zip(inputs) {
                        *block = quantise_block(values);
                    }
                },
            );
        });
        blocks
    }

    fn tile_product(&self, index: usize, inputs: &[&[Block]], mut put: impl FnMut(usize, &Lanes)) {
        let (isa, tile) = (self.isa, self.tile(index));
        // Each pass fetches its share of the next tile, so that memory and arithmetic overlap.
        let passes = inputs.len().div_ceil(ROWS_PER_PASS);
        let lines_per_block = (TILE_BLOCK_BYTES / CACHE_LINE).div_ceil(passes.max(1));
        for (pass, rows) in inputs.chunks(ROWS_PER_PASS).enumerate() {
            let fetched = pass * lines_per_block * CACHE_LINE * tile.len();
            let ahead = Ahead {
                start: tile.as_ptr_range().end.cast::<u8>().wrapping_add(fetched),
                lines_per_block: if fetched < size_of_val(tile) { lines_per_block } else { 0 },
            };
            let sums: &[Lanes] = match *rows {
                [a] => &isa.tile_product(tile, [a], ahead),
                [a, b] => &isa.tile_product(tile, [a, b], ahead),
                [a, b, c] => &isa.tile_product(tile, [a, b, c], ahead),
                [a, b, c, d] => &isa.tile_product(tile, [a, b, c, d], ahead),
                _ => unreachable!("a pass has one to four rows"),
            };
            for (row, sums) in sums.iter().enumerate() {
                put(pass * ROWS_PER_PASS + row, sums);
            }
        }
    }

    fn tile(&self, index: usize) -> &[TileBlock] {
        let blocks = self.columns / BLOCK;
        &self.tiles.as_chunks().0[index * blocks..][..blocks]
    }
}

impl CustomOp1 for Q8Matrix {
    fn name(&self) -> &'static str {
        "tiled-q8_0-product"
    }

    fn cpu_fwd(
        &self,
        storage: &CpuStorage,
        layout: &Layout,
    ) -> candle_core::Result<(CpuStorage, Shape)> {
        let (rows, columns) = layout.shape().dims2()?;
        let Some((start, end)) = layout.contiguous_offsets().filter(|_| columns == self.columns)
        else {
            bail!("expected contiguous rows of {} values, got {layout:?}", self.columns);
        };
        let values = self.product(&storage.as_slice()?[start..end]);
        Ok((CpuStorage::F32(values), (rows, self.rows).into()))
    }
}

/// Writes `values` as Q8_0 blocks, and says whether all of them could be represented.
pub fn quantise(values: &[f32], bytes: &mut [u8]) -> bool {
    Isa::best().vectorised(
        #[inline(always)]
        || {
            let mut finite = true;
            let blocks = bytes.as_chunks_mut::<BLOCK_BYTES>().0;
            for (bytes, values) in blocks.iter_mut().zip(values.as_chunks().0) {
                let block = quantise_block(values);
                let scale = f16::from_f32(block.scale);
                finite &= scale.is_finite();
                bytes[..2].copy_from_slice(&scale.to_le_bytes());
                bytes[2..].copy_from_slice(&block.quants.map(|quant| quant as u8));
            }
            finite
        },
    )
}

#[inline(always)]
fn quantise_block(values: &[f32; BLOCK]) -> Block {
    // Comparing bits vectorises, and lets a NaN through to the scale.
    let mut largest = 0;
    for value in values {
        largest = largest.max(value.abs().to_bits());
    }
    let scale = f32::from_bits(largest) / 127.0;
    let inverse = if scale >= f32::MIN_POSITIVE { 1.0 / scale } else { 0.0 };
    let (mut quants, mut sum) = ([0; BLOCK], 0);
    for (quant, value) in quants.iter_mut().zip(values) {
        *quant = (value * inverse + super::rows::ROUNDER).to_bits() as i8;
        sum += i32::from(*quant);
    }
    Block { quants, scale, unsigned_offset: -128 * sum }
}

fn repack(rows: &[u8], row_bytes: usize, tile: &mut [u8]) {
    for (index, packed) in tile.as_chunks_mut::<TILE_BLOCK_BYTES>().0.iter_mut().enumerate() {
        for (lane, row) in (0..LANES).zip(rows.chunks_exact(row_bytes)) {
            let block = &row.as_chunks::<BLOCK_BYTES>().0[index];
            packed[SCALES_AT + 2 * lane..][..2].copy_from_slice(&block[..2]);
            for group in 0..GROUPS {
                packed[group * GROUP_BYTES + 4 * lane..][..4]
                    .copy_from_slice(&block[2 + 4 * group..][..4]);
            }
        }
    }
}

/// The product's rows, of which each thread writes some columns.
struct Output(*mut f32);

// SAFETY: the pointer is only used through `write`, whose callers keep to separate ranges.
unsafe impl Sync for Output {}

impl Output {
    /// # Safety
    /// The range must lie within the allocation, and no other thread may use it.
    unsafe fn write(&self, at: usize, values: &[f32]) {
        // SAFETY: the caller's promise.
        unsafe { self.0.add(at).copy_from_nonoverlapping(values.as_ptr(), values.len()) };
    }
}
