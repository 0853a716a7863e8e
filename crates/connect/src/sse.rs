//! Server-sent events that carry JSON.

use serde_json::Value;

pub(crate) enum Event {
    Json(Value),
    /// An event that the server itself calls an error.
    Error(String),
    /// Data that is not JSON, such as a closing marker.
    Text(String),
}

/// Whether a body is an event stream, once enough of it is here to tell. Servers mislabel streams
/// too often for the content type to decide.
pub(crate) fn is_stream(body: &[u8]) -> Option<bool> {
    const OPENINGS: [&[u8]; 6] = [b":", b"data:", b"event:", b"id:", b"retry:", b"error:"];
    let body = without_bom(body).trim_ascii_start();
    if OPENINGS.iter().any(|opening| body.starts_with(opening)) {
        return Some(true);
    }
    (body.len() >= "retry:".len()).then_some(false)
}

pub(crate) fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// Turns bytes into events. Only whole lines are decoded, so a character may span two chunks.
#[derive(Default)]
pub(crate) struct Decoder {
    line: Vec<u8>,
    after_carriage_return: bool,
    data: String,
    is_error: bool,
    /// The escape for the first half of a surrogate pair, whose second is in the next event.
    half_character: String,
}

impl Decoder {
    pub fn push(&mut self, bytes: &[u8]) -> Vec<Event> {
        let mut events = Vec::new();
        for &byte in bytes {
            match byte {
                b'\n' if self.after_carriage_return => {}
                b'\n' | b'\r' => events.extend(self.end_line()),
                _ => self.line.push(byte),
            }
            self.after_carriage_return = byte == b'\r';
        }
        events
    }

    /// The last event of a stream that has no blank line after it.
    pub fn finish(&mut self) -> Option<Event> {
        self.end_line().or_else(|| self.end_event())
    }

    /// The size of the event that is still arriving.
    pub fn pending_bytes(&self) -> usize {
        self.line.len() + self.data.len()
    }

    fn end_line(&mut self) -> Option<Event> {
        let line = std::mem::take(&mut self.line);
        let line = String::from_utf8_lossy(without_bom(&line));
        if line.is_empty() {
            return self.end_event();
        }
        let (field, value) = line.split_once(':')?;
        match (field, value.trim()) {
            ("event", name) => self.is_error = name == "error",
            // Older llama.cpp servers report a failure in a field of its own.
            ("error", value) => return Some(Event::Error(value.to_owned())),
            ("data", value) => {
                // Some servers leave out the blank line, so a line that is whole is not kept waiting.
                if self.data.is_empty()
                    && !self.is_error
                    && let Some(json) = self.parse(value)
                {
                    return Some(Event::Json(json));
                }
                self.data.push_str(value);
                self.data.push('\n');
            }
            _ => {}
        }
        None
    }

    fn end_event(&mut self) -> Option<Event> {
        let data = std::mem::take(&mut self.data).trim().to_owned();
        if std::mem::take(&mut self.is_error) {
            return Some(Event::Error(data));
        }
        (!data.is_empty()).then(|| self.parse(&data).map_or(Event::Text(data), Event::Json))
    }

    fn parse(&mut self, data: &str) -> Option<Value> {
        serde_json::from_str(data).ok().or_else(|| self.parse_split_character(data))
    }

    /// A server that slices UTF-16 text can end one event with `\ud83d` and open the next with
    /// `\udc4b`, and neither is valid alone.
    fn parse_split_character(&mut self, data: &str) -> Option<Value> {
        const ESCAPE: usize = r"\ud83d".len();
        let unit =
            |data: &str, at: usize| u16::from_str_radix(data.get(at + 2..at + ESCAPE)?, 16).ok();
        let mut data = data.to_owned();
        let opening = data
            .match_indices("\"\\u")
            .map(|(at, _)| at + 1)
            .find(|&at| matches!(unit(&data, at), Some(0xDC00..=0xDFFF)));
        if let Some(at) = opening {
            data.insert_str(at, &self.half_character);
        }
        let closing = data.match_indices("\\u").map(|(at, _)| at).find(|&at| {
            matches!(unit(&data, at), Some(0xD800..=0xDBFF)) && data[at + ESCAPE..].starts_with('"')
        });
        let half = closing.map(|at| data.drain(at..at + ESCAPE).collect());
        let json = serde_json::from_str(&data).ok()?;
        self.half_character = half.unwrap_or_default();
        Some(json)
    }
}
