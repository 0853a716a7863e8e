//! Connects the models, chatbot and programs of one suite, once for all of its trials.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rehearsal_connect::{Environment, Network};
use rehearsal_core::{
    Caching, JudgeSpec, Model, ModelSpec, Plan, Programs, Provider, Target, TargetSpec, ToolBacking,
};
use rehearsal_eval::{Actor, Cast, Jury, ModelTarget};

use crate::cache::Cached;
use crate::casting::{rewriter, target_name};
use crate::meter::{Account, Meter, Metered};
use crate::taught::require_weights;
use crate::teaching::{Keeps, Remembering};
use crate::{App, Error, Result, files};

pub(crate) struct Troupe {
    app: App,
    folder: PathBuf,
    environment: Environment,
    network: Network,
    /// Outside a run, calls are neither counted nor cached.
    meter: Option<Arc<Meter>>,
    cache_mark: i64,
    connected: Vec<(Actor, Option<Account>)>,
}

impl App {
    /// For the suite at `suite_path`, from whose folder keys are looked up and programs started.
    pub(crate) fn troupe(&self, suite_path: &str, meter: Option<&Arc<Meter>>) -> Result<Troupe> {
        let folder = files::folder_of(Path::new(suite_path));
        Ok(Troupe {
            app: self.clone(),
            folder: folder.to_owned(),
            environment: self.environment(Some(folder))?,
            network: meter.map_or_else(|| self.network(), |meter| Ok(meter.network.clone()))?,
            meter: meter.cloned(),
            cache_mark: self.store().cache_mark()?,
            connected: Vec::new(),
        })
    }

    /// Connects one role of the suite at `suite_path`, outside any run.
    pub(crate) async fn actor(&self, spec: &ModelSpec, suite_path: &str) -> Result<Actor> {
        self.troupe(suite_path, None)?.actor(spec, None).await
    }
}

impl Troupe {
    /// Who plays the trials that have this number.
    pub async fn cast(&mut self, plan: &Plan, trial: u32) -> Result<Cast> {
        let testers = (plan.caching != Caching::Off).then_some(trial);
        Ok(Cast {
            target: self.target(plan, testers.filter(|_| plan.caching == Caching::All)).await?,
            simulator: self.optional_actor(plan.simulator.as_ref(), testers).await?,
            judge: self.optional_jury(plan.judge.as_ref(), testers).await?,
            generator: self.optional_actor(rewriter(plan), testers).await?,
            programs: self.programs(),
        })
    }

    /// With `cached_as`, a trial's number, a chatbot that is a model may be replayed.
    pub async fn target(&mut self, plan: &Plan, cached_as: Option<u32>) -> Result<Box<dyn Target>> {
        let (model, tools) = match &plan.target {
            TargetSpec::Model { model, tools } => (model, tools),
            TargetSpec::Recorded => {
                return Err(Error::input("recorded conversations have no chatbot to talk to"));
            }
            remote => return self.remote_target(remote),
        };
        let actor = self.actor(model, cached_as).await?;
        let mut tool_models = HashMap::new();
        for tool in &tools.own {
            if let ToolBacking::Model { model: Some(spec), .. } = &tool.backing {
                tool_models
                    .insert(tool.description.name.clone(), self.actor(spec, cached_as).await?);
            }
        }
        Ok(Box::new(ModelTarget::new(actor, tools.clone(), tool_models, self.programs())))
    }

    pub async fn actor(&mut self, spec: &ModelSpec, cached_as: Option<u32>) -> Result<Actor> {
        let index = match self.connected.iter().position(|(known, _)| known.spec == *spec) {
            Some(index) => index,
            None => {
                let connected = self.connect(spec).await?;
                self.connected.push(connected);
                self.connected.len() - 1
            }
        };
        let (mut actor, account) = self.connected[index].clone();
        if let Some((trial, account)) = cached_as.zip(account) {
            actor.model = Arc::new(Cached::new(actor.model, account, trial, self.cache_mark));
        }
        Ok(actor)
    }

    pub fn programs(&self) -> Arc<dyn Programs> {
        rehearsal_connect::programs(&self.folder, &self.environment)
    }

    /// Connecting sends nothing, so a second judge that is never needed is never called.
    pub async fn optional_jury(
        &mut self,
        spec: Option<&JudgeSpec>,
        cached_as: Option<u32>,
    ) -> Result<Option<Jury>> {
        let Some(spec) = spec else { return Ok(None) };
        let mut members = Vec::new();
        for member in spec.members() {
            members.push(self.actor(member, cached_as).await?);
        }
        Ok(Some(Jury { spec: spec.clone(), members }))
    }

    async fn optional_actor(
        &mut self,
        spec: Option<&ModelSpec>,
        cached_as: Option<u32>,
    ) -> Result<Option<Actor>> {
        let Some(spec) = spec else { return Ok(None) };
        self.actor(spec, cached_as).await.map(Some)
    }

    async fn connect(&self, spec: &ModelSpec) -> Result<(Actor, Option<Account>)> {
        let Self { app, folder, environment, network, .. } = self;
        let mut taught = None;
        let (mut model, on_this_computer) = match spec.provider {
            Provider::Local => (app.local_model(&spec.name, network).await?, true),
            Provider::Taught => {
                let judge = &taught.insert(Arc::new(app.taught_judge(&spec.name)?)).judge;
                let model = app.local_model(&judge.model, network).await?;
                require_weights(&spec.name, judge, &model.fingerprint())?;
                let remembering = Remembering { app: app.clone(), model, keeps: Keeps::Nothing };
                (Arc::new(remembering) as Arc<dyn Model>, true)
            }
            Provider::Command => {
                (rehearsal_connect::command_model(spec, folder, environment)?, true)
            }
            _ => (
                rehearsal_connect::hosted_model(spec, environment, network)?,
                rehearsal_connect::destination(spec, environment)?.loopback,
            ),
        };
        let mut account = None;
        if let Some(meter) = self.meter.clone() {
            let (name, rate) = (spec.to_string(), app.rate(spec, on_this_computer)?);
            let account = account.insert(Account { meter, name, rate, is_model: true }).clone();
            model = Arc::new(Metered { inner: model, account });
        }
        Ok((Actor { model, spec: spec.clone(), taught }, account))
    }

    fn remote_target(&self, spec: &TargetSpec) -> Result<Box<dyn Target>> {
        let inner =
            rehearsal_connect::remote_target(spec, &self.folder, &self.environment, &self.network)?;
        let Some(meter) = self.meter.clone() else { return Ok(inner) };
        let account = Account { meter, name: target_name(spec), rate: None, is_model: false };
        Ok(Box::new(Metered { inner, account }))
    }
}
