//! Causal attention over one head's cached keys and values.
//!
//! The cache is in pages of [`PAGE`] tokens. A head's page holds its keys transposed, then its
//! values in slices of [`LANES`] dimensions, so that both products use one kernel.

use super::rows::softmax_weights;
use super::{Isa, LANES, Lanes};

pub const PAGE: usize = LANES;
/// Queries that pass over the cache together.
pub const QUERIES_PER_PASS: usize = 4;

pub struct Query<'a> {
    /// Already scaled.
    pub values: &'a [f32],
    /// How many tokens it sees.
    pub length: usize,
    pub output: &'a mut [f32],
}

/// Puts a token's key and value in a head's page, which is `2 * key.len()` vectors long.
pub fn store(page: &mut [Lanes], slot: usize, key: &[f32], value: &[f32]) {
    let (keys, values) = page.split_at_mut(key.len());
    for (keys, &key) in keys.iter_mut().zip(key) {
        keys[slot] = key;
    }
    for (values, slice) in values.chunks_mut(PAGE).zip(value.as_chunks().0) {
        values[slot] = *slice;
    }
}

/// Answers one to [`QUERIES_PER_PASS`] queries.
pub fn attend(isa: Isa, queries: &mut [Query<'_>], pages: &[&[Lanes]]) {
    let width = queries[0].values.len();
    let longest = queries.iter().map(|query| query.length).max().unwrap_or(0);
    let pages = &pages[..longest.div_ceil(PAGE)];
    // The kernel always takes four rows, so the last query stands in for any that are missing.
    let rows: [usize; QUERIES_PER_PASS] = std::array::from_fn(|row| row.min(queries.len() - 1));

    let mut scores = vec![[0.0; PAGE]; queries.len() * pages.len()];
    let inputs = rows.map(|row| queries[row].values);
    for (index, page) in pages.iter().enumerate() {
        let mut sums = [[0.0; PAGE]; QUERIES_PER_PASS];
        isa.accumulate(&mut sums, inputs, &page[..width]);
        for (row, sums) in sums.iter().enumerate().take(queries.len()) {
            scores[row * pages.len() + index] = *sums;
        }
    }

    let mut totals = [0.0; QUERIES_PER_PASS];
    for ((total, query), scores) in
        totals.iter_mut().zip(&*queries).zip(scores.chunks_mut(pages.len()))
    {
        *total = isa.vectorised(
            #[inline(always)]
            || softmax_weights(scores, query.length),
        );
    }

    let mut sums = vec![[[0.0; LANES]; QUERIES_PER_PASS]; width / LANES];
    for (index, page) in pages.iter().enumerate() {
        let weights = rows.map(|row| &scores[row * pages.len() + index][..]);
        let filled = PAGE.min(longest - index * PAGE);
        for (sums, values) in sums.iter_mut().zip(page[width..].chunks(PAGE)) {
            isa.accumulate(sums, weights, &values[..filled]);
        }
    }
    for (row, query) in queries.iter_mut().enumerate() {
        let scale = 1.0 / totals[row];
        for (output, sums) in query.output.as_chunks_mut().0.iter_mut().zip(&sums) {
            *output = sums[row].map(|sum| sum * scale);
        }
    }
}
