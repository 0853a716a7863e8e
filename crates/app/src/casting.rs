//! Who plays, and with what instructions, where a screen must say so outside a forecast.

use std::path::Path;

use rehearsal_core::worker::LocalModel;
use rehearsal_core::{ConversationId, ModelSpec, Provider};
use serde::Serialize;
use ts_rs::TS;

use crate::examples::example_text;
use crate::{App, Choices, Result};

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

    /// The local models that an example would run on, or nothing if it would use a hosted one too.
    pub async fn example_models(&self, id: &str) -> Result<Option<Vec<LocalModel>>> {
        let resolved = self.resolve(Path::new(id), example_text(id)?, &Choices::default()).await?;
        let Some(plan) = resolved.plan else { return Ok(None) };
        let rehearsal_core::TargetSpec::Model { model: target } = plan.target;
        let mut models = Vec::new();
        for spec in [Some(target), plan.simulator, plan.judge].into_iter().flatten() {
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
