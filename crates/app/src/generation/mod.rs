//! Generates a brand suite's personas and challenges, as edits that can be read before they are saved.

mod asking;
mod stock;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rehearsal_core::{Brand, BrandPersona, ModelSpec};
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use crate::pipeline::brand_of;
use crate::suites::{apply, read_suite};
use crate::{
    App, Challenge, Choices, Edit, Error, ErrorCode, Forecast, ModelRole, Result, SuiteFile,
    SuiteForecast, files, lock,
};
use asking::Asker;
use stock::Stock;

const PREVIEW_PERSONAS: u32 = 2;
const PREVIEW_CHALLENGES: u32 = 3;

/// The suites that are being generated for.
pub(crate) type Generating = HashMap<PathBuf, CancellationToken>;

/// What is not set does not narrow the work.
#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct GenerationRequest {
    pub stage: Option<GenerationStage>,
    pub archetype: Option<String>,
    /// A persona's id, whose challenges alone are generated.
    pub persona: Option<String>,
    /// Two personas for each archetype, and three challenges for each persona.
    #[ts(as = "Option<bool>", optional)]
    pub preview: bool,
    pub generator: Option<ModelSpec>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum GenerationStage {
    Personas,
    Challenges,
}

/// A request that fits its suite, ready for [`App::generate`].
#[derive(Debug, Clone)]
pub struct PreparedGeneration {
    pub forecast: Forecast,
    path: PathBuf,
    text: String,
    /// With the sizes that were asked for.
    brand: Brand,
    request: GenerationRequest,
    generator: ModelSpec,
    seed: u64,
    concurrency: u32,
}

/// What was generated. Nothing has been saved.
#[derive(Debug, Clone, Serialize, TS)]
pub struct Generation {
    pub personas: Vec<BrandPersona>,
    pub challenges: Vec<Challenge>,
    pub replaced_personas: u64,
    pub replaced_challenges: u64,
    pub shortfalls: Vec<Shortfall>,
    /// They turn the text that was given into `text`.
    pub edits: Vec<Edit>,
    pub text: String,
}

/// An archetype with too few personas, or a persona with too few challenges.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Shortfall {
    pub stage: GenerationStage,
    /// The archetype's name or the persona's id.
    pub of: String,
    /// Beside those that were kept.
    pub wanted: u32,
    /// If this is 0, what was there before has been left alone.
    pub made: u32,
    /// Why a call failed. With none, the generator ran out of ideas.
    pub error: Option<String>,
}

impl App {
    /// Checks a request against the text, saved or not, of the suite at `path`. It calls no model.
    pub async fn prepare_generation(
        &self,
        path: &Path,
        text: &str,
        request: &GenerationRequest,
    ) -> Result<PreparedGeneration> {
        let choices = Choices { generator: request.generator.clone(), ..Choices::default() };
        let (plan, _) = self.plan_of(path, text, &choices).await?;
        let mut brand = brand_of(&plan, path)?.clone();
        if request.preview {
            brand.personas_per_archetype = PREVIEW_PERSONAS;
            brand.challenges_per_persona = PREVIEW_CHALLENGES;
        }
        let request = request.fitted_to(&brand)?;
        let generator = plan.generator.unwrap_or(self.default_models()?.simulator);

        let mut forecast = Forecast::default();
        let calls = Stock::read(text, &brand, &request).calls();
        let role = self.forecast_role(
            ModelRole::Generator,
            &generator,
            calls,
            files::folder_of(path),
            &mut forecast,
        );
        let roles = vec![role.await?];
        forecast.add_suite(SuiteForecast::without_conversations(plan.name, path, roles));
        Ok(PreparedGeneration {
            forecast,
            path: path.to_owned(),
            text: text.to_owned(),
            brand,
            request,
            generator,
            seed: plan.seed,
            concurrency: plan.concurrency,
        })
    }

