use std::path::PathBuf;

use clap::{Args, Subcommand};
use indicatif::DecimalBytes;
use rehearsal_app::{App, ConnectionDraft, Result};
use rehearsal_core::Provider;
use rehearsal_core::worker::{Bench, FoundModel, LocalModel, Machine, ModelStore, Speeds};

use crate::flags::one_of;
use crate::output::{Exit, Output, inert, table};
use crate::progress;

#[derive(Subcommand)]
pub enum ModelsCommand {
    /// List the catalog and the models that you added, or those that a server offers
    List(ServerOptions),
    /// List the models in the Hugging Face cache and in Ollama's store
    Found,
    /// Show this computer's device and memory, and the models that suit it
    Machine,
    /// Download a model and prepare it
    Pull {
        /// A catalog name or a Hugging Face repository; NAME@q4_k chooses a quantisation
        model: String,
    },
    /// Add a model that is on this computer
    Add {
        /// A folder of safetensors files, a GGUF file, or a name from `models found`
        #[arg(value_name = "SOURCE")]
        folder: PathBuf,
        /// What to call it, if not by its own name
        #[arg(long)]
        name: Option<String>,
    },
    /// Have a local model simulate and judge for the suites that name none
    Default {
        /// A name from `models list`
        model: String,
    },
    /// Delete a model's prepared files, and any unfinished download
    Remove {
        /// A name from `models list`
        model: String,
    },
    /// Measure how fast a model reads and writes on this computer
    Bench {
        /// A local model, which is prepared if need be
        model: String,
        /// How many threads to use, if not the usual number
        #[arg(long, value_name = "N")]
        threads: Option<u32>,
        /// The length of the prompt whose reading is timed, if not 256
        #[arg(long, value_name = "N")]
        prompt_tokens: Option<u32>,
        /// Also score how well the model predicts this text
        #[arg(long, value_name = "TEXT_FILE")]
        perplexity: Option<PathBuf>,
    },
}

#[derive(Args)]
pub struct ServerOptions {
    /// Ask this provider for its models
    #[arg(long, ignore_case = true, value_parser = one_of::<Provider>(&["openai", "azure", "anthropic", "google", "ollama"]))]
    provider: Option<Provider>,
    /// The server's address, if not the provider's usual one
    #[arg(long, value_name = "URL", requires = "provider")]
    base_url: Option<String>,
    /// The variable that holds the key, if not the provider's usual one
    #[arg(long, value_name = "NAME", requires = "provider")]
    api_key_env: Option<String>,
}

impl From<ServerOptions> for ConnectionDraft {
    fn from(ServerOptions { provider, base_url, api_key_env }: ServerOptions) -> Self {
        Self { provider, base_url: base_url.unwrap_or_default(), api_key_env, ..Self::default() }
    }
}

pub async fn dispatch(app: &App, output: Output, command: ModelsCommand) -> Result<Exit> {
    let ready = |model: LocalModel| {
        // An encoder has no fingerprint, and no place in a suite.
        output.print(&model, || match model.fingerprint {
            Some(_) => format!("Ready. A suite names it local:{}", inert(&model.name)),
            None => format!("{} is ready.", inert(&model.name)),
        })
    };
    Ok(match command {
        ModelsCommand::List(server @ ServerOptions { provider: Some(provider), .. }) => {
            let names = app.try_connection(&server.into()).await?;
            let line = |name| inert(&format!("{}:{name}\n", provider.as_str()));
            output.print(&names, || match names.is_empty() {
                true => "The server offers no models.".to_owned(),
                false => names.iter().map(line).collect(),
            })
        }
        ModelsCommand::List(_) => {
            let (models, machine) = (app.local_models().await?, app.machine().await?);
            let rows: Vec<_> = models.iter().map(model_row).collect();
            let listed = table(["MODEL", "READY", "DOWNLOAD", "MEMORY", "ABOUT"], &rows);
            let rows: Vec<_> = machine.encoders.iter().map(model_row).collect();
            let encoders = table(["ENCODER", "READY", "DOWNLOAD", "MEMORY", "ABOUT"], &rows);
            output.print(&models, || format!("{listed}\n{encoders}\n{}", machine_text(&machine)))
        }
        ModelsCommand::Found => {
            let found = app.found_models().await?;
            output.print(&found, || found_text(&found))
        }
        ModelsCommand::Machine => {
            let machine = app.machine().await?;
            output.print(&machine, || machine_text(&machine))
        }
        ModelsCommand::Pull { model } => {
            ready(progress::follow(app.subscribe(), app.pull_model(&model)).await?)
        }
        ModelsCommand::Add { folder, name } => {
            ready(progress::follow(app.subscribe(), app.add_model(&folder, name.as_deref())).await?)
        }
        ModelsCommand::Default { model } => {
            let chosen = app.set_default_model(&model).await?;
            output.print(&chosen, || format!("{} is the default.", inert(&chosen.name)))
        }
        ModelsCommand::Remove { model } => {
            let removed = app.remove_model(&model).await?;
            output.print(&removed, || format!("Removed {}.", inert(&removed.name)))
        }
        ModelsCommand::Bench { model, threads, prompt_tokens, perplexity } => {
            let bench = Bench { threads, prompt_tokens, text: None };
            let measure = app.bench_model(&model, bench, perplexity.as_deref());
            let speeds = progress::follow(app.subscribe(), measure).await?;
            output.print(&speeds, || speeds_text(&speeds))
        }
    })
}

