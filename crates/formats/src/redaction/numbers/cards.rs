//! Payment cards: an issuer's first digits and length, and Luhn's check digit.

use super::{Groups, Kind, Number, is_amount};

pub fn card(groups: Groups<'_>) -> Option<Number> {
    let cards = groups.candidates().into_iter().filter(|(count, digits)| {
        let sizes = groups.sizes(*count);
        // Ragged groups are a list of other numbers, one in ten of which would pass the check.
        let is_even = sizes[..count - 1].iter().all(|&size| size >= 4 || size == sizes[0]);
        is_even
            && is_issued(digits)
            && passes_luhn(digits)
            && (*count > 1 || !is_amount(groups.skeleton, &groups.stretch(1)))
    });
    // An expiry date or a security code may follow, and pass the check by chance.
    let (count, value) = cards.min_by_key(|(_, digits)| digits.len().abs_diff(16))?;
    Some(Number { stretch: groups.stretch(count), kind: Kind::Card, value })
}

fn is_issued(digits: &[u8]) -> bool {
    match digits {
        [b'3', b'4' | b'7', ..] => digits.len() == 15,
        [b'3', b'0' | b'6' | b'8' | b'9', ..] => matches!(digits.len(), 14 | 16),
        [b'4', ..] => matches!(digits.len(), 13 | 16 | 19),
        [b'2', b'2'..=b'7', ..] | [b'5', b'1'..=b'5', ..] | [b'8' | b'9', ..] => digits.len() == 16,
        [b'3', b'5', ..] | [b'5' | b'6', ..] => (16..=19).contains(&digits.len()),
        _ => false,
    }
}

fn passes_luhn(digits: &[u8]) -> bool {
    let terms = digits.iter().rev().enumerate().map(|(place, digit)| {
        let term = u32::from(digit - b'0') << (place % 2);
        term / 10 + term % 10
    });
    terms.sum::<u32>().is_multiple_of(10)
}
