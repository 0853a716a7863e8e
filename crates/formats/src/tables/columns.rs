//! Which column holds which field.

use std::collections::BTreeMap;

use rehearsal_core::{Role, preview};

use super::speakers::{Speakers, letters};
use super::{Mapping, TableField, TableLayout, transcript};
use crate::fields::is_secret;
use crate::rows::{Row, Table, quoted};

/// The letters of the names by which each field is known, the surest first.
#[rustfmt::skip]
fn names(field: TableField) -> &'static [&'static str] {
    match field {
        TableField::Conversation => &[
            "conversationid", "convid", "sessionid", "chatid", "threadid", "dialogueid", "dialogid",
            "ticketid", "conversation", "session", "chat", "thread", "dialogue", "ticket", "id",
        ],
        TableField::Role => &[
            "role", "messagerole", "sendertype", "authortype", "authorrole", "speaker", "sender",
            "author", "from", "who", "actor", "participant", "direction",
        ],
        TableField::Text => &[
            "content", "text", "message", "messagetext", "messagecontent", "utterance", "body",
        ],
        TableField::User => &[
            "usermessage", "userinput", "customermessage", "userquery", "userquestion", "input",
            "question", "prompt", "query", "request", "message", "user", "customer", "human",
        ],
        TableField::Assistant => &[
            "actualoutput", "assistantmessage", "assistantresponse", "botmessage", "botresponse",
            "botreply", "agentmessage", "agentresponse", "airesponse", "modelresponse",
            "modeloutput", "modelanswer", "botanswer", "generatedanswer", "prediction", "response",
            "reply", "output", "completion", "answer", "assistant", "bot", "chatbot", "agent", "ai",
        ],
        TableField::Transcript => &[
            "messages", "turns", "transcript", "conversation", "conversations", "dialogue", "dialog",
            "chat", "chatlog",
        ],
        TableField::Order => &[
            "turn", "turnid", "turnnumber", "turnindex", "messageindex", "messagenumber", "sequence",
            "seq", "order", "position", "timestamp", "createdat", "sentat", "datetime", "time",
        ],
        TableField::System => &["systemprompt", "systemmessage", "system"],
        TableField::ToolCalls => &["toolcalls", "toolscalled"],
        TableField::ToolCallId => &["toolcallid"],
        TableField::Criterion => &["criterion"],
        TableField::Label => &["label"],
        TableField::ExpectedOutcome => &["expectedoutcome"],
        TableField::ChatbotRole => &["chatbotrole"],
        TableField::Case => &["case", "testcase"],
        TableField::Trial => &["trial", "epoch"],
    }
}

const LAYOUTS: [TableLayout; 3] =
    [TableLayout::Message, TableLayout::Exchange, TableLayout::Conversation];

/// How many fields a row names, if they are enough for some layout.
pub(super) fn score(cells: &[String], mapping: &Mapping) -> usize {
    let cells: Vec<_> = cells.iter().map(|cell| letters(&preview(cell))).collect();
    let is_named = |field: &TableField| match mapping.columns.get(field) {
        Some(given) => !given.is_empty() && cells.contains(&letters(given)),
        None => cells.iter().any(|cell| names(*field).contains(&cell.as_str())),
    };
    let fits = LAYOUTS.iter().any(|layout| layout.needs().iter().all(is_named));
    if fits { TableField::ALL.iter().filter(|field| is_named(field)).count() } else { 0 }
}

pub(super) struct Columns {
    /// Nothing if none fits.
    pub layout: Option<TableLayout>,
    places: BTreeMap<TableField, usize>,
    /// The columns of no field, with the names that they have as metadata.
    pub others: Vec<(usize, String)>,
}

impl Columns {
    /// What the mapping gives, and for the rest what names and contents suggest.
    pub fn of(table: &Table, mapping: &Mapping) -> Result<Self, String> {
        let header = &table.header.cells;
        let known: Vec<_> = header.iter().map(|name| letters(name)).collect();
        let mut given = BTreeMap::new();
        for (field, name) in mapping.columns.iter().filter(|(_, name)| !name.is_empty()) {
            let exact = header.iter().position(|it| it.trim() == name.trim());
            let place = exact.or_else(|| known.iter().position(|it| *it == letters(name)));
            let missing = || {
                format!("there is no column \"{}\"; use one of {}", preview(name), quoted(header))
            };
            given.insert(*field, place.ok_or_else(missing)?);
        }
        let guesser = Guesser { table, mapping, known, speakers: Speakers::new(&mapping.speakers) };
        let is_asked_for = |it: &TableLayout| it.needs().iter().any(|it| given.contains_key(it));
        let asked: Vec<_> = match mapping.layout {
            Some(layout) => vec![layout],
            None => LAYOUTS.into_iter().filter(is_asked_for).collect(),
        };
        let tried = if asked.is_empty() { &LAYOUTS[..] } else { &asked };
        let mut fitting = tried.iter().map(|&layout| (layout, guesser.places(layout, &given)));
        let found = fitting.find(|(layout, places)| {
            layout.needs().iter().all(|field| places.contains_key(field))
                && (!asked.is_empty() || guesser.is_likely(*layout, places))
        });
        let (layout, places) = match found {
            Some((layout, places)) => (Some(layout), places),
            None => (None, guesser.places(tried[0], &given)),
        };
        let is_other = |&(place, name): &(usize, &String)| {
            // Our own export repeats the messages as prose, for people to read.
            !["", "as_read"].contains(&name.trim())
                && !is_secret(name)
                && !places.values().any(|taken| *taken == place)
        };
        let others = header.iter().enumerate().filter(is_other);
        let others = others.map(|(place, name)| (place, metadata_name(name))).collect();
        Ok(Self { layout, places, others })
    }

