use std::cell::Cell;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::ops::ControlFlow;

use rehearsal_formats::MAX_FILE_BYTES;
use rehearsal_formats::import::{self, Entry, ReadOptions};
use serde_json::Value;

use super::entries;

const SOUND: &str =
    r#"{"messages": [{"role": "user", "content": "Hi"}, {"role": "bot", "content": "Yes?"}]}"#;

/// The lines of the conversations, and those of the broken entries.
fn lines(text: &str) -> (Vec<usize>, Vec<usize>) {
    let (mut sound, mut broken) = (Vec::new(), Vec::new());
    for entry in entries(text.as_bytes(), "log.jsonl").unwrap().1 {
        match entry {
            Entry::Conversation(recording) => sound.push(recording.line),
            Entry::Broken(problem) | Entry::Skipped(problem) => broken.extend(problem.line),
        }
    }
    (sound, broken)
}

#[test]
fn a_line_that_is_cut_anywhere_costs_only_itself() {
    for cut in (1..SOUND.len()).map(|end| &SOUND[..end]) {
        for end in ["\n", "\r\n", "\r"] {
            let middle = [SOUND, cut, SOUND, SOUND].join(end);
            assert_eq!(lines(&middle), (vec![1, 3, 4], vec![2]), "{middle}");
        }
        assert_eq!(lines(&[cut, SOUND, SOUND].join("\n")), (vec![2, 3], vec![1]), "{cut}");
        assert_eq!(lines(&[SOUND, cut].join("\n")), (vec![1], vec![2]), "{cut}");
    }
    let strays = ["Export of May", SOUND, "[INFO] started", "42", "{}", SOUND].join("\n");
    assert_eq!(lines(&strays), (vec![2, 6], vec![1, 3, 4, 5]));
}

#[test]
fn a_broken_item_of_a_list_costs_only_itself() {
    let sound: Value = serde_json::from_str(SOUND).unwrap();
    let list = format!("{:#}", Value::from(vec![sound; 3]));
    let (first, second) = list.split_at(list.match_indices("\"Hi\"").nth(1).unwrap().0);
    for (damage, line) in [("\"Hi", 14), ("Hi", 18), ("[\"Hi\"", 14)] {
        let text = format!("{first}{}", second.replacen("\"Hi\"", damage, 1));
        assert_eq!(lines(&text), (vec![2, 26], vec![line]), "{text}");
        let wrapped = format!("{{\"page\": {{\"items\": {text}}}, \"next\": null}}");
        assert_eq!(lines(&wrapped), (vec![2, 26], vec![line]), "{wrapped}");
    }
    assert_eq!(lines(&format!("[\n{SOUND},\n{SOUND},")), (vec![2, 3], vec![3]));
    assert_eq!(lines(&format!("Export of May\n[\n{SOUND}\n]")), (vec![3], vec![1]));
}

struct Watched<'a>(Cursor<String>, &'a Cell<u64>);

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.set(self.0.position());
        self.0.read(buffer)
    }
}

impl Seek for Watched<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

#[test]
fn entries_arrive_as_the_file_is_read_and_the_sink_can_stop_it() {
    let items = vec![SOUND; 10_000];
    let list = format!("[{}]", items.join(","));
    for text in [items.join("\n"), format!("{{\"results\": {{\"all\": {list}}}}}"), list] {
        let (position, mut count) = (Cell::new(0), 0);
        let mut file = Watched(Cursor::new(text), &position);
        import::read(&mut file, "log", &ReadOptions::default(), &mut |entry| {
            assert!(matches!(entry, Entry::Conversation(_)) && position.get() < 200_000);
            count += 1;
            if count < 100 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })
        .unwrap();
        assert_eq!(count, 100);
    }
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let deep =
        format!("{SOUND}\n{{\"messages\": {}{}}}\n{SOUND}", "[".repeat(200), "]".repeat(200));
    assert_eq!(lines(&deep), (vec![1, 3], vec![2]));
    let long = format!("{SOUND}\n{{\"id\": \"{}", "x".repeat(MAX_FILE_BYTES));
    let refusal = entries(long.as_bytes(), "log").unwrap_err().message;
    assert!(refusal.contains("line 2 is over 128 MiB"), "{refusal}");
}
