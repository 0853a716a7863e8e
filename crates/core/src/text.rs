//! Plain text: on one line, and word by word.

const PREVIEW_CHARACTERS: usize = 140;

/// With one space for each stretch of white space, and none at the ends.
pub fn on_one_line(text: &str) -> String {
    spaced(text).collect()
}

/// The first `characters` of [`on_one_line`], and "…" if there are more.
pub fn shortened_line(text: &str, characters: usize) -> String {
    let mut line = spaced(text).flat_map(str::chars);
    let start: String = line.by_ref().take(characters).collect();
    if line.next().is_some() { start + "…" } else { start }
}

/// The start of a text on one line, for a list.
pub fn preview(text: &str) -> String {
    shortened_line(text, PREVIEW_CHARACTERS)
}

fn spaced(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace().flat_map(|word| [" ", word]).skip(1)
}

/// In lower case, without punctuation.
pub fn plain_words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).map(str::to_lowercase)
}

/// Whether `word` is in a list that has white space between its words.
pub fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}
