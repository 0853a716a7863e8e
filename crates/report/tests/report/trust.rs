use rehearsal_core::{Check, Chosen, Judgment, Outcome, RunId, TrialResult};
use rehearsal_report::{
    Calibration, Checked, CorrectionMethod, Trust, summarise, tally, trust, trust_by_criterion,
};

use crate::records::{KIND, assert_near, label, run, verdict};

const BRIEF: &str = "It is brief.";

type Kinds = Vec<(usize, Vec<Judgment>)>;

/// In the order: both pass, only people pass, only the judge passes, both fail.
fn labelled(chosen: Chosen, counts: [usize; 4]) -> Kinds {
    let pairs = [(true, true), (true, false), (false, true), (false, false)];
    let answers =
        |(truth, said)| vec![verdict("judge", KIND, said), label("A", chosen, KIND, truth)];
    counts.into_iter().zip(pairs.map(answers)).collect()
}

fn unlabelled(passes: usize, fails: usize) -> Kinds {
    vec![(passes, vec![verdict("judge", KIND, true)]), (fails, vec![verdict("judge", KIND, false)])]
}

/// Conversations at the same position in these runs have the same transcript.
fn calibration(others: &[Kinds]) -> Calibration {
    let mut calibration = Calibration::default();
    for (number, kinds) in others.iter().enumerate() {
        for (result, digest) in run(kinds).iter().zip(0..) {
            calibration.add(&RunId(number.to_string()), digest, result);
        }
    }
    calibration
}

fn assess(results: &[TrialResult], others: &[Kinds]) -> Trust {
    trust(&RunId("this".to_owned()), results, &calibration(others)).unwrap()
}

#[track_caller]
fn assert_corrected(trust: &Trust, method: CorrectionMethod, [rate, low, high]: [f64; 3]) {
    let corrected = trust.corrected.as_ref().unwrap_or_else(|| panic!("{trust:?}"));
    assert_eq!(corrected.method, method);
    assert_near(corrected.pass_rate, rate);
    assert_near(corrected.interval[0], low);
    assert_near(corrected.interval[1], high);
}

#[track_caller]
fn assert_refused(trust: &Trust, words: &str) {
    assert!(trust.corrected.is_none() && trust.notes.concat().contains(words), "{trust:?}");
}

#[test]
fn a_random_sample_corrects_the_judges_own_verdicts_whatever_was_overruled() {
    let sample = labelled(Chosen::Random, [62, 4, 9, 25]);
    let overruled = labelled(Chosen::Failed, [0, 50, 0, 0]);
    let results = run(&[sample, overruled, unlabelled(700, 150)].concat());
    assert_eq!(summarise(&tally(&results)).overruled, 63);
    let trust = assess(&results, &[labelled(Chosen::Supplied, [48, 2, 12, 28])]);
    assert_corrected(
        &trust,
        CorrectionMethod::PredictionPowered,
        [0.712_255, 0.643_029, 0.781_482],
    );
    assert_eq!((trust.checked, trust.corrected.unwrap().optimistic), (Checked::Yes, false));
}

#[test]
fn a_small_sample_speaks_for_itself_and_related_conversations_make_it_optimistic() {
    let mut results = run(&[labelled(Chosen::Random, [3, 0, 1, 1]), unlabelled(40, 40)].concat());
    let trust = assess(&results, &[]);
    assert_corrected(&trust, CorrectionMethod::LabelsAlone, [0.6, 0.230_724, 0.882_379]);
    assert_eq!(trust.checked, Checked::Partly);
    results.iter_mut().for_each(|it| it.cluster = (it.trial.case_index / 10).to_string());
    assert!(assess(&results, &[]).corrected.unwrap().optimistic);
}

