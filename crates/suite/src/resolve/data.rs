//! The cases of `cases_from`. Each row becomes the YAML that it stands for, and is then read like a
//! case that was written in the suite.

use std::collections::{BTreeSet, HashMap};

use rehearsal_core::preview;
use serde_json::{Map, Value, json};

use super::reader::{Field, Fields, Reader};
use super::variables;
use crate::case_files::{
    self, CHECK_COLUMNS, CaseData, CaseFile, CaseRows, EXPECTED_ANSWER, is_list, snake_case,
};
use crate::diagnostic::suggest;
use crate::keys::Shape;
use crate::yaml::Node;

const EXAMPLE: &str = "{ file: questions.csv }";
/// The keys whose cells hold JSON or YAML.
const STRUCTURED: [&str; 6] = ["history", "checks", "variables", "matrix", "script", "augment"];
/// Parts of a column's name that suggest a key.
const HINTS: [(&str, &str); 6] = [
    ("_answer", EXPECTED_ANSWER),
    ("ground_truth", EXPECTED_ANSWER),
    ("criteri", "criteria"),
    ("expected", "criteria"),
    ("expectation", "criteria"),
    ("should", "criteria"),
];
const NAME_CHARACTERS: usize = 60;

/// The cases of one file.
pub struct Source<'a> {
    pub field: Field<'a>,
    /// Each with the words that say where it is, such as `questions.csv, row 3`.
    pub cases: Vec<(String, Result<Node, String>)>,
}

/// The files that a suite names, each with its place.
pub fn files<'a>(reader: &mut Reader, suite: &Fields<'a>) -> Vec<(Field<'a>, CaseFile)> {
    let items = suite.filled("cases_from").map(Field::items).unwrap_or_default();
    items.into_iter().filter_map(|item| Some((item.clone(), file(reader, &item)?))).collect()
}

fn file(reader: &mut Reader, item: &Field) -> Option<CaseFile> {
    let fields = reader.fields(item, Shape::CaseFile, EXAMPLE)?;
    let mut file = CaseFile { sheet: reader.trimmed(&fields, "sheet"), ..CaseFile::default() };
    let errors = reader.errors();
    let columns = fields.filled("columns");
    let columns = columns.and_then(|it| reader.fields(it, Shape::Data, "{ input: Question }"));
    for (key, column) in columns.iter().flat_map(Fields::iter) {
        if case_files::own_key(key).is_none() {
            let cure = suggest(key, case_files::keys().collect::<Vec<_>>());
            reader.error(column, format!("a case has no \"{key}\" to give a column; {cure}"));
        } else if let Some(column) = reader.text(column) {
            file.columns.insert(key.to_owned(), column.trim().to_owned());
        }
    }
    file.file = reader.required_text(item, &fields, "file")?;
    (reader.errors() == errors).then_some(file)
}

pub fn read<'a>(reader: &mut Reader, suite: &Fields<'a>, data: &CaseData) -> Vec<Source<'a>> {
    let mut names = HashMap::new();
    let mut sources = Vec::new();
    for (field, file) in files(reader, suite) {
        let unread = Err("its rows were not supplied".to_owned());
        let rows = data.get(&file).unwrap_or(&unread).as_ref().map_err(String::clone);
        let rows = match rows.and_then(|rows| check_columns(&file, rows).map(|()| rows)) {
            Ok(rows) => rows,
            Err(problem) => {
                reader.error(&field, format!("{}: {problem}", file.file));
                continue;
            }
        };
        warn_of_unchecked_columns(reader, &field, &file, rows);
        warn_of_named_users(reader, &field, &file, rows);
        let (is_table, mut keys) = (rows.columns.is_some(), HashMap::new());
        let mut cases = Vec::new();
        for (number, row) in &rows.rows {
            let place =
                format!("{}, {} {number}", file.file, if is_table { "row" } else { "line" });
            let row = row.as_ref().map_err(String::clone);
            let case = row.and_then(|row| case(&file, row, is_table, &mut keys));
            let case = case.map(|case| Node::of_value(&named(case, &mut names), field.node.start));
            cases.push((place, case));
        }
        sources.push(Source { field, cases });
    }
    sources
}

