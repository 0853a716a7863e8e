//! Puts what was learnt into a suite, whose own text stays as it is.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::{Value, json};
use ts_rs::TS;

use super::{Proposals, ProposedPersona, ProposedScenario};
use crate::destination::Recipient;
use crate::suites::{apply, items, keys};
use crate::{App, CaseDestination, Choices, Edit, Error, Result, Severity, Step, SuiteFile};

#[derive(Debug, Clone, Serialize, TS)]
pub struct SavedLearning {
    pub suite: SuiteFile,
    /// The names of those that were added.
    pub personas: Vec<String>,
    pub cases: Vec<String>,
    pub notes: Vec<String>,
}

impl App {
    /// Replaces the suite's `typing`, and adds the personas and cases whose names it lacks.
    pub fn save_learnt(
        &self,
        to: &CaseDestination,
        proposals: &Proposals,
    ) -> Result<SavedLearning> {
        let Recipient { path: file, name, existing } = to.read()?;
        let mut notes = Vec::new();
        let text = match &existing {
            Some(suite) => suite.text.clone(),
            None => self.suite_to_learn_into(&name, &mut notes)?,
        };
        let document = rehearsal_suite::document(&text).unwrap_or_default();
        if !document["typing"].is_null() {
            notes.push("The suite's earlier typing was replaced.".to_owned());
        }
        let personas = proposals.personas.iter().map(persona);
        let personas = newcomers(&document["personas"], personas, "persona", &mut notes);
        let worded = proposals.scenarios.iter().filter(|it| !it.brief.trim().is_empty());
        let cases = worded.map(|it| case(it, &proposals.personas));
        let cases = newcomers(&document["cases"], cases, "case", &mut notes);
        let (persona_names, case_names) = (names(&personas), names(&cases));
        if existing.is_none() && cases.is_empty() {
            notes.push("It has no cases yet; add one with a simulated user.".to_owned());
        }
        let edits = [
            Edit::Set { path: keys(&["typing"]), value: json!(proposals.typing) },
            Edit::Extend { path: keys(&["personas"]), values: personas },
            Edit::Extend { path: keys(&["cases"]), values: cases },
        ];
        let text = apply(&text, &edits)?;

        // The suite's own mistakes are its author's to mend, and hold nothing up.
        let place = file.clone().unwrap_or_else(|| self.config().home.join("suites/new.yaml"));
        let is_ours = |path: &[Step]| match path {
            [Step::Key(key), ..] if key == "typing" => true,
            [Step::Key(key), Step::Index(index), ..] if key == "personas" || key == "cases" => {
                *index >= items(&document[key]).len()
            }
            _ => false,
        };
        let problems = self.resolve_text(&place, &text, &Choices::default())?.diagnostics;
        if let Some(problem) =
            problems.iter().find(|it| it.severity == Severity::Error && is_ours(&it.path))
        {
            return Err(Error::input(format!("nothing was saved: {}", problem.message)));
        }
        let suite = match existing {
            Some(suite) => {
                self.save_suite(&place, &text, &suite.revision)?;
                self.open_suite(&place)?
            }
            None => self.save_new_suite(&name, &text, file)?,
        };
        Ok(SavedLearning { suite, personas: persona_names, cases: case_names, notes })
    }

    fn suite_to_learn_into(&self, name: &str, notes: &mut Vec<String>) -> Result<String> {
        let model = self.default_local_model().to_string();
        notes.push(format!(
            "The new suite's chatbot is {model}, and its only check is whether users reach their \
             goal. Put in your own chatbot and criteria."
        ));
        let set = |key: &str, value: Value| Edit::Set { path: keys(&[key]), value };
        let edits = [
            set("name", name.into()),
            set("target", json!({ "model": model })),
            set("checks", json!(["goal_achievement"])),
        ];
        apply("version: 1\n", &edits)
    }
}

fn persona(proposed: &ProposedPersona) -> Value {
    let mut persona = json!({ "name": proposed.name, "goal": "Get what you came for." });
    if !proposed.traits.is_empty() {
        persona["traits"] = json!(proposed.traits);
    }
    if let Some(language) = &proposed.language {
        persona["language"] = json!(language);
    }
    persona
}

/// A scenario whose own personas were turned down takes the first that was kept.
fn case(scenario: &ProposedScenario, kept: &[ProposedPersona]) -> Value {
    let mut case = json!({ "name": scenario.name.trim(), "user": scenario.brief.trim() });
    let kept = || kept.iter().map(|persona| &persona.name);
    let mut personas = Vec::from_iter(kept().filter(|name| scenario.personas.contains(name)));
    if personas.is_empty() {
        personas.extend(kept().next());
    }
    if !personas.is_empty() {
        case["persona"] = json!(personas);
    }
    case
}

/// Those whose names are free, so that learning twice doubles nothing.
fn newcomers(
    present: &Value,
    proposed: impl Iterator<Item = Value>,
    noun: &str,
    notes: &mut Vec<String>,
) -> Vec<Value> {
    let key = |item: &Value| item["name"].as_str().unwrap_or_default().trim().to_lowercase();
    let mut taken: HashSet<_> = items(present).iter().map(key).collect();
    let (new, known): (Vec<_>, Vec<_>) = proposed.partition(|item| taken.insert(key(item)));
    if !known.is_empty() {
        let names = names(&known).join(", ");
        notes.push(format!("The suite keeps the {noun} that it has for each of: {names}."));
    }
    new
}

fn names(items: &[Value]) -> Vec<String> {
    items.iter().filter_map(|item| item["name"].as_str()).map(str::to_owned).collect()
}
