//! Causal attention over cached keys and values.
//!
//! The cache is in pages of [`PAGE`] tokens, as 16-bit floats. Within a page, a head has its keys
//! transposed and then its values in slices of 32 dimensions, so that both products use one kernel.

use std::ops::Range;
use std::sync::Arc;

use half::f16;
use half::slice::HalfFloatSliceExt;

use crate::output::Output;
use crate::rows::{exp, reduce};
use crate::schemes::{HALF, accumulate};
use crate::simd::{Isa, Simd, vectorised};
use crate::{Aligned, LANES, Lanes, passes, threads, with_pass_length};

pub const PAGE: usize = LANES;
pub const WIDEST_HEAD: usize = 256;
const MOST_SLICES: usize = WIDEST_HEAD / LANES;
/// The softmax is brought up to date after this many pages, which keeps their scores on the stack.
const PAGES_PER_ROUND: usize = 4;
const QUERIES_PER_TASK: usize = 64;

/// The keys and values of [`PAGE`] tokens in every layer. Clones share them until one is written to.
#[derive(Clone)]
pub struct Page(Arc<[Slab]>);

/// 32 dimensions of 32 tokens.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Slab([[u8; HALF]; PAGE]);

/// One layer's attention.
#[derive(Debug, Clone, Copy)]
pub struct Heads {
    pub layer: usize,
    pub queries: usize,
    /// Each serves an equal run of the query heads.
    pub keys: usize,
    /// A multiple of 32, up to [`WIDEST_HEAD`].
    pub width: usize,
    /// What scores are multiplied by.
    pub scale: f32,
    /// The most tokens that a query sees, its own included.
    pub window: usize,
}

/// A sequence whose last `rows` tokens have queries. Its pages hold all `length` tokens.
#[derive(Clone, Copy)]
pub struct Sequence<'a> {
    pub pages: &'a [Page],
    pub length: usize,
    pub rows: usize,
}

impl Page {
    /// For this many keys in each token, over all heads and layers.
    pub fn new(keys: usize) -> Self {
        Self(std::iter::repeat_n(Slab([[0; HALF]; PAGE]), 2 * keys / LANES).collect())
    }

    /// The same for pages that share their memory.
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// Stores one token's keys and values for all the heads of a layer.
    pub fn store(&mut self, heads: &Heads, slot: usize, keys: &[f32], values: &[f32]) {
        let slices = heads.width / LANES;
        let slabs = &mut Arc::make_mut(&mut self.0)[heads.slabs(0).start..];
        let pairs = keys.as_chunks().0.iter().zip(values.as_chunks().0);
        for (index, (keys, values)) in pairs.enumerate() {
            let at = index / slices * 2 * slices + index % slices;
            for (tokens, key) in slabs[at].0.iter_mut().zip(narrow(keys)) {
                tokens.as_chunks_mut().0[slot] = key;
            }
            slabs[at + slices].0[slot].copy_from_slice(narrow(values).as_flattened());
        }
    }
}

/// A large number must not become infinite, which would spoil even the queries that give it no
/// weight. What is no number to begin with stays so, to show that the model is corrupt.
fn narrow(values: &Lanes) -> [[u8; 2]; LANES] {
    const LARGEST: f32 = f16::MAX.to_f32_const();
    let mut halves = [f16::ZERO; LANES];
    let held =
        |value: f32| if value.is_finite() { value.clamp(-LARGEST, LARGEST) } else { f32::NAN };
    halves.convert_from_f32_slice(&values.map(held));
    halves.map(f16::to_le_bytes)
}

impl Heads {
    /// Where a page keeps one key head: its keys, then its values.
    fn slabs(&self, head: usize) -> Range<usize> {
        let (index, length) = (self.layer * self.keys + head, 2 * self.width / LANES);
        index * length..(index + 1) * length
    }
}

/// Answers the queries that open each of `rows`, which are `stride` long and follow the order of
/// the sequences.
pub fn attend<'a>(
    isa: Isa,
    heads: &Heads,
    rows: &[f32],
    stride: usize,
    sequences: impl Iterator<Item = Sequence<'a>> + Send,
    output: &mut Vec<f32>,
) {
    assert!(heads.width <= WIDEST_HEAD && heads.width.is_multiple_of(LANES));
    let (group, width) = (heads.queries / heads.keys, heads.width);
    output.resize(rows.len() / stride * heads.queries * width, 0.0);
    let output = Output::new(output);
    let placed = sequences.scan(0, |next, it| Some((std::mem::replace(next, *next + it.rows), it)));
    let tasks = placed.flat_map(|(first_row, sequence)| {
        let count = sequence.rows * group;
        (0..heads.keys).flat_map(move |head| {
            let firsts = (0..count).step_by(QUERIES_PER_TASK);
            firsts.map(move |at| (first_row, sequence, head, at..count.min(at + QUERIES_PER_TASK)))
        })
    });
    threads::for_each(tasks, |(first_row, sequence, head, queries)| {
        let place = |query: usize| (first_row + query / group, head * group + query % group);
        for pass in passes(queries) {
            with_pass_length!(pass.len(), R => {
                let queries: [Query<'_>; R] = std::array::from_fn(|index| {
                    let (row, own_head) = place(pass.start + index);
                    let end = sequence.length - sequence.rows + row - first_row + 1;
                    let values = &rows[row * stride + own_head * width..][..width];
                    Query { values, seen: end.saturating_sub(heads.window)..end }
                });
                let mut answers = Aligned([[[0.0; LANES]; R]; MOST_SLICES]);
                let answers = &mut answers.0[..width / LANES];
                vectorised!(isa, |simd| answer(simd, heads, head, sequence.pages, &queries, answers));
                for (index, query) in pass.enumerate() {
                    let (row, own_head) = place(query);
                    for (slice, answers) in answers.iter().enumerate() {
                        let at = (row * heads.queries + own_head) * width + slice * LANES;
                        // SAFETY: each head of each row is in one task, and has a range of its own.
                        unsafe { output.write(at, &answers[index]) };
                    }
                }
            });
        }
    });
}

