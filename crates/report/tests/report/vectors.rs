//! Our statistics against values that other libraries computed.

use rehearsal_core::Outcome::{Error, Fail, Pass};
use rehearsal_report::{Agreement, Counts, clustered, quantile, reliability, wilson};
use serde_json::Value;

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
    let pairs: Vec<(u64, u64)> = serde_json::from_value(case["passes_and_trials"].clone()).unwrap();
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