#[test]
fn other_runs_correct_the_same_judge_on_the_same_criterion_and_count_once() {
    let other = labelled(Chosen::Supplied, [48, 2, 12, 28]);
    let mut results = run(&unlabelled(255, 45));
    let trust = assess(&results, &[other.clone(), other.clone()]);
    assert_corrected(&trust, CorrectionMethod::RoganGladen, [0.833_333, 0.736_328, 0.959_590]);
    assert_eq!(trust.notes, ["judge agrees with 76 of 90 blind labels of other runs."]);

    let reworded = run(&[(30, vec![verdict("judge", BRIEF, true)])]);
    assert_eq!(assess(&reworded, std::slice::from_ref(&other)).checked, Checked::No);
    results.iter_mut().for_each(|it| it.judgments[0].fingerprint = Some("new".to_owned()));
    assert_refused(&assess(&results, &[other]), "unchecked");
}

#[test]
fn a_calibration_that_cannot_be_relied_on_says_why() {
    let check = |chosen, counts, words| {
        assert_refused(&assess(&run(&unlabelled(298, 2)), &[labelled(chosen, counts)]), words);
    };
    check(Chosen::Supplied, [30, 1, 1, 8], "which have 31 and 9");
    check(Chosen::Random, [10, 10, 10, 10], "no better than chance");
    check(Chosen::Supplied, [45, 5, 3, 27], "do not fit this run");
    check(Chosen::Uncertain, [48, 2, 12, 28], "unchecked");
}

#[test]
fn verdicts_that_were_taught_check_nothing_but_their_random_labels_still_give_a_rate() {
    let mut taught = labelled(Chosen::Random, [40, 0, 0, 20]);
    taught.iter_mut().for_each(|(_, answers)| answers[0].learnt_from = true);
    let trust = assess(&run(&[taught.clone(), unlabelled(50, 50)].concat()), &[taught]);
    assert!(trust.checked == Checked::No && trust.notes[0].contains("leaving out 60 verdicts"));
    let corrected = trust.corrected.unwrap();
    assert_eq!((corrected.method, corrected.labels), (CorrectionMethod::LabelsAlone, 60));
    assert_near(corrected.pass_rate, 40.0 / 60.0);
}

fn taught(mut kinds: Kinds) -> Kinds {
    kinds.iter_mut().for_each(|(_, answers)| answers[0].learnt_from = true);
    kinds
}

#[test]
fn the_random_sample_also_stands_for_what_was_taught_outside_it() {
    let check = |kinds: &[Kinds], rate| {
        let results = run(&kinds.concat());
        let by_check = trust_by_criterion(&RunId::random(), &results, &Calibration::default());
        for corrected in [&assess(&results, &[]).corrected, &by_check[0].corrected] {
            let corrected = corrected.as_ref().unwrap();
            assert_near(corrected.pass_rate, rate);
            assert!(!corrected.note.contains("cover every verdict"), "{}", corrected.note);
        }
    };
    // All 30 failures of 100 were labelled from their queue, and a sample of 20 met 6 of them.
    let sample = taught(labelled(Chosen::Random, [14, 0, 0, 6]));
    check(&[sample, taught(labelled(Chosen::Failed, [0, 0, 0, 24])), unlabelled(56, 0)], 0.7);
    // A stronger judge taught it the whole run, and people find half of its passes wrong.
    check(&[taught(labelled(Chosen::Random, [5, 0, 5, 0])), taught(unlabelled(90, 0))], 0.5);
}

#[test]
fn errors_on_other_runs_do_not_correct_verdicts_that_were_taught() {
    let other = [labelled(Chosen::Supplied, [48, 2, 12, 28])];
    let with = |count| run(&[unlabelled(80, 20), taught(unlabelled(count, 0))].concat());
    assert_refused(&assess(&with(40), &other), "taught from 40 conversations");
    assert!(assess(&with(2), &other).corrected.is_some());
}

