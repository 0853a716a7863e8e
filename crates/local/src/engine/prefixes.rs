use std::collections::{HashMap, VecDeque};

use crate::decoder::{Cache, Depth};

/// The caches of finished sequences, kept for prompts that begin the same way.
pub struct Prefixes {
    /// The least recently finished first. A cache that is used comes back as part of a newer one.
    caches: VecDeque<Cache>,
    /// In tokens.
    budget: usize,
}

impl Prefixes {
    const MOST_CACHES: usize = 256;

    pub fn new(budget: usize) -> Self {
        Self { caches: VecDeque::new(), budget }
    }

    pub fn best_for(&self, tokens: &[u32], depth: Depth) -> Option<&Cache> {
        let deep_enough = self.caches.iter().filter(|cache| cache.depth() >= depth);
        deep_enough.max_by_key(|cache| cache.shared_with(tokens))
    }

    /// The newest cache stays even if it is over budget alone: the next criterion will want it.
    pub fn keep(&mut self, cache: Cache) {
        self.caches
            .retain(|old| old.depth() > cache.depth() || !cache.tokens().starts_with(old.tokens()));
        self.caches.push_back(cache);
        while self.caches.len() > Self::MOST_CACHES
            || (self.caches.len() > 1 && self.size() > self.budget)
        {
            self.caches.pop_front();
        }
    }

    fn size(&self) -> usize {
        let pages: HashMap<_, _> = self.caches.iter().flat_map(Cache::pieces).collect();
        pages.values().sum()
    }
}
