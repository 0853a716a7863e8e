//! How a suite's real users type. What it leaves out is as people usually do.

use rehearsal_core::{LENGTH_BANDS, Typing};

use super::budget::typing_size;
use super::reader::{Field, Fields, Reader};
use crate::keys::Shape;
use crate::limits::{MAX_PLAN_BYTES, MAX_TURN_WORDS};

/// Each of the `personas` will take a copy.
pub fn read(reader: &mut Reader, suite: &Fields, personas: usize) -> Option<Typing> {
    let example = "{ answer_words: [1, 3, 8], samples: [where is it] }";
    let field = suite.filled("typing")?;
    let fields = reader.fields(field, Shape::Typing, example)?;
    let usual = Typing::usual();
    let typing = Typing {
        opening_words: lengths(reader, &fields, "opening_words").unwrap_or(usual.opening_words),
        answer_words: lengths(reader, &fields, "answer_words").unwrap_or(usual.answer_words),
        other_words: lengths(reader, &fields, "other_words").unwrap_or(usual.other_words),
        unpunctuated: shares(reader, &fields, "unpunctuated").unwrap_or(usual.unpunctuated),
        lower_case: shares(reader, &fields, "lower_case").unwrap_or(usual.lower_case),
        samples: reader.texts(&fields, "samples"),
    };
    if typing_size(&typing).saturating_mul(personas) > MAX_PLAN_BYTES {
        let problem = "\"typing\" is too large for each persona to have a copy";
        reader.error(field, format!("{problem}; keep fewer samples, of which 24 are shown"));
        return None;
    }
    Some(typing)
}

fn lengths(reader: &mut Reader, fields: &Fields, key: &str) -> Option<Vec<u32>> {
    let read = |item: &Field| reader.within(item, "a whole number", 1..=MAX_TURN_WORDS);
    let lengths = Vec::from_iter(fields.items(key).iter().filter_map(read));
    (!lengths.is_empty()).then_some(lengths)
}

fn shares(reader: &mut Reader, fields: &Fields, key: &str) -> Option<[f64; LENGTH_BANDS]> {
    let field = fields.filled(key)?;
    let read = |item: &Field| reader.within(item, "a number", 0.0..=1.0);
    let shares: Vec<f64> = field.items().iter().map(read).collect::<Option<_>>()?;
    match shares[..] {
        [share] => Some([share; LENGTH_BANDS]),
        _ => shares.try_into().ok().or_else(|| {
            let cure = "give one share, or five: for turns of 1, 2-3, 4-6, 7-12 and more words";
            reader.error(field, format!("\"{key}\" has the wrong number of shares; {cure}"));
            None
        }),
    }
}
