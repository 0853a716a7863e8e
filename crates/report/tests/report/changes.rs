//! Comparisons of runs: against other libraries' values, and in simulation.

use fastrand::Rng;
use rehearsal_core::{ConversationId, Outcome, RunId, SuiteSetup, Trial, TrialResult};
use rehearsal_report::{
    Conclusion, Contender, PlayedSuite, RunComparison, Shift, SkipReason, compare_runs,
    compare_variants,
};
use serde_json::{Value, from_value};

use crate::records::{KIND, assert_near, verdict};

/// A case's name, its persona, and the outcomes of its trials.
type Played = (String, Option<usize>, Vec<Outcome>);

fn contender(name: &str, cases: impl IntoIterator<Item = Played>) -> Contender {
    let mut results = Vec::new();
    for ((case, persona, outcomes), case_index) in cases.into_iter().zip(0..) {
        results.extend(outcomes.into_iter().zip(1..).map(|(outcome, trial)| TrialResult {
            trial: Trial {
                id: ConversationId(format!("{name} {case} {trial}")),
                suite_index: 0,
                suite: String::new(),
                case_index,
                case: case.clone(),
                persona: persona.map(|it| it.to_string()),
                augmenter: None,
                lineage: None,
                trial,
            },
            cluster: case.clone(),
            finished: true,
            outcome: Some(outcome),
            judgments: Vec::new(),
            labels: Vec::new(),
        }));
    }
    let setup = SuiteSetup {
        branch: None,
        name: "shop".into(),
        path: "shop.yaml".into(),
        revision: String::new(),
        target: "openai:bot".into(),
        simulator: None,
        judge: None,
        generator: None,
        trials: 1,
        min_pass_rate: 1.0,
        seed: 0,
        variant: None,
    };
    let run = RunId(name.into());
    let suite =
        PlayedSuite { run, setup, plan: None, results, is_finished: true, failures_of: None };
    Contender { name: name.into(), suites: vec![suite] }
}

/// From each case's passes and trials.
fn counted(name: &str, cases: &[(usize, usize)]) -> Contender {
    let played = |(index, &(passes, trials)): (usize, &(usize, usize))| {
        (index.to_string(), None, (0..trials).map(|at| Outcome::from_pass(at < passes)).collect())
    };
    contender(name, cases.iter().enumerate().map(played))
}

/// From each case's name and its trials, as in `("refund", "PFE")`.
fn spelt(name: &str, cases: &[(&str, &str)]) -> Contender {
    let outcome =
        |letter| if letter == 'E' { Outcome::Error } else { Outcome::from_pass(letter == 'P') };
    contender(
        name,
        cases.iter().map(|(case, it)| ((*case).into(), None, it.chars().map(outcome).collect())),
    )
}

fn flips(regressed: usize, fixed: usize, steady: usize) -> [Contender; 2] {
    [("a", 1, 0), ("b", 0, 1)].map(|(name, first, second)| {
        counted(
            name,
            &[vec![(first, 1); regressed], vec![(second, 1); fixed], vec![(1, 1); steady]].concat(),
        )
    })
}

fn vectors(group: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(include_str!("stats-vectors.json")).unwrap();
    from_value(all[group]["cases"].clone()).unwrap()
}

fn of_vector(case: &Value) -> RunComparison {
    let [a, b] =
        ["a", "b"].map(|key| counted(key, &from_value::<Vec<_>>(case[key].clone()).unwrap()));
    compare_runs(&a, &b)
}

#[test]
fn whole_comparisons_match_scipy_and_statsmodels() {
    for (group, keys, tolerance) in [
        ("paired", ["t_low", "t_high"], 1e-8),
        ("paired_monte_carlo", ["bootstrap_low", "bootstrap_high"], 0.015),
    ] {
        for case in vectors(group) {
            let RunComparison { effect, p, interval, .. } = of_vector(&case);
            let actual = [effect, p, interval.map(|it| it[0]), interval.map(|it| it[1])];
            for (actual, key) in
                actual.into_iter().zip(["mean_difference", "permutation_p", keys[0], keys[1]])
            {
                match (actual, case["expected"][key].as_f64()) {
                    (Some(a), Some(e)) => {
                        assert!((a - e).abs() < tolerance, "{key} is {a} in {case}")
                    }
                    (a, e) => assert_eq!(a, e, "{key} in {case}"),
                }
            }
        }
    }
    for case in vectors("mcnemar_exact") {
        let [regressed, fixed] = ["regressed", "fixed"].map(|key| case[key].as_u64().unwrap());
        let [a, b] = flips(regressed as usize, fixed as usize, 3);
        let comparison = compare_runs(&a, &b);
        assert_near(comparison.p.unwrap(), case["expected_p"].as_f64().unwrap());
        assert_eq!((comparison.regressed, comparison.improved), (regressed, fixed));
    }
}

