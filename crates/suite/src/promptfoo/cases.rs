//! Tests, as cases.

use std::collections::{BTreeSet, HashMap};

use rehearsal_core::{Role, preview};
use serde_json::{Map, Value, json};

use super::prompts::Prompts;
use super::{Converter, Referred, items, text};
use crate::limits::{MAX_SUITE_BYTES, too_large};
use crate::resolve::name_after;

/// What one test may become through lists of values. `docs/privacy.md` gives the same figure.
const MOST_COMBINATIONS: usize = 1000;
const READ: [&str; 5] = ["description", "vars", "assert", "options", "metadata"];
/// The variables that hold the user's message where no prompt says which does.
const MESSAGES: [&str; 6] = ["prompt", "message", "input", "question", "query", "text"];

type Variables = Map<String, Value>;

impl Converter<'_> {
    /// Returns how many there are.
    pub(super) fn set_cases(
        &mut self,
        suite: &mut Value,
        config: &Value,
        prompts: &Prompts,
    ) -> Result<usize, String> {
        let defaults = self.inlined(&config["defaultTest"], "defaultTest").unwrap_or_default();
        self.leave_out_other_keys(&defaults, &READ, "defaultTest");
        self.leave_out_other_keys(
            &defaults["options"],
            &["provider", "disableVarExpansion"],
            "defaultTest",
        );
        let judge = defaults["options"].get("provider");
        if let Some(judge) = judge.and_then(|judge| self.model(judge, "defaultTest")) {
            suite["judge"] = judge;
        }
        let shared_variables = self.variables(&defaults, "defaultTest");
        // An assertion that names a variable is a different one in each case.
        let is_template = |assertion: &Value| assertion.to_string().contains("{{");
        let (templated, shared): (Vec<_>, Vec<_>) =
            items(&defaults["assert"]).iter().cloned().partition(is_template);
        self.expectations(&shared, &Map::new(), "defaultTest").write(suite);

        let needed = self.variables_in(prompts, suite);
        let (mut cases, mut names, mut size) = (Vec::new(), HashMap::new(), 0);
        for (test, number) in self.all_tests(config)?.iter().zip(1..) {
            let place = format!("test {number}");
            self.leave_out_other_keys(test, &READ, &place);
            self.leave_out_other_keys(&test["options"], &["disableVarExpansion"], &place);
            let mut variables = shared_variables.clone();
            variables.extend(self.variables(test, &place));
            let assertions = [&templated[..], items(&test["assert"])].concat();
            let is_kept_whole =
                [test, &defaults].iter().any(|it| it["options"]["disableVarExpansion"] == true);
            let Some(combinations) = combinations(variables, is_kept_whole) else {
                self.leave_out(&place, format!("A test whose lists give over {MOST_COMBINATIONS} combinations was left out."));
                continue;
            };
            for variables in combinations {
                let mut case = match self.case(test, prompts, &variables, &needed) {
                    Ok(case) => case,
                    Err(why) => {
                        self.leave_out(&place, format!("A test was left out: {why}."));
                        continue;
                    }
                };
                let name = text(&case["name"]).unwrap_or_default();
                let uses = names.entry(name.clone()).and_modify(|uses| *uses += 1).or_insert(1);
                if *uses > 1 {
                    case["name"] = format!("{name} ({uses})").into();
                }
                self.expectations(&assertions, &variables, &place).write(&mut case);
                size += case.to_string().len();
                if size > MAX_SUITE_BYTES {
                    return Err(too_large());
                }
                cases.push(case);
            }
        }
        let count = cases.len();
        suite["cases"] = cases.into();
        Ok(count)
    }

    /// The variables that stay variables: those of the system prompts and of requests.
    fn variables_in(&self, prompts: &Prompts, suite: &Value) -> BTreeSet<String> {
        let targets = [&suite["target"]].into_iter().chain(items(&suite["variants"]));
        let requests = targets.filter_map(|target| target.get("http")).map(Value::to_string);
        let names = |source: String| {
            Some(self.templates.template_from_str(&source).ok()?.undeclared_variables(false))
        };
        let of_requests = requests.filter_map(names).flatten().filter(|name| name != "message");
        let of_prompts = prompts.systems.iter().flatten().cloned().filter_map(names).flatten();
        let mut needed: BTreeSet<_> = of_requests.chain(of_prompts).collect();
        needed.retain(|name| name != "env" && name != "range");
        needed
    }

    fn case(
        &self,
        test: &Value,
        prompts: &Prompts,
        variables: &Variables,
        needed: &BTreeSet<String>,
    ) -> Result<Value, String> {
        let fill = |(role, template): &(Role, String)| Ok((*role, self.fill(template, variables)?));
        let mut messages = prompts.messages.iter().map(fill).collect::<Result<Vec<_>, String>>()?;
        let named = MESSAGES.iter().find_map(|name| variables.get(*name));
        let only = variables.values().next().filter(|_| variables.len() == 1);
        let input = messages.pop().map(|(_, input)| input).or_else(|| text(named.or(only)?));
        let input =
            input.filter(|input| !input.trim().is_empty()).ok_or("it has no message to send")?;

        let name = text(&test["description"])
            .map_or_else(|| name_of(variables, &input), |it| preview(&it));
        let mut case = json!({ "name": name });
        if !needed.is_empty() {
            let value = |name: &String| variables.get(name).cloned().unwrap_or("".into());
            case["variables"] = needed.iter().map(|name| (name.clone(), value(name))).collect();
        }
        messages.retain(|(_, content)| !content.trim().is_empty());
        if !messages.is_empty() {
            let entry =
                |(role, content): &(Role, String)| json!({ "role": role, "content": content });
            case["history"] = messages.iter().map(entry).collect();
        }
        case["input"] = input.into();
        Ok(case)
    }

    fn variables(&mut self, test: &Value, place: &str) -> Variables {
        let mut variables = Map::new();
        for part in items(&test["vars"]) {
            let read = part.as_str().and_then(|path| self.read_data(path, place));
            for (name, value) in read.as_ref().unwrap_or(part).as_object().into_iter().flatten() {
                variables.extend(self.inlined(value, place).map(|value| (name.clone(), value)));
            }
        }
        variables
    }

    /// The tests, and those of each scenario with each of its sets of variables.
    fn all_tests(&mut self, config: &Value) -> Result<Vec<Value>, String> {
        let mut tests = self.tests(&config["tests"]);
        let mut size = 0;
        for scenario in self.tests(&config["scenarios"]) {
            let own = self.tests(&scenario["tests"]);
            for setting in self.tests(&scenario["config"]) {
                for test in &own {
                    let mut test = test.clone();
                    for key in ["vars", "assert"] {
                        test[key] = [items(&setting[key]), items(&test[key])].concat().into();
                    }
                    size += test.to_string().len();
                    if size > MAX_SUITE_BYTES {
                        return Err(too_large());
                    }
                    tests.push(test);
                }
            }
        }
        // With no tests, promptfoo sends the prompt as it is.
        let has_none = config["tests"].is_null() && config["scenarios"].is_null();
        Ok(if has_none { vec![json!({})] } else { tests })
    }

    /// The maps of a list, with those of the files that it names.
    fn tests(&mut self, listed: &Value) -> Vec<Value> {
        let mut tests = Vec::new();
        for item in items(listed) {
            let Some(path) = item.as_str().or(item["path"].as_str()) else {
                tests.push(item.clone());
                continue;
            };
            let is_table =
                [".csv", ".tsv", ".xlsx"].iter().any(|it| path.to_lowercase().contains(it));
            if !is_table {
                tests.extend_from_slice(items(
                    &self.read_data(path, "the tests").unwrap_or_default(),
                ));
            } else if let Some(Referred::Rows(rows)) = self.read(path, "the tests") {
                tests.extend(rows.iter().filter_map(Value::as_object).map(of_row));
            }
        }
        if tests.iter().any(|test| !test.is_object()) {
            self.leave_out("the tests", "An item that is not a map of keys was left out.");
        }
        tests.retain(Value::is_object);
        tests
    }
}

