//! The suite's `judge`: one model, a panel or a cascade.

use rehearsal_core::{Band, JudgeSpec, PERSON};

use super::models::{self, EXAMPLE, Models, Written};
use super::reader::{Field, Fields, Reader};
use crate::keys::Shape;

const BAND_KEYS: [&str; 2] = ["uncertain_from", "uncertain_to"];

/// A choice replaces the whole of the file's judge, which is checked either way.
pub fn read(
    reader: &mut Reader,
    models: &mut Models,
    field: Option<&Field>,
    choice: Option<&JudgeSpec>,
) -> Option<JudgeSpec> {
    let mut members = Vec::new();
    let written = field.and_then(|field| read_written(reader, field, &mut members));
    let Some(mut chosen) = choice.cloned() else {
        members.into_iter().for_each(|member| models.remember(member));
        return written;
    };
    chosen.share_servers(&Vec::from_iter(members.iter().map(|member| &member.spec)));
    Some(chosen)
}

/// Adds each model that can be read to `members`, even when others cannot.
fn read_written<'a>(
    reader: &mut Reader,
    field: &Field<'a>,
    members: &mut Vec<Written<'a>>,
) -> Option<JudgeSpec> {
    let fields = reader.fields(field, Shape::Judge, EXAMPLE)?;
    let (judge, place) = match fields.get("panel") {
        Some(panel) => (read_panel(reader, &fields, panel, members)?, panel),
        None => {
            (read_cascade(reader, field, &fields, members)?, fields.get("then").unwrap_or(field))
        }
    };
    judge.validate().map_err(|problem| reader.error(place, problem)).ok()?;
    Some(judge)
}

fn read_panel<'a>(
    reader: &mut Reader,
    fields: &Fields<'a>,
    panel: &Field<'a>,
    members: &mut Vec<Written<'a>>,
) -> Option<JudgeSpec> {
    for (key, field) in fields.iter().filter(|(key, it)| *key != "panel" && !it.node.is_blank()) {
        let cure = match Shape::Model.find(key) {
            Some(_) => "move it into one of the panel's members",
            None => "a judge is either a panel or a cascade",
        };
        reader.error(field, format!("\"{key}\" cannot stand beside \"panel\"; {cure}"));
    }
    let items = panel.items();
    members.extend(items.iter().filter_map(|item| models::read_complete(reader, item)));
    let panel = members.iter().map(|member| member.spec.clone()).collect();
    (members.len() == items.len()).then_some(JudgeSpec::Panel { panel })
}

/// Without `then`, it is one model.
fn read_cascade<'a>(
    reader: &mut Reader,
    field: &Field<'a>,
    fields: &Fields<'a>,
    members: &mut Vec<Written<'a>>,
) -> Option<JudgeSpec> {
    let mut keep = |written: Written<'a>| {
        let spec = written.spec.clone();
        members.push(written);
        spec
    };
    let first = models::read_required(reader, field, fields).map(&mut keep);
    let Some(then) = fields.filled("then") else {
        for bound in BAND_KEYS.iter().filter_map(|key| fields.filled(key)) {
            let cure = format!("add \"then\", with a second judge or the word {PERSON}");
            reader.error(bound, format!("{} is for a cascade; {cure}", bound.label()));
        }
        return first.map(JudgeSpec::Model);
    };
    let usual = Band::default();
    let uncertain = Band {
        from: reader.number(fields, BAND_KEYS[0], 0.0..=0.5).unwrap_or(usual.from),
        to: reader.number(fields, BAND_KEYS[1], 0.5..=1.0).unwrap_or(usual.to),
    };
    let then = match then.node.text() {
        Some(word) if word.trim().eq_ignore_ascii_case(PERSON) => None,
        Some(word) if !word.contains(':') => {
            let cure = format!("write {PERSON}, or a model as PROVIDER:NAME");
            reader.error(then, format!("\"then\" cannot be \"{}\"; {cure}", word.trim()));
            return None;
        }
        _ => Some(Box::new(keep(models::read_complete(reader, then)?))),
    };
    Some(JudgeSpec::Cascade { first: first?, then, uncertain })
}
