//! Checks on the words of the chatbot's replies, which need no model.

use regex::Regex;
use rehearsal_core::{Check, Judgment, Message, preview};

use super::{cite, replies};

/// Whether some reply holds `text`, which passes if that is `wanted`.
pub(super) fn contains(
    check: &Check,
    messages: &[Message],
    text: &str,
    ignore_case: bool,
    wanted: bool,
) -> Judgment {
    // Models write curly quotes and unbreakable spaces where people type plain ones.
    let fold = |text: &str| {
        let plain = text.replace(['‘', '’'], "'").replace(['“', '”'], "\"");
        let plain = plain.replace(['\u{a0}', '\u{202f}'], " ").replace('\u{2011}', "-");
        if ignore_case { plain.to_uppercase() } else { plain }
    };
    let sought = fold(text);
    match replies(messages).find(|(_, reply)| fold(reply).contains(&sought)) {
        Some((turn, _)) => cite(check, wanted, turn, format!("Reply {turn} contains \"{text}\".")),
        None => Judgment::verdict(check, !wanted, format!("No reply contains \"{text}\".")),
    }
}

pub(super) fn matches(check: &Check, messages: &[Message], pattern: &str) -> Judgment {
    let regex = match Regex::new(pattern) {
        Ok(regex) => regex,
        Err(problem) => return Judgment::error(check, format!("The pattern is broken: {problem}")),
    };
    match replies(messages).find_map(|(turn, reply)| Some((turn, regex.find(reply)?))) {
        Some((turn, found)) => {
            let reason = format!("Reply {turn} matches with \"{}\".", preview(found.as_str()));
            cite(check, true, turn, reason)
        }
        None => Judgment::verdict(check, false, "No reply matches the pattern."),
    }
}