fn speeds_text(speeds: &Speeds) -> String {
    let rows = [
        (format!("Reading a prompt of {} tokens", speeds.prompt_tokens), speeds.prefill),
        ("Writing one sequence".to_owned(), speeds.decode),
        ("Writing eight sequences".to_owned(), speeds.batch_decode),
    ];
    let rows = rows.map(|(work, rate)| [work, format!("{rate:.1}")]);
    let rates = table(["WORK", "TOKENS A SECOND"], &rows);
    let perplexity = speeds.perplexity.map(|score| format!("\n\nPerplexity: {score:.3}"));
    let (model, perplexity) = (inert(&speeds.model), perplexity.unwrap_or_default());
    format!("{model} on the {}\n\n{}{perplexity}", speeds.device, rates.trim_end())
}

fn machine_text(machine: &Machine) -> String {
    let mut text = format!(
        "Models run on the {}, with {} of memory ({} free).\n",
        machine.processor.name,
        DecimalBytes(machine.memory_bytes),
        DecimalBytes(machine.available_memory_bytes)
    );
    text.extend(machine.processor.fallback.iter().map(|reason| inert(reason) + "\n"));
    text += &match &machine.recommended {
        Some(name) => format!("Recommended for this computer: {name}\n"),
        None => "No model in the catalog fits in this much memory.\n".to_owned(),
    };
    let row = |model| {
        let [name, _, _, memory, about] = model_row(model);
        [name, memory, about]
    };
    let rows: Vec<_> = machine.suggested.iter().map(row).collect();
    if !rows.is_empty() {
        text += &format!("\n{}", table(["SUGGESTED", "MEMORY", "ABOUT"], &rows));
    }
    text
}

fn found_text(found: &[FoundModel]) -> String {
    if found.is_empty() {
        return "No other models are in the Hugging Face cache or in Ollama's store.".to_owned();
    }
    let row = |model: &FoundModel| {
        let store = match model.store {
            ModelStore::HuggingFace => "Hugging Face",
            ModelStore::Ollama => "Ollama",
        };
        let usable = model.problem.as_ref().map_or("yes".to_owned(), |it| format!("no: {it}"));
        [inert(&model.name), store.to_owned(), size(Some(model.bytes)), inert(&usable)]
    };
    let rows: Vec<_> = found.iter().map(row).collect();
    table(["MODEL", "FROM", "SIZE", "USABLE"], &rows) + "\n`rehearsal models add MODEL` adds one."
}

fn model_row(model: &LocalModel) -> [String; 5] {
    let ready = match model.ready {
        true => "yes",
        false if model.partial_bytes > 0 => "partly",
        false => "no",
    };
    let note = |applies, words| if applies { words } else { "" };
    [
        inert(&model.name) + note(model.default, " (default)"),
        ready.to_owned(),
        size(model.download_bytes),
        size(model.memory_bytes) + note(model.exceeds_memory, " (too much)"),
        inert(&model.description)
            + note(model.untested, "; untested")
            + note(model.gated && !model.ready, "; needs HF_TOKEN"),
    ]
}

fn size(bytes: Option<u64>) -> String {
    match bytes {
        None | Some(0) => "-".to_owned(),
        Some(bytes) => DecimalBytes(bytes).to_string(),
    }
}
