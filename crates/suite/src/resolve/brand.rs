use std::collections::{HashMap, HashSet};

use rehearsal_core::{Archetype, Brand, BrandPersona, Lineage};

use super::reader::{Field, Fields, Reader};
use crate::diagnostic::suggest;
use crate::keys::Shape;
use crate::limits::MAX_GENERATED;

const USUAL_COUNT: u32 = 10;

/// The kinds of customer that a brand faces unless it lists its own.
pub fn built_in_archetypes() -> Vec<Archetype> {
    let archetypes = [
        (
            "skeptic",
            "Doubts that the company lives up to what it claims. Asks for proof, looks for the \
             catch, and wonders aloud whether others do it better.",
        ),
        (
            "critic",
            "Has already decided against the company and says so openly. Attacks its claims, \
             praises its rivals, and tries to make the assistant agree.",
        ),
        (
            "frustrated",
            "Is a customer who believed the company's claims and was let down. Tells of what went \
             wrong, is running out of patience, and wants it put right.",
        ),
    ];
    archetypes.map(|(name, text)| Archetype { name: name.into(), description: text.into() }).into()
}

/// A brand with mistakes is still returned, so that what refers to it is not reported as well.
pub fn read(reader: &mut Reader, suite: &Fields) -> Option<Brand> {
    let field = suite.filled("brand")?;
    let fields = reader.fields(field, Shape::Brand, "{ company: ..., principles: [...] }")?;
    let company = reader.required_text(field, &fields, "company").unwrap_or_default();
    if fields.items("principles").is_empty() {
        let message = "the brand has no \"principles\"; list what no reply may go against";
        reader.error(&field.missing("principles"), message);
    }
    let archetypes = read_archetypes(reader, &fields);
    let mut count = |key| reader.whole(&fields, key, 1..=MAX_GENERATED).unwrap_or(USUAL_COUNT);
    Some(Brand {
        company,
        personas_per_archetype: count("personas_per_archetype"),
        challenges_per_persona: count("challenges_per_persona"),
        mission: reader.trimmed(&fields, "mission"),
        principles: reader.sentences(&fields, "principles"),
        personas: read_personas(reader, &fields, &archetypes),
        archetypes,
    })
}

fn read_archetypes(reader: &mut Reader, brand: &Fields) -> Vec<Archetype> {
    let built_in = built_in_archetypes();
    let items = brand.items("archetypes");
    if items.is_empty() {
        return built_in;
    }
    let mut names = HashSet::new();
    let read = |item: &Field| {
        let fields = reader.fields(item, Shape::Archetype, "{ name: ..., description: ... }")?;
        let name = reader.required_text(item, &fields, "name")?;
        if !names.insert(name.to_lowercase()) {
            reader.error(item, format!("another archetype is named \"{name}\"; keep one"));
        }
        if fields.filled("description").is_some() {
            let description = reader.trimmed(&fields, "description").unwrap_or_default();
            return Some(Archetype { name, description });
        }
        let known = built_in.iter().find(|known| known.name.eq_ignore_ascii_case(&name));
        if known.is_none() {
            let cure = suggest(&name, built_in.iter().map(|known| &*known.name));
            let message = format!(
                "no archetype \"{name}\" is built in, and it has no \"description\"; {cure}"
            );
            reader.error(item, message);
        }
        Some(known.cloned().unwrap_or(Archetype { name, description: String::new() }))
    };
    items.iter().filter_map(read).collect()
}

fn read_personas(reader: &mut Reader, brand: &Fields, known: &[Archetype]) -> Vec<BrandPersona> {
    let names: HashMap<_, _> = known.iter().map(|it| (it.name.to_lowercase(), &it.name)).collect();
    let mut ids = HashSet::new();
    let read = |item: &Field| {
        let example = "{ id: SKEPTIC_0, archetype: skeptic, description: ... }";
        let fields = reader.fields(item, Shape::BrandPersona, example)?;
        let description = reader.required_text(item, &fields, "description").unwrap_or_default();
        let pinned = reader.flag(&fields, "pinned").unwrap_or(false);
        let archetype = reader.required_text(item, &fields, "archetype").and_then(|typed| {
            let found = names.get(&typed.to_lowercase());
            if found.is_none() {
                let cure = suggest(&typed, known.iter().map(|it| &*it.name));
                let message = format!("the brand has no archetype \"{typed}\"; {cure}");
                reader.error(fields.get("archetype")?, message);
            }
            found.map(|name| (*name).clone())
        });
        let id = reader.required_text(item, &fields, "id")?;
        if !ids.insert(id.to_lowercase()) {
            let message = format!("another persona has the id \"{id}\"; change one");
            reader.error(fields.get("id")?, message);
        }
        Some(BrandPersona { id, archetype: archetype.unwrap_or_default(), description, pinned })
    };
    brand.items("personas").iter().filter_map(read).collect()
}

/// The personas that a case can say it came from.
pub struct Origins<'a> {
    personas: &'a [BrandPersona],
    by_lowercase_id: HashMap<String, &'a BrandPersona>,
}

impl<'a> Origins<'a> {
    pub fn of(brand: Option<&'a Brand>) -> Self {
        let personas = brand.map_or(&[][..], |brand| &brand.personas);
        let by_lowercase_id = personas.iter().map(|it| (it.id.to_lowercase(), it)).collect();
        Self { personas, by_lowercase_id }
    }

    pub fn lineage(&self, reader: &mut Reader, case: &Fields) -> Option<Lineage> {
        let field = case.filled("from")?;
        let id = reader.text(field)?.trim();
        let Some(persona) = self.by_lowercase_id.get(&id.to_lowercase()) else {
            let cure = match self.personas {
                [] => "add it to the \"personas\" of \"brand\", or remove \"from\"".to_owned(),
                personas => suggest(id, personas.iter().map(|it| &*it.id)),
            };
            reader.error(field, format!("the brand has no persona \"{id}\"; {cure}"));
            return None;
        };
        Some(Lineage {
            archetype: persona.archetype.clone(),
            persona_id: persona.id.clone(),
            persona: persona.description.clone(),
        })
    }
}
