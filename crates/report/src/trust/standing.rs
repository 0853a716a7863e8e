//! Whether anyone has checked a judge, and whether someone should.

use rehearsal_core::preview;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::correction::FEWEST_OF_EACH;
use crate::questions::{Question, Verdict};
use crate::{Confusion, Counts, counted};

/// Fewer blind labels are hardly a check.
const FEWEST_LABELS: u64 = 20;
/// A judge that passes this share, of at least so many, may be passing whatever it is shown.
const ALMOST_ALL: f64 = 0.95;
const FEWEST_VERDICTS: u64 = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Checked {
    /// No blind label measures it, in this run or another.
    No,
    /// There are few, or some criterion has none.
    Partly,
    Yes,
}

/// What blind labels say of a judge on a run's criteria, in that run and in others.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Standing {
    pub judge: String,
    pub checked: Checked,
    pub labels: u64,
    pub agreed: u64,
    /// How many of the labels are in other runs.
    pub from_other_runs: u64,
    /// Its verdicts on what it was taught from, which are in no agreement or correction.
    pub learnt_from: u64,
    pub criteria: u64,
    pub unchecked_criteria: u64,
}

/// One judge on one criterion.
pub(super) struct Record<'a> {
    pub judge: &'a str,
    check: &'a str,
    /// It repeats the verdicts of other records, for the sake of labels on whole conversations.
    is_whole: bool,
    /// Such labels cover it.
    is_covered: bool,
    verdicts: Counts,
    learnt_from: u64,
    here: Confusion,
    elsewhere: Confusion,
}

impl<'a> Record<'a> {
    /// `elsewhere` gives what other runs know of a signature.
    pub fn of(
        judge: &'a str,
        answers: &[(&Question<'a>, &Verdict<'a>)],
        is_covered: bool,
        elsewhere: impl Fn(String) -> Confusion,
    ) -> Self {
        let own = || answers.iter().filter(|(_, verdict)| verdict.is_measurable());
        let mut signatures = own().map(|(_, verdict)| verdict.signature());
        let first = signatures.next().flatten();
        let signature = first.filter(|first| signatures.all(|it| it.as_ref() == Some(first)));
        Self {
            judge,
            check: answers[0].0.criterion.0,
            is_whole: answers[0].0.is_whole(),
            is_covered,
            verdicts: own().map(|(_, verdict)| Counts::from(verdict.outcome)).sum(),
            learnt_from: answers.iter().filter(|(_, it)| it.is_learnt_from()).count() as u64,
            here: own()
                .filter_map(|(question, it)| Some((question.truth()?, it.outcome)))
                .collect(),
            elsewhere: signature.map(elsewhere).unwrap_or_default(),
        }
    }

    fn labels(&self) -> Confusion {
        self.here + self.elsewhere
    }
}

impl Standing {
    pub(super) fn of(judge: &str, records: &[&Record]) -> Self {
        let labels = total(records, Record::labels);
        let criteria = || records.iter().filter(|record| !record.is_whole);
        let is_unchecked = |it: &&&Record| it.labels().total() == 0 && !it.is_covered;
        let unchecked_criteria = criteria().filter(is_unchecked).count() as u64;
        let checked = if unchecked_criteria == criteria().count() as u64 {
            Checked::No
        } else if unchecked_criteria > 0 || labels.total() < FEWEST_LABELS {
            Checked::Partly
        } else {
            Checked::Yes
        };
        Self {
            judge: judge.to_owned(),
            checked,
            labels: labels.total(),
            agreed: labels.accuracy().passes,
            from_other_runs: total(records, |it| it.elsewhere).total(),
            learnt_from: criteria().map(|record| record.learnt_from).sum(),
            criteria: criteria().count() as u64,
            unchecked_criteria,
        }
    }

    pub(super) fn sentence(&self) -> String {
        let Self { judge, labels, agreed, criteria, unchecked_criteria, .. } = self;
        let mut text = match self.checked {
            Checked::No => {
                format!("{judge} is unchecked: no blind label says how often it is wrong")
            }
            _ => format!("{judge} agrees with {agreed} of {}", counted(*labels, "blind label")),
        };
        match self.from_other_runs {
            0 => {}
            all if all == *labels => text += " of other runs",
            some => text += &format!(" ({some} of other runs)"),
        }
        if self.checked == Checked::Partly && *unchecked_criteria > 0 {
            text += &format!(", and is unchecked on {unchecked_criteria} of {criteria} criteria");
        }
        if self.learnt_from > 0 {
            let verdicts = counted(self.learnt_from, "verdict");
            text += &format!(", leaving out {verdicts} on what it was taught from");
        }
        text + "."
    }
}

/// A small judge may be sound on one criterion and pass everything on the next, so each is looked
/// at, and then all together.
pub(super) fn spot_check(judge: &str, records: &[&Record]) -> Option<String> {
    let criteria: Vec<_> = records.iter().copied().filter(|record| !record.is_whole).collect();
    let doubt = |verdicts: Counts, labelled: &[&Record]| {
        let is_lenient = verdicts.trials >= FEWEST_VERDICTS && verdicts.rate()? >= ALMOST_ALL;
        let is_known = total(labelled, |it| it.here).total() >= FEWEST_LABELS
            || total(labelled, Record::labels).specificity().trials >= FEWEST_OF_EACH;
        (is_lenient && !is_known)
            .then(|| format!("{judge} passed {} of {}", verdicts.passes, verdicts.trials))
    };
    let of_all = doubt(criteria.iter().map(|record| record.verdicts).sum(), records);
    let of_one = || {
        criteria.iter().filter(|record| !record.is_covered).find_map(|record| {
            Some(format!("{} on \"{}\"", doubt(record.verdicts, &[record])?, preview(record.check)))
        })
    };
    let fact = of_all.or_else(of_one)?;
    Some(format!(
        "{fact}, as would a judge that passes everything. Label a random sample of \
         {FEWEST_LABELS} to check it."
    ))
}

fn total<'a>(records: &[&Record<'a>], part: impl Fn(&Record<'a>) -> Confusion) -> Confusion {
    records.iter().fold(Confusion::default(), |sum, record| sum + part(record))
}
