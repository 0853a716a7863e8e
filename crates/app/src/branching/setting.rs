//! Who a branch talks to, who plays its user, and what it is judged by.

use std::path::Path;

use rehearsal_core::{
    Case, Check, Conversation, ConversationId, Persona, Plan, Round, RunId, SuiteSetup, TargetSpec,
};
use rehearsal_suite::built_in_personas;
use serde_json::{Value, json};

use crate::suites::{apply, read_suite, with_only_a_blank_case};
use crate::{App, Choices, Edit, Error, ErrorCode, Result, files};

/// A check that makes a suite resolve its judge.
const PLACEHOLDER: &str = "The branch is judged.";

/// A stored conversation, and how it was played.
pub(super) struct Origin {
    pub conversation: Conversation,
    pub case: Case,
    pub run: RunId,
    pub setup: SuiteSetup,
    /// Without its cases.
    plan: Plan,
    /// Those that played the plan's cases.
    personas: Vec<Persona>,
    rounds: Vec<Round>,
    /// Its plan came in a file, so its path names nothing that the user chose.
    is_foreign: bool,
}

pub(super) struct Setting {
    /// Without cases. It has a judge and a simulator, whether or not they are needed.
    pub plan: Plan,
    /// The origin's case, with the chatbot's prompt and variables, and all of its checks.
    pub case: Case,
    /// The one that was asked for.
    pub persona: Option<Persona>,
    pub path: String,
    pub revision: String,
}

impl Origin {
    pub fn is_recorded(&self) -> bool {
        self.plan.target == TargetSpec::Recorded
    }

    pub fn persona_names(&self, suite: Option<&Path>) -> Vec<String> {
        let file = suite.or(self.file()).and_then(|path| read_suite(path).ok());
        let document = file.and_then(|it| rehearsal_suite::document(&it.text)).unwrap_or_default();
        let written = document["personas"].as_array().into_iter().flatten();
        let written = written.filter_map(|it| it["name"].as_str().map(|it| it.trim().to_owned()));
        let known = built_in_personas().into_iter().chain(self.personas.iter().cloned());
        let mut names = Vec::new();
        for name in known.map(|it| it.name).chain(written) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    /// The suite that it was played from, if that is still there.
    fn file(&self) -> Option<&Path> {
        let path = Path::new(&self.setup.path);
        (!self.is_recorded() && !self.is_foreign && path.is_file()).then_some(path)
    }
}

impl App {
    pub(super) fn origin(&self, id: &ConversationId) -> Result<Origin> {
        let store = self.store();
        let (conversation, run) = (store.conversation(id)?, store.run_of(id)?);
        let at = conversation.trial.suite_index as usize;
        let lost = || Error::new(ErrorCode::NotFound, format!("run {} has lost its plan", run.id));
        let mut plan = store.plans(&run.id)?.into_iter().nth(at).ok_or_else(lost)?;
        let cases = std::mem::take(&mut plan.cases);
        let case = cases.get(conversation.trial.case_index as usize).cloned().ok_or_else(lost)?;
        let mut personas: Vec<Persona> = Vec::new();
        for user in cases.into_iter().filter_map(|case| case.user) {
            if personas.iter().all(|known| known.name != user.persona.name) {
                personas.push(user.persona);
            }
        }
        Ok(Origin {
            setup: run.suites.get(at).cloned().ok_or_else(lost)?,
            rounds: store.rounds(&run.id)?,
            is_foreign: store.has_foreign_plans(&run.id)?,
            run: run.id.clone(),
            conversation,
            case,
            plan,
            personas,
        })
    }

