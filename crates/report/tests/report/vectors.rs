//! Our statistics against values that other libraries computed.

use rehearsal_core::Outcome::{Error, Fail, Pass};
use rehearsal_report::{
    Agreement, Confusion, Counts, Estimate, Paired, Scale, Weights, clustered, holm,
    krippendorff_alpha, mcnemar, paired, prediction_powered, quantile, reliability, rogan_gladen,
    weighted_kappa, wilson,
};
use serde_json::{Value, from_value};

fn cases(group: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(include_str!("stats-vectors.json")).unwrap();
    let cases = all[group]["cases"].as_array().unwrap().clone();
    assert!(!cases.is_empty());
    cases
}

#[track_caller]
fn assert_close(actual: Option<f64>, expected: &Value, case: &Value) {
    match (actual, expected.as_f64()) {
        (Some(a), Some(e)) => assert!((a - e).abs() < 1e-8, "{a} is not {e} in {case}"),
        (a, e) => assert_eq!(a, e, "in {case}"),
    }
}

fn counts(case: &Value) -> Vec<Counts> {
    let pairs: Vec<(u64, u64)> = from_value(case["passes_and_trials"].clone()).unwrap();
    pairs.into_iter().map(|(passes, trials)| Counts { passes, trials }).collect()
}

#[test]
fn quantiles_match_scipy() {
    for case in cases("quantiles") {
        let actual = quantile(case["prob"].as_f64().unwrap(), case["df"].as_f64());
        assert_close(actual, &case["expected"], &case);
    }
}

#[test]
fn wilson_intervals_match_statsmodels() {
    for case in cases("wilson") {
        let (passes, trials) = (case["passes"].as_u64().unwrap(), case["n"].as_u64().unwrap());
        let counts = Counts { passes, trials };
        let interval = wilson(counts, case["confidence"].as_f64().unwrap());
        assert_close(counts.rate(), &case["expected"]["rate"], &case);
        assert_close(interval.map(|it| it[0]), &case["expected"]["low"], &case);
        assert_close(interval.map(|it| it[1]), &case["expected"]["high"], &case);
    }
}

#[test]
fn clustered_intervals_match_statsmodels() {
    for case in cases("clustered_rate") {
        let (actual, expected) = (clustered(&counts(&case)), &case["expected"]);
        assert_close(counts(&case).into_iter().sum::<Counts>().rate(), &expected["rate"], &case);
        assert_close(actual.map(|it| it.standard_error), &expected["se"], &case);
        assert_close(actual.map(|it| it.effective_size), &expected["n_eff"], &case);
        assert_close(actual.map(|it| it.interval[0]), &expected["low"], &case);
        assert_close(actual.map(|it| it.interval[1]), &expected["high"], &case);
    }
}

#[test]
fn reliability_matches_the_hypergeometric_distribution() {
    for case in cases("pass_k") {
        let curve = reliability(&counts(&case));
        assert_close(
            counts(&case).into_iter().sum::<Counts>().rate(),
            &case["success_rate"],
            &case,
        );
        for expected in case["expected"].as_array().unwrap() {
            let point = curve.get(expected["k"].as_u64().unwrap() as usize - 1);
            assert_eq!(point.map_or(0, |it| it.cases), expected["cases_used"].as_u64().unwrap());
            assert_close(point.map(|it| it.pass_hat_k), &expected["pass_hat_k"], &case);
            assert_close(point.map(|it| it.pass_at_k), &expected["pass_at_k"], &case);
        }
    }
}

#[test]
fn agreement_matches_scikit_learn_and_leaves_the_judges_errors_out() {
    for case in cases("binary_agreement") {
        let kinds = [
            ("tp", (Pass, Pass)),
            ("fn", (Pass, Fail)),
            ("fp", (Fail, Pass)),
            ("tn", (Fail, Fail)),
        ];
        let pairs =
            kinds.map(|(key, pair)| vec![pair; case[key].as_u64().unwrap() as usize]).concat();
        let actual =
            Agreement::of("judge", &[&pairs[..], &[(Pass, Error), (Fail, Error)]].concat());
        let expected = &case["expected"];
        assert_eq!((actual.n, actual.errors), (pairs.len() as u64, 2));
        assert_close(actual.accuracy, &expected["agreement"], &case);
        assert_close(actual.kappa, &expected["kappa"], &case);
        assert_close(actual.sensitivity, &expected["sensitivity"], &case);
        assert_close(actual.specificity, &expected["specificity"], &case);
        for end in 0..2 {
            let [sensitivity, specificity] =
                [actual.sensitivity_interval, actual.specificity_interval];
            assert_close(
                sensitivity.map(|it| it[end]),
                &expected["sensitivity_interval"][end],
                &case,
            );
            assert_close(
                specificity.map(|it| it[end]),
                &expected["specificity_interval"][end],
                &case,
            );
        }
    }
}

