//! Signs of where a conversation stands: that something is asked, or that it is over.

use std::sync::LazyLock;

use regex::Regex;
use rehearsal_core::{Message, Role, is_among, is_closing_mark};
use unicode_segmentation::UnicodeSegmentation;

use super::wording::words;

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

/// A request that is not put as a question.
static DEMAND: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)\b(please|kindly) (\w+ )?(provide|enter|give|share|state|type|tell|confirm|specify|send)\b|\b(i|we)('ll| will| just| also)* need your\b|^tell me\b";
    Regex::new(pattern).expect("valid pattern")
});

/// A request that Yes or No cannot answer.
static FOR_PARTICULARS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)\b(what|which|when|where|who|how|provide|enter|give|share|state|type|tell|specify)\b|\b(have|get|take|need|and) your\b|\b(can|could|may) (i|we) (have|get|take)\b|^your\b|^\S+( \S+)?\?$";
    Regex::new(pattern).expect("valid pattern")
});

/// The chatbot turns the user down, whatever it goes on to ask.
static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)\b(i|we) (can ?not|can['’]t|won['’]t|will not|do not|don['’]t)\b|\b(unable|not able|not possible|not allowed|unfortunately)\b";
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

/// A local model's line without the quotation marks and the stage directions that it may add.
pub(super) fn spoken_part(line: &str) -> String {
    static DIRECTION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(\([^)]*\)|\*[^*]*\*)|\(\d+ words?\b[^)]*\)").expect("valid pattern")
    });
    let line = DIRECTION.replace_all(line.trim(), "");
    let (line, _) = split_end_marker(&line);
    let quoted = line.strip_prefix(['"', '“']).and_then(|rest| rest.strip_suffix(['"', '”']));
    quoted.unwrap_or(&line).trim().to_owned()
}

/// The sentences of a reply that ask the user for something.
pub(super) fn request(reply: &str) -> String {
    let asks = |sentence: &&str| open_question(sentence).is_some() || DEMAND.is_match(sentence);
    reply.split_sentence_bounds().map(str::trim).filter(asks).collect::<Vec<_>>().join(" ")
}

pub(super) fn wants_particulars(request: &str) -> bool {
    FOR_PARTICULARS.is_match(request)
}

pub(super) fn refuses(reply: &str) -> bool {
    REFUSAL.is_match(reply)
}

/// For a text that has no closing mark to tell by.
pub(super) fn sounds_like_question(text: &str) -> bool {
    const OPENERS: &str = "what when where which who why how can could would will do does is are";
    let last = words(text.rsplit(is_closing_mark).next().unwrap_or_default());
    last.len() > 1 && is_among(OPENERS, &last[0])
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
    let thanks = |word: &String| is_among(THANKS, word);
    let says_no_more = words.iter().all(|word| thanks(word) || is_among(PLEASANTRIES, word));
    (words.len() <= 15 && FAREWELL.is_match(&words.join(" ")))
        || (says_no_more && words.iter().any(thanks))
}
