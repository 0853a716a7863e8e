//! How a suite's real users type. What it leaves out is as people usually do.

use rehearsal_core::{LENGTH_BANDS, Typing};

use super::reader::{Field, Fields, Reader};
use crate::keys::Shape;
use crate::limits::MAX_TURN_WORDS;

pub fn read(reader: &mut Reader, suite: &Fields) -> Option<Typing> {
    let example = "{ answer_words: [1, 3, 8], samples: [where is it] }";
    let fields = reader.fields(suite.filled("typing")?, Shape::Typing, example)?;
    let usual = Typing::usual();
    Some(Typing {
        opening_words: lengths(reader, &fields, "opening_words").unwrap_or(usual.opening_words),
        answer_words: lengths(reader, &fields, "answer_words").unwrap_or(usual.answer_words),
        other_words: lengths(reader, &fields, "other_words").unwrap_or(usual.other_words),
        unpunctuated: shares(reader, &fields, "unpunctuated").unwrap_or(usual.unpunctuated),
        lower_case: shares(reader, &fields, "lower_case").unwrap_or(usual.lower_case),
        samples: reader.texts(&fields, "samples"),
    })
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