    /// Sends [`Event::Generating`](crate::Event::Generating) on the way. A call that fails or is
    /// cancelled is a shortfall, and what the others made is still returned.
    pub async fn generate(&self, prepared: PreparedGeneration) -> Result<Generation> {
        let cancel = CancellationToken::new();
        let path = &prepared.path;
        if lock(&self.shared.generating).entry(path.clone()).or_insert(cancel.clone()) != &cancel {
            let message = format!("{} is being generated for already", path.display());
            return Err(Error::new(ErrorCode::Conflict, message));
        }
        let _job = self.take_in_hand(crate::Job::Generating);
        let generation = self.generate_until(&prepared, &cancel).await;
        lock(&self.shared.generating).remove(path);
        self.release_idle_worker();
        generation
    }

    pub fn cancel_generation(&self, path: &Path) {
        lock(&self.shared.generating).get(path).into_iter().for_each(CancellationToken::cancel);
    }

    /// Reads a suite without listing it among the recent ones.
    pub fn read_suite(&self, path: &Path) -> Result<SuiteFile> {
        read_suite(path)
    }

    async fn generate_until(
        &self,
        job: &PreparedGeneration,
        cancel: &CancellationToken,
    ) -> Result<Generation> {
        let suite_path = job.path.to_string_lossy();
        let connected = cancel.run_until_cancelled(self.actor(&job.generator, &suite_path)).await;
        let cancelled = || Error::new(ErrorCode::Cancelled, "generating was cancelled");
        let asker = Asker { app: self, job, generator: connected.ok_or_else(cancelled)??, cancel };

        let mut stock = Stock::read(&job.text, &job.brand, &job.request);
        let mut shortfalls = Vec::new();
        for stage in [GenerationStage::Personas, GenerationStage::Challenges] {
            let filled = asker.fill(stage, stock.orders(stage), stock.staying(stage)).await;
            shortfalls.extend(filled.iter().filter_map(|order| order.shortfall(stage)));
            filled.into_iter().for_each(|order| stock.take_in(order));
        }
        let edits = stock.edits();
        let (replaced_personas, replaced_challenges) = stock.replaced();
        let (personas, challenges) = stock.into_new();
        let failure = shortfalls.iter().find_map(|shortfall| shortfall.error.as_ref());
        if let Some(failure) = failure.filter(|_| challenges.is_empty() && replaced_challenges > 0)
        {
            let message =
                format!("no challenge was written, so the suite keeps those it has: {failure}");
            return Err(Error::new(ErrorCode::Model, message));
        }
        Ok(Generation {
            personas,
            challenges,
            replaced_personas,
            replaced_challenges,
            shortfalls,
            text: apply(&job.text, &edits)?,
            edits,
        })
    }
}

impl GenerationRequest {
    /// The same request, with names spelt as the brand spells them.
    fn fitted_to(&self, brand: &Brand) -> Result<Self> {
        let mut fitted = self.clone();
        if let Some(name) = &mut fitted.archetype {
            *name = known("archetype", name, brand.archetypes.iter().map(|it| &it.name))?;
        }
        if let Some(id) = &mut fitted.persona {
            if self.stage == Some(GenerationStage::Personas) || self.archetype.is_some() {
                let message = "a persona can only be given challenges; name its archetype alone \
                               to have personas written";
                return Err(Error::input(message));
            }
            *id = known("persona", id, brand.personas.iter().map(|it| &it.id))?;
            fitted.stage = Some(GenerationStage::Challenges);
        }
        if fitted.stage == Some(GenerationStage::Challenges)
            && !brand.personas.iter().any(|persona| fitted.covers(persona))
        {
            return Err(Error::input(
                "there are no personas yet to write challenges; generate them first",
            ));
        }
        Ok(fitted)
    }

    fn covers(&self, persona: &BrandPersona) -> bool {
        self.archetype.as_ref().is_none_or(|name| *name == persona.archetype)
            && self.persona.as_ref().is_none_or(|id| *id == persona.id)
    }
}

fn known<'a>(noun: &str, name: &str, all: impl Iterator<Item = &'a String>) -> Result<String> {
    let all: Vec<_> = all.map(String::as_str).collect();
    match all.iter().find(|known| known.to_lowercase() == name.trim().to_lowercase()) {
        Some(known) => Ok((*known).to_owned()),
        None if all.is_empty() => Err(Error::input(format!("the brand has no {noun}s yet"))),
        None => Err(Error::input(format!("no {noun} \"{name}\"; use one of {}", all.join(", ")))),
    }
}
