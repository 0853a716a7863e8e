//! The corrected rate of a run, whose conversations pass only if all of their checks do.

use std::collections::HashMap;

use rehearsal_core::{Judgment, Outcome, TrialResult};
use statrs::distribution::{Binomial, DiscreteCDF};

use super::corrected::{Correction, Observation, correct};
use super::decided;
use crate::Confusion;
use crate::questions::{Criterion, Question, covers};

/// A sample that is this unlikely was not drawn from the whole run.
const TOO_UNLIKELY: f64 = 0.001;

/// `questions` holds those of each result. `calibration` is that of the run's only criterion.
pub(super) fn corrected_run(
    results: &[TrialResult],
    questions: &[Vec<Question>],
    calibration: Confusion,
) -> Correction {
    let (mut observations, mut settled) = (Vec::new(), Vec::new());
    // By criterion: its conversations, and those of them that are in the sample.
    let mut spread = HashMap::<Criterion, (u64, u64)>::new();
    for (result, questions) in results.iter().zip(questions) {
        let deciding = || Judgment::deciding(&result.judgments);
        let Some(verdict) = Outcome::of(&result.judgments, &[]) else { continue };
        let judged: Vec<_> = questions.iter().filter(|it| decided(it)).collect();
        let breaks_rule = deciding().any(|it| it.judge.is_none() && it.outcome == Outcome::Fail);
        let sampled = sampled(questions, &judged);
        let is_learnt_from =
            judged.iter().flat_map(|it| it.deciding()).any(|it| it.is_learnt_from());
        if verdict == Outcome::Error {
            settled.extend(result.outcome);
        } else if judged.is_empty() || breaks_rule {
            settled.push(verdict);
        } else {
            for question in judged {
                let (all, in_sample) = spread.entry(question.criterion).or_default();
                (*all, *in_sample) = (*all + 1, *in_sample + u64::from(sampled.is_some()));
            }
            observations.push(Observation { result, verdict, sampled, is_learnt_from });
        }
    }

    let sample = observations.iter().filter(|it| it.sampled.is_some()).count() as u64;
    let is_sampled = || questions.iter().flatten().any(|question| question.sampled().is_some());
    let is_partial = match sample {
        0 => spread.len() > 1 && is_sampled(),
        _ => !is_even(&spread, observations.len() as u64, sample),
    };
    if is_partial {
        let note = "The run's rate is not corrected: that takes a random sample of all of it, \
                    labelled on every criterion. Each labelled criterion has its own correction.";
        return Err(Some(note.to_owned()));
    }
    Ok(correct(&observations, calibration)?.with_settled(observations.len(), &settled))
}

/// What people said of a whole conversation. One failed criterion would settle that, but taking
/// failures sooner than passes would bias the sample.
fn sampled(all: &[Question], judged: &[&Question]) -> Option<Outcome> {
    let covers_all =
        |it: &&Question| judged.iter().all(|own| covers(it.criterion.0, own.criterion.0));
    let whole =
        all.iter().filter(|it| it.is_whole()).filter(covers_all).find_map(Question::sampled);
    let each: Option<Vec<_>> = judged.iter().map(|question| question.sampled()).collect();
    each.and_then(Outcome::combine).or(whole)
}

/// Whether each criterion has about its share of the sample. A reviewer who keeps to one
/// criterion finishes only the conversations that have no other, and those are not the run.
fn is_even(spread: &HashMap<Criterion, (u64, u64)>, conversations: u64, sample: u64) -> bool {
    spread.values().all(|&(own, sampled)| {
        Binomial::new(own as f64 / conversations as f64, sample).is_ok_and(|draws| {
            let at_least = sampled.checked_sub(1).map_or(1.0, |fewer| draws.sf(fewer));
            draws.cdf(sampled).min(at_least) * spread.len() as f64 >= TOO_UNLIKELY
        })
    })
}
