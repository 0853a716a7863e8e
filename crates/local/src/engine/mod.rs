//! Runs every waiting request, a batch at a time, on the models that they name.

mod constraint;
mod inspection;
mod job;
mod measure;
mod model;
mod prefixes;
mod sampler;
mod scheduler;

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use rehearsal_core::worker::{Bench, Event};
use rehearsal_core::{Inspection, ModelErrorKind, Question, Request};

use self::job::Job;
use self::model::{Model, cache_budget};
pub use self::model::{least_memory, memory_needed};
use self::scheduler::Scheduler;
use crate::library::Prepared;
use crate::responder::Responder;

/// A model that nothing has used for this long gives its memory back.
const KEEP_LOADED: Duration = Duration::from_secs(300);
/// An answer usually brings another request for the same model within this time.
const FOLLOW_UP: Duration = Duration::from_millis(250);
/// After this long, a model that is waiting for memory stops the loaded ones from taking new work.
const PATIENCE: Duration = Duration::from_secs(300);
/// Without some cache, nothing would be batched or shared.
const LEAST_CACHE: u64 = 128 << 20;

pub struct Order {
    pub model: Prepared,
    pub task: Task,
    pub responder: Arc<Responder>,
}

pub enum Task {
    Generate(Request),
    ReadAnswers(Question),
    ReadStates(Inspection),
    Bench(Bench),
}

struct Loaded {
    fingerprint: String,
    model: Model,
    scheduler: Scheduler,
    memory: u64,
    used: Instant,
}

/// Models stay loaded side by side while they fit in `budget`. When they do not, those that are
/// loaded do all the work that there is for them before another takes their place.
struct Engine {
    budget: u64,
    loaded: Vec<Loaded>,
    /// Orders that wait for their model's turn, and since when one has.
    parked: VecDeque<Order>,
    parked_at: Instant,
}

/// Returns when the sender of the orders has gone. `budget` is in bytes of memory.
pub fn run(orders: &Receiver<Order>, budget: u64) {
    let mut engine =
        Engine { budget, loaded: Vec::new(), parked: VecDeque::new(), parked_at: Instant::now() };
    loop {
        if engine.loaded.iter().all(|loaded| loaded.scheduler.is_idle()) {
            let wait = if engine.parked.is_empty() { KEEP_LOADED / 10 } else { FOLLOW_UP };
            match orders.recv_timeout(wait) {
                Ok(order) => engine.accept(order),
                Err(RecvTimeoutError::Timeout) => engine.swap(),
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
        orders.try_iter().for_each(|order| engine.accept(order));
        engine.step();
    }
}

impl Engine {
    fn accept(&mut self, order: Order) {
        if order.responder.is_cancelled() {
            return;
        }
        if self.parked.is_empty() {
            self.parked_at = Instant::now();
        }
        if self.parked_at.elapsed() > PATIENCE || !self.has_room_for(&order.model) {
            return self.parked.push_back(order);
        }
        let Order { model, task, responder } = order;
        let loaded = match self.load(&model) {
            Ok(loaded) => loaded,
            Err(error) => return responder.fail(ModelErrorKind::Unavailable, &error),
        };
        let (ready, to) = (&loaded.model, responder.clone());
        let mut queue = |job: Job| {
            ready.require_memory_for(job.tokens.len(), model.bytes)?;
            loaded.scheduler.add(job);
            Ok(())
        };
        let added = match task {
            Task::Generate(request) => Job::writing(request, ready, to).and_then(&mut queue),
            Task::ReadAnswers(question) => Job::reading(&question, ready, to).and_then(&mut queue),
            Task::ReadStates(inspection) => {
                Job::inspecting(&inspection, ready, to).and_then(&mut queue)
            }
            Task::Bench(bench) => measure::speeds(&model, ready, &bench, &to)
                .map(|speeds| to.send(Event::Speeds(speeds))),
        };
        if let Err(error) = added {
            responder.fail(ModelErrorKind::Rejected, &error.context(model.name));
        }
    }

    /// A model that is alone always has room: the system may yet find the memory.
    fn has_room_for(&self, model: &Prepared) -> bool {
        let taken: u64 = self.loaded.iter().map(|loaded| loaded.memory).sum();
        self.position(model).is_some()
            || taken == 0
            || taken + memory_needed(model.bytes) <= self.budget
    }

    fn position(&self, model: &Prepared) -> Option<usize> {
        self.loaded.iter().position(|loaded| loaded.fingerprint == model.fingerprint)
    }

    fn load(&mut self, prepared: &Prepared) -> anyhow::Result<&mut Loaded> {
        if let Some(index) = self.position(prepared) {
            return Ok(&mut self.loaded[index]);
        }
        // Running and finished sequences each get a share of what the weights leave.
        let spare = (self.budget.saturating_sub(prepared.bytes) / 2).max(LEAST_CACHE);
        let model = Model::load(prepared)?;
        Ok(self.loaded.push_mut(Loaded {
            fingerprint: prepared.fingerprint.clone(),
            scheduler: Scheduler::new(&model, cache_budget(prepared.bytes).min(spare)),
            model,
            memory: memory_needed(prepared.bytes),
            used: Instant::now(),
        }))
    }

    /// Makes room for the model that has waited longest. Every loaded one must be idle.
    fn swap(&mut self) {
        let mut parked = std::mem::take(&mut self.parked);
        parked.retain(|order| !order.responder.is_cancelled());
        self.loaded.sort_by_key(|loaded| std::cmp::Reverse(loaded.used));
        while parked.front().is_some_and(|first| !self.has_room_for(&first.model)) {
            self.loaded.pop();
        }
        parked.into_iter().for_each(|order| self.accept(order));
    }

    fn step(&mut self) {
        for loaded in self.loaded.iter_mut().filter(|loaded| !loaded.scheduler.is_idle()) {
            loaded.scheduler.step(&loaded.model);
            loaded.used = Instant::now();
        }
        self.loaded.retain(|it| !it.scheduler.is_idle() || it.used.elapsed() < KEEP_LOADED);
    }
}
