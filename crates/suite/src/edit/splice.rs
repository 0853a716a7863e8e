//! Finds the smallest stretch of text that an edit has to replace.

use std::collections::HashSet;
use std::ops::Range;

use serde_json::Value;

use super::Edit;
use super::write::{self, Writer, new_line};
use crate::diagnostic::Step;
use crate::keys::Shape;
use crate::yaml::{Content, Entry, Node, Style, scan};

pub struct Splicer<'a> {
    pub text: &'a str,
    pub edit: &'a Edit,
    pub writer: Writer,
}

/// A range of the text, and what takes its place.
type Splice = (Range<usize>, String);

/// What introduces a value. An offset is that of the key or the dash.
#[derive(Clone, Copy)]
enum Slot {
    Root,
    AfterKey(usize),
    AfterDash(usize),
    InBrackets,
}

/// A list or map that holds something, with the range of each child, key or dash included.
struct Parent {
    flow: bool,
    children: Vec<Range<usize>>,
}

impl Parent {
    fn of_list(node: &Node, items: &[Node]) -> Self {
        let flow = node.style == Style::Flow;
        let start = |item: &Node| if flow { item.start } else { item.lead - 1 };
        Self { flow, children: items.iter().map(|item| start(item)..item.end).collect() }
    }
}

impl Splicer<'_> {
    /// The edited text. `expected` is the whole document after the edit.
    pub fn run(&self, root: &Node, expected: &Value) -> String {
        let (range, new) = self.descend(root, Slot::Root, Shape::Suite, self.edit.path(), expected);
        let new = new.replace('\n', scan::line_ending(self.text));
        [&self.text[..range.start], &new, &self.text[range.end..]].concat()
    }

    /// Follows the path for as long as the text spells it out, and rewrites from there.
    fn descend(&self, node: &Node, slot: Slot, shape: Shape, path: &[Step], new: &Value) -> Splice {
        // The map in `[a: b]` has no brackets of its own to put anything between.
        let bare_pair = matches!(slot, Slot::InBrackets) && node.style == Style::Block;
        let within = match (node.content(), path) {
            _ if node.style == Style::Alias || bare_pair => None,
            (Content::Map(entries), [Step::Key(key), rest @ ..]) if !entries.is_empty() => {
                self.in_map(node, entries, shape, key, rest, new)
            }
            (Content::List(items), [Step::Index(index), rest @ ..]) if !items.is_empty() => {
                self.in_list(node, items, shape, *index, rest, new)
            }
            (Content::List(items), []) if !items.is_empty() => self.on_list(node, items, new),
            _ => None,
        };
        within.unwrap_or_else(|| self.replace(node, slot, new))
    }

    fn in_map(
        &self,
        node: &Node,
        entries: &[Entry],
        shape: Shape,
        key: &str,
        rest: &[Step],
        new: &Value,
    ) -> Option<Splice> {
        let flow = node.style == Style::Flow;
        let children = entries.iter().map(|entry| entry.key.start..entry.value.end).collect();
        let parent = Parent { flow, children };
        let (name, inner) = shape.child(key);
        let found = entries.iter().position(|entry| shape.child(&entry.name).0 == name);
        match (found, new.get(name)) {
            (Some(index), None) => self.remove(&parent, index),
            (Some(index), Some(new)) => {
                let Entry { key, value, .. } = &entries[index];
                let slot = if flow { Slot::InBrackets } else { Slot::AfterKey(key.start) };
                Some(self.descend(value, slot, inner, rest, new))
            }
            (None, Some(new)) => {
                let comes_before = |entry: &Entry| shape.rank(&entry.name) <= shape.rank(name);
                let index = entries.iter().rposition(comes_before).map_or(0, |index| index + 1);
                let written = match flow {
                    true => write::flow_entry(name, new),
                    false => self.writer.entry(name, new, self.column(entries[0].key.start)),
                };
                Some(self.insert(&parent, index, written))
            }
            // The key comes from a merge, so it goes only if the map is written out.
            (None, None) => None,
        }
    }

    fn in_list(
        &self,
        node: &Node,
        items: &[Node],
        shape: Shape,
        index: usize,
        rest: &[Step],
        new: &Value,
    ) -> Option<Splice> {
        let parent = Parent::of_list(node, items);
        let index = index.min(items.len());
        let new = new.as_array()?;
        if new.len() < items.len() {
            return self.remove(&parent, index);
        }
        if new.len() > items.len() {
            return Some(self.insert_items(&parent, index, &new[index..=index]));
        }
        let item = items.get(index)?;
        let dash = parent.children[index].start;
        let slot = if parent.flow { Slot::InBrackets } else { Slot::AfterDash(dash) };
        Some(self.descend(item, slot, shape, rest, &new[index]))
    }

    /// Adds or removes many items at once, and leaves the text of the others alone.
    fn on_list(&self, node: &Node, items: &[Node], new: &Value) -> Option<Splice> {
        let parent = Parent::of_list(node, items);
        let new = new.as_array().filter(|new| !new.is_empty())?;
        match self.edit {
            Edit::Extend { .. } => {
                Some(self.insert_items(&parent, items.len(), new.get(items.len()..)?))
            }
            Edit::RemoveItems { indices, .. } => self.remove_items(&parent, indices),
            _ => None,
        }
    }

    fn insert_items(&self, list: &Parent, index: usize, values: &[Value]) -> Splice {
        let column = self.column(list.children[0].start);
        let write = |value| match list.flow {
            true => write::flow(value),
            false => self.writer.item(value, column),
        };
        let written: Vec<_> = values.iter().map(write).collect();
        self.insert(list, index, written.join(&self.separator(list)))
    }

    fn remove_items(&self, list: &Parent, indices: &[usize]) -> Option<Splice> {
        let doomed: HashSet<_> = indices.iter().collect();
        let mut cuts = Vec::<Range<usize>>::new();
        for index in (0..list.children.len()).filter(|index| doomed.contains(index)) {
            let (cut, _) = self.remove(list, index)?;
            match cuts.last_mut() {
                Some(last) if cut.start <= last.end => last.end = last.end.max(cut.end),
                _ => cuts.push(cut),
            }
        }
        let last = cuts.last_mut()?;
        let before = self.text[..last.start].trim_end_matches(' ');
        if list.flow && last.end == list.children.last()?.end && before.ends_with(',') {
            last.start = before.len() - 1;
        }
        let kept = cuts.windows(2).filter_map(|pair| self.text.get(pair[0].end..pair[1].start));
        // The caller gives every line its ending.
        let kept = kept.collect::<String>().replace(scan::line_ending(self.text), "\n");
        Some((cuts.first()?.start..cuts.last()?.end, kept))
    }

    fn replace(&self, node: &Node, slot: Slot, new: &Value) -> Splice {
        let mut written = match slot {
            Slot::Root => return self.replace_root(node, new),
            Slot::InBrackets => {
                let opening = match node.start == node.end {
                    true if self.text[..node.start].ends_with(':') => " ",
                    true => ": ",
                    false => "",
                };
                return (node.start..node.end, opening.to_owned() + &write::flow(new));
            }
            Slot::AfterKey(key) => self.writer.after_colon(new, self.column(key)),
            Slot::AfterDash(dash) => self.writer.after_dash(new, self.column(dash)),
        };
        // On the first line the comment cannot become part of a block of text.
        written.insert_str(scan::line_end(&written, 0), self.comment(node));
        (node.lead..scan::line_end(self.text, node.end), written)
    }

    fn replace_root(&self, root: &Node, new: &Value) -> Splice {
        let written = self.writer.block(new, 0).unwrap_or_default();
        if !matches!(root.content(), Content::Empty) {
            return (root.start..scan::line_end(self.text, root.end), written);
        }
        let end = self.text.len();
        let opening = if scan::line_start(self.text, end) == end { "" } else { "\n" };
        (end..end, format!("{opening}{written}\n"))
    }

    /// The comment beside a value, or beside the key or `|` above it, with the spaces before it.
    fn comment(&self, node: &Node) -> &str {
        let from = match (node.style, node.content()) {
            _ if node.start > scan::line_end(self.text, node.lead) => node.lead,
            (Style::Block, Content::Scalar { .. }) => node.start,
            (Style::Block, _) => return "",
            _ => node.end,
        };
        let line = &self.text[from..scan::line_end(self.text, from)];
        line.find('#').map_or("", |hash| &line[line[..hash].trim_end().len()..])
    }

    fn insert(&self, parent: &Parent, index: usize, written: String) -> Splice {
        let first = parent.children[0].start;
        let separator = self.separator(parent);
        let Some(previous) = index.checked_sub(1).map(|index| parent.children[index].end) else {
            return (first..first, written + &separator);
        };
        let at = if parent.flow { previous } else { scan::line_end(self.text, previous) };
        (at..at, separator + &written)
    }

    fn separator(&self, parent: &Parent) -> String {
        if parent.flow { ", ".to_owned() } else { new_line(self.column(parent.children[0].start)) }
    }

    /// None for an only child, since what is left has to be written as `[]` or `{}`.
    fn remove(&self, parent: &Parent, index: usize) -> Option<Splice> {
        let Range { start, end } =
            *parent.children.get(index).filter(|_| parent.children.len() > 1)?;
        if parent.flow {
            return Some((self.with_comma(parent, index), String::new()));
        }
        let line = scan::line_start(self.text, start);
        let range = if self.text[line..start].trim().is_empty() {
            line..scan::next_line(self.text, end)
        } else {
            // It shares its line with a dash, which passes to what follows.
            start..scan::skip_spaces(self.text, scan::line_end(self.text, end))
        };
        Some((range, String::new()))
    }

    /// A child in brackets, together with one of the commas beside it but no comment.
    fn with_comma(&self, parent: &Parent, index: usize) -> Range<usize> {
        let Range { start, end } = parent.children[index];
        let next = scan::skip_comments(self.text, end);
        if self.text[next..].starts_with(',') {
            return start..scan::skip_spaces(self.text, next + 1);
        }
        let previous = parent.children[index.saturating_sub(1)].end.min(start);
        if self.text[previous..start].contains('#') { start..end } else { previous..end }
    }

    fn column(&self, at: usize) -> usize {
        at - scan::line_start(self.text, at)
    }
}
