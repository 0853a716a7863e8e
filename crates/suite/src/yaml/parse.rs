use std::collections::HashMap;
use std::rc::Rc;

use saphyr_parser::{Event, Marker, Parser, ScalarStyle, Span, StrInput};

use super::brackets::Indented;
use super::{Content, Entry, Node, Style, SyntaxError, scan};
use crate::limits::{
    BYTES_PER_VALUE, MAX_ALIASED_BYTES, MAX_DEPTH, MAX_SUITE_BYTES, MIB, too_large,
};

type Parsed<T> = Result<T, SyntaxError>;

/// Reads the one document of a text. A text with none gives an empty value at its end.
pub fn parse(text: &str) -> Parsed<Node> {
    if text.len() > MAX_SUITE_BYTES {
        return Err(SyntaxError::new(0, too_large()));
    }
    // The parser would take it for the end of the file, and drop the rest in silence.
    if let Some(offset) = text.find('\0') {
        return Err(SyntaxError::new(offset, "the file holds a NUL character; remove it"));
    }
    let copy = Indented::new(text);
    let mut builder = Builder::new(text, &copy);
    let mut root = None;
    loop {
        match builder.next()? {
            (Event::StreamEnd, _) => return Ok(root.unwrap_or_else(|| empty(text.len()))),
            (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
            (event, span) => {
                let (node, _) = builder.node(event, span, 0)?;
                if matches!(node.content(), Content::Empty) {
                    continue;
                }
                if root.is_some() {
                    let message = "a second YAML document starts here; remove the --- above it, \
                                   or move it to a file of its own";
                    return Err(SyntaxError::new(node.start, message));
                }
                root = Some(node);
            }
        }
    }
}

fn empty(at: usize) -> Node {
    Node { lead: at, start: at, end: at, style: Style::Flow, content: Rc::new(Content::Empty) }
}

/// How large a value would be with its aliases written out.
#[derive(Clone, Copy)]
struct Extent {
    bytes: usize,
    depth: usize,
}

impl Extent {
    fn of_text(length: usize) -> Self {
        Self { bytes: BYTES_PER_VALUE + length, depth: 0 }
    }

    fn include(&mut self, child: Self) {
        self.bytes += child.bytes;
        self.depth = self.depth.max(child.depth + 1);
    }
}

struct Builder<'a> {
    text: &'a str,
    copy: &'a Indented,
    parser: Parser<'a, StrInput<'a>>,
    /// The last marker that was converted, in characters and in bytes. The next is close by.
    converted: (usize, usize),
    /// The end of what has been read. The next `:` or `-` is looked for from here.
    cursor: usize,
    anchors: HashMap<usize, (Rc<Content>, Extent)>,
    aliased_bytes: usize,
}

impl<'a> Builder<'a> {
    fn new(text: &'a str, copy: &'a Indented) -> Self {
        Self {
            text,
            copy,
            parser: Parser::new_from_str(&copy.text),
            converted: (0, 0),
            cursor: 0,
            anchors: HashMap::new(),
            aliased_bytes: 0,
        }
    }

    fn next(&mut self) -> Parsed<(Event<'a>, Span)> {
        let next = self.parser.next_event().unwrap_or(Ok((Event::StreamEnd, Span::default())));
        next.map_err(|error| {
            SyntaxError::explain(self.text, self.offset(*error.marker()), error.info())
        })
    }

    fn node(&mut self, event: Event<'a>, span: Span, depth: usize) -> Parsed<(Node, Extent)> {
        let lead = self.cursor;
        let start = self.offset(span.start);
        if depth > MAX_DEPTH {
            return Err(too_deep(start));
        }
        let (anchor, (node, extent)) = match event {
            Event::Scalar(text, style, anchor, tag) => {
                let extent = Extent::of_text(text.len());
                let node = if text.is_empty() && style == ScalarStyle::Plain {
                    let bare = anchor == 0 && tag.is_none();
                    let end = self.offset(span.end);
                    if bare { empty(lead) } else { Node { start, end, ..empty(lead) } }
                } else {
                    self.scalar(text.into_owned(), style, tag.is_some(), span)
                };
                (anchor, (node, extent))
            }
            Event::SequenceStart(anchor, _) => (anchor, self.list(start, depth)?),
            Event::MappingStart(anchor, _) => (anchor, self.map(start, depth)?),
            Event::Alias(anchor) => (0, self.alias(anchor, span, depth)?),
            _ => return Err(SyntaxError::explain(self.text, start, "a value is missing")),
        };
        if anchor != 0 {
            self.anchors.insert(anchor, (node.content.clone(), extent));
        }
        self.cursor = node.end;
        Ok((Node { lead, ..node }, extent))
    }

