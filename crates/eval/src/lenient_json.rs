//! Finds the JSON objects in a model's answer, forgiving spelling but never adding meaning.
//!
//! Forgiven: prose or fences around an object, Python's `True` and `None`, single or curly quotes,
//! bare keys, trailing commas, comments, and raw line breaks or quotes inside strings. An object
//! that is not closed, or that gives one key two values, is not an object.

use serde_json::{Map, Value};

/// These bounds keep the search linear in the length of the text.
const MOST_FALSE_STARTS: usize = 64;
const DEEPEST: usize = 16;

/// Each outermost object with the text that it was read from. Keys are in lower case.
pub(crate) fn objects(text: &str) -> Vec<(Map<String, Value>, &str)> {
    let (mut found, mut rest, mut false_starts) = (Vec::new(), text, 0);
    while let Some(start) = rest.find('{').filter(|_| false_starts < MOST_FALSE_STARTS) {
        let candidate = &rest[start..];
        let mut reader = Reader { rest: candidate };
        if let Some(Value::Object(object)) = reader.value(0) {
            found.push((object, &candidate[..candidate.len() - reader.rest.len()]));
            rest = reader.rest;
        } else {
            false_starts += 1;
            rest = &candidate[1..];
        }
    }
    found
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
