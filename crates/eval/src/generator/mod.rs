//! Writes test material: a brand's personas and challenges, and variations of a user's message.

mod augment;
mod drafting;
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
pub use drafting::{DraftedList, draft_list};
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
/// Up to four words of any script. Left free, a small model strings dozens together with underscores.
const HEADING: &str =
    r"^[^\x00-\x40\x5b-\x60\x7b-\x7f]{2,16}( [^\x00-\x40\x5b-\x60\x7b-\x7f]{1,16}){0,3}$";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Item {
    /// If one was asked for, and given.
    pub title: Option<String>,
    pub text: String,
}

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
        ..List::default()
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
        ..List::default()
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
#[derive(Default)]
struct List {
    subject: String,
    name: &'static str,
    field: &'static str,
    /// A small model ignores a count of words, so it is held to this.
    pattern: String,
    /// The field of a heading for each text. It comes second, or a small model fills it at random.
    title: Option<&'static str>,
    /// The count is a limit, and one readable answer is enough.
    may_be_short: bool,
}

fn sentences(most: u32) -> String {
    format!(r"^([^.?!。？！\[\n]{{2,}}[.?!。？！]){{1,{most}}}$")
}

impl List {
    async fn fill(
        &self,
        generator: &Actor,
        count: u32,
        taken: &[String],
        seed: u64,
    ) -> Result<Generated, ModelError> {
        let written = self.write(generator, count, taken, seed).await?;
        let shortfall = count - written.len() as u32;
        Ok(Generated { items: written.into_iter().map(|item| item.text).collect(), shortfall })
    }

    /// Asks for what is still missing until there is enough, or asking again seems futile.
    async fn write(
        &self,
        generator: &Actor,
        count: u32,
        taken: &[String],
        seed: u64,
    ) -> Result<Vec<Item>, ModelError> {
        let (mut known, mut missing, mut unreadable) = (taken.to_vec(), count, None);
        let mut written = Vec::new();
        for call in 0..MOST_CALLS {
            if missing == 0 {
                break;
            }
            let seed = derive_seed(seed, &call.to_string());
            let reply =
                generator.ask(&self.request(generator, missing, &known, call, seed)).await?;
            let items = self.read(&reply.content);
            let is_read = !items.is_empty() || (self.may_be_short && reply.content.contains("[]"));
            unreadable = (!is_read).then_some(reply.content);
            let texts = items.iter().map(|item| item.text.clone()).collect();
            for text in without_near_duplicates(texts, &known).into_iter().take(missing as usize) {
                written.extend(items.iter().find(|item| item.text == text).cloned());
                known.push(text);
            }
            missing = count - written.len() as u32;
            if is_read && self.may_be_short {
                break;
            }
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
            None => Ok(written),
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
        let Self { ref subject, name, field, ref pattern, title, may_be_short } = *self;
        let known = known[known.len().saturating_sub(MOST_SHOWN)..].to_vec();
        let values =
            context! { subject, name, field, title, count, may_be_short, known, again => call };
        let prompt = vec![Message::user(render(LIST, values))];
        let schema = |heading: Value, text: Value, mut list: Value| {
            let fields = [(field, text)].into_iter().chain(title.map(|title| (title, heading)));
            list["items"] = object_schema(fields.collect());
            Some(object_schema(json!({ name: list })))
        };
        if !generator.model.is_local() {
            // Providers refuse the keywords that bound a length.
            let text = json!({ "type": "string" });
            let schema = schema(text.clone(), text, json!({ "type": "array" }));
            return Request { schema, ..generator.steady_request(prompt) };
        }
        // Left to choose its likeliest words, a small model writes one item over and over.
        let chosen = generator.request(prompt, seed);
        let fewest = if may_be_short { 1 } else { count };
        Request {
            temperature: chosen.temperature.or(Some(0.8)),
            max_tokens: chosen
                .max_tokens
                .or(Some(count.saturating_mul(LONGEST_ITEM).saturating_add(40))),
            schema: schema(
                json!({ "type": "string", "pattern": HEADING }),
                json!({ "type": "string", "pattern": pattern, "maxLength": LONGEST_ITEM }),
                json!({ "type": "array", "minItems": fewest, "maxItems": count }),
            ),
            ..chosen
        }
    }

    /// Takes the items from the object that was asked for, or from a bare list of either kind.
    fn read(&self, answer: &str) -> Vec<Item> {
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
        let filled = |value: &Value| {
            value.as_str().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned)
        };
        let item = |value: &Value| {
            let title = self.title.and_then(|title| filled(&value[title]));
            Some(Item { title, text: filled(value).or_else(|| filled(&value[self.field]))? })
        };
        values.iter().filter_map(item).collect()
    }
}
