//! A promptfoo config as a suite, with a list of what has no counterpart in one.

mod assertions;
mod cases;
mod prompts;
mod providers;

use minijinja::Environment;
use serde::Serialize;
use serde_json::{Value, json};
use ts_rs::TS;

use crate::resolve::of_yaml;
use crate::{Edit, apply};

/// The keys that are read. Any other is listed as left out.
const READ: [&str; 9] = [
    "$schema",
    "description",
    "providers",
    "targets",
    "prompts",
    "tests",
    "scenarios",
    "defaultTest",
    "evaluateOptions",
];

#[derive(Debug, Clone, PartialEq)]
pub struct Converted {
    pub name: String,
    pub text: String,
    pub cases: usize,
    pub left_out: Vec<Unconverted>,
}

/// Something of a config that did not carry over, or that came to mean something else.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct Unconverted {
    pub what: String,
    /// Where the config first has it, such as `test 3`.
    pub place: String,
    pub times: usize,
}

/// A file that a config refers to.
pub enum Referred {
    Text(String),
    /// An object for each row of a table, or line of JSONL.
    Rows(Vec<Value>),
}

/// Reads a file by its path relative to the config.
pub type Loader<'a> = &'a dyn Fn(&str) -> Result<Referred, String>;

/// `name` is the suite's if the config has no description, and `model` its chatbot if none of the
/// providers carries over.
pub fn from_promptfoo(
    config: &str,
    name: &str,
    model: &str,
    load: Loader<'_>,
) -> Result<Converted, String> {
    let config = data(config)?;
    if !["prompts", "tests", "providers", "targets"].iter().any(|key| config.get(key).is_some()) {
        return Err(
            "it has no \"prompts\", \"providers\" or \"tests\", so it is no promptfoo config"
                .into(),
        );
    }
    let mut converter = Converter { load, templates: prompts::environment(), left_out: Vec::new() };
    converter.leave_out_other_keys(&config, &READ, "the config");

    let name =
        text(&config["description"]).map_or(name.to_owned(), |it| rehearsal_core::preview(&it));
    let mut suite = json!({ "name": name });
    let prompt = converter.choose_prompts(&config["prompts"]);
    let providers =
        if config["targets"].is_null() { &config["providers"] } else { &config["targets"] };
    converter.set_targets(&mut suite, providers, &prompt.systems, model);
    converter.set_options(&mut suite, &config["evaluateOptions"]);
    let cases = converter.set_cases(&mut suite, &config, &prompt)?;

    let mut written = "# Converted from a promptfoo config.\nversion: 1\n".to_owned();
    for (key, value) in suite.as_object().into_iter().flatten() {
        let edit = Edit::Set { path: vec![key.as_str().into()], value: value.clone() };
        written = apply(&written, &edit)
            .map_err(|problem| format!("its \"{key}\" cannot be written as a suite: {problem}"))?;
    }
    Ok(Converted { name, text: written, cases, left_out: converter.left_out })
}

struct Converter<'a> {
    load: Loader<'a>,
    templates: Environment<'static>,
    left_out: Vec<Unconverted>,
}

impl Converter<'_> {
    fn leave_out(&mut self, place: &str, what: impl Into<String>) {
        // Past this many kinds, nobody reads on.
        const MOST_KINDS: usize = 200;
        let full = self.left_out.len() >= MOST_KINDS;
        let what =
            if full { "More was left out than can be listed.".to_owned() } else { what.into() };
        match self.left_out.iter_mut().find(|known| known.what == what) {
            Some(known) => known.times += 1,
            None => self.left_out.push(Unconverted { what, place: place.to_owned(), times: 1 }),
        }
    }

    fn leave_out_other_keys(&mut self, map: &Value, read: &[&str], place: &str) {
        let blanks = [Value::Null, json!({}), json!([])];
        let entries = map.as_object().into_iter().flatten().filter(|(_, it)| !blanks.contains(it));
        for (key, _) in entries.filter(|(key, _)| !read.contains(&key.as_str())) {
            let key = rehearsal_core::preview(key);
            self.leave_out(place, format!("\"{key}\" has no counterpart in a suite."));
        }
    }

    fn set_options(&mut self, suite: &mut Value, options: &Value) {
        for (theirs, ours) in [("repeat", "trials"), ("maxConcurrency", "concurrency")] {
            if options[theirs].is_u64() {
                suite[ours] = options[theirs].clone();
            }
        }
        if options["cache"] == false {
            suite["cache"] = "off".into();
        }
        let read = ["repeat", "maxConcurrency", "cache", "showProgressBar"];
        self.leave_out_other_keys(options, &read, "evaluateOptions");
    }

    /// The contents of a file, unless it is a program or cannot be read, which is then listed.
    fn read(&mut self, path: &str, place: &str) -> Option<Referred> {
        let path = path.trim_start_matches("file://");
        let file = path.split(':').next().unwrap_or(path);
        let is_program =
            [".js", ".cjs", ".mjs", ".ts", ".py", ".rb", ".sh"].iter().any(|it| file.ends_with(it));
        let read = match path {
            _ if path.contains("://") => Err("it is not on this computer".to_owned()),
            _ if is_program => Err("it is a program".to_owned()),
            _ if path.contains('*') => Err("it is a pattern; name each file".to_owned()),
            _ => (self.load)(path),
        };
        let shown = rehearsal_core::preview(path.split('?').next().unwrap_or(path));
        read.inspect_err(|why| self.leave_out(place, format!("\"{shown}\" was not read: {why}.")))
            .ok()
    }

    fn read_data(&mut self, path: &str, place: &str) -> Option<Value> {
        match self.read(path, place)? {
            Referred::Rows(rows) => Some(rows.into()),
            Referred::Text(text) => {
                let report = |why: &String| {
                    self.leave_out(place, format!("\"{path}\" was not read: {why}."))
                };
                data(&text).inspect_err(report).ok()
            }
        }
    }

    /// A value, or what the file that it names holds.
    fn inlined(&mut self, value: &Value, place: &str) -> Option<Value> {
        match value.as_str().filter(|text| text.starts_with("file://")) {
            Some(path) if is_data_file(path) => self.read_data(path, place),
            Some(path) => Some(match self.read(path, place)? {
                Referred::Text(text) => text.trim().into(),
                Referred::Rows(rows) => rows.into(),
            }),
            None => Some(value.clone()),
        }
    }
}

fn is_data_file(path: &str) -> bool {
    [".yaml", ".yml", ".json"].iter().any(|ending| path.ends_with(ending))
}

fn data(text: &str) -> Result<Value, String> {
    let read = serde_json::from_str(text).or_else(|_| of_yaml(text));
    read.map_err(|(line, problem)| format!("line {line}: {problem}"))
}

/// A lone value is a list of one.
fn items(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        one => std::slice::from_ref(one),
    }
}

/// A word, a number or a text that is not blank.
fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()).filter(|text| !text.trim().is_empty()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}
