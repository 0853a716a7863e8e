//! Variants of the target. Each plays the very cases of the suite's own plan, from its seed.

use std::collections::HashSet;

use rehearsal_core::{Case, Plan, TargetSpec};

use super::budget::{Budget, Copies};
use super::models::Models;
use super::prompt::{self, Prompt};
use super::reader::{Field, Fields, Reader};
use super::target::{KINDS, Target, USE_MESSAGES};
use super::tools::Toolbox;
use super::{Choices, brand};
use crate::keys::Shape;
use crate::limits::MAX_VARIANTS;

const EXAMPLE: &str = "{ name: shorter, system: Answer in one sentence. }";
/// What the target as it is written is called beside its variants.
const ORIGINAL: &str = "original";
/// Where a model is served. These must not follow a variant to another server.
const SERVER_KEYS: [&str; 4] = ["base_url", "api_key_env", "api", "api_version"];
/// Settings that only some providers have.
const PROVIDER_KEYS: [&str; 3] = ["reasoning_effort", "timeout", "context_length"];

/// One of the chatbots that a suite tests side by side.
#[derive(Debug, Clone, PartialEq)]
pub struct Variant {
    pub name: String,
    pub plan: Plan,
}

/// The target as it is written and then each variant, or nothing if the suite lists none. Without
/// a `plan`, this only finds their mistakes.
pub fn read(
    reader: &mut Reader,
    models: &mut Models,
    suite: &Field,
    plan: Option<&Plan>,
    choices: &Choices,
) -> Option<Vec<Variant>> {
    // The mistakes outside `variants` have been noted.
    let quiet = &mut Reader::default();
    let fields = quiet.fields(suite, Shape::Suite, "")?;
    let list = fields.filled("variants")?;
    let items = list.items();
    if items.len() > MAX_VARIANTS {
        reader.error(list, format!("there are over {MAX_VARIANTS} variants; keep fewer"));
        return None;
    }
    let target = fields.filled("target").and_then(|it| quiet.fields(it, Shape::Target, ""));
    let target = flattened(quiet, target.unwrap_or_default());
    let brand = brand::read(quiet, &fields);

    let environment = prompt::environment();
    let cases = plan.map_or(&[][..], |plan| &plan.cases);
    let mut budget = Budget::new(plan.map_or(1, |plan| plan.trials));
    cases.iter().try_for_each(|case| spend(&mut budget, case)).ok()?;
    let (mut original, mut variants, mut taken) = (ORIGINAL.to_owned(), Vec::new(), HashSet::new());
    for (index, item) in items.iter().enumerate() {
        let Some(own) = reader.fields(item, Shape::Variant, EXAMPLE) else { continue };
        let Some(name) = reader.required_text(item, &own, "name") else { continue };
        let own = flattened(reader, own);
        let is_bare = own.iter().all(|(key, _)| key == "name");
        if index == 0 && is_bare && items.len() > 1 {
            original = name;
            continue;
        }
        if name.to_lowercase() == original.to_lowercase() || !taken.insert(name.to_lowercase()) {
            let problem = format!("\"{name}\" already names the target or one of its variants");
            reader
                .error(own.get("name").unwrap_or(item), format!("{problem}; choose another name"));
        } else if is_bare {
            let cure = "give it a \"system\", a \"model\" or \"tools\" of its own";
            reader.warn(item, format!("variant \"{name}\" changes nothing; {cure}"));
        }

        let choice = choices.target.as_ref().filter(|_| !names_chatbot(&own));
        let merged = overlaid(&target, &own);
        let varied = Target::of_fields(reader, models, &environment, item, merged, choice);
        let toolbox = Toolbox::read(reader, models, &environment, &varied);
        toolbox.check_templates(reader, cases);
        varied.check_variables(reader, cases);
        if !varied.takes_history() && cases.iter().any(|case| !case.history.is_empty()) {
            let problem = format!("the cases' history would never reach variant \"{name}\"");
            reader.error(item, format!("{problem}; {USE_MESSAGES}"));
        }
        let mut prompt = Prompt::read(reader, &environment, &fields, &varied, brand.as_ref());
        let mut own_cases = Vec::new();
        for case in cases {
            let errors = reader.errors();
            let system =
                prompt.as_mut().and_then(|it| it.render(reader, item, &case.name, &case.variables));
            let case = Case { system, ..case.clone() };
            if spend(&mut budget, &case).is_err() {
                let cure = "use fewer variants, cases or trials";
                reader
                    .error(item, format!("with variant \"{name}\" the suite is too large; {cure}"));
                return None;
            }
            // The next case would most likely repeat the mistake.
            if reader.errors() > errors {
                break;
            }
            own_cases.push(case);
        }
        if let Some((plan, target)) = plan.zip(varied.spec(toolbox.tools.clone())) {
            let is_local =
                matches!(&target, TargetSpec::Model { model, .. } if model.provider.is_local());
            let is_chosen = choices.concurrency.is_some() || fields.filled("concurrency").is_some();
            let most = if is_chosen { plan.concurrency } else { Plan::usual_concurrency(is_local) };
            let plan = Plan {
                target,
                concurrency: plan.concurrency.min(most),
                cases: own_cases,
                // The judge is the same, and is tested once.
                judge_tests: Vec::new(),
                ..plan.clone()
            };
            variants.push(Variant { name, plan });
        }
    }
    let plan = plan.filter(|_| !variants.is_empty())?.clone();
    variants.insert(0, Variant { name: original, plan });
    Some(variants)
}

