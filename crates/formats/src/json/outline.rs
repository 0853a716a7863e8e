//! The shape of a file's first object, which may be far too large to hold.

use std::io::{self, BufRead};

use serde_json::{Map, Value};

use super::scanner::{End, Member, Scanner};
use super::syntax;

/// Lists are looked for in the object, and in the objects directly under it.
const LEVELS: usize = 2;
const ITEMS: usize = 5;
const KEYS: usize = 200;

/// The object with its lists cut to their first items, as far as it is sound. Null if the file
/// begins with anything else.
pub(crate) fn outline(text: impl BufRead) -> io::Result<Value> {
    let mut outliner = Outliner { scanner: Scanner::new(text), is_sound: true };
    match outliner.scanner.peek()? {
        Some(b'{') => outliner.value(0),
        _ => Ok(Value::Null),
    }
}

struct Outliner<R> {
    scanner: Scanner<R>,
    is_sound: bool,
}

impl<R: BufRead> Outliner<R> {
    fn value(&mut self, level: usize) -> io::Result<Value> {
        match self.scanner.peek()? {
            Some(b'{') if level < LEVELS => self.object(level),
            Some(b'[') => self.list(),
            _ => self.whole(),
        }
    }

    fn object(&mut self, level: usize) -> io::Result<Value> {
        self.scanner.bump();
        let mut members = Map::new();
        while self.is_sound {
            match self.scanner.member()? {
                Member::Key(key) if members.len() < KEYS => {
                    members.insert(key, self.value(level + 1)?);
                }
                Member::Key(_) => self.skip()?,
                Member::Close => break,
                Member::Broken => self.is_sound = false,
            }
        }
        Ok(members.into())
    }

    fn list(&mut self) -> io::Result<Value> {
        self.scanner.bump();
        let mut items = Vec::new();
        while self.is_sound {
            match self.scanner.peek()? {
                Some(b']') => {
                    self.scanner.bump();
                    break;
                }
                _ if items.len() < ITEMS => items.push(self.whole()?),
                _ => self.skip()?,
            }
        }
        Ok(items.into())
    }

    fn whole(&mut self) -> io::Result<Value> {
        self.is_sound = self.scanner.take_value()? == End::Whole;
        let parsed = self.is_sound.then(|| syntax::parse(self.scanner.taken()).ok());
        Ok(parsed.flatten().unwrap_or_default())
    }

    fn skip(&mut self) -> io::Result<()> {
        self.scanner.peek()?;
        self.is_sound = self.scanner.skip_value()? == End::Whole;
        Ok(())
    }
}
