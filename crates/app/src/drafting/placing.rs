//! Puts what was drafted into a suite, whose own text stays as it is.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::{Value, json};
use ts_rs::TS;

use super::{DraftedItems, tidied};
use crate::destination::Recipient;
use crate::suites::{apply, as_template, items, keys};
use crate::{App, CaseDestination, Edit, Error, Result, SuiteFile};

/// How drafted items go into one suite's text.
#[derive(Debug, Clone, Serialize, TS)]
pub struct Placement {
    pub edits: Vec<Edit>,
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct SavedDrafting {
    pub suite: SuiteFile,
    pub notes: Vec<String>,
}

impl App {
    /// Adds the items, and the prompt if the chatbot is a model that has none. The personas take
    /// turns to play the cases, and a name that is taken gains a number.
    pub fn place_drafted(
        &self,
        text: &str,
        prompt: &str,
        kept: &DraftedItems,
    ) -> Result<Placement> {
        let document = rehearsal_suite::document(text).unwrap_or_default();
        let mut placement = Placement { edits: Vec::new(), notes: Vec::new() };
        self.place_prompt(&document, &tidied(prompt)?, &mut placement);

        // A persona with a built-in one's name would take its place in the other cases too.
        let built_in = self.built_in_personas().into_iter().map(|persona| persona.name);
        let mut taken = names(&document["personas"]).chain(built_in).collect();
        let mut personas = Vec::new();
        for (persona, number) in kept.personas.iter().zip(1..) {
            let name = filled(&persona.name, "the name of persona", number)?;
            let style = filled(&persona.style, "persona", number)?;
            personas.push(json!({ "name": free_name(name, &mut taken), "style": style }));
        }
        let mut players = personas.iter().cycle();
        let mut taken = names(&document["cases"]).collect();
        let mut cases = Vec::new();
        for (case, number) in kept.cases.iter().zip(1..) {
            let name = free_name(filled(&case.name, "the name of case", number)?, &mut taken);
            let mut case = json!({ "name": name, "user": filled(&case.user, "case", number)? });
            if let Some(player) = players.next() {
                case["persona"] = player["name"].clone();
            }
            cases.push(case);
        }
        let mut criteria = Vec::new();
        for (criterion, number) in kept.criteria.iter().zip(1..) {
            criteria.push(json!(filled(criterion, "criterion", number)?));
        }
        for (key, values) in [("personas", personas), ("criteria", criteria), ("cases", cases)] {
            if !values.is_empty() {
                placement.edits.push(Edit::Extend { path: keys(&[key]), values });
            }
        }
        Ok(placement)
    }

    /// The same for a suite on disk, which is created if it is not there.
    pub fn save_drafted(
        &self,
        to: &CaseDestination,
        prompt: &str,
        kept: &DraftedItems,
    ) -> Result<SavedDrafting> {
        let Recipient { path, name, existing } = to.read()?;
        let text = match &existing {
            Some(suite) => suite.text.clone(),
            None => {
                apply("version: 1\n", &[Edit::Set { path: keys(&["name"]), value: json!(name) }])?
            }
        };
        let Placement { edits, notes } = self.place_drafted(&text, prompt, kept)?;
        let text = apply(&text, &edits)?;
        let suite = match existing {
            Some(suite) => self.save_suite(&suite.path, &text, &suite.revision)?,
            None => self.save_new_suite(&name, &text, path)?,
        };
        Ok(SavedDrafting { suite, notes })
    }

    fn place_prompt(&self, document: &Value, prompt: &str, placement: &mut Placement) {
        let Placement { edits, notes } = placement;
        let (target, template) = (&document["target"], as_template(prompt));
        let system = target["system"].as_str().map(str::trim).filter(|it| !it.is_empty());
        let is_own = ["http", "websocket", "command"].iter().any(|kind| !target[kind].is_null());
        if system == Some(prompt) || system == Some(template.as_str()) {
            return;
        }
        // A brand builds a prompt of its own.
        if is_own || system.is_some() || !document["brand"].is_null() {
            notes.push("The suite's chatbot keeps the instructions that it has.".to_owned());
            return;
        }
        let set = |path: &[&str], value: Value| Edit::Set { path: keys(path), value };
        if target.is_null() {
            let model = self.default_local_model().to_string();
            notes.push(format!("The suite's chatbot is {model}. Put your own in its place."));
            edits.push(set(&["target"], json!({ "model": model })));
        } else if target.is_string() {
            edits.push(set(&["target"], json!({ "model": target })));
        }
        edits.push(set(&["target", "system"], template.into()));
    }
}

fn filled<'a>(text: &'a str, what: &str, number: u32) -> Result<&'a str> {
    let empty = || Error::input(format!("{what} {number} is empty; write it, or leave it out"));
    Some(text.trim()).filter(|text| !text.is_empty()).ok_or_else(empty)
}

fn names(list: &Value) -> impl Iterator<Item = String> {
    items(list).iter().filter_map(|item| Some(item["name"].as_str()?.trim().to_lowercase()))
}

fn free_name(name: &str, taken: &mut HashSet<String>) -> String {
    let numbered = (2..).map(|number| format!("{name} {number}"));
    let mut names = std::iter::once(name.to_owned()).chain(numbered);
    names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
}
