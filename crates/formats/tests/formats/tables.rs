//! Conversations in tables and in plain text.

use std::io::Cursor;
use std::ops::ControlFlow;

use rehearsal_core::Role;
use rehearsal_formats::import::Entry;
use rehearsal_formats::tables::{self, Mapping, TableField, TableLayout};
use rehearsal_formats::{Problem, Recording, labels, records};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
use serde_json::json;

const CLEAN: &str = "conversation_id,role,content
a,user,\"Hi, café\"
a,assistant,\"One
two\"
b,user,-5 is what?
b,assistant,A number
";
const CLEAN_GIST: [&str; 2] =
    ["user: Hi, café | assistant: One\ntwo", "user: -5 is what? | assistant: A number"];

fn entries(name: &str, bytes: &[u8], mapping: &Mapping) -> Result<Vec<Entry>, Problem> {
    let mut entries = Vec::new();
    tables::read(&mut Cursor::new(bytes), name, mapping, &mut |entry| {
        entries.push(entry);
        ControlFlow::Continue(())
    })?;
    Ok(entries)
}

#[track_caller]
fn recordings(name: &str, bytes: &[u8], mapping: &Mapping) -> Vec<Recording> {
    let whole = |entry| match entry {
        Entry::Conversation(recording) => *recording,
        other => panic!("{other:?} in {}", String::from_utf8_lossy(bytes)),
    };
    entries(name, bytes, mapping).unwrap().into_iter().map(whole).collect()
}

#[track_caller]
fn mapped(name: &str, bytes: impl AsRef<[u8]>, mapping: &Mapping) -> Vec<String> {
    let line = |recording: Recording| {
        let said =
            recording.messages.iter().map(|it| format!("{}: {}", it.role.as_str(), it.content));
        said.collect::<Vec<_>>().join(" | ")
    };
    recordings(name, bytes.as_ref(), mapping).into_iter().map(line).collect()
}

#[track_caller]
fn gist(name: &str, bytes: impl AsRef<[u8]>) -> Vec<String> {
    mapped(name, bytes, &Mapping::default())
}

/// The first thing that is wrong with a file.
#[track_caller]
fn problem(name: &str, text: &str) -> (Option<usize>, String) {
    let broken = |entry| if let Entry::Broken(problem) = entry { Some(problem) } else { None };
    let found = match entries(name, text.as_bytes(), &Mapping::default()) {
        Ok(entries) => entries.into_iter().find_map(broken).expect("something is broken"),
        Err(problem) => problem,
    };
    (found.line, found.message)
}

fn pairs(columns: &[&str], speakers: &[&str]) -> Mapping {
    let owned = |pairs: &[&str]| pairs.iter().map(|it| (*it).to_owned()).collect::<Vec<_>>();
    Mapping::from_pairs(&owned(columns), &owned(speakers), None).unwrap()
}

fn workbook(sheets: &[(&str, &[&[&str]])]) -> Vec<u8> {
    let mut workbook = Workbook::new();
    for (name, rows) in sheets {
        let sheet = workbook.add_worksheet().set_name(*name).unwrap();
        for (cells, row) in rows.iter().zip(1..) {
            for (cell, column) in cells.iter().zip(1..) {
                if let Ok(number) = cell.parse::<f64>() {
                    sheet.write(row, column, number).unwrap();
                } else if cell.starts_with("2026-") {
                    let format = Format::new().set_num_format("dd/mm/yyyy hh:mm");
                    let moment = ExcelDateTime::parse_from_str(cell).unwrap();
                    sheet.write_datetime_with_format(row, column, moment, &format).unwrap();
                } else {
                    sheet.write(row, column, *cell).unwrap();
                }
            }
        }
    }
    workbook.save_to_buffer().unwrap()
}

