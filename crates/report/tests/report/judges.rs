use rehearsal_core::{Chosen, Detail, Judgment, Outcome, Teamwork, TrialResult, Usage};
use rehearsal_report::{AdviceKind, Comparison, JudgeTerms, compare_judges};

use crate::records::{KIND, assert_near, label, run, verdict};

/// `small` is local, and `big` takes a dollar for a token.
struct Terms;

impl JudgeTerms for Terms {
    fn is_local(&self, judge: &str) -> bool {
        judge == "small"
    }

    fn cost(&self, judge: &str, usage: Option<Usage>) -> Option<f64> {
        if self.is_local(judge) { Some(0.0) } else { usage.map(|it| it.input_tokens as f64) }
    }
}

/// The letters are the label, `small`'s verdict and `big`'s: `P`, `F`, or `-` for none.
fn answers(letters: &str, check: &str) -> Vec<Judgment> {
    let given = ["", "small", "big"].into_iter().zip(letters.chars()).filter(|(_, it)| *it != '-');
    let answer = |(who, letter)| match who {
        "" => label("A", Chosen::Random, check, letter == 'P'),
        judge => verdict(judge, check, letter == 'P'),
    };
    given.map(answer).collect()
}

fn lettered(kinds: &[(usize, &str)]) -> Vec<TrialResult> {
    run(&kinds.iter().map(|(count, it)| (*count, answers(it, KIND))).collect::<Vec<_>>())
}

fn compare(results: &[TrialResult]) -> Comparison {
    compare_judges(results, &Terms, 3).overall
}

#[track_caller]
fn check_advice(kinds: &[(usize, &str)], kind: AdviceKind, words: &str) {
    let advice = compare(&lettered(kinds)).advice;
    assert!(advice.kind == kind && advice.sentence.contains(words), "{advice:?}");
}

#[test]
fn the_advice_follows_the_evidence() {
    use AdviceKind::{Keep, Neither, NothingToCompare, Replace, Undecided};
    check_advice(&[(40, "PPP"), (20, "FFF")], Replace, "small can replace big for this criterion");
    check_advice(&[(30, "PPP"), (15, "FFF"), (9, "FFP")], Replace, "clearly better");
    check_advice(
        &[(30, "PPP"), (15, "FFF"), (9, "PFP")],
        Keep,
        "45 of 54 labels (the other judge 54)",
    );
    check_advice(&[(15, "PPP"), (15, "FFF"), (15, "PFF"), (15, "FPP")], Neither, "Neither small");
    check_advice(&[(5, "PPP"), (5, "FFF"), (90, "-PP")], Undecided, "About 50 more labels");
    check_advice(&[(8, "-PP"), (2, "-PF")], Undecided, "agree on 8 of 10 verdicts");
    check_advice(&[(5, "PPP"), (5, "FFF")], Undecided, "none left to label");
    check_advice(&[(4, "PP-"), (1, "FP-")], NothingToCompare, "small agrees with 4 of 5 labels");
}

#[test]
fn a_judge_that_passes_everything_replaces_nothing_however_rare_failures_are() {
    check_advice(
        &[(990, "PPP"), (10, "FPF")],
        AdviceKind::Keep,
        "catches 0 of 10 labelled failures",
    );
    check_advice(&[(200, "PPP")], AdviceKind::Undecided, "too rare");
}

#[test]
fn the_labels_that_it_asks_for_do_tell() {
    let times = |scale: usize| {
        [(12, "PPP"), (6, "FFF"), (1, "PFP"), (1, "PPF")].map(|(count, it)| (count * scale, it))
    };
    let more = compare(&lettered(&times(1))).advice.more_labels.unwrap() as usize;
    let scale = (20 + more).div_ceil(20);
    assert_eq!(compare(&lettered(&times(scale))).advice.kind, AdviceKind::Replace);
    assert_eq!(compare(&lettered(&times(scale - 2))).advice.kind, AdviceKind::Undecided);
}

#[test]
fn the_paired_test_is_mcnemars_unless_conversations_are_related() {
    let mut results = lettered(&[(1, "PPF"), (9, "PFP"), (5, "FFF"), (4, "-PF")]);
    let comparison = compare(&results);
    let (pair, test) = (&comparison.pairs[0], comparison.pairs[0].test.as_ref().unwrap());
    assert_eq!((pair.concord.n, pair.concord.agreed), (19, 5));
    assert_eq!((test.labels, test.only_first_right, test.only_second_right), (15, 1, 9));
    assert_near(test.p, 0.021_484_375);
    assert_near(test.difference_interval.unwrap()[0], 0.178_946_111);
    assert_eq!(test.better.as_deref(), Some("big"));
    assert_eq!((comparison.disagreement_count, comparison.disagreements.len()), (14, 3));

    results[1..10].iter_mut().for_each(|result| result.cluster = "one case".to_owned());
    assert_eq!(compare(&results).pairs[0].test.as_ref().unwrap().better, None);
}

#[test]
fn criteria_are_compared_apart_and_their_tests_allow_for_each_other() {
    let both = |first, second| [answers(first, KIND), answers(second, "It is brief.")].concat();
    let all = compare_judges(&run(&[(6, both("PFP", "PPP")), (4, both("FFF", "FFF"))]), &Terms, 9);
    let test = all.criteria[0].comparison.pairs[0].test.as_ref().unwrap();
    assert_near(test.p, 0.03125);
    assert_near(test.adjusted_p, 0.0625);
    assert_eq!((&test.better, all.criteria[1].comparison.disagreement_count), (&None, 0));
    assert_eq!(all.overall.agreement[0].n, 20);
}

