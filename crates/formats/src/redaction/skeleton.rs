//! A passage and its lead as plain lower-case ASCII, in which a number looks the same whichever
//! digits, spaces and dashes it was typed with.

use std::ops::Range;

use super::passages::Passage;

/// The zeros of Arabic, Persian, Devanagari, Bengali, Thai and full-width digits.
const ZEROS: [u32; 6] = [0x660, 0x6f0, 0x966, 0x9e6, 0xe50, 0xff10];

/// Stands for what is neither part of a number nor of a word beside it.
const BLANK: u8 = b'~';

pub struct Skeleton {
    pub bytes: Vec<u8>,
    /// Where the passage begins, after its lead.
    pub start: usize,
    /// For each byte from there on, its character's place in the passage.
    places: Vec<Range<usize>>,
}

impl Skeleton {
    pub fn of(passage: Passage<'_>) -> Self {
        let mut bytes = Vec::from_iter(passage.lead.chars().filter_map(fold));
        let (start, mut places) = (bytes.len(), Vec::new());
        for (at, character) in passage.text.char_indices() {
            if let Some(byte) = fold(character) {
                bytes.push(byte);
                places.push(at..at + character.len_utf8());
            }
        }
        Self { bytes, start, places }
    }

    /// Where a stretch after the lead is in the passage.
    pub fn place(&self, stretch: &Range<usize>) -> Range<usize> {
        self.places[stretch.start - self.start].start..self.places[stretch.end - 1 - self.start].end
    }

    /// Hides a stretch from later searches.
    pub fn blank(&mut self, stretch: Range<usize>) {
        self.bytes[stretch].fill(BLANK);
    }

    /// The byte so many places before `at`.
    pub fn before(&self, at: usize, places: usize) -> u8 {
        at.checked_sub(places).map_or(BLANK, |at| self.bytes[at])
    }

    pub fn at(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(BLANK)
    }
}

/// Nothing for a character that cannot be seen.
fn fold(character: char) -> Option<u8> {
    let code = u32::from(character);
    Some(match character {
        '\t' => b' ',
        '\0'..='\x7f' => (code as u8).to_ascii_lowercase(),
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' => {
            return None;
        }
        '\u{2010}'..='\u{2015}' | '\u{2212}' | 'ー' => b'-',
        '\u{ff01}'..='\u{ff5e}' => ((code - 0xfee0) as u8).to_ascii_lowercase(),
        '£' | '¥' | '\u{20a0}'..='\u{20bf}' => b'$',
        '’' => b'\'',
        'é' | 'É' => b'e',
        _ if character.is_whitespace() => b' ',
        _ => {
            let zero = ZEROS.into_iter().find(|&zero| (zero..zero + 10).contains(&code));
            zero.map_or(BLANK, |zero| b'0' + (code - zero) as u8)
        }
    })
}
