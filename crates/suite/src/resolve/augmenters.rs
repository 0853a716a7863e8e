use std::collections::HashSet;

use rehearsal_core::Augmenter;

use super::reader::{Fields, Reader};
use crate::keys::Shape;

/// The `augment` list of a suite or a case. None if it gives none, as opposed to `[]`.
pub fn read(reader: &mut Reader, owner: &Fields) -> Option<Vec<Augmenter>> {
    let mut found = Vec::new();
    for item in owner.filled("augment")?.items() {
        for named in reader.named(&item, Shape::Augmenters, "\"typos\" or \"tone: angry\"") {
            let make = match named.key.name {
                "tone" => |tone| Augmenter::Tone { tone },
                "dialect" => |dialect| Augmenter::Dialect { dialect },
                "translate" => |language| Augmenter::Translate { language },
                _ => {
                    let rate = match named.value() {
                        Some(rate) => reader.within(rate, "a share of the words", 0.01..=1.0),
                        None => Some(Augmenter::USUAL_TYPO_RATE),
                    };
                    found.extend(rate.map(|rate| (named.field, Augmenter::Typos { rate })));
                    continue;
                }
            };
            for field in reader.values(&named.field) {
                found.extend(reader.text(&field).map(|text| (field, make(text.trim().into()))));
            }
        }
    }
    let mut labels = HashSet::new();
    found.retain(|(field, augmenter)| {
        let is_new = labels.insert(augmenter.label());
        if !is_new {
            reader.warn(field, "this augmenter is already given, and runs once; remove the copy");
        }
        is_new
    });
    Some(found.into_iter().map(|(_, augmenter)| augmenter).collect())
}
