//! Runs every waiting request, a batch at a time, on the models that they name.

mod constraint;
mod job;
mod prefixes;
mod sampler;
mod scheduler;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rehearsal_core::{ModelErrorKind, Question, Request};

use self::constraint::Constraints;
use self::job::Job;
use self::scheduler::Scheduler;
use crate::chat::Chat;
use crate::decoder::Decoder;
use crate::library::Prepared;
use crate::responder::Responder;
use crate::weights::Gguf;

/// A model that nothing has used for this long gives its memory back.
const KEEP_LOADED: Duration = Duration::from_secs(300);

pub struct Order {
    pub model: Prepared,
    pub task: Task,
    pub responder: Arc<Responder>,
}

pub enum Task {
    Generate(Request),
    ReadAnswers(Question),
}

struct Model {
    decoder: Decoder,
    chat: Chat,
    constraints: Constraints,
    temperature: Option<f32>,
    top_p: Option<f32>,
}

struct Loaded {
    model: Model,
    scheduler: Scheduler,
    used: Instant,
}

/// Returns when the sender of the orders has gone.
pub fn run(orders: &Receiver<Order>) {
    let mut models: HashMap<String, Loaded> = HashMap::new();
    loop {
        if models.values().all(|loaded| loaded.scheduler.is_idle()) {
            match orders.recv_timeout(KEEP_LOADED / 10) {
                Ok(order) => accept(order, &mut models),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
        for order in orders.try_iter() {
            accept(order, &mut models);
        }
        for loaded in models.values_mut().filter(|loaded| !loaded.scheduler.is_idle()) {
            loaded.scheduler.step(&loaded.model);
            loaded.used = Instant::now();
        }
        models
            .retain(|_, loaded| !loaded.scheduler.is_idle() || loaded.used.elapsed() < KEEP_LOADED);
    }
}

fn accept(Order { model, task, responder }: Order, models: &mut HashMap<String, Loaded>) {
    if responder.is_cancelled() {
        return;
    }
    let loaded = match models.entry(model.fingerprint.clone()) {
        Entry::Occupied(entry) => entry.into_mut(),
        Entry::Vacant(entry) => match load(&model) {
            Ok(loaded) => entry.insert(loaded),
            Err(error) => return responder.fail(ModelErrorKind::Unavailable, &error),
        },
    };
    match Job::new(task, &loaded.model, responder.clone()) {
        Ok(job) => loaded.scheduler.add(job),
        Err(error) => responder.fail(ModelErrorKind::Rejected, &error.context(model.name)),
    }
}

fn load(prepared: &Prepared) -> Result<Loaded> {
    let model = Gguf::open(&prepared.path).and_then(|file| {
        let (chat, decoder) = thread::scope(|scope| {
            let chat = scope.spawn(|| Chat::new(&file.chat));
            let decoder = Decoder::load(&file);
            (chat.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), decoder)
        });
        let (temperature, top_p) = (file.chat.temperature, file.chat.top_p);
        Ok(Model {
            decoder: decoder?,
            chat: chat?,
            constraints: Constraints::default(),
            temperature,
            top_p,
        })
    });
    let model = model.with_context(|| {
        format!(
            "cannot load {} from {}; if memory is not short, remove the model and prepare it again",
            prepared.name,
            prepared.path.display()
        )
    })?;
    let scheduler = Scheduler::new(cache_budget(prepared.bytes));
    Ok(Loaded { model, scheduler, used: Instant::now() })
}

/// The most memory that a model of this size keeps finished sequences in.
pub fn cache_budget(model_bytes: u64) -> usize {
    (model_bytes / 2).clamp(512 << 20, 2 << 30) as usize
}
