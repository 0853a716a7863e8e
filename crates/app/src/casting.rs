//! Who plays each role, and with what instructions.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use rehearsal_core::worker::LocalModel;
use rehearsal_core::{
    ConversationId, ModelSpec, Plan, Programs, Provider, Target, TargetSpec, ToolBacking,
};
use rehearsal_eval::{Actor, Cast, ModelTarget};
use serde::Serialize;
use ts_rs::TS;

use crate::examples::example_text;
use crate::preparation::models_of;
use crate::{App, Choices, Error, Result, files};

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

    pub(crate) async fn cast(&self, plan: &Plan, suite_path: &str) -> Result<Cast> {
        Ok(Cast {
            target: self.target(plan, suite_path).await?,
            simulator: self.optional_actor(plan.simulator.as_ref(), suite_path).await?,
            judge: self.optional_actor(plan.judge.as_ref(), suite_path).await?,
            generator: self.optional_actor(rewriter(plan), suite_path).await?,
            programs: programs(suite_path),
        })
    }

    pub(crate) async fn target(&self, plan: &Plan, suite_path: &str) -> Result<Box<dyn Target>> {
        let TargetSpec::Model { model, tools } = &plan.target else {
            return Err(Error::input("recorded conversations have no chatbot to talk to"));
        };
        let actor = self.actor(model, suite_path).await?;
        let mut tool_models = HashMap::new();
        for tool in &tools.own {
            if let ToolBacking::Model { model: Some(spec), .. } = &tool.backing {
                let name = tool.description.name.clone();
                tool_models.insert(name, self.actor(spec, suite_path).await?);
            }
        }
        Ok(Box::new(ModelTarget::new(actor, tools.clone(), tool_models, programs(suite_path))))
    }

    /// Connects one role of the suite at `suite_path`.
    pub(crate) async fn actor(&self, spec: &ModelSpec, suite_path: &str) -> Result<Actor> {
        let environment = self.environment(Some(files::folder_of(Path::new(suite_path))))?;
        let model = self.connect(spec, &environment, &self.network()).await?;
        Ok(Actor { model, spec: spec.clone() })
    }

    async fn optional_actor(&self, spec: Option<&ModelSpec>, path: &str) -> Result<Option<Actor>> {
        let Some(spec) = spec else { return Ok(None) };
        self.actor(spec, path).await.map(Some)
    }
}

/// The generator, if a run needs it. A brand's challenges were written beforehand.
pub(crate) fn rewriter(plan: &Plan) -> Option<&ModelSpec> {
    let mut augmenters = plan.cases.iter().filter_map(|case| case.augmenter.as_ref());
    plan.generator.as_ref().filter(|_| augmenters.any(|augmenter| augmenter.needs_generator()))
}

pub(crate) fn programs(suite_path: &str) -> Arc<dyn Programs> {
    rehearsal_connect::programs(files::folder_of(Path::new(suite_path)))
}
