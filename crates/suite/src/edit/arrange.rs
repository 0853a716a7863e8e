//! Moves and copies the items of a list as they are written, comments and all.

use std::ops::Range;

use super::{Edit, EditError};
use crate::diagnostic::Step;
use crate::keys::Shape;
use crate::yaml::{Content, Node, Style, scan};

/// The edited text. None for other edits, and for a list whose items the text does not spell out.
pub fn run(text: &str, root: &Node, edit: &Edit) -> Option<Result<String, EditError>> {
    match *edit {
        Edit::Move { ref path, from, to } => Some(Ok(List::at(text, root, path)?.moved(from, to))),
        Edit::Duplicate { ref path, index } => Some(List::at(text, root, path)?.duplicated(index)),
        _ => None,
    }
}

struct List<'a> {
    text: &'a str,
    items: &'a [Node],
    places: Vec<Place>,
    flow: bool,
    /// Whether each item has lines of its own, so that the comments on them can go with it.
    in_lines: bool,
}

/// Where an item is written. What lies between these parts, such as a comma, stays where it is.
struct Place {
    /// The comment lines just above, and the indentation. Empty if the item shares its line.
    above: Range<usize>,
    body: Range<usize>,
    /// The rest of the last line, and any comment lines that are indented beneath the item.
    after: Range<usize>,
}

impl<'a> List<'a> {
    fn at(text: &'a str, root: &'a Node, path: &[Step]) -> Option<Self> {
        let (node, _) = path.iter().try_fold((root, Shape::Suite), |(node, shape), step| {
            let (child, shape) = match (node.content(), step) {
                (Content::List(items), Step::Index(index)) => (items.get(*index)?, shape),
                (Content::Map(entries), Step::Key(key)) => {
                    let (name, inner) = shape.child(key);
                    (&entries.iter().find(|entry| shape.child(&entry.name).0 == name)?.value, inner)
                }
                _ => return None,
            };
            (child.style != Style::Alias).then_some((child, shape))
        })?;
        let Content::List(items) = node.content() else { return None };
        let flow = node.style == Style::Flow;
        let (mut places, mut in_lines) = (Vec::<Place>::new(), true);
        let opening = if flow { scan::skip_properties(text, node.start) + 1 } else { node.lead };
        for item in items {
            let previous = places.last().map(|place| place.body.end);
            let start = match previous {
                _ if !flow => item.lead - 1,
                // Counted from the comma, so as to take in an anchor or a tag.
                Some(end) => scan::skip_comments(text, past_comma(text, end)),
                None => scan::skip_comments(text, opening),
            };
            let floor = places.last().map_or(opening, |place| place.after.end);
            let above = above(text, start, floor);
            let after = after(text, start, item.end, flow);
            in_lines &= !flow || (above.is_some() && after.is_some());
            let (above, after) =
                (above.unwrap_or(start..start), after.unwrap_or(item.end..item.end));
            places.push(Place { above, body: start.min(item.end)..item.end, after });
        }
        Some(Self { text, items, places, flow, in_lines })
    }

    fn moved(&self, from: usize, to: usize) -> String {
        let mut order: Vec<_> = self.places.iter().collect();
        let moved = order.remove(from);
        order.insert(to, moved);
        let (mut edited, mut done) = (String::new(), 0);
        for (slot, item) in self.places.iter().zip(order) {
            let mut put = |range: &Range<usize>, new: &str| {
                edited.extend([self.text.get(done..range.start).unwrap_or_default(), new]);
                done = range.end;
            };
            if self.in_lines {
                let above = self.above(item);
                put(
                    &slot.above,
                    if slot.above.is_empty() && self.column(slot) > 0 {
                        above.trim_start()
                    } else {
                        &above
                    },
                );
            }
            put(&slot.body, &self.body(item));
            if self.in_lines {
                put(&slot.after, &self.text[item.after.clone()]);
            }
        }
        edited + &self.text[done..]
    }

    /// The comments above an item stay with the original, as they may head all that follows.
    fn duplicated(&self, index: usize) -> Result<String, EditError> {
        // Later aliases would pass to the copy's anchor, and follow its changes from then on.
        if self.items[index].holds_used_anchor() {
            return Err(EditError::Anchored);
        }
        let place = &self.places[index];
        let (text, body) = (self.text, self.body(place));
        if !self.in_lines {
            return Ok([&text[..place.body.end], ", ", &body, &text[place.body.end..]].concat());
        }
        let Place { body: Range { start, end }, after, .. } = place;
        let lacks_comma = self.flow && after.start == *end;
        let comma = if lacks_comma { "," } else { "" };
        let new_line = format!("{}{}", scan::line_ending(text), " ".repeat(self.column(place)));
        let first = [&text[..*end], comma, &text[*end..after.end]];
        Ok(first.concat() + &new_line + &text[*start..])
    }

    /// An item that shared its line with an outer dash needs indenting on any other line.
    fn above(&self, place: &Place) -> String {
        match &self.text[place.above.clone()] {
            "" => " ".repeat(self.column(place)),
            lines => lines.to_owned(),
        }
    }

    fn body(&self, place: &Place) -> String {
        let body = &self.text[place.body.clone()];
        // A tag with no value after it would run on into a comma or a bracket.
        let ends_in_tag = body.rsplit(' ').next().is_some_and(|word| word.starts_with("!!"));
        if self.flow && ends_in_tag { format!("{body} ") } else { body.to_owned() }
    }

    fn column(&self, place: &Place) -> usize {
        place.body.start - scan::line_start(self.text, place.body.start)
    }
}

/// Just after the comma that follows an item, or the item's end if none does.
fn past_comma(text: &str, end: usize) -> usize {
    let next = scan::skip_comments(text, end);
    if text[next..].starts_with(',') { next + 1 } else { end }
}

/// From the first of the comment lines that touch an item, if the item opens its line.
fn above(text: &str, start: usize, floor: usize) -> Option<Range<usize>> {
    let before = text.get(floor..start)?;
    let indentation = before.trim_end_matches([' ', '\t']);
    if !indentation.ends_with(['\r', '\n']) {
        return None;
    }
    let own_line = floor + indentation.len();
    let (mut first, mut line) = (None, scan::next_line(text, floor));
    while line < own_line {
        let is_comment = text[line..scan::line_end(text, line)].trim_start().starts_with('#');
        first = first.or(Some(line)).filter(|_| is_comment);
        line = scan::next_line(text, line);
    }
    Some(first.unwrap_or(own_line)..start)
}

/// What follows an item and its comma, if the item closes its line.
fn after(text: &str, start: usize, end: usize, flow: bool) -> Option<Range<usize>> {
    let rest = text[end..].trim_start_matches([' ', '\t']);
    let from = if flow && rest.starts_with(',') { text.len() - rest.len() + 1 } else { end };
    let rest = text[from..].trim_start_matches([' ', '\t']);
    let has_late_comma = flow && past_comma(text, end) != from;
    if has_late_comma || !(rest.is_empty() || rest.starts_with(['#', '\r', '\n'])) {
        return None;
    }
    let column = start - scan::line_start(text, start);
    let mut to = scan::line_end(text, from);
    loop {
        let next = scan::skip_spaces(text, to);
        if !text[next..].starts_with('#') || next - scan::line_start(text, next) <= column {
            return Some(from..to);
        }
        to = scan::line_end(text, next);
    }
}