#[test]
fn a_run_says_when_it_mixes_two_teachings_of_one_judge() {
    let by = |version: &str| {
        let fingerprint = Some(version.to_owned());
        (5, vec![Judgment { fingerprint, ..verdict("taught:a", KIND, true) }])
    };
    let says = |kinds: &[_]| assess(&run(kinds), &[]).notes.concat().contains("different versions");
    assert!(says(&[by("first"), by("second")]) && !says(&[by("first"), by("first")]));
}

#[test]
fn conversations_that_a_rule_failed_stay_failed() {
    let rule = Judgment::verdict(&Check::Regex { pattern: "a".to_owned() }, false, "");
    let broken = vec![(300, vec![verdict("judge", KIND, true), rule.clone()])];
    let results = run(&[unlabelled(255, 45), broken].concat());
    let corrected = assess(&results, &[labelled(Chosen::Supplied, [48, 2, 12, 28])]).corrected;
    assert_near(corrected.unwrap().pass_rate, 0.833_333 / 2.0);
    assert_eq!(trust(&RunId::random(), &run(&[(5, vec![rule])]), &Calibration::default()), None);
}

#[test]
fn a_run_of_several_criteria_needs_a_sample_of_all_of_them() {
    let judged = |check| vec![verdict("judge", check, true)];
    let sampled =
        |check, pass| vec![verdict("judge", check, true), label("A", Chosen::Random, check, pass)];
    let both = |kind, brief| [sampled(KIND, kind), sampled(BRIEF, brief)].concat();
    let half_done = (30, [sampled(KIND, false), judged(BRIEF)].concat());
    let whole = run(&[
        (3, both(true, true)),
        (1, both(false, true)),
        (1, both(true, false)),
        half_done.clone(),
    ]);
    assert_corrected(
        &assess(&whole, &[]),
        CorrectionMethod::LabelsAlone,
        [0.6, 0.230_724, 0.882_379],
    );

    let one_criterion = run(&[half_done, (30, sampled(KIND, true))]);
    let trust = assess(&one_criterion, &[]);
    assert_refused(&trust, "labelled on every criterion");
    assert_eq!(trust.checked, Checked::Partly);
    let each = trust_by_criterion(&RunId::random(), &one_criterion, &Calibration::default());
    let each: Vec<_> =
        each.iter().map(|it| (it.checked, it.corrected.as_ref().map(|it| it.pass_rate))).collect();
    assert_eq!(each, [(Checked::Yes, Some(0.5)), (Checked::No, None)]);
}

#[test]
fn passing_almost_everything_prompts_a_spot_check_until_it_is_done() {
    let prompt = |kinds: &[Kinds]| assess(&run(&kinds.concat()), &[]).spot_check;
    assert!(prompt(&[unlabelled(39, 1)]).unwrap().starts_with("judge passed 39 of 40,"));
    assert_eq!((prompt(&[unlabelled(30, 10)]), prompt(&[unlabelled(3, 0)])), (None, None));
    assert_eq!(prompt(&[unlabelled(39, 1), labelled(Chosen::Random, [20, 0, 0, 0])]), None);
    let on_one = vec![(12, vec![verdict("judge", BRIEF, true)])];
    assert!(
        prompt(&[unlabelled(20, 20), on_one]).unwrap().contains("12 of 12 on \"It is brief.\"")
    );
}

#[test]
fn what_a_person_decided_in_the_judges_place_counts_as_it_is() {
    let unsure = Judgment { outcome: Outcome::Error, ..verdict("judge", KIND, true) };
    let decided = (300, vec![unsure.clone(), label("A", Chosen::Uncertain, KIND, false)]);
    let results = run(&[unlabelled(255, 45), vec![decided, (70, vec![unsure])]].concat());
    let others = [labelled(Chosen::Supplied, [48, 2, 12, 28])];
    let corrected = assess(&results, &others).corrected;
    let each = trust_by_criterion(&RunId::random(), &results, &calibration(&others));
    assert_eq!(each[0].corrected, corrected);
    assert_near(corrected.unwrap().pass_rate, 0.833_333 / 2.0);
}