#[test]
fn the_test_alone_decides_the_wording() {
    let gain = of_vector(&vectors("paired")[0]);
    assert_eq!(
        gain.sentence,
        "Better: +25.0 points from a to b, over 12 cases (95% interval +8.4 to +41.6, p = 0.020)."
    );
    let [a, b] = flips(5, 0, 5);
    let five = compare_runs(&a, &b);
    assert!(five.interval.unwrap()[1] < 0.0);
    assert_eq!(
        (five.verdict, five.conclusion(true)),
        (Some(Shift::NoClearDifference), Conclusion::Passed)
    );
    assert_eq!(five.conclusion(false), Conclusion::Incomplete);
    let [a, b] = flips(6, 0, 5);
    let six = compare_runs(&a, &b);
    assert_eq!((six.verdict, six.conclusion(false)), (Some(Shift::Worse), Conclusion::Failed));
    assert_eq!(six.settling, None);
}

#[test]
fn errors_and_unmatched_cases_are_listed_and_have_no_say() {
    let a = spelt("a", &[("kept", "PP"), ("broken", "PP"), ("gone", "FF"), ("fell", "PPE")]);
    let b = spelt("b", &[("kept", "EP"), ("broken", "EE"), ("new", "FF"), ("fell", "PFE")]);
    let comparison = compare_runs(&a, &b);
    assert_eq!((comparison.cases, comparison.effect), (2, Some(-0.25)));
    assert_eq!((comparison.before.errors, comparison.after.errors), (1, 4));
    let skipped: Vec<_> = comparison.skipped.iter().map(|it| (&*it.case, it.reason)).collect();
    use SkipReason::{Errors, OnlyAfter, OnlyBefore};
    assert_eq!(skipped, [("broken", Errors), ("new", OnlyAfter), ("gone", OnlyBefore)]);
    let [fell] = &comparison.flipped[..] else { panic!("{:?}", comparison.flipped) };
    assert_eq!([&*fell.before.example.0, &*fell.after.example.0], ["a fell 2", "b fell 2"]);

    let nothing = compare_runs(&a, &spelt("b", &[("kept", "EE")]));
    assert_eq!((nothing.verdict, nothing.effect, nothing.p), (None, None, None));
    assert_eq!(nothing.conclusion(true), Conclusion::Incomplete);
}

#[test]
fn a_cases_personas_count_once() {
    let [a, b] = [Outcome::Pass, Outcome::Fail].map(|outcome| {
        contender("it", (0..12).map(|at| ((at / 6).to_string(), Some(at % 6), vec![outcome])))
    });
    let comparison = compare_runs(&a, &b);
    assert_eq!((comparison.cases, comparison.clusters), (12, 2));
    assert_near(comparison.p.unwrap(), 0.5);
    let settling = comparison.settling.unwrap();
    assert_eq!((settling.trials, settling.cases), (None, 6));
    assert!(settling.sentence.contains("no difference can be clear"), "{}", settling.sentence);
}

#[test]
fn another_judge_is_warned_of_and_other_checks_are_left_out() {
    let judged = |judge: &str, check: &str| {
        let mut side = spelt("it", &[("one", "P")]);
        side.suites[0].results[0].judgments = vec![verdict(judge, check, true)];
        side
    };
    let warns = |b: &Contender| {
        compare_runs(&judged("x", KIND), b).warnings.iter().any(|it| it.contains("judge changed"))
    };
    let mut reweighted = judged("x", KIND);
    reweighted.suites[0].results[0].judgments[0].fingerprint = Some("other".into());
    assert_eq!(
        [&judged("x", KIND), &judged("y", KIND), &reweighted].map(warns),
        [false, true, true]
    );
    let other = compare_runs(&judged("x", KIND), &judged("x", "It is brief."));
    assert_eq!(other.skipped[0].reason, SkipReason::ChecksChanged);
}

#[test]
fn several_variants_need_a_clearer_difference() {
    let [a, b] = flips(6, 0, 0);
    let both = compare_variants(&[(&a, &b), (&a, &a)]);
    assert_near(both[0].p.unwrap(), 0.0625);
    assert_eq!(both[0].verdict, Some(Shift::NoClearDifference));
    assert!(both[0].warnings.iter().any(|it| it.contains("among several variants")));
}

#[derive(Debug, Clone, Copy)]
struct Shape {
    cases: usize,
    personas: usize,
    trials: usize,
    /// The share of trials that end in an error.
    errors: f64,
}

const fn shape(cases: usize, personas: usize, trials: usize, errors: f64) -> Shape {
    Shape { cases, personas, trials, errors }
}

