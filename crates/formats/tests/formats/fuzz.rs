//! Feeds each parser seeded mutations of sound files. `REHEARSAL_FUZZ_SECONDS` makes each test run
//! for that long, and `REHEARSAL_FUZZ_SEED` gives it other inputs.

use std::io::{Cursor, Read};
use std::ops::ControlFlow;
use std::panic::catch_unwind;
use std::time::{Duration, Instant};

use fastrand::Rng;
use rehearsal_formats::import::{self, Entry, Format, ReadOptions};
use rehearsal_formats::labels;
use serde_json::{Value, json};

use crate::import::{samples, zipped};

const QUICK_INPUTS: u64 = 300;
const TOKENS: &[&str] = &[
    "{",
    "}",
    "[",
    "]",
    "\"",
    "\\",
    ",",
    ";",
    ":",
    "\t",
    "|",
    "\n",
    "\r",
    "\r\n",
    " ",
    "\0",
    "\u{feff}",
    "null",
    "NaN",
    "-1",
    "0",
    "1e308",
    "4294967296",
    "\\ud83d",
    "é",
    "İ",
    "한",
    "😀",
    "\u{2028}",
    "User:",
    "\nAssistant: ",
    "---",
    "sep=;",
    "=1+1",
    "<",
    ">",
    "&",
    "XFD1048576",
    "A0",
];

type Mutate<'a> = &'a dyn Fn(&mut Rng, &[u8]) -> Vec<u8>;

/// `parse` gives the size of what it made of an input.
fn fuzz(name: &str, seeds: &[Vec<u8>], mutate: Mutate, parse: fn(&[u8]) -> usize) {
    assert!(seeds.iter().all(|seed| parse(seed) > 0), "a seed of {name} cannot be read");
    let setting = |name: &str| std::env::var(name).ok().map(|it| it.parse::<u64>().unwrap());
    let end = setting("REHEARSAL_FUZZ_SECONDS").map(|it| Instant::now() + Duration::from_secs(it));
    let mut rng = Rng::with_seed(setting("REHEARSAL_FUZZ_SEED").unwrap_or(7));
    let mut count = 0;
    while end.map_or(count < QUICK_INPUTS, |end| Instant::now() < end) {
        let seed = &seeds[rng.usize(..seeds.len())];
        let input = mutate(&mut rng, seed);
        let size = catch_unwind(|| parse(&input));
        // A message for each bad byte is the most that an input may rightly give.
        if !size.is_ok_and(|size| size <= 10_000 + 500 * input.len()) {
            let path = format!("{}/fuzz-{name}-{count}", env!("CARGO_TARGET_TMPDIR"));
            std::fs::write(&path, input).unwrap();
            panic!("{name} panicked or gave runaway output on {path}");
        }
        count += 1;
    }
    println!("{name}: {count} inputs");
}

