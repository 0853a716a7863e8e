//! The `rehearsal` command. Each subcommand parses, calls `rehearsal-app`, and presents.

mod arguments;
mod branch;
mod cases;
mod changes;
mod chat;
mod comparison;
mod completions;
mod doctor;
mod draft;
mod export;
mod flags;
mod forecast;
mod generate;
mod housekeeping;
mod hunt;
mod import;
mod judges;
mod judging;
mod labels;
mod learn;
mod models;
mod output;
mod progress;
mod realism;
mod recover;
mod redaction;
mod report;
mod runs;
mod search;
mod settings;
mod suites;
mod targets;
mod teaching;
mod themes;

use std::path::Path;
use std::process::ExitCode;

use arguments::{Arguments, Command};
use clap::Parser;
use output::{Exit, Output};
use rehearsal_app::{App, Choices, Config, Error, Result, Resumption};
use rehearsal_core::worker::WORKER_ARGUMENT;

fn main() -> ExitCode {
    let words: Vec<_> = std::env::args_os().collect();
    if let [_, first, models] = words.as_slice()
        && first == WORKER_ARGUMENT
    {
        return rehearsal_local::serve(Path::new(models));
    }
    let arguments = match Arguments::try_parse_from(&words) {
        Ok(arguments) => arguments,
        Err(usage) if usage.use_stderr() && words.iter().any(|word| word == "--json") => {
            let error = Error::input(usage.to_string().trim_start_matches("error: ").trim_end());
            return Output { json: true }.fail(&error).into();
        }
        Err(usage) => usage.exit(),
    };
    let output = Output { json: arguments.json };
    let runtime = tokio::runtime::Runtime::new().expect("the system lets us start threads");
    let exit = runtime.block_on(dispatch(arguments, output));
    exit.unwrap_or_else(|error| output.fail(&error)).into()
}

async fn dispatch(arguments: Arguments, output: Output) -> Result<Exit> {
    let config = Config { offline: arguments.offline, ..Config::from_environment()? };
    // These must work when the database does not open.
    match &arguments.command {
        Command::Restore(options) => return housekeeping::restore(&config, output, options),
        Command::Recover(options) => return recover::recover(&config, output, options),
        Command::Doctor(options) => return Ok(doctor::doctor(&config, output, options).await),
        Command::Completions(options) => return Ok(completions::completions(output, options)),
        _ => {}
    }
    let app = &App::open(config)?;
    match arguments.command {
        Command::Init { folder, example } => suites::init(app, output, &folder, example.as_deref()),
        Command::Check(options) => suites::check(app, output, &options).await,
        Command::Run { suites, caps, baseline } => {
            runs::run(app, output, &suites, caps.into(), baseline.as_deref()).await
        }
        Command::Resume { run, retry_errors, caps } => {
            runs::resume(app, output, &run, Resumption { retry_errors, caps: caps.into() }).await
        }
        Command::Merge { shards } => runs::merge(app, output, &shards),
        Command::Runs { limit, offset } => runs::list(app, output, offset, limit),
        Command::Show { run, transcripts, explain } => {
            runs::show(app, output, &run, transcripts, explain).await
        }
        Command::Draft(options) => draft::draft(app, output, options).await,
        Command::Generate(options) => generate::generate(app, output, &options).await,
        Command::Hunt(command) => hunt::dispatch(app, output, command).await,
        Command::Judge(options) => judging::judge(app, output, &options.request()?).await,
        Command::Import(command) => import::dispatch(app, output, command).await,
        Command::Cases(command) => cases::dispatch(app, output, command),
        Command::Labels(command) => labels::dispatch(app, output, command).await,
        Command::Comparison(command) => comparison::dispatch(app, output, command).await,
        Command::Changes(command) => changes::dispatch(app, output, command),
        Command::Teaching(command) => teaching::dispatch(app, output, command).await,
        Command::Rescore { run, settings } => judging::rescore(app, output, &run, settings.into()),
        Command::Chat { suite, case, target } => {
            let choices = Choices { target, ..Choices::default() };
            chat::chat(app, output, &suite, case.as_deref(), &choices).await
        }
        Command::Try { suite, message } => targets::try_one(app, output, &suite, &message).await,
        Command::Curl { suite } => targets::curl(app, output, &suite).await,
        Command::Export(options) => export::export(app, output, &options).await,
        Command::Schema => Ok(Output { json: true }.print(&app.suite_schema(), String::new)),
        Command::Learn(options) => learn::learn(app, output, *options).await,
        Command::Realism(options) => realism::realism(app, output, options),
        Command::Themes(options) => themes::themes(app, output, options).await,
        Command::Branch(options) => branch::branch(app, output, options).await,
        Command::Search(options) => search::search(app, output, options),
        Command::Delete(options) => housekeeping::delete(app, output, &options),
        Command::Backup(options) => housekeeping::back_up(app, output, &options),
        Command::Restore(_)
        | Command::Recover(_)
        | Command::Doctor(_)
        | Command::Completions(_) => {
            unreachable!("they are handled before the database is opened")
        }
        Command::Models(command) => models::dispatch(app, output, command).await,
        Command::Cache { command } => settings::cache(app, output, command),
        Command::Prices { command } => settings::prices(app, output, command),
        Command::Offline { switch } => settings::offline(app, output, switch),
    }
}
