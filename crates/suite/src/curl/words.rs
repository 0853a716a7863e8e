//! Splits a pasted command into words, as sh or cmd would. Nothing is run or expanded: a shell's
//! variable becomes a [slot](super::slots), which is why a ready-made splitter will not do.

use std::iter::Peekable;
use std::str::Chars;

use super::slots;

const UNCLOSED: &str = "a quote in the command is not closed; copy the whole command";
const SUBSTITUTION: &str =
    "the command runs another one with $( ) or ` `; write its result, or a $VARIABLE, in its place";

type Rest<'a> = Peekable<Chars<'a>>;

pub fn split(command: &str) -> Result<Vec<String>, String> {
    let command = command.replace("\r\n", "\n");
    let command = command.trim_start_matches('\u{feff}').trim();
    let first_quote = command.find(['"', '\'']);
    let is_cmd = first_quote.is_some_and(|at| command[..at].ends_with('^'))
        || command.lines().next().is_some_and(|line| line.trim_end().ends_with(" ^"));
    if is_cmd { split_windows(&without_carets(command)) } else { split_sh(command) }
}

fn split_sh(command: &str) -> Result<Vec<String>, String> {
    let mut rest = command.chars().peekable();
    let (mut words, mut word) = (Vec::new(), None::<String>);
    while let Some(c) = rest.next() {
        match c {
            // A one-line box turns a continued line's break into a space.
            '\\' | '`' if word.is_none() && rest.peek().is_none_or(|it| it.is_whitespace()) => {}
            '\\' if rest.next_if_eq(&'\n').is_some() => {}
            '\\' => word.get_or_insert_default().extend(rest.next()),
            '#' if word.is_none() => while rest.next_if(|it| *it != '\n').is_some() {},
            '|' | ';' | '>' => {
                words.extend(word.take().filter(|it| c != '>' || it != "2"));
                break;
            }
            '&' if word.is_none() => break,
            '`' => return Err(SUBSTITUTION.into()),
            '\'' => single_quoted(&mut rest, word.get_or_insert_default())?,
            '"' => double_quoted(&mut rest, word.get_or_insert_default())?,
            '$' if rest.next_if_eq(&'\'').is_some() => {
                escape_quoted(&mut rest, word.get_or_insert_default())?;
            }
            '$' => variable(&mut rest, word.get_or_insert_default())?,
            _ if c.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    Ok(words)
}

fn single_quoted(rest: &mut Rest, word: &mut String) -> Result<(), String> {
    loop {
        match rest.next().ok_or(UNCLOSED)? {
            '\'' => return Ok(()),
            c => word.push(c),
        }
    }
}

fn double_quoted(rest: &mut Rest, word: &mut String) -> Result<(), String> {
    loop {
        match rest.next().ok_or(UNCLOSED)? {
            '"' => return Ok(()),
            '\\' if rest.next_if_eq(&'\n').is_some() => {}
            '\\' => word.push(rest.next_if(|it| "\"\\$`".contains(*it)).unwrap_or('\\')),
            '$' => variable(rest, word)?,
            c => word.push(c),
        }
    }
}

/// The inside of `$'...'`. Its escapes can spell one character as several bytes.
fn escape_quoted(rest: &mut Rest, word: &mut String) -> Result<(), String> {
    let mut bytes = Vec::new();
    loop {
        let c = match rest.next().ok_or(UNCLOSED)? {
            '\'' => break,
            '\\' if rest.peek().is_some_and(|it| it.is_digit(8)) => {
                bytes.push(number(rest, 8, 3) as u8);
                continue;
            }
            '\\' => match rest.next().ok_or(UNCLOSED)? {
                'x' => {
                    bytes.push(number(rest, 16, 2) as u8);
                    continue;
                }
                'u' => char::from_u32(number(rest, 16, 4)).unwrap_or(char::REPLACEMENT_CHARACTER),
                'U' => char::from_u32(number(rest, 16, 8)).unwrap_or(char::REPLACEMENT_CHARACTER),
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                c @ ('\\' | '\'' | '"') => c,
                c => {
                    bytes.push(b'\\');
                    c
                }
            },
            c => c,
        };
        bytes.extend(c.encode_utf8(&mut [0; 4]).bytes());
    }
    // Firefox writes é as \xe9, which is Latin-1.
    for chunk in bytes.utf8_chunks() {
        word.push_str(chunk.valid());
        word.extend(chunk.invalid().iter().map(|byte| char::from(*byte)));
    }
    Ok(())
}

fn number(rest: &mut Rest, radix: u32, most: usize) -> u32 {
    let digits = (0..most).map_while(|_| rest.next_if(|it| it.is_digit(radix))?.to_digit(radix));
    digits.fold(0, |number, digit| number * radix + digit)
}

/// What follows a `$`.
fn variable(rest: &mut Rest, word: &mut String) -> Result<(), String> {
    if rest.peek() == Some(&'(') {
        return Err(SUBSTITUTION.into());
    }
    let is_braced = rest.next_if_eq(&'{').is_some();
    let mut name = String::new();
    while let Some(c) = rest.next_if(|it| {
        it.is_ascii_alphabetic() || *it == '_' || it.is_ascii_digit() && !name.is_empty()
    }) {
        name.push(c);
    }
    if is_braced && (name.is_empty() || rest.next() != Some('}')) {
        return Err("only $NAME and ${NAME} are understood; write the variable that way".into());
    }
    word.push_str(&if name.is_empty() { "$".into() } else { slots::variable(&name) });
    Ok(())
}

/// What cmd hands on to a program.
fn without_carets(command: &str) -> String {
    let (mut plain, mut rest, mut is_quoted) = (String::new(), command, false);
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        if c == '^' && !is_quoted {
            rest = rest.trim_start_matches(' ').strip_prefix('\n').unwrap_or(rest);
            let mut after = rest.chars();
            plain.extend(after.next());
            rest = after.as_str();
        } else if let Some(name) = Some(rest).filter(|_| c == '%').and_then(windows_variable) {
            plain.push_str(&slots::variable(name));
            rest = &rest[name.len() + 1..];
        } else {
            is_quoted ^= c == '"';
            plain.push(c);
        }
    }
    plain
}

/// The name in `%NAME%`, unless that is part of an address such as `%C3%A9`.
fn windows_variable(rest: &str) -> Option<&str> {
    let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?;
    let name = &rest[..end];
    let is_escape = name.bytes().take(2).all(|it| it.is_ascii_hexdigit()) && !name.contains('_');
    (rest[end..].starts_with('%') && slots::is_name(name) && !is_escape).then_some(name)
}

fn split_windows(command: &str) -> Result<Vec<String>, String> {
    let mut rest = command.chars().peekable();
    let (mut words, mut word, mut is_quoted) = (Vec::new(), None::<String>, false);
    while let Some(c) = rest.next() {
        let literal = match c {
            '\\' => rest.next_if(|it| matches!(it, '"' | '\\')).unwrap_or('\\'),
            '"' if is_quoted && rest.next_if_eq(&'"').is_some() => '"',
            '"' => {
                is_quoted = !is_quoted;
                word.get_or_insert_default();
                continue;
            }
            _ if c.is_whitespace() && !is_quoted => {
                words.extend(word.take());
                continue;
            }
            _ => c,
        };
        word.get_or_insert_default().push(literal);
    }
    words.extend(word);
    if is_quoted { Err(UNCLOSED.into()) } else { Ok(words) }
}
