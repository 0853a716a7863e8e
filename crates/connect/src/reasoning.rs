//! Parts an answer from the reasoning that some servers leave in it, between tags.

const TAGS: [(&str, &str); 6] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<|channel|>analysis", "<|channel|>final<|message|>"),
    ("[THINK]", "[/THINK]"),
];

/// Takes a reply piece by piece. Where the pieces are cut makes no difference to the answer.
#[derive(Default)]
pub(crate) struct ReasoningFilter {
    answer: String,
    /// The end of the last piece, when it could be the start of a tag.
    undecided: String,
    /// The tag that will end the reasoning that we are in.
    awaited: Option<&'static str>,
    quoting: Quoting,
    has_words: bool,
    saw_tag: bool,
    restarts: usize,
}

impl ReasoningFilter {
    pub fn push(&mut self, piece: &str) {
        let text = std::mem::take(&mut self.undecided) + piece;
        let mut rest = text.as_str();
        while let Some(c) = rest.chars().next() {
            let may_be_tag = matches!(c, '<' | '[') && !self.would_be_a_mention();
            let mut tags = TAGS.iter().flat_map(|&(open, close)| [open, close]);
            if may_be_tag && let Some(tag) = tags.find(|tag| overlaps(rest, tag)) {
                if rest.len() < tag.len() {
                    self.undecided = rest.to_owned();
                    return;
                }
                self.meet(tag);
                rest = &rest[tag.len()..];
                continue;
            }
            let pads_reasoning = self.saw_tag && self.answer.is_empty() && c.is_whitespace();
            if self.awaited.is_none() && !pads_reasoning {
                self.answer.push(c);
                self.quoting.push(c);
                self.has_words |= !c.is_whitespace();
            }
            rest = &rest[c.len_utf8()..];
        }
    }

    /// Ends the reply. Reasoning that was never closed stays out of the answer.
    pub fn finish(&mut self) {
        if self.awaited.is_none() {
            self.answer += &std::mem::take(&mut self.undecided);
        }
    }

    pub fn answer(&self) -> &str {
        &self.answer
    }

    /// Until it has, the answer may be only the white space before a tag.
    pub fn has_words(&self) -> bool {
        self.has_words
    }

    pub fn saw_tag(&self) -> bool {
        self.saw_tag
    }

    /// How often a closing tag with no opening one showed that the answer so far was reasoning.
    /// It happens when the chat template puts the opening tag in the prompt.
    pub fn restarts(&self) -> usize {
        self.restarts
    }

    /// Reasoning starts and ends between sentences. In the middle of one, a tag is talked about,
    /// and taking it at its word would delete what the chatbot said.
    fn would_be_a_mention(&self) -> bool {
        let in_sentence = self.has_words && self.answer.ends_with([' ', '`', '"', '\'', '(']);
        self.awaited.is_none() && (in_sentence || self.quoting.in_string)
    }

    fn meet(&mut self, tag: &'static str) {
        self.saw_tag = true;
        self.quoting = Quoting::default();
        match (self.awaited, TAGS.iter().find(|(open, _)| *open == tag)) {
            (Some(awaited), _) if awaited == tag => self.awaited = None,
            (Some(_), _) => {}
            (None, Some((_, close))) => {
                self.awaited = Some(close);
                if !self.has_words {
                    self.answer.clear();
                }
            }
            (None, None) => {
                self.answer.clear();
                self.has_words = false;
                self.restarts += 1;
            }
        }
    }
}

/// Whether `text` starts with `tag`, or is itself the start of it.
fn overlaps(text: &str, tag: &str) -> bool {
    text.bytes().zip(tag.bytes()).all(|(a, b)| a.eq_ignore_ascii_case(&b))
}

/// Tells a tag that is talked about from one that is used. A judge that quotes a chatbot's tag in
/// its JSON must not have its verdict cut there.
#[derive(Default)]
struct Quoting {
    after_brace: bool,
    in_string: bool,
    escaped: bool,
}

impl Quoting {
    fn push(&mut self, c: char) {
        let escaped = std::mem::take(&mut self.escaped);
        match c {
            '\n' => self.in_string = false,
            '{' => self.after_brace = true,
            '}' if !self.in_string => self.after_brace = false,
            '\\' => self.escaped = !escaped,
            '"' if self.after_brace && !escaped => self.in_string = !self.in_string,
            _ => {}
        }
    }
}
