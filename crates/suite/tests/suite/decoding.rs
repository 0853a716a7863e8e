use rehearsal_suite::{MAX_SUITE_BYTES, decode};

use crate::plan;

const SUITE: &str =
    "name: Café – “west”\ntarget: local:bot\ncases:\n  - input: |\n      £3\n      €4\n";

#[test]
fn files_as_people_save_them_read_like_clean_ones() {
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let marked = format!("\u{feff}{SUITE}");
    let saved: [Vec<u8>; 8] = [
        marked.clone().into(),
        SUITE.replace('\n', "\r\n").into(),
        SUITE.replace('\n', "\r").into(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(SUITE, u16::to_le_bytes),
        utf16(SUITE, u16::to_be_bytes),
        encoding_rs::WINDOWS_1252.encode(SUITE).0.into(),
    ];
    for bytes in saved {
        assert_eq!(plan(&decode(&bytes).unwrap()), plan(SUITE));
    }
}

#[test]
fn a_stray_byte_in_utf8_is_reported_at_its_line() {
    let error = decode(&["name: éé\nx: ".as_bytes(), &[0xe9]].concat()).unwrap_err();
    assert_eq!((error.line, error.column), (2, 4));
}

#[test]
fn binary_and_oversized_files_are_refused() {
    assert!(decode(b"PK\x03\x04\0\0").unwrap_err().message.contains("save the file as UTF-8"));
    assert!(decode(&vec![b'#'; MAX_SUITE_BYTES + 1]).unwrap_err().message.contains("16 MiB"));
}