fn columns(rows: &CaseRows) -> Vec<String> {
    let objects = rows.rows.iter().filter_map(|(_, row)| row.as_ref().ok()?.as_object());
    let fields =
        || objects.flat_map(Map::keys).collect::<BTreeSet<_>>().into_iter().cloned().collect();
    rows.columns.clone().unwrap_or_else(fields)
}

fn check_columns(file: &CaseFile, rows: &CaseRows) -> Result<(), String> {
    let columns = columns(rows);
    let shown = columns.iter().filter(|name| !name.is_empty()).take(20);
    let shown = shown.map(|name| format!("\"{}\"", preview(name))).collect::<Vec<_>>().join(", ");
    let is_there = |wanted: &&String| columns.iter().any(|it| snake_case(it) == snake_case(wanted));
    if rows.rows.is_empty() {
        Err("it has no cases; add a row for each, beneath a header such as name, input, criteria"
            .into())
    } else if columns.is_empty() {
        Ok(())
    } else if let Some(missing) = file.columns.values().find(|wanted| !is_there(wanted)) {
        Err(format!("there is no column \"{missing}\"; use one of {shown}"))
    } else if file.header_score(&columns) == 0 {
        Err(format!(
            "none of the columns {shown} says what the user sends; call one \"input\", or name it \
             under \"columns\", as in {{ input: Question }}"
        ))
    } else {
        Ok(())
    }
}

/// Such a column would become a variable, and what it asks for would never be checked.
fn warn_of_unchecked_columns(reader: &mut Reader, field: &Field, file: &CaseFile, rows: &CaseRows) {
    for column in columns(rows).iter().filter(|column| file.key_of(column).is_none()) {
        let name = snake_case(&preview(column));
        let checked = ["criteria", "expected_outcome", EXPECTED_ANSWER, "not_contains"];
        let is_near = |key: &&str| (1..=2).contains(&strsim::osa_distance(&name, key));
        let hinted = HINTS.into_iter().find(|(hint, _)| name.contains(hint)).map(|(_, key)| key);
        if let Some(key) = checked.into_iter().find(is_near).or(hinted) {
            let problem = format!("the column \"{name}\" is only a variable");
            reader.warn(field, format!("{}: {problem}; did you mean \"{key}\"?", file.file));
        }
    }
}

/// In a log, "User" is who asked. As a case's key it would bring in a simulator.
fn warn_of_named_users(reader: &mut Reader, field: &Field, file: &CaseFile, rows: &CaseRows) {
    let is_user = |column: &&String| file.key_of(column).is_some_and(|(key, _)| key == "user");
    for column in columns(rows).iter().filter(is_user) {
        let cells = rows.rows.iter().filter_map(|(_, row)| row.as_ref().ok()?[column].as_str());
        if cells.map(|cell| cell.split_whitespace().count()).max().is_some_and(|words| words <= 2) {
            let message = format!(
                "{}: the column \"{}\" describes a simulated user, but seems to hold names; if so, \
                 give it another name, such as \"asked by\"",
                file.file,
                preview(column)
            );
            reader.warn(field, message);
        }
    }
}

