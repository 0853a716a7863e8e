//! Typing mistakes, made without a model and the same for the same seed.

use fastrand::Rng;

const KEYBOARD: [&str; 3] = ["qwertyuiop", "asdfghjkl", "zxcvbnm"];

/// Spoils about `rate` of the words, and at least one. Short words, and those with digits or
/// symbols, are left alone, so that order numbers and addresses keep their meaning.
pub(crate) fn with_typos(text: &str, rate: f64, seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let mut words: Vec<String> =
        text.split_inclusive(char::is_whitespace).map(str::to_owned).collect();
    let mut open: Vec<usize> = (0..words.len()).filter(|&at| is_spoilable(&words[at])).collect();
    random.shuffle(&mut open);
    let spoiled = (open.len() as f64 * rate).round().max(1.0) as usize;
    for at in open.into_iter().take(spoiled) {
        words[at] = spoil(&words[at], &mut random);
    }
    words.concat()
}

fn stem(word: &str) -> &str {
    word.trim_end_matches(|c: char| !c.is_alphanumeric())
}

fn is_spoilable(word: &str) -> bool {
    stem(word).chars().count() >= 3 && stem(word).chars().all(char::is_alphabetic)
}

/// People rarely miss a word's first letter.
fn spoil(word: &str, random: &mut Rng) -> String {
    let mut letters: Vec<char> = stem(word).chars().collect();
    let at = random.usize(1..letters.len());
    match (random.u8(..4), neighbour(letters[at], random)) {
        (0, Some(key)) => letters[at] = key,
        (1, _) if at > 1 && letters[at - 1] != letters[at] => letters.swap(at - 1, at),
        (2, _) => letters.insert(at, letters[at]),
        _ => drop(letters.remove(at)),
    }
    letters.into_iter().chain(word[stem(word).len()..].chars()).collect()
}

fn neighbour(letter: char, random: &mut Rng) -> Option<char> {
    let (row, at) = KEYBOARD.iter().find_map(|row| Some((row.as_bytes(), row.find(letter)?)))?;
    let beside = [at.checked_sub(1), Some(at + 1)].into_iter().filter_map(|at| row.get(at?));
    random.choice(beside.collect::<Vec<_>>()).map(|&key| char::from(key))
}