    /// The parser's spans run on over the spaces and comments after some kinds of scalar.
    fn scalar(&mut self, text: String, style: ScalarStyle, tagged: bool, span: Span) -> Node {
        let (start, end) = (self.offset(span.start), self.offset(span.end));
        let (end, layout) = match style {
            ScalarStyle::Plain => (end, Style::Flow),
            ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted => {
                (scan::quoted_end(self.text, scan::skip_properties(self.text, start)), Style::Flow)
            }
            ScalarStyle::Literal | ScalarStyle::Folded => {
                let written = &self.text[start..end];
                let kept = if text.ends_with("\n\n") {
                    let lines = written.trim_end_matches(' ');
                    let lines = lines.strip_suffix('\n').unwrap_or(lines);
                    lines.strip_suffix('\r').unwrap_or(lines)
                } else {
                    written.trim_ascii_end()
                };
                (scan::line_end(self.text, start + kept.len()), Style::Block)
            }
        };
        let plain = style == ScalarStyle::Plain && !tagged;
        let content = Rc::new(Content::Scalar { text, plain });
        Node { lead: start, start, end, style: layout, content }
    }

    fn alias(&mut self, anchor: usize, span: Span, depth: usize) -> Parsed<(Node, Extent)> {
        let (start, end) = (self.offset(span.start), self.offset(span.end));
        let Some((content, extent)) = self.anchors.get(&anchor).cloned() else {
            let message = "this alias is inside the value that it names; write the value out";
            return Err(SyntaxError::new(start, message));
        };
        if depth + extent.depth > MAX_DEPTH {
            return Err(too_deep(start));
        }
        self.aliased_bytes += extent.bytes;
        if self.aliased_bytes > MAX_ALIASED_BYTES {
            let most = MAX_ALIASED_BYTES / MIB;
            let message = format!("aliases expand to more than {most} MiB; use fewer of them");
            return Err(SyntaxError::new(start, message));
        }
        Ok((Node { lead: start, start, end, style: Style::Alias, content }, extent))
    }

    fn list(&mut self, start: usize, depth: usize) -> Parsed<(Node, Extent)> {
        // The span of a list that is not indented under its key starts after the first dash.
        let first = scan::skip_comments(self.text, self.cursor);
        let start = if scan::is_dash(self.text, first) { first } else { start };
        self.cursor = scan::skip_properties(self.text, start);
        let (mut items, mut extent) = (Vec::new(), Extent::of_text(0));
        loop {
            let (event, span) = self.next()?;
            if event == Event::SequenceEnd {
                return Ok((self.close(start, span, Content::List(items)), extent));
            }
            self.pass_indicator(scan::is_dash);
            let (item, size) = self.node(event, span, depth + 1)?;
            extent.include(size);
            items.push(item);
        }
    }

    fn map(&mut self, start: usize, depth: usize) -> Parsed<(Node, Extent)> {
        self.cursor = start;
        let (mut entries, mut extent) = (Vec::new(), Extent::of_text(0));
        loop {
            let (event, span) = self.next()?;
            if event == Event::MappingEnd {
                return Ok((self.close(start, span, Content::Map(entries)), extent));
            }
            let (key, key_size) = self.node(event, span, depth + 1)?;
            self.pass_indicator(|text, at| text[at..].starts_with(':'));
            let (event, span) = self.next()?;
            let (value, value_size) = self.node(event, span, depth + 1)?;
            extent.include(key_size);
            extent.include(value_size);
            let name = key.text().unwrap_or(&self.text[key.start..key.end]).to_owned();
            entries.push(Entry { name, key, value });
        }
    }

    /// Moves the cursor over the `-` or `:` that comes next, if it does.
    fn pass_indicator(&mut self, is_at: fn(&str, usize) -> bool) {
        let next = scan::skip_comments(self.text, self.cursor);
        if is_at(self.text, next) {
            self.cursor = next + 1;
        }
    }

    fn close(&mut self, start: usize, last: Span, content: Content) -> Node {
        let at = self.offset(last.start);
        let bracket = last.start != last.end && self.text[at..].starts_with([']', '}']);
        let (end, style) =
            if bracket { (at + 1, Style::Flow) } else { (self.cursor, Style::Block) };
        Node { lead: start, start, end: end.max(start), style, content: Rc::new(content) }
    }

    /// The parser counts characters, and slices need bytes.
    fn offset(&mut self, marker: Marker) -> usize {
        let index = self.copy.original(marker.index());
        let (mut chars, mut bytes) = self.converted;
        for c in self.text[bytes..].chars().take(index.saturating_sub(chars)) {
            (chars, bytes) = (chars + 1, bytes + c.len_utf8());
        }
        for c in self.text[..bytes].chars().rev().take(chars.saturating_sub(index)) {
            (chars, bytes) = (chars - 1, bytes - c.len_utf8());
        }
        self.converted = (chars, bytes);
        bytes
    }
}

fn too_deep(offset: usize) -> SyntaxError {
    SyntaxError::new(offset, format!("values are nested over {MAX_DEPTH} deep; flatten them"))
}
