use std::collections::HashSet;

/// Two texts are near-duplicates when they share at least this much of their joint vocabulary.
const SHARED: f64 = 0.8;

/// The items, in order, that repeat neither an earlier one nor one that is `taken`.
pub fn without_near_duplicates(mut items: Vec<String>, taken: &[String]) -> Vec<String> {
    let mut seen: Vec<_> = taken.iter().map(|text| vocabulary(text)).collect();
    items.retain(|item| {
        let words = vocabulary(item);
        let is_new = !seen.iter().any(|other| are_alike(&words, other));
        seen.extend(is_new.then_some(words));
        is_new
    });
    items
}

fn are_alike(a: &HashSet<String>, b: &HashSet<String>) -> bool {
    let shared = a.intersection(b).count();
    shared as f64 >= SHARED * (a.len() + b.len() - shared) as f64
}

/// Chinese, Japanese and Thai are written without spaces, so their characters count as words.
fn vocabulary(text: &str) -> HashSet<String> {
    let is_unspaced = |c: char| matches!(c, '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{9fff}');
    let text = text.to_lowercase();
    let words =
        text.split(|c: char| !c.is_alphanumeric() || is_unspaced(c)).filter(|it| !it.is_empty());
    words
        .map(str::to_owned)
        .chain(text.chars().filter(|&c| is_unspaced(c)).map(String::from))
        .collect()
}