    pub fn has(&self, field: TableField) -> bool {
        self.places.contains_key(&field)
    }

    /// Empty if no column holds the field.
    pub fn cell<'a>(&self, row: &'a Row, field: TableField) -> &'a str {
        self.places.get(&field).map_or("", |&place| row.cell(place))
    }

    /// The mapping that gives these columns.
    pub fn mapping(&self, table: &Table, given: &Mapping) -> Mapping {
        let mut columns = given.columns.clone();
        let named =
            |(field, place): (&TableField, &usize)| (*field, table.header.cell(*place).into());
        columns.extend(self.places.iter().map(named));
        Mapping {
            layout: self.layout.or(given.layout),
            sheet: table.sheet().map(str::to_owned),
            columns,
            speakers: given.speakers.clone(),
        }
    }
}

type Places = BTreeMap<TableField, usize>;

struct Guesser<'a> {
    table: &'a Table,
    mapping: &'a Mapping,
    /// The letters of each column's name.
    known: Vec<String>,
    speakers: Speakers,
}

impl Guesser<'_> {
    fn places(&self, layout: TableLayout, given: &Places) -> Places {
        let is_foreign = |field: &TableField| {
            LAYOUTS.iter().any(|other| *other != layout && other.needs().contains(field))
        };
        let mut places = given.clone();
        places.retain(|field, _| !is_foreign(field));
        // What the layout needs has the first pick, as "conversation" may be an id or a transcript.
        for &field in layout.needs().iter().chain(&TableField::ALL) {
            if is_foreign(&field)
                || places.contains_key(&field)
                || self.mapping.columns.contains_key(&field)
            {
                continue;
            }
            let is_free = |place: &usize| !places.values().any(|taken| taken == place);
            let named = names(field).iter().filter_map(|name| self.place_of(name));
            let mut named = named.filter(is_free);
            let mut any = (0..self.known.len()).filter(is_free);
            let is_transcript = |cell: &str| transcript::is_one(cell, &self.speakers);
            let is_role = |cell: &str| self.speakers.role(cell).is_some();
            let place = match field {
                TableField::Transcript => {
                    (named.clone().find(|&it| self.mostly(it, is_transcript)))
                        .or_else(|| any.find(|&it| self.mostly(it, is_transcript)))
                        .or_else(|| named.find(|&it| self.mostly(it, |cell| cell.contains(':'))))
                }
                TableField::Role => (named.clone().find(|&it| self.mostly(it, is_role)))
                    .or_else(|| any.find(|&it| self.mostly(it, is_role) && self.has_both_sides(it)))
                    .or_else(|| named.next()),
                // A column of topics is often called "label" too.
                TableField::Label => {
                    named.find(|&it| !self.mostly(it, |cell| crate::pass_or_fail(cell).is_err()))
                }
                // A shop's "order" is a larger number than a message's, or none.
                TableField::Order => named.find(|&it| {
                    self.known[it] != "order" || self.mostly(it, |cell| cell.parse::<u8>().is_ok())
                }),
                _ => named.next(),
            };
            places.extend(place.map(|place| (field, place)));
        }
        places
    }

    /// An author beside a whole transcript, or two people's names, are no row of speech.
    fn is_likely(&self, layout: TableLayout, places: &Places) -> bool {
        let is_transcript = |cell: &str| transcript::is_one(cell, &self.speakers);
        let holds_transcript = |place: &usize| self.mostly(*place, is_transcript);
        let is_person = |field| {
            let name = places.get(&field).map(|&place| self.known[place].as_str());
            matches!(name, Some("user" | "customer" | "agent" | "bot"))
        };
        match layout {
            TableLayout::Message => !places.get(&TableField::Text).is_some_and(holds_transcript),
            TableLayout::Exchange if is_person(TableField::User) => {
                !(0..self.known.len()).any(|place| holds_transcript(&place))
            }
            _ => true,
        }
    }

    /// A column of grades, or of models, also holds words such as "A" and "Claude".
    fn has_both_sides(&self, place: usize) -> bool {
        let roles =
            || self.table.sample.iter().filter_map(|row| self.speakers.role(row.cell(place)));
        [Role::User, Role::Assistant].iter().all(|side| roles().any(|role| role == *side))
    }

    fn place_of(&self, name: &str) -> Option<usize> {
        self.known.iter().position(|known| known == name)
    }

    /// Whether most of the first cells of a column that hold something pass a test.
    fn mostly(&self, place: usize, test: impl Fn(&str) -> bool) -> bool {
        let cells = self.table.sample.iter().map(|row| row.cell(place));
        let cells: Vec<_> = cells.filter(|cell| !cell.is_empty()).take(20).collect();
        2 * cells.iter().filter(|cell| test(cell)).count() > cells.len()
    }
}

/// `Source File` and `SOURCE_FILE` are both `source_file`.
fn metadata_name(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let joined = words.collect::<Vec<_>>().join("_").to_lowercase();
    if joined.is_empty() { name.trim().to_owned() } else { joined }
}