fn spend(budget: &mut Budget, case: &Case) -> Result<(), String> {
    let once = Copies::of(&[], &[]);
    budget.admit(case, 1, &once).and_then(|()| budget.spend(case, &once))
}

/// Brings the settings in a map under `model` up beside it, so that each can be replaced alone.
fn flattened<'a>(reader: &mut Reader, fields: Fields<'a>) -> Fields<'a> {
    let model = fields.get("model").filter(|model| model.node.is_map());
    let Some(inner) = model.and_then(|it| reader.fields(it, Shape::Model, EXAMPLE)) else {
        return fields;
    };
    let inner = flattened(reader, inner);
    let outer = fields.iter().filter(|(key, _)| *key != "model");
    outer.chain(inner.iter()).map(|(key, field)| (key, field.clone())).collect()
}

fn names_chatbot(fields: &Fields) -> bool {
    KINDS.iter().any(|kind| fields.filled(kind).is_some())
}

fn provider(fields: &Fields) -> Option<String> {
    let (provider, _) = fields.filled("model")?.node.text()?.split_once(':')?;
    Some(provider.trim().to_lowercase())
}

/// The variant's own keys, and those of the target's that still apply to the chatbot that it names.
fn overlaid<'a>(target: &Fields<'a>, own: &Fields<'a>) -> Fields<'a> {
    let is_model = |fields: &Fields| fields.filled("model").is_some();
    let is_other_chatbot = names_chatbot(own);
    let is_other_provider = is_other_chatbot && provider(own) != provider(target);
    let is_other_server = is_other_provider || own.filled("base_url").is_some();
    // An empty prompt or list of tools takes the target's away.
    let is_given = |key: &str| {
        own.filled(key).or(own.get(key).filter(|it| it.node.text().is_some())).is_some()
    };
    let applies = |key: &str| match key {
        _ if is_given(key) => false,
        _ if KINDS.contains(&key) => !is_other_chatbot,
        // The user's own chatbot has its own prompt, settings and tools.
        _ if is_other_chatbot && !is_model(own) => key == "system" && !is_model(target),
        _ if SERVER_KEYS.contains(&key) => !is_other_server,
        _ if PROVIDER_KEYS.contains(&key) => !is_other_provider,
        _ => true,
    };
    let kept = target.iter().filter(|(key, _)| applies(key));
    let given = own.iter().filter(|(key, _)| *key != "name" && is_given(key));
    kept.chain(given).map(|(key, field)| (key, field.clone())).collect()
}
