//! Builds a reply from its tokens' bytes, releasing only text that is certain to stay in it.

pub const THINK: &str = "<think>";
pub const END_THINK: &str = "</think>";

#[derive(Default)]
pub struct ReplyText {
    stops: Vec<String>,
    /// The reply continues an opening, so the space that it begins with matters.
    continues: bool,
    reasoning: bool,
    /// Think tags are ordinary text.
    verbatim: bool,
    stopped: bool,
    /// The start of a character.
    undecoded: Vec<u8>,
    /// What may be the start of a think tag.
    untagged: String,
    /// The answer so far, of which `released` bytes have been handed out.
    answer: String,
    released: usize,
}

impl ReplyText {
    pub fn new(mut stops: Vec<String>, continues: bool, reasoning: bool) -> Self {
        stops.retain(|stop| !stop.is_empty());
        Self { stops, continues, reasoning, ..Self::default() }
    }

    /// For JSON, which anything left out would break.
    pub fn verbatim() -> Self {
        Self { continues: true, verbatim: true, ..Self::default() }
    }

    /// Adds a token's bytes, and returns the text that they release.
    pub fn push(&mut self, bytes: &[u8]) -> String {
        self.decode(bytes);
        let text = self.without_reasoning();
        self.append(&text);
        let held = if self.stopped { 0 } else { unfinished(&self.answer, &self.stops) };
        self.release(self.answer.len() - held)
    }

    /// Whether a stop string has ended the reply.
    pub fn is_stopped(&self) -> bool {
        self.stopped
    }

    /// Returns the text that was held back, and the whole reply.
    pub fn finish(&mut self) -> (String, String) {
        if !self.reasoning {
            let rest = std::mem::take(&mut self.untagged);
            self.append(&rest);
        }
        (self.release(self.answer.len()), self.answer[..self.released].to_owned())
    }

    fn decode(&mut self, bytes: &[u8]) {
        self.undecoded.extend(bytes);
        let bytes = std::mem::take(&mut self.undecoded);
        let mut chunks = bytes.utf8_chunks().peekable();
        while let Some(chunk) = chunks.next() {
            self.untagged += chunk.valid();
            match str::from_utf8(chunk.invalid()) {
                Ok(_) => {}
                Err(error) if error.error_len().is_none() && chunks.peek().is_none() => {
                    self.undecoded = chunk.invalid().to_vec();
                }
                Err(_) => self.untagged.push(char::REPLACEMENT_CHARACTER),
            }
        }
    }

    fn without_reasoning(&mut self) -> String {
        const TAGS: [&str; 2] = [THINK, END_THINK];
        if self.verbatim {
            return std::mem::take(&mut self.untagged);
        }
        let mut answer = String::new();
        loop {
            let found = TAGS.iter().filter_map(|&tag| Some((self.untagged.find(tag)?, tag))).min();
            let certain = self.untagged.len() - unfinished(&self.untagged, &TAGS);
            let (end, tag) = found.unwrap_or((certain, ""));
            if !self.reasoning {
                answer += &self.untagged[..end];
            }
            self.untagged.drain(..end + tag.len());
            if found.is_none() {
                return answer;
            }
            self.reasoning = tag == THINK;
        }
    }

    fn append(&mut self, text: &str) {
        if self.stopped {
            return;
        }
        let begins = self.answer.is_empty() && !self.continues;
        self.answer += if begins { text.trim_start() } else { text };
        let fresh = &self.answer[self.released..];
        if let Some(at) = self.stops.iter().filter_map(|stop| fresh.find(stop)).min() {
            self.answer.truncate(self.released + at);
            self.stopped = true;
        }
    }

    /// White space waits for what follows it, so that a reply never ends with any.
    fn release(&mut self, end: usize) -> String {
        let text = self.answer[self.released..end.max(self.released)].trim_end();
        self.released += text.len();
        text.to_owned()
    }
}

/// The length of the longest end of `text` that one of `patterns` begins with.
fn unfinished(text: &str, patterns: &[impl AsRef<str>]) -> usize {
    let starts = patterns.iter().map(AsRef::as_ref).flat_map(|pattern| {
        pattern
            .char_indices()
            .map(|(at, _)| &pattern[..at])
            .take_while(|start| start.len() <= text.len())
    });
    starts.filter(|start| text.ends_with(start)).map(str::len).max().unwrap_or(0)
}