type Keys = HashMap<String, Option<(&'static str, usize)>>;

/// `keys` remembers what each column stands for.
fn case(
    file: &CaseFile,
    row: &Value,
    is_table: bool,
    keys: &mut Keys,
) -> Result<Map<String, Value>, String> {
    let row = row.as_object().ok_or(r#"this is no case; write {"input": "When do you open?"}"#)?;
    let is_blank =
        |cell: &Value| cell.is_null() || cell.as_str().is_some_and(|it| it.trim().is_empty());
    let filled = row.iter().filter(|(_, cell)| !is_blank(cell)).map(|(column, cell)| {
        (*keys.entry(column.clone()).or_insert_with(|| file.key_of(column)), column, cell)
    });
    let mut cells: Vec<_> = filled.collect();
    cells.sort_by_key(|(key, ..)| key.map(|(_, rank)| rank));

    let (mut case, mut own, mut checks) = (Map::new(), Map::new(), Vec::new());
    let append = |case: &mut Map<String, Value>, key: &str, items: Vec<Value>| {
        if let Value::Array(list) = case.entry(key).or_insert_with(|| json!([])) {
            list.extend(items);
        }
    };
    for (key, column, cell) in cells {
        match key.map(|(key, _)| key) {
            Some(EXPECTED_ANSWER) => {
                let answer = cell.as_str().map_or_else(|| cell.to_string(), str::to_owned);
                append(&mut case, "criteria", vec![agreement_with(&answer).into()]);
            }
            Some(key) if CHECK_COLUMNS.contains(&key) => {
                checks.push(json!({ key: items(cell, is_table) }))
            }
            Some(key) if is_list(key) => append(&mut case, key, items(cell, is_table)),
            Some("checks") => checks.extend(items(&structured(column, cell)?, false)),
            Some("variables") => match structured(column, cell)? {
                Value::Object(more) => own.extend(more),
                _ => {
                    return Err(format!(
                        "\"{column}\" needs names and values, as in {{ plan: pro }}"
                    ));
                }
            },
            Some(key) if !case.contains_key(key) => {
                let value = if STRUCTURED.contains(&key) {
                    structured(column, cell)?
                } else {
                    cell.clone()
                };
                case.insert(key.to_owned(), value);
            }
            _ if is_table => drop(own.insert(variable_name(column), typed(cell))),
            _ => drop(own.insert(column.clone(), cell.clone())),
        }
    }
    if let Some(Value::Array(later)) =
        case.get("inputs").filter(|_| case.contains_key("input")).cloned()
    {
        let all = case.shift_remove("input").into_iter().chain(later).collect();
        case.insert("inputs".to_owned(), all);
    }
    case.extend([("variables".to_owned(), own.into()), ("checks".to_owned(), checks.into())]);
    Ok(case)
}

/// The criterion that a model answer stands for.
pub fn agreement_with(answer: &str) -> String {
    format!("The assistant's reply agrees with this answer: {}", answer.trim())
}

/// A cell has an item on each line, or a JSON list.
fn items(cell: &Value, is_table: bool) -> Vec<Value> {
    match cell {
        Value::Array(items) => items.clone(),
        Value::String(text) if is_table => serde_json::from_str::<Vec<String>>(text)
            .unwrap_or_else(|_| text.lines().map(|line| line.trim().to_owned()).collect())
            .into_iter()
            .filter(|item| !item.is_empty())
            .map(Value::from)
            .collect(),
        one => vec![one.clone()],
    }
}

fn structured(column: &str, cell: &Value) -> Result<Value, String> {
    let Some(text) = cell.as_str() else { return Ok(cell.clone()) };
    serde_json::from_str(text).or_else(|_| variables::of_yaml(text)).map_err(|(_, problem)| {
        format!("\"{column}\" is written as in a suite, in JSON or YAML, but here {problem}")
    })
}

/// A spreadsheet writes its flags in capitals.
fn typed(cell: &Value) -> Value {
    let text = cell.as_str().unwrap_or_default();
    let flag = ["true", "false"].into_iter().find(|flag| flag.eq_ignore_ascii_case(text));
    variables::typed(flag.unwrap_or(text)).unwrap_or_else(|| cell.clone())
}

/// `Account Type` is `account_type`, while `accountType` can stand in a template as it is.
fn variable_name(column: &str) -> String {
    let is_fit = column.starts_with(char::is_lowercase)
        && column.chars().all(|c| c.is_alphanumeric() || c == '_');
    if is_fit { column.to_owned() } else { snake_case(column) }
}

/// A row with no name is called by its first words, which stay the same when rows are moved.
fn named(mut case: Map<String, Value>, names: &mut HashMap<String, usize>) -> Value {
    let said = |key: &str| case.get(key).map(|it| it.get(0).unwrap_or(it))?.as_str();
    if let Some(words) = ["input", "inputs", "user"].into_iter().find_map(said)
        && !case.contains_key("name")
    {
        let name = name_after(words);
        let uses = names.entry(name.clone()).or_default();
        *uses += 1;
        case.insert(
            "name".to_owned(),
            if *uses == 1 { name } else { format!("{name} ({uses})") }.into(),
        );
    }
    case.into()
}

/// A name for a case that begins with these words.
pub fn name_after(words: &str) -> String {
    let line = preview(words);
    match line.char_indices().nth(NAME_CHARACTERS) {
        Some((end, _)) => format!("{}…", line[..end].trim_end()),
        None => line,
    }
}