struct Query<'a> {
    values: &'a [f32],
    seen: Range<usize>,
}

/// The queries are in the order of their tokens. Rounds begin at fixed pages and unseen tokens
/// weigh exactly nothing, so a query's answer does not depend on the others.
#[inline(always)]
fn answer<S: Simd, const R: usize>(
    simd: S,
    heads: &Heads,
    head: usize,
    pages: &[Page],
    queries: &[Query<'_>; R],
    answers: &mut [[Lanes; R]],
) {
    let mut scaled = Aligned([[[0.0; LANES]; R]; MOST_SLICES]);
    for (index, query) in queries.iter().enumerate() {
        for (scaled, values) in scaled.0.iter_mut().zip(query.values.as_chunks::<LANES>().0) {
            for (scaled, value) in scaled[index].iter_mut().zip(values) {
                *scaled = value * heads.scale;
            }
        }
    }
    let (slices, end) = (answers.len(), queries[R - 1].seen.end);
    let (mut largest, mut totals) = ([f32::MIN; R], Aligned([[0.0; LANES]; R]));
    let mut next = queries[0].seen.start / PAGE;
    while next * PAGE < end {
        let first = next;
        next = (first + 1).next_multiple_of(PAGES_PER_ROUND).min(end.div_ceil(PAGE));
        let mut scores = Aligned([[[0.0; LANES]; R]; PAGES_PER_ROUND]);
        let scores = &mut scores.0[..next - first];
        for (index, scores) in (first..next).zip(scores.iter_mut()) {
            let slabs = &pages[index].0[heads.slabs(head)];
            let following = pages.get(index + 1).map_or(slabs, |page| &page.0[heads.slabs(head)]);
            for slice in 0..slices {
                prefetch(simd, &following[slice]);
                prefetch(simd, &slabs[slices + slice]);
                for strip in 0..LANES / S::WIDTH {
                    accumulate(simd, &slabs[slice].0, strip * S::WIDTH, &scaled.0[slice], scores);
                }
            }
            for (scores, Query { seen, .. }) in scores.iter_mut().zip(queries) {
                let start = index * PAGE;
                if seen.start > start || seen.end < start + PAGE {
                    scores[..seen.start.saturating_sub(start).min(PAGE)].fill(f32::NEG_INFINITY);
                    scores[seen.end.saturating_sub(start).min(PAGE)..].fill(f32::NEG_INFINITY);
                }
            }
        }
        for (index, (largest, totals)) in largest.iter_mut().zip(&mut totals.0).enumerate() {
            weigh(simd, index, scores, largest, totals, answers);
        }
        for (index, weights) in (first..next).zip(&*scores) {
            let values = &pages[index].0[heads.slabs(head)][slices..];
            let filled = PAGE.min(end - index * PAGE);
            for (slab, answers) in values.iter().zip(answers.iter_mut()) {
                for strip in 0..LANES / S::WIDTH {
                    accumulate(simd, &slab.0[..filled], strip * S::WIDTH, weights, answers);
                }
            }
        }
    }
    for (index, totals) in totals.0.into_iter().enumerate() {
        let share = 1.0 / reduce(totals, |a, b| a + b);
        for answers in answers.iter_mut() {
            multiply(&mut answers[index], share);
        }
    }
}

/// Turns one query's scores into weights, and shrinks its sums so far if a score is a new largest.
#[inline(always)]
fn weigh<S: Simd, const R: usize>(
    simd: S,
    query: usize,
    scores: &mut [[Lanes; R]],
    largest: &mut f32,
    totals: &mut Lanes,
    answers: &mut [[Lanes; R]],
) {
    let mut peaks = [0.0; LANES];
    for strip in 0..LANES / S::WIDTH {
        let (lane, mut peak) = (strip * S::WIDTH, simd.splat(*largest));
        for scores in scores.iter() {
            peak = simd.max(simd.floats(&scores[query][lane..]), peak);
        }
        simd.store(peak, &mut peaks[lane..]);
    }
    let peak = reduce(peaks, |a, b| if a > b { a } else { b });
    if peak > *largest {
        simd.store(exp(simd, simd.splat(*largest - peak)), &mut peaks);
        multiply(totals, peaks[0]);
        for answers in answers {
            multiply(&mut answers[query], peaks[0]);
        }
        *largest = peak;
    }
    for strip in 0..LANES / S::WIDTH {
        let lane = strip * S::WIDTH;
        let mut total = simd.floats(&totals[lane..]);
        for scores in scores.iter_mut() {
            let scores = &mut scores[query][lane..];
            let weights = exp(simd, simd.add(simd.floats(scores), simd.splat(-peak)));
            simd.store(weights, scores);
            total = simd.add(total, weights);
        }
        simd.store(total, &mut totals[lane..]);
    }
}

#[inline(always)]
fn multiply(lanes: &mut Lanes, factor: f32) {
    for lane in lanes {
        *lane *= factor;
    }
}

#[inline(always)]
fn prefetch<S: Simd>(simd: S, slab: &Slab) {
    for line in &slab.0 {
        simd.prefetch(line.as_ptr());
    }
}
