//! Finds where JSON values begin and end, and leaves their parsing to `serde_json`.

use std::io::{self, BufRead};

use crate::MAX_FILE_BYTES;

/// As deep as `serde_json` goes.
const MAX_DEPTH: usize = 128;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum End {
    /// Its brackets close, which does not make it valid.
    Whole,
    /// The file ended, or the next entry began.
    Unclosed,
    /// A string ran into the end of its line, or the brackets went too deep.
    Damaged,
    TooLong,
}

pub(super) enum Member {
    Key(String),
    Close,
    Broken,
}

pub(super) struct Scanner<R> {
    text: R,
    place: Place,
    taken: Vec<u8>,
}

struct Place {
    line: usize,
    /// The blanks so far, while the line holds nothing else.
    indent: Option<usize>,
    is_after_return: bool,
}

impl Place {
    fn pass(&mut self, byte: u8) {
        match byte {
            b'\n' if self.is_after_return => {}
            b'\n' | b'\r' => (self.line, self.indent) = (self.line + 1, Some(0)),
            b' ' | b'\t' => self.indent = self.indent.map(|blanks| blanks + 1),
            _ if is_blank(byte) => {}
            _ => self.indent = None,
        }
        self.is_after_return = byte == b'\r';
    }
}

/// Files that were joined have a byte order mark where each began.
fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r' | 0xef | 0xbb | 0xbf)
}

impl<R: BufRead> Scanner<R> {
    pub fn new(text: R) -> Self {
        let place = Place { line: 1, indent: Some(0), is_after_return: false };
        Self { text, place, taken: Vec::new() }
    }

    pub fn line(&self) -> usize {
        self.place.line
    }

    pub fn indent(&self) -> Option<usize> {
        self.place.indent
    }

    /// The next byte that is neither a blank nor a comma.
    pub fn peek(&mut self) -> io::Result<Option<u8>> {
        self.skip_until(|byte, _| !is_blank(byte) && byte != b',')
    }

    /// Passes the byte that [`Self::peek`] gave.
    pub fn bump(&mut self) {
        self.text.consume(1);
        self.place.pass(b'.');
    }

    pub fn skip_line(&mut self) -> io::Result<()> {
        self.skip_until(|byte, _| matches!(byte, b'\n' | b'\r')).map(drop)
    }

    /// Goes to a line that begins an object at this margin, or a top-level list.
    pub fn skip_to_entry(&mut self, margin: usize) -> io::Result<Option<u8>> {
        self.skip_until(|byte, indent| {
            (byte, indent) == (b'{', Some(margin)) || (byte, indent) == (b'[', Some(0))
        })
    }

    fn skip_until(&mut self, stops: impl Fn(u8, Option<usize>) -> bool) -> io::Result<Option<u8>> {
        loop {
            let chunk = self.text.fill_buf()?;
            let mut passed = 0;
            while passed < chunk.len() && !stops(chunk[passed], self.place.indent) {
                self.place.pass(chunk[passed]);
                passed += 1;
            }
            let found = chunk.get(passed).copied();
            self.text.consume(passed);
            if found.is_some() || passed == 0 {
                return Ok(found);
            }
        }
    }

    /// Inside an object, reads up to the next member's value.
    pub fn member(&mut self) -> io::Result<Member> {
        match self.peek()? {
            Some(b'}') => {
                self.bump();
                Ok(Member::Close)
            }
            Some(b'"') if self.take_value()? == End::Whole && self.peek()? == Some(b':') => {
                self.bump();
                Ok(serde_json::from_slice(&self.taken).map_or(Member::Broken, Member::Key))
            }
            _ => Ok(Member::Broken),
        }
    }

    /// Reads the value that begins here, for [`Self::taken`].
    pub fn take_value(&mut self) -> io::Result<End> {
        self.value(true)
    }

    pub fn skip_value(&mut self) -> io::Result<End> {
        self.value(false)
    }

    pub fn taken(&self) -> &[u8] {
        &self.taken
    }

    fn value(&mut self, keeps: bool) -> io::Result<End> {
        self.taken.clear();
        let mut value = Extent { margin: self.place.indent, ..Extent::default() };
        loop {
            let chunk = self.text.fill_buf()?;
            if chunk.is_empty() {
                let is_closed = value.last != 0 && value.open.is_empty() && !value.is_in_string;
                return Ok(if is_closed { End::Whole } else { End::Unclosed });
            }
            let (used, end) = value.scan(chunk, &mut self.place);
            if keeps {
                if self.taken.len() + used > MAX_FILE_BYTES {
                    return Ok(End::TooLong);
                }
                self.taken.extend_from_slice(&chunk[..used]);
            }
            self.text.consume(used);
            if let Some(end) = end {
                return Ok(end);
            }
        }
    }
}

/// How far one value has got.
#[derive(Default)]
struct Extent {
    /// Its indent, if it began a line.
    margin: Option<usize>,
    open: Vec<u8>,
    is_in_string: bool,
    is_escaped: bool,
    /// The last byte outside strings that was not blank.
    last: u8,
}

impl Extent {
    /// How many of these bytes belong to the value, and its end if that is among them.
    fn scan(&mut self, chunk: &[u8], place: &mut Place) -> (usize, Option<End>) {
        for (index, &byte) in chunk.iter().enumerate() {
            if self.is_in_string {
                match byte {
                    b'\n' | b'\r' => return (index, Some(End::Damaged)),
                    _ if self.is_escaped => self.is_escaped = false,
                    b'\\' => self.is_escaped = true,
                    b'"' if self.open.is_empty() => return (index + 1, Some(End::Whole)),
                    b'"' => self.is_in_string = false,
                    _ => {}
                }
                continue;
            }
            let is_bare = self.open.is_empty() && self.last != 0;
            match byte {
                b',' | b'}' | b']' | b'\n' | b'\r' if is_bare => return (index, Some(End::Whole)),
                b'{' if self.is_next_entry(place) => return (index, Some(End::Unclosed)),
                b'{' | b'[' if self.open.len() > MAX_DEPTH => return (index, Some(End::Damaged)),
                b'{' | b'[' => self.open.push(byte),
                b'}' | b']' => _ = self.open.pop(),
                b'"' => self.is_in_string = true,
                _ => {}
            }
            place.pass(byte);
            if !is_blank(byte) {
                self.last = byte;
            }
            if matches!(byte, b'}' | b']') && self.open.is_empty() {
                return (index + 1, Some(End::Whole));
            }
        }
        (chunk.len(), None)
    }

    /// Whether an object that begins here is level with this value, and cannot be part of it.
    fn is_next_entry(&self, place: &Place) -> bool {
        let is_level = self.margin.is_some() && place.indent == self.margin;
        let fits = matches!(
            (self.open.last(), self.last),
            (None, _) | (Some(b'{'), b':') | (Some(b'['), b'[' | b',')
        );
        is_level && !fits
    }
}
