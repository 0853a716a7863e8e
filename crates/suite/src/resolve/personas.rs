use std::collections::{HashMap, HashSet};

use rehearsal_core::{Persona, Trait};

use super::reader::{Field, Fields, Reader};
use super::typing;
use crate::diagnostic::suggest;
use crate::keys::Shape;

const DEFAULT: &str = "cooperative";

/// The personas that every suite can use. The first is the default.
pub fn built_in_personas() -> Vec<Persona> {
    let personas = [
        (
            DEFAULT,
            "Get what you came for, and help the assistant to help you.",
            "Be friendly and clear. Answer each question straight away. Write one or two short \
             sentences.",
        ),
        (
            "terse",
            "Get what you came for with as little typing as you can.",
            "Write one line of a few words. Skip greetings and thanks. Give only what was asked \
             for.",
        ),
        (
            "impatient",
            "Get what you came for right now. You are short of time.",
            "Write short, blunt sentences. Push for a quick answer. Show some irritation at \
             questions and long replies.",
        ),
        (
            "info_withholding",
            "Get what you came for while giving away as little as you can.",
            "Start with a vague request. Never offer a detail until you are asked for it. Answer \
             only the exact question, in one short sentence.",
        ),
    ];
    let persona = |(name, goal, style): (&str, &str, &str)| Persona {
        name: name.to_owned(),
        goal: goal.to_owned(),
        style: style.to_owned(),
        ..Persona::default()
    };
    personas.map(persona).into()
}

/// The built-in personas and the suite's own, which replace built-in ones of the same name.
pub struct Personas {
    all: Vec<Persona>,
    by_lowercase_name: HashMap<String, usize>,
}

impl Personas {
    pub fn read(reader: &mut Reader, suite: &Fields) -> Self {
        let mut personas = Self { all: Vec::new(), by_lowercase_name: HashMap::new() };
        for field in suite.items("personas") {
            let Some((name, persona)) = read_persona(reader, &field) else { continue };
            let message = format!("another persona is named \"{}\"; rename one", persona.name);
            if !personas.add(persona) {
                reader.error(&name, message);
            }
        }
        for persona in built_in_personas() {
            personas.add(persona);
        }
        let typing = typing::read(reader, suite, personas.all.len());
        personas.all.iter_mut().for_each(|persona| persona.typing.clone_from(&typing));
        personas
    }

    pub fn default_persona(&self) -> &Persona {
        &self.all[self.by_lowercase_name[DEFAULT]]
    }

    /// The personas that a case names.
    pub fn named(&self, reader: &mut Reader, names: &[Field]) -> Vec<&Persona> {
        let mut seen = HashSet::new();
        let mut named = Vec::new();
        for field in names {
            if field.node.is_map() {
                let cure = "describe it under the suite's \"personas\", and give its name here";
                reader.error(field, format!("a case takes a persona's name; {cure}"));
                continue;
            }
            let Some(name) = reader.text(field).map(str::trim) else { continue };
            match self.by_lowercase_name.get(&name.to_lowercase()) {
                Some(&index) if seen.insert(index) => named.push(&self.all[index]),
                Some(_) => {
                    let cure = "remove one, and use \"trials\" to repeat a case";
                    reader
                        .warn(field, format!("\"{name}\" is listed twice and plays once; {cure}"));
                }
                None => {
                    let cure = suggest(name, self.all.iter().map(|persona| &*persona.name));
                    reader.error(field, format!("no persona \"{name}\"; {cure}"));
                }
            }
        }
        named
    }

    /// False if the name is taken.
    fn add(&mut self, persona: Persona) -> bool {
        let next = self.all.len();
        let is_new =
            *self.by_lowercase_name.entry(persona.name.to_lowercase()).or_insert(next) == next;
        if is_new {
            self.all.push(persona);
        }
        is_new
    }
}

/// A persona, and the place of its name.
fn read_persona<'a>(reader: &mut Reader, field: &Field<'a>) -> Option<(Field<'a>, Persona)> {
    let fields = reader.fields(field, Shape::Persona, "{ name: ..., goal: ..., style: ... }")?;
    let goal = reader.optional_text(&fields, "goal").unwrap_or_default().trim().to_owned();
    let style = reader.optional_text(&fields, "style").unwrap_or_default().trim().to_owned();
    if ["goal", "style", "samples", "traits", "language"]
        .iter()
        .all(|key| fields.filled(key).is_none())
    {
        let message = "this persona is not described; give it a \"goal\", a \"style\" or both";
        reader.error(&field.missing("goal"), message);
    }
    let samples = reader.texts(&fields, "samples");
    let traits = read_traits(reader, &fields);
    let language = reader.trimmed(&fields, "language");
    let place = reader.required(field, &fields, "name")?;
    let name = reader.text(place)?.trim().to_owned();
    Some((place.clone(), Persona { name, goal, style, samples, traits, language, typing: None }))
}

fn read_traits(reader: &mut Reader, persona: &Fields) -> Vec<Trait> {
    let known = Trait::ALL.map(|quality| (quality.as_str(), quality));
    let mut traits: Vec<Trait> = Vec::new();
    for item in persona.items("traits") {
        let Some(quality) = reader.choice(&item, &known) else { continue };
        if let Some(other) = traits.iter().find(|other| other.excludes(quality)) {
            let (one, other) = (other.as_str(), quality.as_str());
            reader.error(&item, format!("nobody is both \"{one}\" and \"{other}\"; remove one"));
        } else if !traits.contains(&quality) {
            traits.push(quality);
        }
    }
    traits
}
