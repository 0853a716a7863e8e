//! Phone numbers, which have no check digit, so are told by their shape and by the words before them.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{Groups, Kind, Number, Skeleton, is_amount, pattern};

/// How far before a number a word can say what it is.
const REACH: usize = 40;

/// The last digits, which stay the same with a country's code, a leading zero or neither.
const OWN_DIGITS: usize = 9;

/// The first group holds words for a phone's number, and the second for any other's.
static CUE: LazyLock<Regex> = LazyLock::new(|| {
    let phone = "(?:tele|cell)?phones?|telefono?|telefonnummer|tel|mobile|mob|cell|fax|whatsapp|\
                 sms|call|calling|dial|ring|text me|reach|contact|my number|handy|movil";
    let other = "orders?|invoices?|ref|reference|tracking|ticket|booking|reservation|confirmation|\
                 case|items?|products?|sku|isbn|serial|transaction|ids?|code|seed|time|timestamp|\
                 created|updated|amount|total|price|balance|bytes|size";
    pattern(&format!(r"\b(?:({phone})|({other}))\b"))
});

/// All that may stand between a word and the number that it names.
static NAMING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^(?:[\s:#=*`"']|number|no\.?|id|is|was)*$"#));

/// Fields in which ten bare digits are more likely a phone's number than an id.
static PARTY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:^ |\b(?:to|from|number|caller|sender|recipient|msisdn)): $"));

#[derive(Clone, Copy, PartialEq)]
enum Context {
    Phone,
    Nothing,
    /// An order or the like was mentioned shortly before, or it is the value of some other field.
    Mention,
    /// It is named as an order's number or the like.
    Other,
}

pub fn phone(groups: Groups<'_>) -> Option<Number> {
    let (skeleton, first) = (groups.skeleton, groups.groups[0].start);
    let opening = [&b"(+"[..], b"+(", b"+ ", b"+", b"("];
    let opening =
        opening.into_iter().find(|it| skeleton.bytes[skeleton.start..first].ends_with(it));
    let opening = opening.unwrap_or_default();
    let mut start = first - opening.len();
    let is_international = opening.contains(&b'+') && !skeleton.before(start, 1).is_ascii_digit();
    if !is_international && !stands_alone(|places| skeleton.before(first, places)) {
        return None;
    }

    let mut candidates = groups.candidates();
    candidates.retain(|(count, digits)| {
        let stretch = groups.stretch(*count);
        let after = |places: usize| skeleton.at(stretch.end + places - 1);
        let has_extension = after(1) == b'x' || skeleton.bytes[stretch.end..].starts_with(b"ext");
        (7..=15).contains(&digits.len())
            && (stands_alone(after) || has_extension)
            && !is_amount(skeleton, &stretch)
    });
    if candidates.is_empty() {
        return None;
    }
    let context = context(skeleton, start);
    let has_shape = |(count, digits): &&(usize, Vec<u8>)| match is_international {
        true => digits[0] == b'1' && digits.len() == 11,
        false => context != Context::Other && is_national(groups, *count, digits, context),
    };
    let longest = || {
        // A count may follow, as in "+44 20 7946 0958 2 times".
        let ends_well = |(count, digits): &&(usize, Vec<u8>)| {
            groups.groups[count - 1].len() > 1 || digits.len() <= 11
        };
        let is_phone = is_international || context == Context::Phone;
        candidates.iter().rfind(ends_well).filter(|_| is_phone)
    };
    let (count, digits) = candidates.iter().rfind(has_shape).or_else(longest)?;

    let end = groups.stretch(*count).end;
    // A bracket around the whole number is the sentence's.
    if opening.starts_with(b"(") && !skeleton.bytes[first..end].contains(&b')') {
        start += 1;
    }
    let value = digits[digits.len().saturating_sub(OWN_DIGITS)..].to_vec();
    Some(Number { stretch: start..end, kind: Kind::Phone, value })
}

/// Whether the bytes on one side, counted from the number, leave it apart from any longer code.
fn stands_alone(side: impl Fn(usize) -> u8) -> bool {
    let is_joined = matches!(side(1), b'-' | b'_') && side(2).is_ascii_alphanumeric();
    !side(1).is_ascii_alphanumeric() && !is_joined
}

fn is_national(groups: Groups<'_>, count: usize, digits: &[u8], context: Context) -> bool {
    let sizes = groups.sizes(count);
    let written = &groups.skeleton.bytes[groups.stretch(count)];
    let dots = written.iter().filter(|&&it| it == b'.').count();
    let is_decimal_or_address = dots == 1 || (dots == 3 && sizes.iter().all(|&size| size <= 3));
    match (sizes.as_slice(), digits) {
        _ if is_decimal_or_address => false,
        ([_], _) if context == Context::Mention => false,
        // Ten digits that begin with 1 are a time in seconds.
        ([10], [first, ..]) => *first != b'1',
        ([11], [b'0' | b'1', ..]) | ([1, 3, 3, 4] | [3, 4, 4], [b'1', ..]) => true,
        ([3, 3, 4] | [3, 7], _) | ([5, 5], [b'6'..=b'9', ..]) => true,
        ([2, 4 | 5, 4], _) if written.contains(&b')') => true,
        ([_, .., last], [b'0', b'0', b'1'..=b'9', ..]) => digits.len() >= 12 && *last > 1,
        ([_, .., last], [b'0', b'1'..=b'9', ..]) => (9..=12).contains(&digits.len()) && *last > 1,
        _ => false,
    }
}

fn context(skeleton: &Skeleton, start: usize) -> Context {
    let before = &skeleton.bytes[..start];
    let (mut at, mut context) = (start.saturating_sub(REACH), Context::Nothing);
    while let Some(cue) = CUE.captures_at(before, at) {
        at = cue.get(0).map_or(start, |whole| whole.end());
        context = match cue.get(1) {
            Some(_) => Context::Phone,
            None if NAMING.is_match(&before[at..]) => Context::Other,
            None => Context::Mention,
        };
    }
    let is_field = start > 0 && start == skeleton.start;
    match context {
        Context::Nothing | Context::Mention if before.ends_with(b"#") => Context::Other,
        Context::Nothing if is_field && !PARTY.is_match(before) => Context::Mention,
        context => context,
    }
}
