use std::path::{Path, PathBuf};

use clap::Args;
use console::style;
use rehearsal_app::{
    App, Error, Generation, GenerationRequest, GenerationStage, Result, Shortfall,
};
use rehearsal_core::ModelSpec;
use serde_json::json;

use crate::flags::one_of;
use crate::output::{Exit, Output, counted, inert, note, word};
use crate::{forecast, progress};

#[derive(Args)]
pub struct GenerateOptions {
    /// A suite that has a brand
    suite: PathBuf,
    /// Write only two personas for each archetype, and three challenges for each persona
    #[arg(long)]
    preview: bool,
    /// Write only this stage
    #[arg(long, ignore_case = true, value_parser = one_of::<GenerationStage>(&["personas", "challenges"]))]
    stage: Option<GenerationStage>,
    /// Write only for this archetype
    #[arg(long, value_name = "NAME")]
    archetype: Option<String>,
    /// Write only this persona's challenges
    #[arg(long, value_name = "ID")]
    persona: Option<String>,
    /// The model that writes them, in place of the suite's generator
    #[arg(long, value_name = "MODEL")]
    generator: Option<ModelSpec>,
    /// Write the suite to this new file, and leave SUITE as it is
    #[arg(long, value_name = "PATH", conflicts_with = "dry_run")]
    output: Option<PathBuf>,
    /// Print what the generator writes, and save nothing
    #[arg(long)]
    dry_run: bool,
}

impl GenerateOptions {
    fn request(&self) -> GenerationRequest {
        GenerationRequest {
            stage: self.stage,
            archetype: self.archetype.clone(),
            persona: self.persona.clone(),
            preview: self.preview,
            generator: self.generator.clone(),
        }
    }
}

pub async fn generate(app: &App, output: Output, options: &GenerateOptions) -> Result<Exit> {
    let file = app.read_suite(&options.suite)?;
    options.output.iter().try_for_each(|path| app.check_new_suite_path(path))?;
    let prepared = app.prepare_generation(&file.path, &file.text, &options.request()).await?;
    note(&forecast::describe_calls(&prepared.forecast));
    let path = file.path.clone();
    progress::on_ctrl_c(app, move |app| app.cancel_generation(&path));
    let made = progress::follow(app.subscribe(), app.generate(prepared)).await?;
    made.shortfalls.iter().for_each(|it| note(&inert(&shortfall(it))));

    let is_saved = !options.dry_run && (options.output.is_some() || !made.edits.is_empty());
    let path = is_saved.then(|| options.output.as_ref().unwrap_or(&file.path));
    if path == Some(&file.path) && made.replaced_challenges > 0 {
        let copy = app.create_suite_from_text("before-generating", &file.text)?.path;
        note(&format!("The suite as it was is in {}", copy.display()));
    }
    if let Some(Err(refusal)) = path.map(|path| app.save_suite(path, &made.text, &file.revision)) {
        // Generating can take many minutes, which must not be lost.
        let spare = app.create_suite_from_text("generated", &made.text)?.path;
        let message = format!("{refusal}; what was generated is in {}", spare.display());
        return Err(Error { message, ..refusal });
    }
    let result = json!({
        "path": path.map(|path| path.to_string_lossy()),
        "personas": made.personas,
        "challenges": made.challenges,
        "replaced_personas": made.replaced_personas,
        "replaced_challenges": made.replaced_challenges,
        "shortfalls": made.shortfalls,
    });
    let printed =
        output.print(&result, || items(&made) + &closing(&made, path.map(|it| it.as_path())));
    let failed = made.shortfalls.iter().any(|shortfall| shortfall.error.is_some());
    Ok(if failed { Exit::NotEvaluated } else { printed })
}

fn shortfall(Shortfall { stage, of, wanted, made, error }: &Shortfall) -> String {
    let why = error.as_deref().unwrap_or("the generator wrote too few that differ");
    format!("{of} got {made} of {wanted} new {}: {why}", word(stage))
}

fn items(made: &Generation) -> String {
    let line = |name: &str, text: &str| format!("{}  {}\n", style(inert(name)).bold(), inert(text));
    let personas = made.personas.iter().map(|it| line(&it.id, &it.description)).collect();
    let challenges = made.challenges.iter().map(|it| line(&it.name, &it.input)).collect();
    let lists: [String; 2] = [personas, challenges];
    lists.into_iter().filter(|list| !list.is_empty()).map(|list| list + "\n").collect()
}

fn closing(made: &Generation, path: Option<&Path>) -> String {
    let both = |personas, challenges| {
        format!("{} and {}", counted(personas, "persona"), counted(challenges, "challenge"))
    };
    let mut text =
        format!("Generated {}", both(made.personas.len() as u64, made.challenges.len() as u64));
    if made.replaced_personas + made.replaced_challenges > 0 {
        text +=
            &format!(", in place of {}", both(made.replaced_personas, made.replaced_challenges));
    }
    match path.map(Path::display) {
        Some(path) => format!("{text}. They are in {path}."),
        None => format!("{text}. Nothing was saved."),
    }
}