const SHAPES: [Shape; 8] = [
    shape(6, 1, 10, 0.0),
    shape(10, 1, 3, 0.0),
    shape(20, 1, 1, 0.0),
    shape(12, 4, 2, 0.0),
    shape(20, 1, 5, 0.1),
    shape(25, 1, 10, 0.0),
    shape(50, 1, 3, 0.0),
    shape(200, 1, 1, 0.0),
];

/// Each case's chance of a pass with each persona: a third are easy, a third hard, the rest between.
fn difficulties(shape: Shape, random: &mut Rng) -> Vec<f64> {
    let mut chances = Vec::new();
    for _ in 0..shape.cases {
        let case = [0.95, 0.3, 0.3 + 0.65 * random.f64()][random.usize(..3)];
        chances.extend((0..shape.personas).map(|persona| case - 0.03 * persona as f64));
    }
    chances
}

fn play(shape: Shape, chances: &[f64], loss: f64, random: &mut Rng) -> Contender {
    let played = chances.iter().enumerate().map(|(at, chance)| {
        let outcome = |_| match random.f64() < shape.errors {
            true => Outcome::Error,
            false => Outcome::from_pass(random.f64() < chance - loss),
        };
        let outcomes = (0..shape.trials).map(outcome).collect();
        ((at / shape.personas).to_string(), Some(at % shape.personas), outcomes)
    });
    contender("it", played)
}

/// How often the second side is called better, and worse, when it passes `loss` less often.
fn claims(shape: Shape, loss: f64, draws: usize) -> [f64; 2] {
    let mut random = Rng::with_seed(7);
    let verdicts = (0..draws).map(|_| {
        let chances = difficulties(shape, &mut random);
        let [a, b] = [0.0, loss].map(|loss| play(shape, &chances, loss, &mut random));
        compare_runs(&a, &b).verdict
    });
    let verdicts: Vec<_> = verdicts.collect();
    let share =
        |shift| verdicts.iter().filter(|it| **it == Some(shift)).count() as f64 / draws as f64;
    [Shift::Better, Shift::Worse].map(share)
}

/// `REHEARSAL_DRAWS` makes a simulation longer, as for the figures in the manual.
fn draws(usual: usize) -> usize {
    std::env::var("REHEARSAL_DRAWS").map_or(usual, |draws| draws.parse().unwrap())
}

#[test]
fn in_simulation_a_suite_seldom_differs_from_itself() {
    let (mut all, mut claimed) = (0, 0.0);
    let most = |draws: usize| 0.05 + 2.0 * (0.05 * 0.95 / draws as f64).sqrt();
    for shape in SHAPES {
        // From 30 cases on, each comparison also resamples.
        let draws = draws(if shape.cases < 30 { 300 } else { 40 });
        let [better, worse] = claims(shape, 0.0, draws);
        println!(
            "{shape:?}: {:.1}% claim a difference, {:.1}% worse",
            (better + worse) * 100.0,
            worse * 100.0
        );
        assert!(better + worse <= most(draws), "{shape:?}");
        (all, claimed) = (all + draws, claimed + (better + worse) * draws as f64);
    }
    assert!(claimed > 0.0 && claimed / all as f64 <= most(all), "{claimed} of {all}");
}

#[test]
fn in_simulation_a_real_regression_is_caught() {
    for shape in SHAPES {
        let [better, worse] = claims(shape, 0.2, draws(20));
        println!("{shape:?}: {:.1}% catch a loss of 20 points", worse * 100.0);
        let is_large = shape.cases * shape.trials >= 150;
        assert!(better < 0.01 && (worse >= 0.85 || !is_large), "{shape:?}");
    }
}

#[test]
fn in_simulation_the_advised_trials_settle_a_difference_of_that_size() {
    let (shape, mut random) = (shape(15, 1, 3, 0.0), Rng::with_seed(7));
    let (mut followed, mut settled) = (0, 0);
    for _ in 0..draws(300) {
        let chances = difficulties(shape, &mut random);
        let [a, b] = [0.0, 0.12].map(|loss| play(shape, &chances, loss, &mut random));
        let Some(advice) = compare_runs(&a, &b).settling.filter(|it| it.effect <= 0.3) else {
            continue;
        };
        let Some(trials) = advice.trials else { continue };
        let longer = Shape { trials: trials as usize, ..shape };
        let [a, b] = [0.0, advice.effect].map(|loss| play(longer, &chances, loss, &mut random));
        followed += 1;
        settled += u32::from(compare_runs(&a, &b).verdict == Some(Shift::Worse));
    }
    println!("the advised trials settled {settled} of {followed}");
    assert!(followed >= 50 && f64::from(settled) / f64::from(followed) >= 0.7);
}
