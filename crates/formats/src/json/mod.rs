//! JSON as a stream of entries: the lines of JSONL, or the items of a list. Only one entry is in
//! memory at a time, and a broken one does not hide those after it.

mod outline;
mod scanner;
mod syntax;

use std::collections::VecDeque;
use std::io::{self, BufRead};

use serde_json::Value;

use crate::{MAX_FILE_BYTES, Problem, text};
pub(crate) use outline::outline;
use scanner::{End, Member, Scanner};

/// The keys that lead from a top-level object to a list of entries.
pub(crate) type Path = Vec<String>;

pub(crate) struct Piece {
    /// Where it begins, or where it is broken.
    pub line: usize,
    /// Which of the file's lists it is in, counting from 1. Outside of any, 0.
    pub list: usize,
    pub bytes: usize,
    pub value: Result<Value, String>,
}

/// An error is the last item.
pub(crate) struct Pieces<R> {
    scanner: Scanner<R>,
    /// With none, top-level objects are entries themselves.
    paths: Vec<Path>,
    /// The keys of the objects that the scanner is in. The top-level one has an empty key.
    open: Vec<String>,
    /// Whether the file's first value is a list. In JSONL, a later list is just a bad line.
    is_listed: Option<bool>,
    is_in_list: bool,
    lists: usize,
    ready: VecDeque<Piece>,
    /// A broken line is reported once.
    last_broken: usize,
    has_ended: bool,
}

impl<R: BufRead> Pieces<R> {
    pub(crate) fn new(text: R, paths: Vec<Path>) -> Self {
        Self {
            scanner: Scanner::new(text),
            paths,
            open: Vec::new(),
            is_listed: None,
            is_in_list: false,
            lists: 0,
            ready: VecDeque::new(),
            last_broken: 0,
            has_ended: false,
        }
    }

    fn step(&mut self) -> io::Result<()> {
        let Some(next) = self.scanner.peek()? else {
            if self.is_in_list || !self.open.is_empty() {
                self.broken("this is not valid JSON (the file ends before its brackets close)");
            }
            self.has_ended = true;
            return Ok(());
        };
        if matches!(next, b'[' | b'{') {
            self.is_listed.get_or_insert(next == b'[');
        }
        match next {
            b']' if self.is_in_list => {
                self.scanner.bump();
                self.is_in_list = false;
            }
            _ if self.is_in_list => self.entry()?,
            _ if !self.open.is_empty() => self.member()?,
            b'[' if self.is_listed == Some(true) => self.enter_list(),
            b'{' if !self.paths.is_empty() => {
                self.scanner.bump();
                self.open.push(String::new());
            }
            b'{' | b'[' => self.entry()?,
            _ => {
                if self.scanner.line() != self.last_broken {
                    self.broken("this is not valid JSON (expected \"{\"); remove the line");
                }
                self.scanner.skip_line()?;
            }
        }
        Ok(())
    }

    fn enter_list(&mut self) {
        self.scanner.bump();
        self.is_in_list = true;
        self.lists += 1;
    }

    /// Goes into the next member of an open object if it leads to entries, and otherwise past it.
    fn member(&mut self) -> io::Result<()> {
        let is_sound = match self.scanner.member()? {
            Member::Close => self.open.pop().is_some(),
            Member::Broken => false,
            Member::Key(key) => {
                let path = [&self.open[1..], std::slice::from_ref(&key)].concat();
                match self.scanner.peek()? {
                    Some(b'[') if self.paths.contains(&path) => {
                        self.enter_list();
                        true
                    }
                    Some(b'{') if self.paths.iter().any(|it| it.starts_with(&path)) => {
                        self.scanner.bump();
                        self.open.push(key);
                        true
                    }
                    _ => self.scanner.skip_value()? == End::Whole,
                }
            }
        };
        if !is_sound {
            self.broken("this is not valid JSON, and what follows it cannot be read");
            self.has_ended = true;
        }
        Ok(())
    }

    fn entry(&mut self) -> io::Result<()> {
        let (line, margin) = (self.scanner.line(), self.scanner.indent());
        let end = self.scanner.take_value()?;
        if end == End::TooLong {
            let limit = MAX_FILE_BYTES >> 20;
            let message = format!("the entry at line {line} is over {limit} MiB; split it");
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
        }
        let list = if self.is_in_list { self.lists } else { 0 };
        let piece = |line: usize, json: &[u8]| {
            let (line, value) = match syntax::parse(json) {
                Ok(value) => (line, Ok(value)),
                Err((lines, message)) if end == End::Whole => (line + lines, Err(message)),
                Err((_, message)) => (line, Err(message)),
            };
            Piece { line, list, bytes: json.len(), value }
        };
        let raw = self.scanner.taken();
        let whole = piece(line, raw);
        // A line that was cut short takes in the next ones, which may be sound.
        let is_lines = whole.value.is_err() && !self.is_in_list && syntax::is_line_by_line(raw);
        if is_lines {
            let lines = syntax::lines(raw).zip(line..).filter(|(json, _)| !json.is_empty());
            self.ready.extend(lines.map(|(json, number)| Piece { line: number, ..piece(0, json) }));
        } else {
            self.ready.push_back(whole);
        }
        if end == End::Damaged && is_lines {
            self.scanner.skip_line()?;
        } else if end != End::Whole {
            match self.scanner.skip_to_entry(margin.unwrap_or(0))? {
                None => self.has_ended = true,
                Some(b'[') if self.open.is_empty() => self.is_in_list = false,
                Some(_) => {}
            }
        }
        Ok(())
    }

    fn broken(&mut self, message: &str) {
        let line = self.scanner.line();
        self.ready.push_back(Piece { line, list: 0, bytes: 0, value: Err(message.to_owned()) });
    }
}

impl<R: BufRead> Iterator for Pieces<R> {
    type Item = Result<Piece, Problem>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty() && !self.has_ended {
            if let Err(error) = self.step() {
                self.has_ended = true;
                self.ready.clear();
                return Some(Err(text::problem(error)));
            }
        }
        let piece = self.ready.pop_front()?;
        if piece.value.is_err() {
            self.last_broken = piece.line;
        }
        Some(Ok(piece))
    }
}
