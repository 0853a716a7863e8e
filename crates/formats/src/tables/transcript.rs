//! One conversation as text: lines that begin with their speaker, or a JSON list of messages.

use rehearsal_core::{Message, Role};
use serde::Deserialize;
use serde_json::Value;

use super::speakers::Speakers;
use crate::fields::field;
use crate::messages;

const LONGEST_NAME: usize = 40;

/// A problem, and how many lines into the text it is.
pub(super) type Misread = (usize, String);

pub(super) fn of_cell(text: &str, speakers: &mut Speakers) -> Result<Vec<Message>, String> {
    if !is_json(text) {
        return of_lines(text, speakers).map_err(|(_, problem)| problem);
    }
    let value: Value = serde_json::from_str(text).map_err(|error| {
        format!("the messages are not valid JSON ({error}); a spreadsheet may have cut them short")
    })?;
    // Our own export says more of each message than other programs do.
    let own = Vec::<Message>::deserialize(&value).ok();
    match own.filter(|own| serde_json::to_value(own).is_ok_and(|again| again == value)) {
        Some(own) => Ok(own),
        None => messages::read(field(&value, &["messages", "turns"]).unwrap_or(&value)),
    }
}

/// Whether a cell seems to hold a whole conversation, even one whose speakers are not known.
pub(super) fn is_one(text: &str, speakers: &Speakers) -> bool {
    if is_json(text) {
        let has = |keys: &[&str]| keys.iter().any(|key| text.contains(&format!("\"{key}\"")));
        return has(&["role", "from", "speaker"]);
    }
    let roles = text.lines().filter_map(|line| speakers.role(speech(line)?.0)).collect::<Vec<_>>();
    roles.contains(&Role::User) && roles.contains(&Role::Assistant)
}

fn is_json(text: &str) -> bool {
    text.trim_start_matches(|c: char| c == '[' || c.is_whitespace()).starts_with(['{', ']'])
}

/// What stands above the first speaker is a title, and is left out.
pub(super) fn of_lines(text: &str, speakers: &mut Speakers) -> Result<Vec<Message>, Misread> {
    // A line that is indented further than the first speaker's is quoted inside a message.
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let margin = text.lines().find(|line| speech(line).is_some()).map_or(0, indent);
    let has_margin =
        text.lines().filter(|it| indent(it) <= margin + 1).filter_map(speech).count() > 1;
    let is_quoted = |line: &str| has_margin && indent(line) > margin + 1;
    let lines: Vec<_> =
        text.lines().map(|line| (line, speech(line).filter(|_| !is_quoted(line)))).collect();
    let roles = roles(&lines, speakers);
    if let Some(strangers) = strangers(&lines, &roles) {
        let mut problems = strangers.map(|(index, name)| Some((index, speakers.hear(name).err()?)));
        // Every one of them is heard, so that all can be given a role at once.
        if let Some(first) = problems.by_ref().flatten().next() {
            problems.for_each(drop);
            return Err(first);
        }
    }
    let mut messages: Vec<Message> = Vec::new();
    for (index, (&(line, speech), role)) in lines.iter().zip(roles).enumerate() {
        match (speech.filter(|_| role.is_some()), messages.last_mut()) {
            (Some((name, words)), _) => {
                let role = speakers.hear(name).map_err(|problem| (index, problem))?;
                messages.push(Message::new(role, words.trim_end()));
            }
            (None, Some(message)) => message.content.extend(["\n", line.trim_end()]),
            (None, None) => {}
        }
    }
    for message in &mut messages {
        message.content = message.content.trim().to_owned();
    }
    if messages.is_empty() && !text.trim().is_empty() {
        let cure = "begin each message with its speaker, as in \"User: Hello\"";
        return Err((0, format!("no speaker was found; {cure}")));
    }
    messages.retain(|message| !message.content.is_empty());
    Ok(messages)
}

type Line<'a> = (&'a str, Option<(&'a str, &'a str)>);

