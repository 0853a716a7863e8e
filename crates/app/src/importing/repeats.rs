//! Finds what earlier imports have stored already.
//!
//! One conversation is not left out merely for being known. Two versions of a chatbot often give the
//! same answer, and two sets of results the same verdict, and each rate needs all of its own. So a
//! file counts as a repeat only if an earlier run holds all of it, or if it is a log that has grown.

use std::collections::{HashMap, HashSet};

use rehearsal_core::RunId;
use rehearsal_store::Store;
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::Result;

/// The same for a file that was saved again with other line ends.
pub(super) fn fingerprint(content: &impl Serialize) -> i64 {
    let json = serde_json::to_string(content).unwrap_or_default();
    let mut digest = Sha256::new();
    json.split("\\r\\n").enumerate().for_each(|(index, piece)| {
        digest.update(if index == 0 { "" } else { "\\n" });
        digest.update(piece);
    });
    digest.finalize().iter().take(8).fold(0, |sum, &byte| sum << 8 | i64::from(byte))
}

/// The fingerprints of one file. A conversation that it holds twice has two different ones.
#[derive(Default)]
pub(super) struct Prints {
    pub in_order: Vec<i64>,
    seen: HashMap<i64, i64>,
    /// The rest of a file of results says nothing without its start.
    pub has_verdicts: bool,
}

impl Prints {
    pub fn add(&mut self, fingerprint: i64) {
        let before = self.seen.entry(fingerprint).or_default();
        self.in_order.push(fingerprint.wrapping_add(*before));
        *before += 1;
    }
}

/// What earlier imports hold of one file.
#[derive(Default)]
pub(super) struct Repeats {
    pub left_out: HashSet<i64>,
    /// The latest run that holds some of those.
    pub run: Option<RunId>,
    /// A run that shares conversations which are stored all the same, and how many.
    pub overlap: Option<(RunId, u64)>,
}

/// One for each file. The files before it in the same import count as earlier.
pub(super) fn find(store: &Store, files: &[Prints]) -> Result<Vec<Repeats>> {
    let mut holders = HashMap::<i64, Vec<usize>>::new();
    for (index, file) in files.iter().enumerate() {
        file.in_order.iter().for_each(|print| holders.entry(*print).or_default().push(index));
    }
    let mut earlier: Vec<Vec<Earlier>> = files.iter().map(|_| Vec::new()).collect();
    let mut meet = |run: Option<RunId>, prints: &[i64], from: usize| {
        let mut shared = HashMap::<usize, HashSet<i64>>::new();
        for print in prints {
            for file in holders.get(print).into_iter().flatten().filter(|file| **file >= from) {
                shared.entry(*file).or_default().insert(*print);
            }
        }
        for (file, shared) in shared {
            let is_within = prints.iter().all(|print| shared.contains(print));
            earlier[file].push(Earlier { run: run.clone(), shared, is_within });
        }
    };
    store.each_import(|run, prints| meet(Some(run), prints, 0))?;
    files.iter().enumerate().for_each(|(index, file)| meet(None, &file.in_order, index + 1));
    Ok(files.iter().zip(earlier).map(|(file, earlier)| repeats(file, &earlier)).collect())
}

/// An earlier file, or a suite of an earlier report, that shares something with a file.
struct Earlier {
    run: Option<RunId>,
    shared: HashSet<i64>,
    /// The file holds all of it.
    is_within: bool,
}

fn repeats(file: &Prints, earlier: &[Earlier]) -> Repeats {
    let whole = |run: &Option<RunId>| Repeats {
        left_out: file.in_order.iter().copied().collect(),
        run: run.clone(),
        overlap: None,
    };
    if let Some(same) = earlier.iter().find(|it| it.shared.len() == file.in_order.len()) {
        return whole(&same.run);
    }
    let mut repeats = Repeats::default();
    for start in earlier.iter().filter(|it| it.is_within && !file.has_verdicts) {
        repeats.left_out.extend(&start.shared);
        repeats.run = start.run.clone().or(repeats.run);
    }
    let left = file.in_order.len() - repeats.left_out.len();
    let known = |it: &Earlier| it.shared.difference(&repeats.left_out).count();
    match earlier.iter().map(|it| (it, known(it))).max_by_key(|(_, known)| *known) {
        Some((rest, known)) if known == left && left > 0 => whole(&rest.run),
        Some((Earlier { run: Some(run), .. }, known @ 1..)) => {
            Repeats { overlap: Some((run.clone(), known as u64)), ..repeats }
        }
        _ => repeats,
    }
}
