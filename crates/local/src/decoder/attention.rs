//! One layer's attention over a ragged batch.

use candle_core::{Device, Result, Tensor};

use super::{Config, Step};
use crate::kernels::attention::{QUERIES_PER_PASS, Query, attend};
use crate::kernels::{Isa, threads, with_values};

/// Where a row of the batch stands in its sequence.
pub struct Place {
    step: usize,
    position: usize,
    /// The sine and cosine of each pair's rotary angle.
    turns: Vec<(f32, f32)>,
}

impl Place {
    pub fn new(config: &Config, step: usize, position: usize) -> Self {
        let turns = (0..config.head_width).step_by(2).map(|index| {
            let frequency = 1.0 / config.rotary_base.powf(index as f32 / config.head_width as f32);
            (position as f32 * frequency).sin_cos()
        });
        Self { step, position, turns: turns.collect() }
    }

    /// GGUF orders a head's dimensions so that neighbours turn together.
    fn rotate(&self, heads: &mut [f32]) {
        for head in heads.as_chunks_mut::<2>().0.chunks_mut(self.turns.len()) {
            for ([a, b], (sin, cos)) in head.iter_mut().zip(&self.turns) {
                (*a, *b) = (*a * cos - *b * sin, *a * sin + *b * cos);
            }
        }
    }
}

/// Takes each row's queries, keys and values side by side, adds the last two to the caches, and
/// returns what the queries find there.
pub fn self_attention(
    config: &Config,
    layer: usize,
    projected: &Tensor,
    places: &[Place],
    steps: &mut [Step<'_>],
) -> Result<Tensor> {
    let query_width = config.heads * config.head_width;
    let key_width = config.key_value_heads * config.head_width;
    let row_width = query_width + 2 * key_width;
    let scale = 1.0 / (config.head_width as f32).sqrt();

    let mut rows = with_values(projected, <[f32]>::to_vec)?;
    for (row, place) in rows.chunks_mut(row_width).zip(places) {
        if config.rotary_layers[layer] {
            place.rotate(&mut row[..query_width + key_width]);
        }
        let (queries, rest) = row.split_at_mut(query_width);
        queries.iter_mut().for_each(|value| *value *= scale);
        let (keys, values) = rest.split_at(key_width);
        steps[place.step].cache.store(config, layer, place.position, keys, values);
    }

    // Queries are grouped by the sequence and the key-value head that they read.
    let mut output = vec![0.0; places.len() * query_width];
    let mut groups: Vec<Vec<Query<'_>>> = Vec::new();
    groups.resize_with(steps.len() * config.key_value_heads, Vec::new);
    let heads_per_group = config.heads / config.key_value_heads;
    for ((row, output), place) in
        rows.chunks(row_width).zip(output.chunks_mut(query_width)).zip(places)
    {
        let heads = row.chunks(config.head_width).zip(output.chunks_mut(config.head_width));
        for (head, (values, output)) in heads.enumerate() {
            let group = place.step * config.key_value_heads + head / heads_per_group;
            groups[group].push(Query { values, length: place.position + 1, output });
        }
    }
    let pages: Vec<_> = steps
        .iter()
        .flat_map(|step| {
            (0..config.key_value_heads).map(|head| step.cache.head_pages(config, layer, head))
        })
        .collect();
    let tasks = groups.iter_mut().zip(&pages).flat_map(|(queries, pages)| {
        queries.chunks_mut(8 * QUERIES_PER_PASS).map(move |queries| (queries, pages))
    });
    threads::for_each(tasks, |(queries, pages)| {
        for queries in queries.chunks_mut(QUERIES_PER_PASS) {
            attend(Isa::best(), queries, pages);
        }
    });
    Tensor::from_vec(output, (places.len(), query_width), &Device::Cpu)
}
