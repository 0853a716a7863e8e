use std::sync::Arc;

use super::Config;
use crate::kernels::Lanes;
use crate::kernels::attention::{self, PAGE};

/// The tokens that a sequence has read, with their keys and values.
///
/// Forks share their pages, and a page is copied only when one of them writes to it.
#[derive(Clone, Default)]
pub struct Cache {
    tokens: Vec<u32>,
    pages: Vec<Arc<Vec<Lanes>>>,
}

impl Cache {
    pub fn tokens(&self) -> &[u32] {
        &self.tokens
    }

    /// A sequence that has read the first `length` tokens of this one.
    #[must_use]
    pub fn fork(&self, length: usize) -> Self {
        let mut fork = self.clone();
        fork.cut(length);
        fork
    }

    /// Forgets all but the first `length` tokens.
    pub fn cut(&mut self, length: usize) {
        self.tokens.truncate(length);
        self.pages.truncate(length.div_ceil(PAGE));
    }

    /// How many tokens this sequence and `tokens` begin with in common.
    pub fn shared_with(&self, tokens: &[u32]) -> usize {
        common_prefix(&self.tokens, tokens)
    }

    /// The identity and the size in bytes of each page, so that shared ones can be counted once.
    pub fn pages(&self) -> impl Iterator<Item = (usize, usize)> {
        self.pages.iter().map(|page| (Arc::as_ptr(page).addr(), size_of_val(page.as_slice())))
    }

    pub fn bytes_per_token(config: &Config) -> usize {
        page_length(config) * size_of::<Lanes>() / PAGE
    }

    /// Makes room for more tokens, whose keys and values must then be stored.
    pub(super) fn extend(&mut self, config: &Config, tokens: &[u32]) {
        self.tokens.extend(tokens);
        let blank = || Arc::new(vec![[0.0; PAGE]; page_length(config)]);
        self.pages.resize_with(self.tokens.len().div_ceil(PAGE), blank);
    }

    /// Stores one token's keys and values for all the heads of a layer.
    pub(super) fn store(
        &mut self,
        config: &Config,
        layer: usize,
        position: usize,
        keys: &[f32],
        values: &[f32],
    ) {
        let width = config.head_width;
        let page = Arc::make_mut(&mut self.pages[position / PAGE]);
        let heads = page.chunks_mut(2 * width).skip(layer * config.key_value_heads);
        for (head, (key, value)) in heads.zip(keys.chunks(width).zip(values.chunks(width))) {
            attention::store(head, position % PAGE, key, value);
        }
    }

    pub(super) fn head_pages(&self, config: &Config, layer: usize, head: usize) -> Vec<&[Lanes]> {
        let length = 2 * config.head_width;
        let start = (layer * config.key_value_heads + head) * length;
        self.pages.iter().map(|page| &page[start..start + length]).collect()
    }
}

pub fn common_prefix(a: &[u32], b: &[u32]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

fn page_length(config: &Config) -> usize {
    config.layers() * config.key_value_heads * 2 * config.head_width
}
