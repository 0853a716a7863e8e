//! The simulated user of a case.

use std::collections::BTreeMap;

use rehearsal_core::{Persona, ScriptedTurn, SimulatedUser};

use super::reader::{Field, Fields, Reader};
use crate::keys::Shape;
use crate::limits::MAX_TURNS;

const DEFAULT_MAX_TURNS: u32 = 6;

/// All of a user but their persona. None if the case describes no user.
pub fn read(
    reader: &mut Reader,
    case: &Field,
    fields: &Fields,
    inputs: usize,
) -> Option<SimulatedUser> {
    let lists = |key: &&str| fields.filled(key).is_some_and(|list| !list.items().is_empty());
    let simulated = fields.get("user").is_some()
        || ["persona", "knows", "does_not_know", "script"].iter().any(lists);
    let brief = fields.get("user").and_then(|field| reader.text(field));
    let limit = read_limit(reader, case, fields, inputs, simulated);
    simulated.then(|| SimulatedUser {
        brief: brief.map(|text| text.trim().to_owned()),
        persona: Persona::default(),
        max_turns: limit.unwrap_or(DEFAULT_MAX_TURNS),
        knows: read_facts(reader, fields, "knows"),
        does_not_know: read_facts(reader, fields, "does_not_know"),
        script: read_script(reader, fields, inputs, limit.unwrap_or(MAX_TURNS)),
    })
}

fn read_limit(
    reader: &mut Reader,
    case: &Field,
    fields: &Fields,
    inputs: usize,
    simulated: bool,
) -> Option<u32> {
    let written = fields.filled("max_turns");
    let limit = match written {
        Some(_) => reader.whole(fields, "max_turns", 1..=MAX_TURNS),
        None => simulated.then_some(DEFAULT_MAX_TURNS),
    }?;
    let place = written.cloned().unwrap_or_else(|| case.missing("max_turns"));
    let stated = format!("\"max_turns\" is {limit}");
    if (limit as usize) < inputs {
        reader.error(&place, format!("{stated}, but there are {inputs} inputs to send; raise it"));
    } else if !simulated {
        let cure = "add \"user\" or \"persona\", or remove it";
        reader.warn(&place, format!("\"max_turns\" only limits a simulated user; {cure}"));
    } else if limit as usize == inputs {
        reader.warn(&place, format!("{stated}, which leaves the simulated user no turn; raise it"));
    }
    Some(limit)
}

/// Texts, or maps whose entries become `name: value`.
fn read_facts(reader: &mut Reader, case: &Fields, key: &str) -> Vec<String> {
    reader.warn_of_split_sentence(case, key);
    let mut facts = Vec::new();
    for item in case.filled(key).map(Field::items).unwrap_or_default() {
        if !item.node.is_map() {
            facts.extend(reader.text(&item).map(|text| text.trim().to_owned()));
            continue;
        }
        let entries = reader.fields(&item, Shape::Free, "{ name: value }").unwrap_or_default();
        for (name, field) in entries.iter() {
            facts.extend(reader.text(field).map(|value| format!("{name}: {}", value.trim())));
        }
    }
    facts
}

fn read_script(reader: &mut Reader, case: &Fields, inputs: usize, limit: u32) -> Vec<ScriptedTurn> {
    let mut script = BTreeMap::new();
    for item in case.items("script") {
        let example = "{ turn: 2, say: Is that all? }";
        let Some(fields) = reader.fields(&item, Shape::ScriptedTurn, example) else { continue };
        let text = match (fields.get("say"), fields.get("mention")) {
            (Some(field), None) | (None, Some(field)) => reader.text(field),
            _ => {
                let message = "a scripted turn takes one of \"say\" (word for word) and \
                               \"mention\" (in the user's own words); give exactly one";
                reader.error(&item, message);
                None
            }
        };
        let Some(place) = reader.required(&item, &fields, "turn") else { continue };
        let Some(turn) = reader.within(place, "a whole number", 1..=MAX_TURNS) else { continue };
        let text = text.unwrap_or_default().to_owned();
        let scripted = ScriptedTurn { turn, text, verbatim: fields.get("say").is_some() };
        let problem = if turn > limit {
            format!("never comes, as \"max_turns\" is {limit}; raise that, or use an earlier turn")
        } else if turn as usize <= inputs {
            format!("is taken by an input; use turn {} or later", inputs + 1)
        } else if script.insert(turn, scripted).is_some() {
            "is scripted twice; join the two, or move one".to_owned()
        } else {
            continue;
        };
        reader.error(place, format!("turn {turn} {problem}"));
    }
    script.into_values().collect()
}
