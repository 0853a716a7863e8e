//! The worker's main loop: it reads commands and hands each to the library or to the engine.

use std::collections::HashMap;
use std::io::{self, BufRead, Write};
use std::path::Path;
use std::process::{self, ExitCode};
use std::sync::{Arc, Mutex, Weak, mpsc};
use std::time::{Duration, Instant};
use std::{env, panic, thread};

use anyhow::{Result, anyhow};
use rehearsal_core::ModelErrorKind;
use rehearsal_core::worker::{Command, Envelope, Event};

use crate::encoder::Loaded;
use crate::engine::{self, Order, Task};
use crate::library::{Library, found_models};
use crate::responder::{Output, Responder};
use crate::{device, machine};

/// hf-hub's Xet transfers report to Hugging Face unless this variable is set.
const NO_TELEMETRY: &str = "HF_HUB_DISABLE_TELEMETRY";
/// How long cancelled work gets to delete its temporary files once the input has closed.
const GRACE: Duration = Duration::from_secs(2);

/// Serves commands on standard input and output until the input closes.
///
/// Unless `HF_HUB_DISABLE_TELEMETRY` is `1`, the process first starts itself again with it set.
pub fn serve(models_folder: &Path) -> ExitCode {
    let outcome = if env::var_os(NO_TELEMETRY).is_some_and(|value| value == "1") {
        device::look_for_metal();
        // A thread that died alone would leave its commands unanswered for ever.
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            report(panic);
            process::exit(101);
        }));
        device::heed_thread_count();
        serve_streams(models_folder, io::stdin().lock(), io::stdout())
    } else {
        restart_without_telemetry()
    };
    if let Err(error) = &outcome {
        eprintln!("the inference worker stopped: {error}");
    }
    if outcome.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// The loop of [`serve`], on any pair of streams.
pub fn serve_streams(
    models_folder: &Path,
    input: impl BufRead,
    output: impl Write + Send + 'static,
) -> io::Result<()> {
    let (library, encoder) = (Library::new(models_folder), Loaded::default());
    let output: Output = Arc::new(Mutex::new(output));
    let (orders, inbox) = mpsc::channel();
    thread::Builder::new()
        .name("engine".into())
        .spawn(move || engine::run(&inbox, machine::memory().available))?;

    let mut open: HashMap<u64, Weak<Responder>> = HashMap::new();
    for line in input.split(b'\n') {
        let Some(Envelope { id, body: command }) = parse(&line?, &output) else { continue };
        open.retain(|_, responder| responder.strong_count() > 0);
        if command == Command::Cancel {
            open.get(&id).and_then(Weak::upgrade).inspect(|responder| responder.cancel());
        } else {
            let responder = Responder::new(id, output.clone());
            open.insert(id, Arc::downgrade(&responder));
            dispatch(command, responder, &library, &encoder, &orders);
        }
    }

    open.values().filter_map(Weak::upgrade).for_each(|responder| responder.cancel());
    let deadline = Instant::now() + GRACE;
    while open.values().any(|responder| responder.strong_count() > 0) && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(5));
    }
    Ok(())
}

fn dispatch(
    command: Command,
    responder: Arc<Responder>,
    library: &Library,
    encoder: &Loaded,
    orders: &mpsc::Sender<Order>,
) {
    let order = |model: &str, task| match library.prepared(model) {
        Ok(model) => {
            let order = Order { model, task, responder: responder.clone() };
            orders.send(order).expect("the engine runs until the orders end");
        }
        Err(error) => responder.fail(ModelErrorKind::Unavailable, &error),
    };
    let manage = |work: Box<LibraryWork>| {
        let (library, responder) = (library.clone(), responder.clone());
        thread::spawn(move || match work(&library, &responder) {
            Ok(event) => responder.send(event),
            Err(error) => responder.fail(ModelErrorKind::Rejected, &error),
        });
    };
    let encoder = encoder.clone();
    match command {
        Command::Generate { model, request } => order(&model, Task::Generate(request)),
        Command::ReadAnswers { model, question } => order(&model, Task::ReadAnswers(question)),
        Command::ReadStates { model, inspection } => order(&model, Task::ReadStates(inspection)),
        Command::Bench { model, bench } => order(&model, Task::Bench(bench)),
        Command::List => manage(Box::new(|library, _| Ok(Event::Models(library.list())))),
        Command::Found => manage(Box::new(|_, _| Ok(Event::Found(found_models())))),
        Command::Machine => manage(Box::new(|library, _| Ok(Event::Machine(library.machine())))),
        Command::Describe { model } => {
            manage(Box::new(move |library, _| library.describe(&model).map(Event::Model)));
        }
        Command::Pull { model } => {
            manage(Box::new(move |library, to| library.pull(&model, to).map(Event::Model)));
        }
        Command::Add { folder, name } => {
            manage(Box::new(move |library, to| library.add(&folder, name, to).map(Event::Model)));
        }
        Command::Remove { model } => {
            manage(Box::new(move |library, to| library.remove(&model, to).map(Event::Model)));
        }
        Command::DescribeEncoder { model } => {
            manage(Box::new(move |library, _| library.describe_encoder(&model).map(Event::Model)));
        }
        Command::FindNames { model, texts } => manage(Box::new(move |library, to| {
            encoder.with(library, &model, |it| it.find_names(&texts, to)).map(Event::Names)
        })),
        Command::Embed { model, texts } => manage(Box::new(move |library, to| {
            encoder.with(library, &model, |it| it.embed(&texts, to)).map(Event::Embeddings)
        })),
        Command::Cancel => responder.cancel(),
    }
}

type LibraryWork = dyn FnOnce(&Library, &Responder) -> Result<Event> + Send;

/// Answers a line that is not a command with a failure, if it has an id to answer to.
fn parse(line: &[u8], output: &Output) -> Option<Envelope<Command>> {
    let error = match serde_json::from_slice(line) {
        Ok(envelope) => return Some(envelope),
        Err(error) => anyhow!("the inference worker cannot read a command: {error}"),
    };
    match serde_json::from_slice::<Envelope<serde::de::IgnoredAny>>(line) {
        Ok(Envelope { id, .. }) => {
            Responder::new(id, output.clone()).fail(ModelErrorKind::Rejected, &error);
        }
        Err(_) => eprintln!("{error}"),
    }
    None
}

/// A running process cannot safely change its own environment.
fn restart_without_telemetry() -> io::Result<()> {
    let mut command = process::Command::new(env::current_exe()?);
    command.args(env::args_os().skip(1)).env(NO_TELEMETRY, "1");
    #[cfg(unix)]
    return Err(std::os::unix::process::CommandExt::exec(&mut command));
    #[cfg(not(unix))]
    match command.status()? {
        status if status.success() => Ok(()),
        status => Err(io::Error::other(status.to_string())),
    }
}
