use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::Path;
use std::{fmt, fs, io};

use rehearsal_core::{ModelError, ModelErrorKind};

use crate::destination::base_url;

const MAX_FILE_BYTES: u64 = 1 << 20;

/// The process's variables over those of `.env` files. The process's own are never changed.
#[derive(Clone, Default)]
pub struct Environment {
    variables: BTreeMap<String, String>,
    keychain_urls: Vec<String>,
}

impl Environment {
    /// Reads the `.env` of each folder that has one. An earlier folder wins over a later one.
    pub fn load(folders: &[&Path]) -> Result<Self, ModelError> {
        let mut pairs = Vec::new();
        for folder in folders.iter().rev() {
            // A folder of this name is usually a Python virtual environment.
            let path = folder.join(".env");
            if path.is_file() {
                pairs.extend(read(&path)?);
            }
        }
        pairs.extend(std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        }));
        Ok(Self::from_pairs(pairs))
    }

    /// These variables and no others. A blank value counts as unset.
    pub fn from_pairs(pairs: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Self {
        let variables = pairs
            .into_iter()
            .map(|(name, value)| (name.as_ref().to_owned(), value.as_ref().trim().to_owned()))
            .filter(|(_, value)| !value.is_empty())
            .collect();
        Self { variables, keychain_urls: Vec::new() }
    }

    /// Names the servers whose keys were saved in the system keychain. It is asked about no other.
    #[must_use]
    pub fn with_keychain(self, base_urls: Vec<String>) -> Self {
        let urls = base_urls.iter().filter_map(|url| base_url(url, "base_url").ok());
        Self { keychain_urls: urls.map(String::from).collect(), ..self }
    }

    /// Looks up in the keychain those of these variables that are not set. One that it cannot
    /// give stays unset, and is reported by whatever needs it.
    #[must_use]
    pub fn with_keychain_variables(mut self, names: impl IntoIterator<Item = String>) -> Self {
        for name in names {
            if !self.variables.contains_key(&name) {
                self.variables.extend(crate::keychain::find_variable(&name).map(|it| (name, it)));
            }
        }
        self
    }

    /// Whether a variable has this value. Nothing if it is not set.
    pub fn holds(&self, name: &str, value: &str) -> Option<bool> {
        self.get(name).map(|own| value.is_empty() || own == value)
    }

    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }

    pub(crate) fn is_in_keychain(&self, url: &str) -> bool {
        self.keychain_urls.iter().any(|known| known == url)
    }
}

/// Shows no variable, since any may be a secret.
impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Environment").finish_non_exhaustive()
    }
}

fn read(path: &Path) -> Result<Vec<(String, String)>, ModelError> {
    let refuse = |problem: String| {
        ModelError::new(ModelErrorKind::Rejected, format!("{}{problem}", path.display()))
    };
    if fs::metadata(path).is_ok_and(|file| file.len() > MAX_FILE_BYTES) {
        return Err(refuse(" is larger than 1 MiB; keep only NAME=value lines in it".to_owned()));
    }
    let bytes = fs::read(path)
        .map_err(|error| refuse(format!(" cannot be read ({error}); check its permissions")))?;
    parse(&decode(&bytes)).map_err(|line| {
        refuse(format!(":{line}: this line cannot be read; write NAME=value, and close any quotes"))
    })
}

fn decode(bytes: &[u8]) -> String {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let units: Vec<_> = bytes.as_chunks().0.iter().map(|&pair| unit(pair)).collect();
        String::from_utf16_lossy(&units)
    };
    let text = match bytes {
        [0xFF, 0xFE, ..] | [_, 0, ..] => utf16(u16::from_le_bytes),
        [0xFE, 0xFF, ..] | [0, _, ..] => utf16(u16::from_be_bytes),
        // Keys and addresses are ASCII, so a legacy encoding can only spoil what we do not use.
        _ => String::from_utf8_lossy(bytes).into_owned(),
    };
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// The file's variables, or the number of its first broken line.
fn parse(text: &str) -> Result<Vec<(String, String)>, usize> {
    let lines: Vec<_> = text.lines().collect();
    let lines_read = Cell::new(0);
    let mut entry_start = 0;
    let mut pairs = Vec::new();
    for entry in dotenvy::from_read_iter(LineFeed { lines: &lines, read: &lines_read, rest: &[] }) {
        let mut filled = (entry_start..lines_read.get())
            .filter(|&index| !lines[index].trim().is_empty())
            .filter(|&index| !lines[index].trim_start().starts_with('#'));
        let first = filled.next().unwrap_or(entry_start);
        let unquoted = || unquoted_pair(lines.get(first)?).filter(|_| filled.next().is_none());
        pairs.push(entry.ok().or_else(unquoted).ok_or(first + 1)?);
        entry_start = lines_read.get();
    }
    Ok(pairs)
}

/// `NAME=two words`, which `dotenvy` refuses and the tools that share the file accept.
fn unquoted_pair(line: &str) -> Option<(String, String)> {
    let (name, value) = line.trim().trim_start_matches("export ").split_once('=')?;
    let (name, value) = (name.trim(), value.split(" #").next()?.trim());
    let readable = !name.contains(char::is_whitespace) && !value.starts_with(['"', '\'']);
    readable.then(|| (name.to_owned(), value.to_owned()))
}

/// Hands over one line at a time and counts them, because `dotenvy` reports no line numbers.
struct LineFeed<'a> {
    lines: &'a [&'a str],
    read: &'a Cell<usize>,
    rest: &'a [u8],
}

impl io::Read for LineFeed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.rest.is_empty() {
            let Some(line) = self.lines.get(self.read.get()) else { return Ok(0) };
            self.read.set(self.read.get() + 1);
            self.rest = line.trim_end().as_bytes();
        }
        // The last byte of room is kept for the newline.
        let room = buffer.len().saturating_sub(1);
        let length = self.rest.read(&mut buffer[..room])?;
        match buffer.get_mut(length) {
            Some(end) if self.rest.is_empty() => {
                *end = b'\n';
                Ok(length + 1)
            }
            _ => Ok(length),
        }
    }
}
