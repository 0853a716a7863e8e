//! Matrix products, shared among threads a few tiles at a time.

use std::ops::Range;

use crate::inputs::{BLOCK, Block};
use crate::matrix::Share;
use crate::output::Output;
use crate::rows::Activation;
use crate::schemes::Pass;
use crate::simd::vectorised;
use crate::{Isa, LANES, Lanes, MOST_ROWS, Matrix, passes, threads, with_pass_length};

/// Multiplies rows by transposed matrices. It keeps its working memory from call to call.
pub struct Multiplier {
    isa: Isa,
    /// Pass after pass, and within each, the same block of every row side by side.
    blocks: Vec<Block>,
}

/// The left side of a product.
struct Inputs<'a> {
    floats: &'a [f32],
    blocks: &'a [Block],
    columns: usize,
}

impl Multiplier {
    pub fn new(isa: Isa) -> Self {
        Self { isa, blocks: Vec::new() }
    }

    /// Each row of `output` becomes an input's products with the rows of all the matrices in turn.
    pub fn multiply(&mut self, inputs: &[f32], matrices: &[Matrix], output: &mut Vec<f32>) {
        let (isa, inputs) = (self.isa, self.quantise(inputs, matrices));
        let width: usize = matrices.iter().map(Matrix::rows).sum();
        output.resize(inputs.rows() * width, 0.0);
        let output = Output::new(output);
        let starts =
            matrices.iter().scan(0, |next, it| Some(std::mem::replace(next, *next + it.rows)));
        let tasks = matrices
            .iter()
            .zip(starts)
            .flat_map(|(matrix, start)| tasks(matrix).map(move |tiles| (matrix, start, tiles)));
        threads::for_each(tasks, |(matrix, start, tiles)| {
            inputs.for_each_pass(tiles, |tile, rows, share| {
                with_pass_length!(rows.len(), R => {
                    let sums = matrix.tile_product(isa, tile, &inputs.pass::<R>(rows.start), share);
                    // SAFETY: each tile of each matrix is in one task, and has columns of its own.
                    unsafe { put(&output, rows.start * width + start, width, matrix, tile, &sums) };
                });
            });
        });
    }

    /// The activation of the product with the first matrix, times the product with the second.
    pub fn multiply_gated(
        &mut self,
        inputs: &[f32],
        matrices: &[Matrix; 2],
        activation: Activation,
        output: &mut Vec<f32>,
    ) {
        let (isa, inputs, [gate, up]) = (self.isa, self.quantise(inputs, matrices), matrices);
        assert_eq!(gate.rows, up.rows);
        output.resize(inputs.rows() * up.rows, 0.0);
        let output = Output::new(output);
        threads::for_each(tasks(up), |tiles| {
            inputs.for_each_pass(tiles, |tile, rows, share| {
                with_pass_length!(rows.len(), R => {
                    let pass = inputs.pass::<R>(rows.start);
                    let gates = gate.tile_product(isa, tile, &pass, share);
                    let mut sums = up.tile_product(isa, tile, &pass, share);
                    activation.gate(isa, gates.as_flattened(), sums.as_flattened_mut());
                    // SAFETY: each tile is in one task, and has columns of its own.
                    unsafe { put(&output, rows.start * up.rows, up.rows, up, tile, &sums) };
                });
            });
        });
    }

    fn quantise<'a>(&'a mut self, floats: &'a [f32], matrices: &[Matrix]) -> Inputs<'a> {
        let (isa, columns) = (self.isa, matrices[0].columns);
        assert!(floats.len().is_multiple_of(columns));
        assert!(matrices.iter().all(|matrix| matrix.columns == columns));
        let (values, per_row) = (floats.as_chunks::<BLOCK>().0, columns / BLOCK);
        if self.blocks.len() < values.len() {
            self.blocks.resize(values.len(), Block::default());
        }
        let blocks = &mut self.blocks[..values.len()];
        let per_task = MOST_ROWS * per_row;
        threads::for_each(
            blocks.chunks_mut(per_task).zip(values.chunks(per_task)),
            |(blocks, values)| {
                for pass in passes(0..values.len() / per_row) {
                    let blocks = &mut blocks[pass.start * per_row..pass.end * per_row];
                    vectorised!(isa, |_| {
                        for (index, blocks) in blocks.chunks_exact_mut(pass.len()).enumerate() {
                            for (block, row) in blocks.iter_mut().zip(pass.clone()) {
                                *block = Block::of(&values[row * per_row + index]);
                            }
                        }
                    });
                }
            },
        );
        Inputs { floats, blocks, columns }
    }
}

impl Inputs<'_> {
    fn rows(&self) -> usize {
        self.floats.len() / self.columns
    }

    fn pass<const R: usize>(&self, first: usize) -> Pass<'_, R> {
        let per_row = self.columns / BLOCK;
        Pass {
            floats: std::array::from_fn(|row| &self.floats[(first + row) * self.columns..]),
            blocks: self.blocks[first * per_row..][..R * per_row].as_chunks().0,
        }
    }

    /// Every row meets a tile while that is in the processor's cache.
    fn for_each_pass(&self, tiles: Range<usize>, mut work: impl FnMut(usize, Range<usize>, Share)) {
        let of = passes(0..self.rows()).count();
        for tile in tiles {
            for (index, rows) in passes(0..self.rows()).enumerate() {
                work(tile, rows, Share { index, of });
            }
        }
    }
}

/// Long runs of tiles first, which stream well from memory, and short ones last, so that the
/// threads end together.
fn tasks(matrix: &Matrix) -> impl Iterator<Item = Range<usize>> + use<> {
    const LONGEST_BYTES: usize = 4 << 20;
    let (tiles, longest) = (matrix.tiles(), LONGEST_BYTES / matrix.tile_bytes());
    let (shares, mut next) = (2 * threads::count(), 0);
    std::iter::from_fn(move || {
        let first = next;
        next += (tiles.saturating_sub(first) / shares).min(longest).max(1);
        (first < tiles).then_some(first..next)
    })
}

/// Writes a tile's sums in rows that are `stride` apart, the first of which begins at `start`.
///
/// # Safety
/// No other thread may write the same tile of the same rows.
#[inline(always)]
unsafe fn put(
    output: &Output<'_>,
    start: usize,
    stride: usize,
    matrix: &Matrix,
    tile: usize,
    sums: &[Lanes],
) {
    let filled = matrix.rows - tile * LANES;
    for (row, sums) in sums.iter().enumerate() {
        let at = start + row * stride + tile * LANES;
        // SAFETY: the caller's promise. A whole tile is told apart only so that its copy is inlined.
        unsafe {
            if filled >= LANES { output.write(at, sums) } else { output.write(at, &sums[..filled]) }
        };
    }
}