#[test]
fn only_blind_labels_that_a_judge_was_not_taught_from_measure_it() {
    let small = verdict("small", KIND, true);
    let taught = Judgment { learnt_from: true, probability: Some(1.0), ..small.clone() };
    let blind = |reviewer, pass| label(reviewer, Chosen::Supplied, KIND, pass);
    let comparison = compare(&run(&[
        (2, vec![small.clone(), blind("A", true)]),
        (3, vec![small.clone(), label("A", Chosen::Failed, KIND, false)]),
        (1, vec![small, blind("A", true), blind("B", false)]),
        (5, vec![taught, verdict("big", KIND, true), blind("A", true)]),
    ]));
    let counts: Vec<_> = comparison.agreement.iter().map(|it| (it.n, it.learnt_from)).collect();
    assert_eq!(counts, [(2, 5), (5, 0)]);
    let left_out = &comparison.left_out;
    assert_eq!((left_out.not_blind, left_out.tied, left_out.notes.len()), (3, 2, 3));
    assert!(comparison.pairs.is_empty() && comparison.calibration.is_empty());
}

#[test]
fn replays_do_not_flatter_the_seconds_and_an_unknown_cost_stays_unknown() {
    let usage = Some(Usage { input_tokens: 3, output_tokens: 0 });
    let big = Judgment { latency_ms: Some(2000), usage, ..verdict("big", KIND, true) };
    let replayed = Judgment { cached: true, latency_ms: Some(1), ..big.clone() };
    let broken =
        Judgment { outcome: Outcome::Error, latency_ms: Some(1), usage: None, ..big.clone() };
    let effort = |kinds: &[_]| compare(&run(kinds)).judges.swap_remove(0);
    let mixed = effort(&[(1, vec![big.clone()]), (8, vec![replayed.clone()]), (1, vec![broken])]);
    assert_eq!((mixed.verdicts, mixed.errors, mixed.cached), (9, 1, 8));
    assert_eq!((mixed.seconds_per_verdict, mixed.cost_per_verdict), (Some(2.0), Some(3.0)));
    assert_eq!(effort(&[(1, vec![replayed])]).seconds_per_verdict, None);
    let silent = Judgment { usage: None, ..big.clone() };
    assert_eq!(effort(&[(5, vec![big]), (1, vec![silent])]).cost_per_verdict, None);
}

#[test]
fn a_cascade_costs_what_its_members_do_and_its_second_judge_is_not_measured() {
    let usage = Some(Usage { input_tokens: 4, output_tokens: 0 });
    let of = |judge, teamwork| Judgment {
        teamwork: Some(teamwork),
        usage,
        ..verdict(judge, KIND, true)
    };
    let [small, big] = ["small", "big"].map(|judge| of(judge, Teamwork::Vote));
    let kept = vec![small.clone(), of("small then big", Teamwork::Kept)];
    let handed_on = vec![small, big, of("small then big", Teamwork::HandedOn)];
    let judges = compare(&run(&[(3, kept), (1, handed_on)])).judges;
    let terms: Vec<_> = judges.iter().map(|it| (it.local, it.cost_per_verdict)).collect();
    assert_eq!(terms, [(true, Some(0.0)), (false, Some(1.0))]);
}

#[test]
fn probabilities_are_set_against_the_share_of_labelled_passes() {
    let said = |probability: f64, pass| {
        let verdict = Judgment {
            probability: Some(probability),
            ..verdict("small", KIND, probability > 0.5)
        };
        vec![verdict, label("A", Chosen::Random, KIND, pass)]
    };
    let results = run(&[(3, said(1.0, true)), (1, said(0.9, false)), (1, said(0.1, false))]);
    let curve = compare(&results).calibration.swap_remove(0);
    let bins: Vec<_> = curve.bins.iter().map(|it| (it.range, it.labels, it.pass_rate)).collect();
    assert_eq!(bins, [([0.0, 0.2], 1, 0.0), ([0.8, 1.0], 4, 0.75)]);
    assert_near(curve.brier_score, 0.82 / 5.0);
}

#[test]
fn reviewers_and_ratings_get_their_own_agreement() {
    let rated = |judge, rating| Judgment {
        detail: Some(Detail::Rating { rating, pass_mark: 4 }),
        ..verdict(judge, KIND, rating >= 4)
    };
    let row = |small, big, a, b| {
        let labels = [label("B", Chosen::Random, KIND, b), label("A", Chosen::Random, KIND, a)];
        (1, [[rated("small", small), rated("big", big)], labels].concat())
    };
    let comparison = compare(&run(&[
        row(1, 5, true, false),
        row(5, 1, false, true),
        row(2, 4, true, false),
        row(4, 2, false, true),
    ]));
    assert_near(comparison.pairs[0].weighted_kappa.unwrap(), -1.0);
    let reviewers = comparison.reviewers.unwrap();
    assert_near(reviewers.alpha.unwrap(), -0.75);
    assert_eq!(
        (reviewers.pairs[0].first.as_str(), reviewers.pairs[0].concord.kappa),
        ("A", Some(-1.0))
    );
}