#[test]
fn weighted_kappa_matches_scikit_learn() {
    for case in cases("weighted_kappa") {
        let [a, b] = ["a", "b"].map(|key| from_value::<Vec<u8>>(case[key].clone()).unwrap());
        let pairs: Vec<_> = a.into_iter().zip(b).collect();
        for (key, weights) in [
            ("unweighted", Weights::Equal),
            ("linear", Weights::Linear),
            ("quadratic", Weights::Quadratic),
        ] {
            assert_close(weighted_kappa(&pairs, weights), &case["expected"][key], &case);
        }
    }
}

#[test]
fn alpha_matches_the_krippendorff_package() {
    for case in cases("krippendorff_alpha") {
        let raters: Vec<Vec<Option<u8>>> = from_value(case["ratings"].clone()).unwrap();
        let item = |index: usize| raters.iter().filter_map(|rater| rater[index]).collect();
        let items: Vec<_> = (0..raters[0].len()).map(item).collect();
        for (key, scale) in [
            ("nominal", Scale::Nominal),
            ("ordinal", Scale::Ordinal),
            ("interval", Scale::Interval),
        ] {
            assert_close(krippendorff_alpha(&items, scale), &case["expected"][key], &case);
        }
    }
}

fn confusion(case: &Value) -> Confusion {
    let [true_passes, true_fails, false_passes, false_fails] =
        ["tp", "tn", "fp", "fn"].map(|key| case[key].as_u64().unwrap());
    Confusion { true_passes, true_fails, false_passes, false_fails }
}

#[track_caller]
fn assert_estimate(actual: Option<Estimate>, case: &Value) {
    assert_close(actual.map(|it| it.rate), &case["expected"]["estimate"], case);
    assert_close(actual.map(|it| it.interval[0]), &case["expected"]["low"], case);
    assert_close(actual.map(|it| it.interval[1]), &case["expected"]["high"], case);
}

#[test]
fn rogan_gladen_matches_its_authors_reference() {
    for case in cases("rogan_gladen") {
        let [passes, size] = ["judge_passes", "n"].map(|key| case[key].as_f64().unwrap());
        assert_estimate(rogan_gladen(passes / size, size, confusion(&case)), &case);
    }
}

#[test]
fn prediction_powered_inference_matches_ppi_python() {
    for case in cases("ppi") {
        let [passes, trials] =
            ["unlabelled_judge_passes", "unlabelled_n"].map(|key| case[key].as_u64().unwrap());
        let actual = prediction_powered(confusion(&case), Counts { passes, trials }).unwrap();
        assert_estimate(Some(actual.estimate), &case);
        assert_close(Some(actual.lambda), &case["expected"]["lambda"], &case);
        assert_eq!(case["expected"]["enough_labels"], actual.has_enough_labels);
    }
}

#[test]
fn mcnemars_test_matches_statsmodels() {
    for case in cases("mcnemar_exact") {
        let [regressed, fixed] = ["regressed", "fixed"].map(|key| case[key].as_u64().unwrap());
        assert_close(Some(mcnemar(regressed, fixed)), &case["expected_p"], &case);
    }
}

fn paired_rates(case: &Value) -> Paired {
    let [a, b] = ["a", "b"].map(|key| from_value::<Vec<(f64, f64)>>(case[key].clone()).unwrap());
    paired(&a.iter().zip(b).map(|(a, b)| b.0 / b.1 - a.0 / a.1).collect::<Vec<_>>()).unwrap()
}

#[test]
fn the_paired_test_matches_scipy() {
    for case in cases("paired") {
        let (actual, expected) = (paired_rates(&case), &case["expected"]);
        assert_close(Some(actual.mean), &expected["mean_difference"], &case);
        assert_close(Some(actual.p), &expected["permutation_p"], &case);
        assert_close(actual.interval.map(|it| it[0]), &expected["t_low"], &case);
        assert_close(actual.interval.map(|it| it[1]), &expected["t_high"], &case);
    }
    for case in cases("paired_monte_carlo") {
        let Paired { interval, p, .. } = paired_rates(&case);
        let [low, high] = interval.unwrap();
        for (actual, key) in
            [(low, "bootstrap_low"), (high, "bootstrap_high"), (p, "permutation_p")]
        {
            assert!(
                (actual - case["expected"][key].as_f64().unwrap()).abs() < 0.015,
                "{key}: {actual}"
            );
        }
    }
}

#[test]
fn holms_adjustment_matches_statsmodels() {
    for case in cases("holm") {
        let adjusted = holm(&from_value::<Vec<f64>>(case["p"].clone()).unwrap());
        for (index, expected) in case["expected"].as_array().unwrap().iter().enumerate() {
            assert_close(Some(adjusted[index]), expected, &case);
        }
    }
}
