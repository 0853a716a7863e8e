//! Finds the JSON objects in a model's answer, forgiving spelling but never adding meaning.
//!
//! Forgiven: prose or fences around an object, Python's `True` and `None`, single or curly quotes,
//! bare keys, trailing commas, comments, and raw line breaks or quotes inside strings. An object
//! that is not closed, or that gives one key two values, is not an object.

use serde_json::{Map, Value};

/// Bounds the stack.
const DEEPEST: usize = 16;
/// Keeps the search linear in the length of the text.
const MOST_FALSE_STARTS: usize = 64;

pub(crate) enum Piece<'a> {
    Prose(&'a str),
    /// An outermost object, with the text that it was read from. Its keys are in lower case.
    Object(Map<String, Value>, &'a str),
}

/// Parts a text into its objects and what lies between them.
pub(crate) fn pieces(text: &str) -> Vec<Piece<'_>> {
    let (mut pieces, mut prose_start, mut from, mut false_starts) = (Vec::new(), 0, 0, 0);
    while let Some(found) = text[from..].find('{').filter(|_| false_starts < MOST_FALSE_STARTS) {
        let start = from + found;
        let mut reader = Reader { rest: &text[start..] };
        if let Some(Value::Object(object)) = reader.value(0) {
            from = text.len() - reader.rest.len();
            pieces.push(Piece::Prose(&text[prose_start..start]));
            pieces.push(Piece::Object(object, &text[start..from]));
            prose_start = from;
        } else {
            false_starts += 1;
            // What lies inside a broken object is part of it, and not an object in its own right.
            let is_object = skip_blanks(&text[start + 1..]).starts_with(['"', '\'', '“']);
            from = start + if is_object { braced_length(&text[start..]) } else { 1 };
        }
    }
    pieces.push(Piece::Prose(&text[prose_start..]));
    pieces
}

/// The length up to the brace that closes the first, or all of it.
fn braced_length(text: &str) -> usize {
    let mut depth = 0;
    let closes = |byte| {
        depth += i64::from(byte == b'{') - i64::from(byte == b'}');
        depth == 0
    };
    text.bytes().position(closes).map_or(text.len(), |end| end + 1)
}

struct Reader<'a> {
    rest: &'a str,
}

impl Reader<'_> {
    fn value(&mut self, depth: usize) -> Option<Value> {
        if depth > DEEPEST {
            None
        } else if self.eat('{') {
            self.object(depth).map(Value::Object)
        } else if self.eat('[') {
            self.array(depth).map(Value::Array)
        } else if let Some(closer) = self.opening_quote() {
            self.string(closer, ends_value).map(Value::String)
        } else {
            let word = self.word()?.to_lowercase();
            let literal = if word == "none" { Ok(Value::Null) } else { word.parse() };
            Some(literal.unwrap_or(Value::String(word)))
        }
    }

    fn object(&mut self, depth: usize) -> Option<Map<String, Value>> {
        let mut object = Map::new();
        while !self.eat('}') {
            let key = match self.opening_quote() {
                Some(closer) => self.string(closer, |_| true)?,
                None => self.word()?,
            };
            self.eat(':').then_some(())?;
            let value = self.value(depth + 1)?;
            let earlier = object.insert(key.trim().to_lowercase(), value.clone());
            if earlier.is_some_and(|earlier| earlier != value) {
                return None;
            }
            self.eat(',');
        }
        Some(object)
    }

    fn array(&mut self, depth: usize) -> Option<Vec<Value>> {
        let mut items = Vec::new();
        while !self.eat(']') {
            items.push(self.value(depth + 1)?);
            self.eat(',');
        }
        Some(items)
    }

    /// Reads to the first `closer` after which `ends` accepts the remaining text.
    fn string(&mut self, closer: char, ends: fn(&str) -> bool) -> Option<String> {
        let mut json = String::from('"');
        let mut characters = self.rest.chars();
        loop {
            match characters.next()? {
                c if c == closer && ends(characters.as_str()) => break,
                '\\' => match characters.next()? {
                    '\'' => json.push('\''),
                    c @ ('"' | '\\' | '/' | 'b' | 'f' | 'n' | 'r' | 't' | 'u') => {
                        json.extend(['\\', c]);
                    }
                    c => json.extend(['\\', '\\', c]),
                },
                c @ ('"' | '\0'..='\x1f') => json += &format!("\\u{:04x}", u32::from(c)),
                c => json.push(c),
            }
        }
        self.rest = characters.as_str();
        serde_json::from_str(&(json + "\"")).ok()
    }

    fn opening_quote(&mut self) -> Option<char> {
        let pairs = [('"', '"'), ('\'', '\''), ('“', '”')];
        pairs.into_iter().find(|&(opener, _)| self.eat(opener)).map(|(_, closer)| closer)
    }

    fn word(&mut self) -> Option<String> {
        let is_part = |c: char| c.is_alphanumeric() || "_-+.".contains(c);
        let length = self.rest.find(|c| !is_part(c)).unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(length);
        self.rest = rest;
        (!word.is_empty()).then(|| word.to_owned())
    }

    /// Skips white space and comments, then `expected` if it comes next.
    fn eat(&mut self, expected: char) -> bool {
        self.rest = skip_blanks(self.rest);
        self.rest.strip_prefix(expected).map(|rest| self.rest = rest).is_some()
    }
}

fn skip_blanks(text: &str) -> &str {
    let mut text = text.trim_start();
    while text.starts_with("//") {
        text = text.split_once('\n').map_or("", |(_, rest)| rest.trim_start());
    }
    text
}

/// Whether a quote followed by this closes its string, or is one that the model forgot to escape.
fn ends_value(after: &str) -> bool {
    let after_comma = match skip_blanks(after) {
        next if next.starts_with(['}', ']']) => return true,
        next => next.strip_prefix(',').map(skip_blanks),
    };
    after_comma.is_some_and(|next| {
        let after_word = next.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        next.starts_with(['"', '\'', '“', '}', ']', '{', '['])
            || after_word.trim_start().starts_with([':', ',', ']'])
    })
}
