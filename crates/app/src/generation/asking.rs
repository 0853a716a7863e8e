//! Asks the generator for many lists at once, and keeps their items unlike each other.

use futures::{StreamExt, stream};
use rehearsal_core::{Archetype, BrandPersona, ModelError};
use rehearsal_eval::{
    Actor, Generated, generate_challenges, generate_personas, without_near_duplicates,
};
use tokio_util::sync::CancellationToken;

use super::{GenerationStage, PreparedGeneration, Shortfall};
use crate::{App, Event};

/// Lists that are written at once cannot see each other, so a second pass replaces their duplicates.
const PASSES: u64 = 2;

#[derive(Clone)]
pub(super) enum Source {
    Archetype(Archetype),
    Persona(BrandPersona),
}

/// One list to be written: an archetype's personas, or a persona's challenges.
pub(super) struct Order {
    pub source: Source,
    pub wanted: u32,
    pub items: Vec<String>,
    error: Option<String>,
    /// The generator has yet to answer, or some of its answer repeated another list.
    is_open: bool,
}

impl Order {
    pub fn new(source: Source, wanted: u32) -> Self {
        Self { source, wanted, items: Vec::new(), error: None, is_open: wanted > 0 }
    }

    pub fn shortfall(&self, stage: GenerationStage) -> Option<Shortfall> {
        let (Source::Archetype(Archetype { name: of, .. })
        | Source::Persona(BrandPersona { id: of, .. })) = &self.source;
        let (wanted, made) = (self.wanted, self.items.len() as u32);
        let error = self.error.clone();
        (made < wanted).then(|| Shortfall { stage, of: of.clone(), wanted, made, error })
    }
}

pub(super) struct Asker<'a> {
    pub app: &'a App,
    pub job: &'a PreparedGeneration,
    pub generator: Actor,
    pub cancel: &'a CancellationToken,
}

impl Asker<'_> {
    pub async fn fill(
        &self,
        stage: GenerationStage,
        mut orders: Vec<Order>,
        mut taken: Vec<String>,
    ) -> Vec<Order> {
        let total: u64 = orders.iter().map(|order| u64::from(order.wanted)).sum();
        if total == 0 {
            return orders;
        }
        let announce = |made: usize| {
            let path = self.job.path.clone();
            self.app.emit(Event::Generating { path, stage, made: made as u64, wanted: total });
        };
        let kept = taken.len();
        announce(0);
        for pass in 0..PASSES {
            let known = taken.clone();
            let mut asked = Vec::new();
            for (index, order) in orders.iter().enumerate().filter(|(_, order)| order.is_open) {
                let count = order.wanted - order.items.len() as u32;
                let answer = self.ask(order.source.clone(), count, &known, pass);
                asked.push(async move { (index, answer.await) });
            }
            // In order, so that the same answers always give the same suite.
            let mut answers = stream::iter(asked).buffered(self.job.concurrency as usize);
            while let Some((index, answer)) = answers.next().await {
                let order = &mut orders[index];
                let items = answer.unwrap_or_else(|problem| {
                    order.error = Some(problem);
                    Vec::new()
                });
                let offered = items.len();
                let fresh = without_near_duplicates(items, &taken[known.len()..]);
                order.is_open = fresh.len() < offered;
                taken.extend_from_slice(&fresh);
                order.items.extend(fresh);
                announce(taken.len() - kept);
            }
        }
        orders
    }

    async fn ask(
        &self,
        source: Source,
        count: u32,
        taken: &[String],
        pass: u64,
    ) -> Result<Vec<String>, String> {
        let (generator, brand) = (&self.generator, &self.job.brand);
        let seed = self.job.seed.wrapping_add(pass);
        let answer = self.cancel.run_until_cancelled(async {
            match &source {
                Source::Archetype(it) => {
                    generate_personas(generator, brand, it, count, taken, seed).await
                }
                Source::Persona(it) => {
                    generate_challenges(generator, brand, it, count, taken, seed).await
                }
            }
        });
        let answer: Result<Generated, ModelError> = answer.await.ok_or("stopped by the user")?;
        answer.map(|generated| generated.items).map_err(|error| error.message)
    }
}
