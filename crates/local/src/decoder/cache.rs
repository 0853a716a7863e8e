use std::sync::Arc;

use candle_core::Tensor;
use rehearsal_kernels::attention::{PAGE, Page};

use super::{Config, Depth};

/// The tokens that a sequence has read, with their keys and values.
///
/// Forks share their memory, and a page is copied only when one of them writes to it.
#[derive(Clone, Default)]
pub struct Cache {
    pub(super) tokens: Vec<u32>,
    /// How far its last tokens went, and so which layers have their keys and values.
    pub(super) depth: Depth,
    /// For our own kernels.
    pub(super) pages: Vec<Page>,
    /// For candle: each layer's keys and values, of which any past `tokens` are left over.
    pub(super) tensors: Arc<Vec<[Tensor; 2]>>,
}

impl Cache {
    pub fn tokens(&self) -> &[u32] {
        &self.tokens
    }

    pub fn depth(&self) -> Depth {
        self.depth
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

    /// The identity of each piece of its memory, so that shared ones can be counted once, and that
    /// piece's size in units of [`Cache::bytes_per_token`].
    pub fn pieces(&self) -> impl Iterator<Item = (usize, usize)> {
        // candle's are 32-bit floats, which take twice the room.
        let whole = self.tensors.first().map(|[keys, _]| 2 * keys.dims()[1]);
        let whole = whole.map(|size| (Arc::as_ptr(&self.tensors).addr(), size));
        self.pages.iter().map(|page| (page.identity(), PAGE)).chain(whole)
    }

    pub fn bytes_per_token(config: &Config) -> usize {
        2 * config.layers.len() * config.key_width() * size_of::<half::f16>()
    }
}

pub fn common_prefix(a: &[u32], b: &[u32]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}