fn import_as(bytes: &[u8], name: &str, format: Option<Format>) -> usize {
    let (options, mut size) = (ReadOptions { format, ..ReadOptions::default() }, 0);
    let outcome = import::read(&mut Cursor::new(bytes), name, &options, &mut |entry| {
        size += match entry {
            Entry::Conversation(recording) => format!("{recording:?}").len(),
            Entry::Skipped(problem) | Entry::Broken(problem) => problem.message.len(),
        };
        if size < 1 << 28 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    if outcome.is_ok() || size >= 1 << 28 { size } else { 0 }
}

fn import_json(bytes: &[u8]) -> usize {
    // Each reader must also survive being told that a file is its own.
    let told = Format::ALL[bytes.len() % Format::ALL.len()];
    import_as(bytes, "log.json", None) + import_as(bytes, "log.json", Some(told))
}

fn mutate_bytes(rng: &mut Rng, seed: &[u8]) -> Vec<u8> {
    let mut bytes = seed.to_vec();
    for _ in 0..rng.usize(1..5) {
        let start = rng.usize(..=bytes.len());
        let end = bytes.len().min(start + rng.usize(..40));
        let token = TOKENS[rng.usize(..TOKENS.len())];
        let (end, new) = match rng.u8(..8) {
            0 => (end, Vec::new()),
            1 => (bytes.len(), Vec::new()),
            2 => (bytes.len().min(start + 1), vec![rng.u8(..)]),
            3 => (end, bytes[start..end].repeat(rng.usize(2..20))),
            4 => (start, token.repeat(rng.usize(..200)).into()),
            5 => (end, token.into()),
            _ => (start, token.into()),
        };
        bytes = [&bytes[..start], &new[..], &bytes[end..]].concat();
    }
    match rng.u8(..20) {
        0 => String::from_utf8_lossy(&bytes).encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ => bytes,
    }
}

/// Drops, repeats and swaps the pieces between some separator: lines, cells or tags.
fn mutate_pieces(rng: &mut Rng, seed: &[u8]) -> Vec<u8> {
    let separator = b"\n\n,;:<\""[rng.usize(..7)];
    let mut pieces: Vec<_> = seed.split(|&byte| byte == separator).collect();
    for _ in 0..rng.usize(1..4) {
        let (one, other) = (rng.usize(..pieces.len()), rng.usize(..pieces.len()));
        match rng.u8(..4) {
            0 => pieces.swap(one, other),
            1 => pieces.insert(one, pieces[other]),
            2 => pieces[one] = TOKENS[rng.usize(..TOKENS.len())].as_bytes(),
            _ => pieces[one] = b"",
        }
    }
    pieces.join(&separator)
}

fn mutate_text(rng: &mut Rng, seed: &[u8]) -> Vec<u8> {
    if rng.bool() { mutate_bytes(rng, seed) } else { mutate_pieces(rng, seed) }
}

/// Mostly keeps the JSON valid, so that the format's own reader is reached.
fn mutate_json(rng: &mut Rng, seed: &[u8]) -> Vec<u8> {
    let Some(mut file) = serde_json::from_slice::<Value>(seed).ok().filter(|_| rng.u8(..4) > 0)
    else {
        return mutate_text(rng, seed);
    };
    for _ in 0..rng.usize(1..5) {
        let graft = somewhere(rng, &mut file).clone();
        let place = somewhere(rng, &mut file);
        let odd =
            json!([null, true, -1, 0, 1e308, u64::MAX, "", " ", "[", "\"\"", [], {}, [[]], [{}]]);
        match (rng.u8(..7), &mut *place) {
            (0, Value::Array(items)) => items.extend(items.clone()),
            (1, Value::Array(items)) => rng.shuffle(items),
            (0 | 1, Value::Object(members)) => members.retain(|_, _| rng.u8(..4) > 0),
            (2, Value::Object(members)) => {
                members.extend(graft.as_object().cloned().unwrap_or_default())
            }
            (0 | 1, Value::String(text)) => {
                *text = String::from_utf8_lossy(&mutate_json(rng, text.as_bytes())).into_owned();
            }
            (3, _) => *place = place.to_string().into(),
            (4, _) => *place = json!([place.clone()]),
            (5, _) => *place = graft,
            _ => *place = odd[rng.usize(..14)].clone(),
        }
    }
    if rng.bool() { file.to_string() } else { format!("{file:#}") }.into()
}

fn somewhere<'a>(rng: &mut Rng, value: &'a mut Value) -> &'a mut Value {
    let children = value.as_array().map(Vec::len).or(value.as_object().map(|it| it.len()));
    let Some(count) = children.filter(|&count| count > 0 && rng.u8(..7) > 0) else { return value };
    let place = rng.usize(..count);
    match value {
        Value::Array(items) => somewhere(rng, &mut items[place]),
        Value::Object(members) => somewhere(rng, members.values_mut().nth(place).unwrap()),
        plain => plain,
    }
}

/// Mostly changes one member and packs the archive again, so that its checksums hold.
fn mutate_archive(rng: &mut Rng, seed: &[u8]) -> Vec<u8> {
    if rng.u8(..5) == 0 {
        return mutate_bytes(rng, seed);
    }
    let mut archive = zip::ZipArchive::new(Cursor::new(seed)).unwrap();
    let mut members = Vec::new();
    for index in 0..archive.len() {
        let (mut member, mut bytes) = (archive.by_index(index).unwrap(), Vec::new());
        member.read_to_end(&mut bytes).unwrap();
        members.push((member.name().unwrap().into_owned(), bytes));
    }
    members.retain(|(name, _)| !name.contains("theme") && !name.starts_with("docProps"));
    let place = rng.usize(..members.len());
    members[place].1 = mutate_json(rng, &members[place].1);
    zipped(
        &members.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice())).collect::<Vec<_>>(),
    )
}

