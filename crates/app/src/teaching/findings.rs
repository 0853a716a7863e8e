//! What one accuracy hides: how a taught judge did on failures, and on each criterion.

use rehearsal_core::preview;
use rehearsal_report::counted;

use super::material::FEWEST_OF_EACH;

/// More criteria than this are too many to list.
const MOST_LISTED: usize = 5;

/// How the new judge did on one label that it had not seen.
pub(super) struct Mark {
    /// Its place among the criteria.
    pub criterion: usize,
    pub pass: bool,
    pub right: bool,
}

pub(super) fn findings(criteria: &[String], marks: &[Mark]) -> Vec<String> {
    let mut all = Tally::default();
    let mut each = vec![Tally::default(); criteria.len()];
    for mark in marks {
        all.add(mark);
        each[mark.criterion].add(mark);
    }
    let mut notes = vec![format!("It {}.", all.describe())];
    let named = || criteria.iter().map(|text| preview(text)).zip(&each);
    if (2..=MOST_LISTED).contains(&criteria.len()) {
        notes.extend(named().map(|(text, own)| format!("On \"{text}\" it {}.", own.describe())));
    }
    let mut thin = named().filter(|(_, own)| own.passes.min(own.fails) < FEWEST_OF_EACH as u64);
    if let Some((text, _)) = thin.next() {
        let others = match thin.count() {
            0 => String::new(),
            count => format!(" and on {count} more"),
        };
        notes.push(format!(
            "The accuracy says little about the verdicts on \"{text}\"{others}: a criterion needs \
             {FEWEST_OF_EACH} labelled passes and {FEWEST_OF_EACH} failures of its own for that."
        ));
    }
    notes
}

#[derive(Clone, Default)]
struct Tally {
    passes: u64,
    kept: u64,
    fails: u64,
    caught: u64,
}

impl Tally {
    fn add(&mut self, mark: &Mark) {
        self.passes += u64::from(mark.pass);
        self.kept += u64::from(mark.pass && mark.right);
        self.fails += u64::from(!mark.pass);
        self.caught += u64::from(!mark.pass && mark.right);
    }

    fn describe(&self) -> String {
        let Self { passes, kept, fails, caught } = *self;
        let fails = counted(fails, "labelled failure");
        let noun = if passes == 1 { "pass" } else { "passes" };
        format!("caught {caught} of {fails}, and kept {kept} of {passes} {noun}")
    }
}