#[test]
fn a_table_reads_alike_however_it_was_saved() {
    let utf16: Vec<u8> =
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved: [Vec<u8>; 11] = [
        CLEAN.into(),
        utf16,
        encoding_rs::WINDOWS_1252.encode(CLEAN).0.into_owned(),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")).into(),
        CLEAN.replace('\n', "\r").into(),
        format!("Transcript\nExported by,Ana\n,,\n\n{CLEAN},,\n").into(),
        CLEAN.replace("-5", "'-5").replace(",user", ",Customer").replace(",assistant", ",BOT").into(),
        CLEAN.replace("b,user", "conversation_id,role,content\nb,user").into(),
        "sep=;\nConversation ID;ROLE;Content;\na;human;Hi, café;\na;Agent;\"One\ntwo\";\nb;human;-5 is what?;\nb;Agent;A number;".into(),
        "text\tspeaker\tchat\nHi, café\tuser\ta\n\"One\ntwo\"\tai\t\n-5 is what?\tuser\tb\nA number\tai\t".into(),
        "id, role, content\n1, user, \"Hi, café\"\n2.0, user, -5 is what?\n1, bot, \"One\ntwo\"\n2, bot, A number".into(),
    ];
    for bytes in saved {
        assert_eq!(gist("log.csv", &bytes), CLEAN_GIST, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn an_exchange_keeps_its_tools_label_and_other_columns() {
    let text = r#"Question,Expected Output,Actual Output,tools_called,label,System Prompt
"Sale" means what?,Less,Cheaper,"[{""name"": ""look"", ""inputParameters"": {""q"": 1}, ""output"": ""ok""}]",FAIL,Be brief"#;
    let read = recordings("a.csv", text.as_bytes(), &Mapping::default()).remove(0);
    let roles: Vec<_> = read.messages.iter().map(|message| message.role).collect();
    assert_eq!(roles, [Role::System, Role::User, Role::Assistant, Role::Tool, Role::Assistant]);
    assert_eq!(read.messages[1].content, "\"Sale\" means what?");
    assert_eq!(read.messages[2].tool_calls[0].arguments, json!({ "q": 1 }));
    assert_eq!(
        (read.label, json!(read.metadata)),
        (Some(false), json!({ "expected_output": "Less" }))
    );
}

#[test]
fn a_transcript_is_found_by_what_its_column_holds() {
    let expected = ["user: Hi | assistant: Hello"];
    assert_eq!(gist("a.csv", "Notes\n\nwho,best one\nAna,\"User 1: Hi\nUser 2: Hello\""), expected);
    let json = r#""[{""role"": ""user"", ""content"": ""Hi""}, {""role"": ""assistant"", ""content"": ""Hello""}]""#;
    assert_eq!(gist("a.csv", format!("customer,agent,log\nAna,Ben,{json}")), expected);
}

#[test]
fn a_column_of_models_is_not_one_of_speakers() {
    let text = "model,message,response\nClaude,Hi,Hello";
    assert_eq!(gist("a.csv", text), ["user: Hi | assistant: Hello"]);
}

#[test]
fn rows_are_sorted_by_their_turn_or_time_unless_that_is_ambiguous() {
    let table = |late: &str, early: &str| {
        format!("chat,time,role,text\na,{late},bot,Hello\na,{early},user,Hi\n")
    };
    for (late, early) in [
        ("10", "9"),
        ("2026-01-02T09:00:00Z", "2026-01-02T10:00:00+02:00"),
        ("2026-01-02 00:01", "2026-01-02"),
        ("1/2/26 1:05 PM", "1/2/26 11:59 AM"),
        ("01.02.2026 00:01", "31.01.2026 23:59"),
    ] {
        assert_eq!(gist("a.csv", table(late, early)), ["user: Hi | assistant: Hello"], "{late}");
    }
    assert!(problem("a.csv", &table("01/02/2026", "02/01/2026")).1.contains("day or its month"));
}

#[test]
fn a_broken_row_is_reported_by_number_and_takes_only_its_conversation_along() {
    for (row, words) in [
        ("b,user,one, two", "more cells"),
        ("b,Maria,Hello", "--speaker \"Maria=assistant\""),
        ("b,,Hello", "who speaks"),
        (",user,Hello", "name its conversation"),
        ("b,user,#NAME?", "as text"),
        ("b,user,\"never closed", "never closes"),
        ("1.23457E+17,user,Hi", "rounded"),
    ] {
        let (line, message) = problem("a.csv", &format!("{CLEAN}\n{row}\nb,bot,Bye\n"));
        assert!(line == Some(8) && message.contains(words), "{row}: {line:?} {message}");
    }
    let read = entries("a.csv", format!("{CLEAN}b,Maria,Hello").as_bytes(), &Mapping::default());
    assert!(matches!(&read.unwrap()[..], [Entry::Conversation(_), Entry::Broken(_)]));
}

#[test]
fn columns_that_cannot_be_guessed_are_named_and_can_be_mapped() {
    let text = "Export of May\nNr;Wer;Was\n1;Kunde;Hallo\n1;Maria;Guten Tag\n";
    let (line, message) = problem("a.csv", text);
    assert!(line == Some(2) && message.contains("\"Nr\", \"Wer\", \"Was\""), "{message}");

    let columns = ["role=wer", "text=Was", "conversation=Nr"];
    let shape = tables::shape(&mut Cursor::new(text), "a.csv", &pairs(&columns, &[])).unwrap();
    assert_eq!(shape.mapping.layout, Some(TableLayout::Message));
    assert_eq!(shape.mapping.columns[&TableField::Role], "Wer");
    assert_eq!((shape.speakers.len(), &shape.rows[1][2][..]), (2, "Guten Tag"));
    let mapping = pairs(&columns, &["Kunde=user", "maria=assistant"]);
    assert_eq!(mapped("a.csv", text, &mapping), ["user: Hallo | assistant: Guten Tag"]);

    let unclear = "ref,role,text\n1,user,Hi\n1,bot,Hello\n";
    assert!(problem("a.csv", unclear).1.contains("tells conversations apart"));
    assert_eq!(mapped("a.csv", unclear, &pairs(&["conversation="], &[])).len(), 1);
    assert!(problem("a.csv", "id,role,text\n1,user,Hi\n2,bot,Hello").1.contains("no two messages"));
}

#[test]
fn a_workbook_gives_numbers_and_dates_as_they_were_typed() {
    let header: &[&str] = &["Chat", "Sent at", "Role", "Text", "Day"];
    let bytes = workbook(&[
        ("Notes", &[&["Read me"]]),
        (
            "May",
            &[
                &["Support log"],
                header,
                &[
                    "12345678901",
                    "2026-05-01 10:01:00",
                    "Agent",
                    "0.30000000000000004",
                    "2026-05-01",
                ],
                &["12345678901", "2026-05-01 10:00:00", "Customer", "35"],
            ],
        ),
    ]);
    assert_eq!(gist("log.xlsx", &bytes), ["user: 35 | assistant: 0.3"]);
    let read = recordings("log.xlsx", &bytes, &Mapping::default()).remove(0);
    assert_eq!((read.line, read.id.as_deref()), (4, Some("12345678901")));
    assert_eq!(json!(read.metadata), json!({ "day": "2026-05-01" }));
}

#[test]
fn a_sheet_that_is_not_read_is_named_and_can_be_chosen() {
    let header: &[&str] = &["question", "answer"];
    let bytes = workbook(&[("May", &[header, &["a", "b"]]), ("June", &[header, &["c", "d"]])]);
    let read = entries("a.xlsx", &bytes, &Mapping::default()).unwrap();
    assert!(
        matches!(&read[..], [Entry::Skipped(it), Entry::Conversation(_)] if it.message.contains("June"))
    );
    let june = Mapping { sheet: Some("june".into()), ..Mapping::default() };
    assert_eq!(mapped("a.xlsx", &bytes, &june), ["user: c | assistant: d"]);
}

#[test]
fn labels_come_from_a_workbook_too() {
    let bytes = workbook(&[("Labels", &[&["Case", "Trial", "Label"], &["a", "2", "0"]])]);
    let row = labels::read(&bytes).unwrap().rows.remove(0);
    assert_eq!((row.line, row.trial, row.pass), (3, Some(2), false));
}

#[test]
fn plain_text_is_split_at_speakers_and_between_conversations() {
    let expected = [
        "user: Hi\nModel: X200 | assistant: Hello\n\n---\nNote: more",
        "user: Bye | assistant: Bye",
    ];
    for text in [
        "User: Hi\nModel: X200\nAssistant: Hello\n\n---\nNote: more\n---\nUser: Bye\nAssistant: Bye",
        "Chat log\r\n\r\nCUSTOMER: Hi\r\nModel: X200\r\nAgent (Maria): Hello\r\n\r\n---\r\nNote: more\r\n\r\n\r\ncustomer: Bye\r\nagent: Bye\r\n",
        "# Conversation 1\n\n**Human:** Hi\nModel: X200\n\n**Bot**: Hello\n\n---\nNote: more\n\n# Conversation 2\nDate: May\n\n**Human:** Bye\n\n**Bot**: Bye\n---\n",
        "```\n[10:32] User: Hi\nModel: X200\n10:33 AM - AI: Hello\n\n---\nNote: more\n===\nUser (10:40): Bye\nAI：Bye\n```\n",
    ] {
        assert_eq!(gist("chat.txt", text), expected, "{text}");
    }
    let coloured = "\x1b[32mUser:\x1b[0m Hi\n\x1b[1;34mBot: Hello\x1b[0m";
    assert_eq!(gist("chat.log", coloured), ["user: Hi | assistant: Hello"]);
    let ruled = "Q: a\n---\nA: b\n---\nQ: c\n---\nA: d";
    assert_eq!(gist("chat.txt", ruled), ["user: a | assistant: b | user: c | assistant: d"]);
}

#[test]
fn a_speaker_without_a_role_is_never_taken_for_part_of_a_message() {
    let handed_over = "User: Hi\nBot: Wait\nUser: Fine\nMaria: Hello\nUser: Thanks\nBot: Bye";
    assert_eq!(problem("chat.txt", handed_over).0, Some(4));
    let strangers = "Ana: Hi\nBen: Hello";
    assert!(problem("chat.txt", strangers).1.contains("\"Ana\""));
    let shape = tables::shape(&mut Cursor::new(strangers), "chat.txt", &Mapping::default());
    assert_eq!(shape.unwrap().speakers.len(), 2);
    let mapping = pairs(&[], &["Ana=user", "Ben=assistant"]);
    assert_eq!(mapped("chat.txt", strangers, &mapping), ["user: Hi | assistant: Hello"]);
}

/// Runs for `REHEARSAL_FUZZ_SECONDS` if that is set.
#[test]
fn fuzz_tables_and_records() {
    let seeds: [Vec<u8>; 5] = [
        CLEAN.into(),
        "Title\nchat;time;role;text;tool_calls\na;1/2/26 1:05 PM;bot;é;f\n;2026-01-02;user;Hi;[{}]"
            .into(),
        "name,input,answer,messages\nx,\"a\"\"b\",'=c,\"[{\"\"role\"\":\"\"user\"\"}]\"".into(),
        "# Chat 1\n[10:32] **User:** é\n  Note: x\nAgent (Ana)： Hi\n---\n\n\nQ: a\nA: b\n```"
            .into(),
        "{\"input\": \"a\"}\n{\"input\": [1]}".into(),
    ];
    let seeds =
        [&seeds[..], &[workbook(&[("A", &[&["input", "output"], &["2026-05-01", "1.5"]])])]]
            .concat();
    let pieces = [
        "\"", ",", ";", "\t", "\n", "\r", "'", ":", "：", "(", ")", "[", "é", "\u{feff}", " ",
        "---\n", "User: ", "sep=", "99999",
    ];
    let seconds = std::env::var("REHEARSAL_FUZZ_SECONDS").ok().map(|it| it.parse().unwrap());
    let (start, mut random, mut conversations) =
        (std::time::Instant::now(), fastrand::Rng::with_seed(7), 0);
    for _ in
        (0..).take_while(|&round| seconds.map_or(round < 600, |it| start.elapsed().as_secs() < it))
    {
        let mut bytes = random.choice(&seeds).unwrap().clone();
        for _ in 0..random.usize(1..6) {
            let from = random.usize(..=bytes.len());
            let to = bytes.len().min(from + random.usize(..4));
            let piece = match random.u8(..4) {
                0 => vec![random.u8(..)],
                1 => bytes[random.usize(..=from)..from].to_vec(),
                _ => random.choice(pieces).unwrap().into(),
            };
            bytes.splice(from..to, piece);
        }
        let name = random.choice(["a.csv", "a.txt"]).unwrap();
        for entry in entries(name, &bytes, &Mapping::default()).unwrap_or_default() {
            if let Entry::Conversation(recording) = entry {
                assert!(recording.line > 0 && !recording.messages.is_empty(), "{bytes:?}");
                conversations += 1;
            }
        }
        let _ = tables::shape(&mut Cursor::new(&bytes), name, &Mapping::default());
        let score = |cells: &[String]| cells.iter().filter(|cell| *cell == "input").count();
        let read = records::read(&bytes, None, 10, &score).unwrap_or_default();
        assert!(read.entries.is_sorted_by_key(|(line, _)| *line) || bytes.starts_with(b"PK"));
    }
    assert!(conversations > 0);
}
