//! Finds the places in a YAML text that the parser's spans leave out. Positions are in bytes.

const BREAKS: [char; 2] = ['\r', '\n'];

pub fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind(BREAKS).map_or(0, |found| found + 1)
}

/// The end of the line, before its line break.
pub fn line_end(text: &str, at: usize) -> usize {
    text[at..].find(BREAKS).map_or(text.len(), |found| at + found)
}

pub fn next_line(text: &str, at: usize) -> usize {
    let end = line_end(text, at);
    text.len().min(end + if text[end..].starts_with("\r\n") { 2 } else { 1 })
}

/// The line break that a text uses, going by its first.
pub fn line_ending(text: &str) -> &str {
    match &text[line_end(text, 0)..next_line(text, 0)] {
        "" => "\n",
        first => first,
    }
}

pub fn skip_spaces(text: &str, at: usize) -> usize {
    text.len() - text[at..].trim_start_matches([' ', '\t', '\r', '\n', '\u{feff}']).len()
}

/// The next place that is neither white space nor a comment.
pub fn skip_comments(text: &str, mut at: usize) -> usize {
    loop {
        at = skip_spaces(text, at);
        if !text[at..].starts_with('#') {
            return at;
        }
        at = line_end(text, at);
    }
}

/// Steps over the anchor and the tag that may open a value.
pub fn skip_properties(text: &str, mut at: usize) -> usize {
    while text[at..].starts_with(['&', '!']) {
        let length = text[at..].find([' ', '\t', '\r', '\n', ',', ']', '}']);
        at = skip_comments(text, length.map_or(text.len(), |length| at + length));
    }
    at
}

/// Whether a list item's dash stands here.
pub fn is_dash(text: &str, at: usize) -> bool {
    matches!(text.as_bytes()[at..], [b'-'] | [b'-', b' ' | b'\t' | b'\r' | b'\n', ..])
}

/// Just after the quote that closes the one at `open`.
pub fn quoted_end(text: &str, open: usize) -> usize {
    let bytes = text.as_bytes();
    let mut at = open + 1;
    while at < bytes.len() {
        match (bytes[open], &bytes[at..]) {
            (b'"', [b'\\', ..]) | (b'\'', [b'\'', b'\'', ..]) => at += 2,
            (quote, [next, ..]) if quote == *next => return at + 1,
            _ => at += 1,
        }
    }
    bytes.len()
}