macro_rules! json_formats {
    ($($name:ident: $format:ident),* $(,)?) => {$(
        #[test]
        fn $name() {
            let own = samples::all().into_iter().filter(|(format, _)| *format == Format::$format);
            let seeds: Vec<_> = own.map(|(_, file)| file.to_string().into_bytes()).collect();
            fuzz(stringify!($name), &seeds, &mutate_json, import_json);
        }
    )*};
}

json_formats! {
    openai_chat: OpenaiChat,
    anthropic_messages: AnthropicMessages,
    sharegpt: Sharegpt,
    chatgpt_export: ChatgptExport,
    langfuse: Langfuse,
    langsmith: Langsmith,
    otel_genai: OtelGenai,
    otel_openinference: OtelOpeninference,
    inspect: Inspect,
    promptfoo: Promptfoo,
    deepeval: Deepeval,
    tau_bench: TauBench,
    autochain: Autochain,
    exchanges: Exchanges,
    rehearsal_jsonl: RehearsalJsonl,
}

#[test]
fn splitter() {
    let entry = json!({ "messages": samples::chat() });
    let seeds = [
        format!("{entry}\n{entry}\r\n\n{entry}"),
        format!("{entry:#}\n{entry:#}"),
        format!("{:#}", json!([entry, entry])),
        format!("{:#}", json!({ "a": [1], "b": { "c": [entry, entry] }, "d": [entry] })),
    ];
    fuzz("splitter", &seeds.map(String::into_bytes), &mutate_text, import_json);
}

#[test]
fn archive() {
    let (export, sample) =
        (samples::chatgpt().to_string(), samples::inspect()["samples"][0].to_string());
    let seeds = [
        zipped(&[("conversations.json", export.as_bytes())]),
        zipped(&[("header.json", b"{}"), ("samples/1.json", sample.as_bytes())]),
    ];
    fuzz("archive", &seeds, &mutate_archive, |bytes| import_as(bytes, "log.zip", None));
}

const TABLES: [&str; 4] = [
    "conversation_id,role,content\n1,user,Hi\n1,assistant,\"Yes,\nplease?\"\n2,Customer,Oh\n2,Agent,Ah\n",
    "Export of May\n\nquestion;answer;label\nOpen?;Until six.;pass\n;;\nWhere?;Here.;fail\n",
    "id\ttranscript\n1\t\"User: Hi\nAssistant: Yes?\"\n",
    r#"id,turns
1,"[{""role"": ""user"", ""content"": ""Hi""}, {""role"": ""assistant"", ""content"": ""Yes?""}]""#,
];

#[test]
fn csv_table() {
    fuzz("csv_table", &TABLES.map(Vec::from), &mutate_text, |bytes| {
        import_as(bytes, "log.csv", None)
    });
}

#[test]
fn xlsx() {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let sheet = workbook.add_worksheet();
    let rows = [["id", "role", "content"], ["", "user", "Hi"], ["", "assistant", "Yes?"]];
    sheet.write_row_matrix(0, 0, rows).unwrap().write_column(1, 0, [1, 1]).unwrap();
    let seeds = [workbook.save_to_buffer().unwrap()];
    fuzz("xlsx", &seeds, &mutate_archive, |bytes| import_as(bytes, "log.xlsx", None));
}

#[test]
fn plain_text() {
    let seeds = [
        "User: Hi\nAssistant: Yes?\nTwo lines.\n\n---\nUser: Open?\nAssistant: Until six.\n",
        "System: Be kind.\r\nCustomer: Café?\r\nAgent: Oui.\r\n",
    ];
    fuzz("plain_text", &seeds.map(Vec::from), &mutate_text, |bytes| {
        import_as(bytes, "log.txt", None)
    });
}

#[test]
fn label_files() {
    let seeds = [
        r#"{"conversation": "a", "label": "pass", "trial": 2, "labelled_at": "2026-03-01T09:30:00Z"}"#,
        "Labels\ncase;trial;label;note;chosen\nrefund;1;yes;\"Fine; really\";picked\nhours;2;0;;\n",
    ];
    let parse = |bytes: &[u8]| labels::read(bytes).map_or(0, |file| format!("{file:?}").len());
    fuzz("label_files", &seeds.map(Vec::from), &mutate_json, parse);
}