    pub(super) async fn branch_setting(
        &self,
        origin: &Origin,
        suite: Option<&Path>,
        persona: Option<&str>,
    ) -> Result<Setting> {
        let mut setting = Setting {
            plan: origin.plan.clone(),
            case: origin.case.clone(),
            persona: None,
            path: origin.setup.path.clone(),
            revision: origin.setup.revision.clone(),
        };
        let name = persona.map(|name| known_name(origin, suite, name)).transpose()?;
        let name = name.as_deref();
        let mut checks: Vec<_> = origin.rounds.iter().flat_map(|it| it.checks.clone()).collect();
        let is_whole = |it: &&Round| !it.only_errors && it.only_criteria.is_empty();
        let mut rounds = origin.rounds.iter().rev().filter(is_whole);
        let judge = rounds.find_map(|it| it.judges.first()).or(origin.plan.judge.as_ref()).cloned();

        if let Some(path) = suite {
            let played = origin.personas.iter().find(|it| Some(it.name.as_str()) == name);
            let sought = name.filter(|_| played.is_none());
            let (plan, case, revision) = self.lend_suite(path, &origin.case, sought).await?;
            (setting.plan, setting.revision) = (plan, revision);
            setting.path = files::absolute_name(path)?;
            (setting.case.system, setting.case.variables) = (case.system, case.variables);
            setting.persona = played.cloned().or(sought.and(case.user).map(|user| user.persona));
            checks.extend(case.checks);
        } else if origin.is_recorded() {
            return Err(Error::input(format!(
                "conversation {} was recorded elsewhere, so it has no chatbot to talk to; name a \
                 suite whose chatbot to use (command line: `--suite`)",
                origin.conversation.trial.id
            )));
        } else if let Some(name) = name {
            self.cast_persona(origin, name, &mut setting).await?;
        }

        for check in checks {
            if !setting.case.checks.contains(&check) {
                setting.case.checks.push(check);
            }
        }
        // Only the judge that graded the original makes the two verdicts comparable.
        setting.plan.judge = judge.or(setting.plan.judge.take());
        let defaults = self.default_models()?;
        setting.plan.judge.get_or_insert(defaults.judge.into());
        setting.plan.simulator.get_or_insert(defaults.simulator);
        Ok(setting)
    }

    /// The run's own persona comes first, then that of its suite's file, then a built-in one.
    async fn cast_persona(&self, origin: &Origin, name: &str, setting: &mut Setting) -> Result<()> {
        setting.persona = origin.personas.iter().find(|it| it.name == name).cloned();
        let built_in = built_in_personas().into_iter().find(|it| it.name == name);
        if let Some(path) = origin.file().filter(|_| setting.persona.is_none()) {
            let (plan, case, _) = self.lend_suite(path, &origin.case, Some(name)).await?;
            setting.plan.simulator = setting.plan.simulator.take().or(plan.simulator);
            setting.persona = case.user.map(|user| user.persona);
        }
        let typing = origin.personas.first().and_then(|it| it.typing.clone());
        setting.persona = setting.persona.take().or(built_in.map(|it| Persona { typing, ..it }));
        Ok(())
    }

    /// A suite's roles, what it gives to every case, and its revision.
    async fn lend_suite(
        &self,
        path: &Path,
        original: &Case,
        persona: Option<&str>,
    ) -> Result<(Plan, Case, String)> {
        let file = read_suite(path)?;
        let set = |key: &str, value: Value| Edit::Set {
            path: vec!["cases".into(), 0.into(), key.into()],
            value,
        };
        let choices = Choices::default();
        let Ok(blank) = with_only_a_blank_case(&file.text) else {
            // This names the mistake and its line.
            self.plan_of(path, &file.text, &choices).await?;
            return Err(Error::input(format!("{} is not a suite", path.display())));
        };
        let persona = persona.map_or_else(|| json!(built_in_personas()[0].name), Value::from);
        let text =
            apply(&blank, &[set("persona", persona), set("expected_outcome", PLACEHOLDER.into())])?;
        let mut resolved = self.plan_of(path, &text, &choices).await;
        if resolved.is_err() && !original.variables.is_empty() {
            // The prompt may need a variable that only cases give.
            let text = apply(&text, &[set("variables", json!(original.variables))])?;
            resolved = self.plan_of(path, &text, &choices).await;
        }
        let (mut plan, _) = resolved?;
        let mut case = std::mem::take(&mut plan.cases).into_iter().next().unwrap_or_default();
        case.checks
            .retain(|it| !matches!(it, Check::ExpectedOutcome { text } if text == PLACEHOLDER));
        for (name, value) in &original.variables {
            case.variables.entry(name.clone()).or_insert_with(|| value.clone());
        }
        Ok((plan, case, file.revision))
    }
}

/// The persona's name as it is spelt where it is described.
fn known_name(origin: &Origin, suite: Option<&Path>, name: &str) -> Result<String> {
    let names = origin.persona_names(suite);
    let found = names.iter().find(|known| known.to_lowercase() == name.trim().to_lowercase());
    found.cloned().ok_or_else(|| {
        let some: Vec<_> = names.iter().take(12).map(String::as_str).collect();
        Error::input(format!(
            "there is no persona \"{name}\"; describe it under the suite's \"personas\", or use one of {}",
            some.join(", ")
        ))
    })
}
