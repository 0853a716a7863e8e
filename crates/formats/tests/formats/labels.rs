use rehearsal_core::Chosen;
use rehearsal_formats::labels::{LabelRow, read, write_csv, write_jsonl};

fn gist(text: &str) -> Vec<(usize, String, bool)> {
    let rows = read(text.as_bytes()).unwrap().rows.into_iter();
    rows.map(|row| (row.line, row.case.unwrap(), row.pass)).collect()
}

#[test]
fn every_field_comes_back_from_both_formats_as_it_was_written() {
    for awkward in ["=1+1", "'=1", "-", "@a", "'tis", "a, \"b\";\nc", "007", "안녕"] {
        let text = || Some(awkward.to_owned());
        let row = LabelRow {
            line: 0,
            conversation: text(),
            case: text(),
            persona: text(),
            trial: Some(2),
            check: text(),
            pass: true,
            reviewer: text(),
            note: text(),
            chosen: Some(Chosen::Random),
            labelled_at: text(),
            kind: text(),
            fingerprint: text(),
        };
        for write in [write_csv, write_jsonl] {
            let written = write(std::slice::from_ref(&row)).unwrap();
            let back = read(written.as_bytes()).unwrap().rows.remove(0);
            assert_eq!(LabelRow { line: 0, ..back }, row);
        }
    }
}

#[test]
fn a_table_reads_alike_however_it_was_saved_and_its_rows_know_their_lines() {
    let at = |first, second| vec![(first, "a".to_owned(), true), (second, "b".to_owned(), false)];
    assert_eq!(gist("case,label\na,pass\nb,fail"), at(2, 3));
    assert_eq!(gist("\u{feff}sep=;\r\nCase;Label\r\n\r\na;TRUE\r\n;\r\nb;No\r\n"), at(4, 6));
    assert_eq!(gist("Labels, March\r\r\tLABEL\tCASE\r\t1\ta\r\t0\tb\r"), at(4, 5));
    assert_eq!(gist("case,note,label\na,\"x\ny\",yes\ncase,note,label\nb,,0\n"), at(2, 5));
    assert_eq!(gist("[Draft] labels\ncase,label\na,pass\nb,fail"), at(3, 4));
    assert_eq!(
        gist("{\"case\": \"a\", \"label\": true}\n\n{\"Case\": \"b\", \"label\": 0}"),
        at(1, 3)
    );
}

#[test]
fn a_quote_that_is_never_closed_does_not_swallow_the_rows_after_it() {
    let problems = read(b"case,label,note\na,pass,\"so\nb,fail,\n").unwrap_err();
    assert!(problems[0].line == Some(2) && problems[0].message.contains("quote"), "{problems:?}");
}