/// The role of each line that begins a message. An everyday word such as "Answer" names a speaker
/// only where nothing plainer names that side.
fn roles(lines: &[Line], speakers: &Speakers) -> Vec<Option<Role>> {
    let named = |(_, speech): &Line| {
        let (name, _) = (*speech)?;
        Some((speakers.role(name)?, speakers.is_everyday_word(name)))
    };
    let named: Vec<_> = lines.iter().map(named).collect();
    let is_plain = |role| named.contains(&Some((role, false)));
    let (user, assistant) = (is_plain(Role::User), is_plain(Role::Assistant));
    let counts = |&(role, is_everyday): &(Role, bool)| match role {
        _ if !is_everyday => true,
        Role::User => !user,
        Role::Assistant => !assistant,
        Role::System | Role::Tool => false,
    };
    named.iter().map(|it| it.filter(counts).map(|(role, _)| role)).collect()
}

/// The names that seem to be speakers, though they have no role: all of them if a side never
/// speaks, and otherwise those that stand where the chatbot's answer is missing.
fn strangers<'a>(
    lines: &[Line<'a>],
    roles: &[Option<Role>],
) -> Option<impl Iterator<Item = (usize, &'a str)> + use<'a>> {
    let is_one_sided = ![Role::User, Role::Assistant].iter().all(|it| roles.contains(&Some(*it)));
    let (mut found, mut waiting, mut speaking) = (Vec::new(), Vec::new(), None);
    for (index, ((_, speech), role)) in lines.iter().zip(roles).enumerate() {
        match (speech, role) {
            (Some((name, _)), None) if is_one_sided => found.push((index, *name)),
            (Some((name, _)), None) if speaking == Some(Role::User) => waiting.push((index, *name)),
            (_, Some(role)) => {
                // Several names are a form that the user filled in.
                if *role == Role::User && waiting.windows(2).all(|pair| pair[0].1 == pair[1].1) {
                    found.append(&mut waiting);
                }
                waiting.clear();
                speaking = Some(*role);
            }
            _ => {}
        }
    }
    (!found.is_empty()).then(|| found.into_iter())
}

/// The name and the words of a line such as `User: Hi`, `**User:** Hi` or `[10:32] User: Hi`.
pub(super) fn speech(line: &str) -> Option<(&str, &str)> {
    let line = without_time(line).trim_start_matches(['*', '#', '>', '_', ' ']);
    let mut depth = 0_i32;
    let (colon, mark) = line.char_indices().take(2 * LONGEST_NAME).find(|&(_, c)| {
        depth += i32::from(c == '(' || c == '[') - i32::from(c == ')' || c == ']');
        depth == 0 && (c == ':' || c == '：')
    })?;
    let words = &line[colon + mark.len_utf8()..];
    let name = line[..colon].trim_end_matches(['*', '_']).trim();
    let timed = name.rsplit_once(['(', '[']).filter(|(_, rest)| rest.starts_with(char::is_numeric));
    let name = timed.map_or(name, |(name, _)| name.trim_end());
    let is_name = name.starts_with(char::is_alphabetic)
        && name.chars().count() <= LONGEST_NAME
        && name.split_whitespace().count() <= 3
        && !name.contains([',', ';', '"', '!', '?', '\t'])
        && !words.starts_with("//");
    let after_bold = words.strip_prefix("**").filter(|it| it.is_empty() || it.starts_with(' '));
    is_name.then(|| (name, after_bold.unwrap_or(words).trim_start()))
}

fn without_time(line: &str) -> &str {
    let stamped = line.trim_start().strip_prefix(['[', '(']);
    let stamped = stamped.filter(|rest| rest.starts_with(char::is_numeric));
    if let Some((_, rest)) = stamped.and_then(|rest| rest.split_once([']', ')'])) {
        return rest;
    }
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit() || ":/.,- ".contains(c));
    if !line[..line.len() - rest.len()].contains(':') {
        return line;
    }
    let half_day = ["AM ", "PM ", "am ", "pm "].into_iter().find_map(|it| rest.strip_prefix(it));
    half_day.unwrap_or(rest).trim_start_matches(['-', ' '])
}