/// The values tell cases apart better than the prompt that they all begin with.
fn name_of(variables: &Variables, input: &str) -> String {
    let values: Vec<_> = variables.values().filter_map(text).collect();
    if values.is_empty() { name_after(input) } else { name_after(&values.join(", ")) }
}

/// A variable that holds a list of texts gives a test for each of them.
fn combinations(variables: Variables, is_kept_whole: bool) -> Option<Vec<Variables>> {
    let mut all = vec![variables.clone()];
    for (name, value) in variables.iter().filter(|_| !is_kept_whole) {
        let Some(values) = value.as_array().filter(|it| it.first().is_some_and(Value::is_string))
        else {
            continue;
        };
        if all.len() * values.len() > MOST_COMBINATIONS {
            return None;
        }
        let with = |others: &Variables, value: &Value| {
            let mut one = others.clone();
            one.insert(name.clone(), value.clone());
            one
        };
        all.iter_mut().for_each(|one| one[name] = Value::Null);
        all = all.iter().flat_map(|others| values.iter().map(|it| with(others, it))).collect();
    }
    Some(all)
}

/// In a table, the columns that begin with two underscores are not variables.
fn of_row(row: &Map<String, Value>) -> Value {
    let mut test = json!({ "vars": {} });
    let mut assertions = Vec::new();
    for (column, cell) in row {
        match column.strip_prefix("__") {
            Some(key) if key.starts_with("expected") => {
                assertions.extend(text(cell).as_deref().map(assertion))
            }
            Some(key) if key.starts_with("metadata") || key == "metric" => {}
            Some("description") => test["description"] = cell.clone(),
            Some(_) => test[column] = cell.clone(),
            None => test["vars"][column] = cell.clone(),
        }
    }
    test["assert"] = assertions.into();
    test
}

/// Such as `icontains: refund` or `latency(500)`. A bare text is what the reply must equal.
fn assertion(cell: &str) -> Value {
    const WORDS: [&str; 20] = [
        "equals",
        "contains",
        "icontains",
        "regex",
        "similar",
        "latency",
        "cost",
        "javascript",
        "python",
        "factuality",
        "levenshtein",
        "webhook",
        "perplexity",
        "classifier",
        "moderation",
        "bleu",
        "is",
        "llm",
        "starts",
        "model",
    ];
    const HYPHENATED: [&str; 6] =
        ["answer-relevance", "context-", "g-eval", "rouge-", "word-count", "finish-reason"];
    let (head, value) = cell.split_once(':').unwrap_or((cell, ""));
    let (kind, threshold) = head.trim_end_matches(')').split_once('(').unwrap_or((head, ""));
    let kind = match kind {
        "grade" => "llm-rubric",
        "fn" | "eval" | "file" => "javascript",
        other => other,
    };
    let plain = kind.trim_start_matches("not-");
    let is_kind = WORDS.contains(&plain.split('-').next().unwrap_or(plain))
        || HYPHENATED.iter().any(|start| plain.starts_with(start));
    if !is_kind || kind.contains(' ') {
        return json!({ "type": "equals", "value": cell });
    }
    let mut assertion = json!({ "type": kind, "value": text(&value.trim().into()) });
    if let Ok(threshold) = threshold.parse::<f64>() {
        assertion["threshold"] = threshold.into();
    }
    assertion
}
