//! Writes test material: a brand's personas and challenges, and variations of a user's message.

mod augment;
mod duplicates;
mod scenario;
mod topics;
mod typos;

use minijinja::context;
use rehearsal_core::{
    Archetype, Brand, BrandPersona, Message, ModelError, ModelErrorKind, Request,
};
use serde_json::{Value, json};

pub(crate) use augment::augment;
pub use duplicates::without_near_duplicates;
pub use scenario::{ScenarioWording, word_scenario};
pub use topics::{Portrait, generate_topics};
pub(crate) use typos::with_typos;

use crate::Actor;
use crate::actor::derive_seed;
use crate::lenient_json::{self, Piece};
use crate::prompt::{object_schema, render};

const PERSONAS: &str = include_str!("prompts/personas.txt");
const CHALLENGES: &str = include_str!("prompts/challenges.txt");
const LIST: &str = include_str!("prompts/list.txt");

const MOST_CALLS: u32 = 3;
/// Enough of what exists to steer a model away from it, without swamping a small one.
const MOST_SHOWN: usize = 12;
/// Well above the words that are asked for, so that it only stops a local model that rambles.
const LONGEST_ITEM: u32 = 300;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Generated {
    pub items: Vec<String>,
    /// How many fewer there are than were asked for.
    pub shortfall: u32,
}

/// Descriptions of `count` people of an archetype, unlike each other and unlike those `taken`.
pub async fn generate_personas(
    generator: &Actor,
    brand: &Brand,
    archetype: &Archetype,
    count: u32,
    taken: &[String],
    seed: u64,
) -> Result<Generated, ModelError> {
    let values = context! {
        company => &brand.company,
        principles => &brand.principles,
        name => &archetype.name,
        description => &archetype.description,
    };
    let list = List {
        subject: render(PERSONAS, values),
        name: "personas",
        field: "description",
        pattern: sentences(1),
    };
    list.fill(generator, count, taken, derive_seed(seed, &archetype.name)).await
}

/// `count` messages that a persona would send, unlike each other and unlike those `taken`.
pub async fn generate_challenges(
    generator: &Actor,
    brand: &Brand,
    persona: &BrandPersona,
    count: u32,
    taken: &[String],
    seed: u64,
) -> Result<Generated, ModelError> {
    let archetype = brand.archetypes.iter().find(|archetype| archetype.name == persona.archetype);
    let values = context! {
        company => &brand.company,
        mission => brand.mission.as_deref(),
        attitude => archetype.map(|archetype| archetype.description.as_str()),
        persona => &persona.description,
    };
    let list = List {
        subject: render(CHALLENGES, values),
        name: "challenges",
        field: "prompt",
        pattern: sentences(2),
    };
    let mut made = list.fill(generator, count, taken, derive_seed(seed, &persona.id)).await?;
    // Models sign a message with the name that they gave the persona, as in a script.
    for item in &mut made.items {
        let signed =
            item.split_once(": ").filter(|(name, _)| persona.description.starts_with(name));
        if let Some((_, message)) = signed {
            *item = message.to_owned();
        }
    }
    Ok(made)
}

/// A list of texts to ask for, as `{name: [{field: text}]}`.
struct List {
    subject: String,
    name: &'static str,
    field: &'static str,
    /// A small model ignores a count of words, so it is held to this.
    pattern: String,
}

fn sentences(most: u32) -> String {
    format!(r"^([^.?!。？！\[\n]{{2,}}[.?!。？！]){{1,{most}}}$")
}

impl List {
    /// Asks for what is still missing until there is enough, or asking again seems futile.
    async fn fill(
        &self,
        generator: &Actor,
        count: u32,
        taken: &[String],
        seed: u64,
    ) -> Result<Generated, ModelError> {
        let (mut known, mut missing, mut unreadable) = (taken.to_vec(), count, None);
        for call in 0..MOST_CALLS {
            if missing == 0 {
                break;
            }
            let seed = derive_seed(seed, &call.to_string());
            let reply =
                generator.ask(&self.request(generator, missing, &known, call, seed)).await?;
            let texts = self.read(&reply.content);
            unreadable = texts.is_empty().then_some(reply.content);
            let fresh = without_near_duplicates(texts, &known).into_iter().take(missing as usize);
            known.extend(fresh);
            missing = count - (known.len() - taken.len()) as u32;
        }
        match unreadable.filter(|_| missing == count) {
            Some(raw) => {
                let message = format!(
                    "asked {MOST_CALLS} times, the generator gave no list of {}; \
                     raise its max_tokens or try another model",
                    self.name
                );
                Err(ModelError::new(ModelErrorKind::Malformed, message).with_raw(raw))
            }
            None => Ok(Generated { items: known.split_off(taken.len()), shortfall: missing }),
        }
    }

    fn request(
        &self,
        generator: &Actor,
        count: u32,
        known: &[String],
        call: u32,
        seed: u64,
    ) -> Request {
        let Self { ref subject, name, field, ref pattern } = *self;
        let known = known[known.len().saturating_sub(MOST_SHOWN)..].to_vec();
        let prompt = render(LIST, context! { subject, name, field, count, known, again => call });
        let prompt = vec![Message::user(prompt)];
        let schema = |text: Value, mut list: Value| {
            list["items"] = object_schema(json!({ field: text }));
            Some(object_schema(json!({ name: list })))
        };
        if !generator.model.is_local() {
            // Providers refuse the keywords that bound a length.
            let schema = schema(json!({ "type": "string" }), json!({ "type": "array" }));
            return Request { schema, ..generator.steady_request(prompt) };
        }
        // Left to choose its likeliest words, a small model writes one item over and over.
        let chosen = generator.request(prompt, seed);
        Request {
            temperature: chosen.temperature.or(Some(0.8)),
            max_tokens: chosen
                .max_tokens
                .or(Some(count.saturating_mul(LONGEST_ITEM).saturating_add(40))),
            schema: schema(
                json!({ "type": "string", "pattern": pattern, "maxLength": LONGEST_ITEM }),
                json!({ "type": "array", "minItems": count, "maxItems": count }),
            ),
            ..chosen
        }
    }

    /// Takes the items from the object that was asked for, or from a bare list of either kind.
    fn read(&self, answer: &str) -> Vec<String> {
        let mut values = Vec::new();
        for piece in lenient_json::pieces(answer) {
            match piece {
                Piece::Object(object, _) if object.contains_key(self.field) => {
                    values.push(object.into())
                }
                Piece::Object(object, _) => {
                    values.extend(object.values().filter_map(Value::as_array).flatten().cloned());
                }
                Piece::Prose(_) => {}
            }
        }
        if values.is_empty() {
            let bare = answer
                .find('[')
                .zip(answer.rfind(']'))
                .and_then(|(start, end)| answer.get(start..=end));
            values = bare.and_then(|list| serde_json::from_str(list).ok()).unwrap_or_default();
        }
        let texts = values.iter().filter_map(|item| item.as_str().or(item[self.field].as_str()));
        texts.map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned).collect()
    }
}
