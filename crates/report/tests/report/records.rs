//! Runs for tests, made of lists of judgments.

use rehearsal_core::{
    Check, Chosen, ConversationId, Judgment, Outcome, Provenance, Trial, TrialResult,
};

pub const KIND: &str = "It is kind.";

pub fn verdict(judge: &str, check: &str, pass: bool) -> Judgment {
    Judgment {
        judge: Some(judge.to_owned()),
        fingerprint: Some(format!("weights of {judge}")),
        ..Judgment::verdict(&Check::Criterion { text: check.to_owned() }, pass, "")
    }
}

pub fn label(reviewer: &str, chosen: Chosen, check: &str, pass: bool) -> Judgment {
    let provenance = Provenance { reviewer: reviewer.to_owned(), chosen, ..Provenance::default() };
    Judgment::label(check, "criterion", pass, "", provenance)
}

/// So many conversations with each list of judgments and labels, all unrelated.
pub fn run(kinds: &[(usize, Vec<Judgment>)]) -> Vec<TrialResult> {
    let all = kinds.iter().flat_map(|(count, answers)| std::iter::repeat_n(answers, *count));
    let result = |(answers, index): (&Vec<Judgment>, u32)| {
        let (labels, judgments): (Vec<_>, Vec<_>) =
            answers.iter().cloned().partition(Judgment::is_label);
        let trial = Trial {
            id: ConversationId(index.to_string()),
            suite_index: 0,
            suite: "suite".to_owned(),
            case_index: index,
            case: format!("case {index}"),
            persona: None,
            augmenter: None,
            lineage: None,
            trial: 1,
        };
        let outcome = Outcome::of(&judgments, &labels);
        TrialResult {
            trial,
            cluster: index.to_string(),
            finished: true,
            outcome,
            judgments,
            labels,
        }
    };
    all.zip(0..).map(result).collect()
}

#[track_caller]
pub fn assert_near(actual: f64, expected: f64) {
    assert!((actual - expected).abs() < 1e-6, "{actual} is not {expected}");
}
