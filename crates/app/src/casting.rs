//! Who plays each role, and with what instructions.

use std::path::Path;

use rehearsal_core::worker::LocalModel;
use rehearsal_core::{ConversationId, ModelSpec, Plan, Provider, TargetSpec};
use serde::Serialize;
use ts_rs::TS;

use crate::models::locate;
use crate::preparation::models_of;
use crate::{App, Choices, Event, Result};

/// The models that play the roles for which a suite names none.
#[derive(Debug, Clone, Serialize, TS)]
pub struct DefaultModels {
    pub simulator: ModelSpec,
    pub judge: ModelSpec,
}

impl App {
    pub fn default_models(&self) -> Result<DefaultModels> {
        let settings = self.settings()?;
        let or_default = |spec: Option<ModelSpec>| spec.unwrap_or_else(|| self.default_model());
        Ok(DefaultModels {
            simulator: or_default(settings.simulator()?),
            judge: or_default(settings.judge()?),
        })
    }

    /// Has a local model simulate and judge for the suites that name none.
    pub async fn set_default_model(&self, name: &str) -> Result<LocalModel> {
        let name = locate(name.strip_prefix("local:").unwrap_or(name), Path::new("."));
        let model = self.worker()?.describe(&name).await?;
        let spec = ModelSpec::new(Provider::Local, &model.name);
        self.change_settings(|settings| settings.make_default(&spec))?;
        self.emit(Event::ModelsChanged);
        Ok(LocalModel { default: true, ..model })
    }

    /// For work that must stay on this computer, or a chatbot that has yet to be chosen.
    pub(crate) fn default_local_model(&self) -> ModelSpec {
        let chosen = self.default_models().ok().map(|models| models.simulator);
        chosen.filter(|it| it.provider == Provider::Local).unwrap_or_else(|| self.default_model())
    }

    /// The local models that an example would run on, or nothing if it would use a hosted one too.
    pub async fn example_models(&self, id: &str) -> Result<Option<Vec<LocalModel>>> {
        let text = self.example_text(id)?;
        let resolved = self.resolve(Path::new(id), &text, &Choices::default()).await?;
        let Some(mut plan) = resolved.plan else { return Ok(None) };
        let mut models = Vec::new();
        for spec in models_of(&mut plan) {
            if spec.provider != Provider::Local {
                return Ok(None);
            }
            let model = self.obtainable_model(&spec.name).await?;
            if !models.contains(&model) {
                models.push(model);
            }
        }
        Ok(Some(models))
    }

    /// The instructions that the chatbot had in a stored conversation.
    pub fn system_prompt(&self, id: &ConversationId) -> Result<Option<String>> {
        let trial = self.store().conversation(id)?.trial;
        let plans = self.store().plans(&self.store().run_of(id)?.id)?;
        let plan = plans.get(trial.suite_index as usize);
        Ok(plan.and_then(|plan| plan.cases.get(trial.case_index as usize)?.system.clone()))
    }
}

/// The generator, if a run needs it. A brand's challenges were written beforehand.
pub(crate) fn rewriter(plan: &Plan) -> Option<&ModelSpec> {
    let mut augmenters = plan.cases.iter().filter_map(|case| case.augmenter.as_ref());
    plan.generator.as_ref().filter(|_| augmenters.any(|augmenter| augmenter.needs_generator()))
}

/// How reports name a chatbot. A URL's query is left out, for it is a template and can be long.
pub(crate) fn target_name(target: &TargetSpec) -> String {
    let address = |url: &str| url.split('?').next().unwrap_or(url).to_owned();
    match target {
        TargetSpec::Model { model, .. } => model.to_string(),
        TargetSpec::Http(http) => address(&http.request.url),
        TargetSpec::WebSocket(socket) => address(&socket.url),
        TargetSpec::Command(program) => program.command.join(" "),
        TargetSpec::Recorded => "recorded".to_owned(),
    }
}
