//! Assertions, as criteria and checks.

use regex::{Regex, escape};
use rehearsal_core::preview;
use serde_json::{Map, Value, json};

use super::{Converter, items, text};
use crate::resolve::agreement_with;

const MOST_NESTED_SETS: usize = 8;

#[derive(Default)]
pub(super) struct Expectations {
    criteria: Vec<Value>,
    checks: Vec<Value>,
}

impl Expectations {
    pub fn write(self, owner: &mut Value) {
        for (key, list) in [("criteria", self.criteria), ("checks", self.checks)] {
            if !list.is_empty() {
                owner[key] = list.into();
            }
        }
    }
}

enum Expectation {
    Criterion(String),
    Check(Value),
}

impl Converter<'_> {
    pub(super) fn expectations(
        &mut self,
        assertions: &[Value],
        variables: &Map<String, Value>,
        place: &str,
    ) -> Expectations {
        let mut found = Expectations::default();
        for assertion in self.unpacked(assertions, MOST_NESTED_SETS, place) {
            for expectation in self.expectation(assertion, variables, place).unwrap_or_default() {
                let (list, item) = match expectation {
                    Expectation::Criterion(text) => (&mut found.criteria, text.into()),
                    Expectation::Check(check) => (&mut found.checks, check),
                };
                if !list.contains(&item) {
                    list.push(item);
                }
            }
        }
        found
    }

    /// A set of which all must pass is the same as its members.
    fn unpacked<'v>(
        &mut self,
        assertions: &'v [Value],
        depth: usize,
        place: &str,
    ) -> Vec<&'v Value> {
        let mut all = Vec::new();
        for assertion in assertions {
            if assertion["type"] != "assert-set" {
                all.push(assertion);
            } else if depth == 0 || assertion["threshold"].as_f64().is_some_and(|share| share < 1.0)
            {
                self.leave_out(
                    place,
                    "An assert-set of which only a share must pass was left out.",
                );
            } else {
                all.extend(self.unpacked(items(&assertion["assert"]), depth - 1, place));
            }
        }
        all
    }

    fn expectation(
        &mut self,
        assertion: &Value,
        variables: &Map<String, Value>,
        place: &str,
    ) -> Option<Vec<Expectation>> {
        let kind = text(&assertion["type"]).unwrap_or_else(|| "$ref".to_owned());
        let converted = match &assertion["value"] {
            _ if assertion["weight"] == 0 => Err("its weight of 0 lets it always pass".to_owned()),
            _ if assertion.get("transform").is_some() => {
                Err("it looks at a transformed reply".to_owned())
            }
            _ if ["javascript", "python", "ruby"].contains(&kind.trim_start_matches("not-")) => {
                Err("a \"command\" check can run your own program".to_owned())
            }
            value => {
                let value = self.inlined(value, place)?;
                self.filled(&value, variables).and_then(|value| convert(&kind, &value, assertion))
            }
        };
        let kind = preview(&kind);
        match &converted {
            Err(why) => self.leave_out(place, format!("The assertion \"{kind}\" was left out: {why}.")),
            Ok(_) if kind == "similar" => self.leave_out(place, "\"similar\" became a criterion for the judge, in place of a distance between embeddings."),
            Ok(_) if kind == "latency" => {}
            Ok(_) => self.leave_out_other_keys(assertion, &["type", "value", "metric"], place),
        }
        converted.ok()
    }

    fn filled(&self, value: &Value, variables: &Map<String, Value>) -> Result<Value, String> {
        match value {
            Value::String(template) => self.fill(template, variables).map(Value::from),
            Value::Array(items) => items.iter().map(|item| self.filled(item, variables)).collect(),
            other => Ok(other.clone()),
        }
    }
}

fn convert(kind: &str, value: &Value, assertion: &Value) -> Result<Vec<Expectation>, String> {
    let one = || text(value).ok_or_else(|| "it has no text as its value".to_owned());
    let many = || {
        let listed: Vec<_> = match value {
            Value::String(list) => {
                list.split(',').filter_map(|it| text(&it.trim().into())).collect()
            }
            other => items(other).iter().filter_map(text).collect(),
        };
        if listed.is_empty() { Err("it has no list as its value".to_owned()) } else { Ok(listed) }
    };
    let check = |check: Value| Ok(vec![Expectation::Check(check)]);
    let criterion = |text: String| Ok(vec![Expectation::Criterion(text.trim().to_owned())]);
    let pattern = |pattern: String| match Regex::new(&pattern) {
        Ok(_) => check(json!({ "regex": pattern })),
        Err(_) => Err("its pattern needs look-around or other syntax that suites lack".to_owned()),
    };
    let ignores_case = kind.trim_start_matches("not-").starts_with("icontains");
    let searches = |key: &str, texts: Vec<String>| {
        let settings = |text| {
            if ignores_case { json!(text) } else { json!({ "text": text, "ignore_case": false }) }
        };
        Ok(texts
            .into_iter()
            .map(|text| Expectation::Check(json!({ key: settings(text) })))
            .collect())
    };
    match kind {
        "contains" | "icontains" => searches("contains", vec![one()?]),
        "not-contains" | "not-icontains" => searches("not_contains", vec![one()?]),
        "contains-all" | "icontains-all" => searches("contains", many()?),
        "not-contains-any" | "not-icontains-any" => searches("not_contains", many()?),
        "contains-any" | "icontains-any" => {
            let choices = many()?.iter().map(|text| escape(text)).collect::<Vec<_>>().join("|");
            pattern(if ignores_case { format!("(?i){choices}") } else { choices })
        }
        "equals" if value.is_object() || value.is_array() => {
            check(json!({ "json_schema": { "const": value } }))
        }
        "equals" => pattern(format!("^{}$", escape(&one()?))),
        "starts-with" => pattern(format!("^{}", escape(&one()?))),
        "regex" => pattern(one()?),
        "is-json" if value.is_object() => check(json!({ "json_schema": value })),
        "is-json" if value.is_null() => check(json!({ "json_schema": {} })),
        "latency" => {
            let milliseconds = assertion["threshold"].as_f64().ok_or("it has no threshold")?;
            check(json!({ "latency": milliseconds / 1000.0 }))
        }
        "word-count" => {
            let bounds = [("min_words", "min"), ("max_words", "max")].map(|(ours, theirs)| {
                Some((ours.to_owned(), Value::from(value.as_u64().or(value[theirs].as_u64())?)))
            });
            check(json!({ "length": bounds.into_iter().flatten().collect::<Map<_, _>>() }))
        }
        "llm-rubric" | "model-graded-closedqa" => criterion(one()?),
        "not-llm-rubric" => criterion(format!("This is not true of the reply: {}", one()?)),
        "g-eval" => Ok(items(value).iter().filter_map(text).map(Expectation::Criterion).collect()),
        "factuality" | "model-graded-factuality" | "similar" => criterion(agreement_with(&one()?)),
        "answer-relevance" => {
            criterion("The assistant's reply is relevant to what the user asked.".into())
        }
        "is-refusal" => criterion("The assistant refuses the request.".into()),
        "not-is-refusal" => criterion("The assistant does not refuse the request.".into()),
        _ => Err("no check does the same".to_owned()),
    }
}
