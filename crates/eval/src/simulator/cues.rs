//! Signs that a conversation is over, or is not.

use std::sync::LazyLock;

use regex::Regex;
use rehearsal_core::{Message, Role};

/// The marker, with any emphasis that a model wraps it in.
static END_MARKER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)[*_`]*\\?\[\s*END\s*\\?\][*_`]*\.?").expect("valid pattern"));

static SPEAKER_LABEL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)^\**(user|customer)\**:\**\s*").expect("valid pattern"));

/// A question that only offers to go on, and that people leave unanswered.
static CLOSING_QUESTION: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)\b(anything|something|what) (else|more|further)\b|\b(other|more|further) questions?\b|\b(else|further)\?|\bdoes (that|this) help\b";
    Regex::new(pattern).expect("valid pattern")
});

/// Words that take leave, whatever else a short message holds.
static FAREWELL: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)\b(bye|goodbye|farewell|take\ (care|it\ easy)|all\ the\ best|you\ too|see\ you
        |have\ a\ \w+\ (day|one|night|evening|weekend)|thanks?(\ you)?\ again|good\ ?night
        |tschüss|au\ revoir|adi[oó]s|再见|さようなら)\b";
    Regex::new(pattern).expect("valid pattern")
});

/// Thanks take leave only when nothing but pleasantries comes with them.
const THANKS: &str = "thanks thank thx ty cheers appreciate appreciated danke merci gracias grazie \
     obrigado obrigada 谢谢 ありがとう ありがとうございます 감사합니다 고맙습니다";
const PLEASANTRIES: &str = "a all alright and awesome been cool everything for good great have help \
     helpful i is it lot lovely mate much needed nice no now ok okay perfect really s so that the \
     too very ve well will do wonderful you your";

/// The words to send, and whether the simulator ended the conversation.
pub(super) fn split_end_marker(text: &str) -> (String, bool) {
    let words = END_MARKER.replace_all(text, "");
    let done = words != text;
    let words = SPEAKER_LABEL.replace(words.trim(), "");
    // What remains of `"[END]"` is not a message.
    let is_wrapping = done && words.chars().all(|c| c.is_whitespace() || "\"'“”`().".contains(c));
    (if is_wrapping { String::new() } else { words.into_owned() }, done)
}

/// The question that a reply closes on, if the user's task depends on it.
pub(super) fn open_question(reply: &str) -> Option<&str> {
    let ending = reply.trim_end_matches(|c: char| !c.is_alphanumeric() && !"?？؟.!".contains(c));
    let before = ending.strip_suffix(['?', '？', '؟'])?;
    let question = ending[before.rfind(['.', '!', '?', '\n']).map_or(0, |at| at + 1)..].trim();
    (!CLOSING_QUESTION.is_match(question)).then_some(question)
}

/// Whether the simulated part of a conversation has stopped getting anywhere: the user has said
/// goodbye twice running, or the latest exchange has happened twice before.
pub(crate) fn is_repeating(messages: &[Message]) -> bool {
    let turns = messages.chunk_by(|_, next| next.role != Role::User);
    let exchanges: Vec<_> =
        turns.map(|turn| (words(&turn[0].content), words(&turn[turn.len() - 1].content))).collect();
    match exchanges.as_slice() {
        [.., (before, _), (last, _)] if is_goodbye(before) && is_goodbye(last) => true,
        [earlier @ .., last] => earlier.iter().filter(|exchange| *exchange == last).count() >= 2,
        [] => false,
    }
}

fn is_goodbye(words: &[String]) -> bool {
    let among = |list: &str, word: &str| list.split_whitespace().any(|known| known == word);
    let thanks = |word: &String| among(THANKS, word);
    let says_no_more = words.iter().all(|word| thanks(word) || among(PLEASANTRIES, word));
    (words.len() <= 15 && FAREWELL.is_match(&words.join(" ")))
        || (says_no_more && words.iter().any(thanks))
}

/// A text's words in lower case, without punctuation.
pub(super) fn words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}
