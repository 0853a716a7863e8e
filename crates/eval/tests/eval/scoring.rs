//! Both formulas against the scores that eval-ai-library gives.

use rehearsal_core::{Formula, Grade, Scoring};
use serde_json::Value;

const FORMULAS: [(&str, Formula); 2] =
    [("power_mean", Formula::PowerMean), ("softmax", Formula::Softmax)];

fn vectors() -> Value {
    serde_json::from_str(include_str!("aggregation-vectors.json")).unwrap()
}

fn score(case: &Value, formula: Formula) -> Result<(f64, bool), String> {
    let grades: Vec<Grade> =
        serde_json::from_value(case["verdicts"].clone()).map_err(|it| it.to_string())?;
    let temperature = case["temperature"].as_f64().unwrap();
    Scoring { formula, temperature, ..Scoring::default() }.score(&grades)
}

#[test]
fn the_weights_and_the_threshold_are_the_published_ones() {
    for grade in Grade::ALL {
        assert_eq!(vectors()["weights"][grade.as_str()], grade.weight());
    }
    assert_eq!(vectors()["threshold"], Scoring::default().threshold);
}

#[test]
fn every_score_is_reproduced() {
    for case in vectors()["vectors"].as_array().unwrap() {
        for (name, formula) in FORMULAS {
            let (score, pass) = score(case, formula).unwrap();
            assert!(
                (score - case[name].as_f64().unwrap()).abs() < 1e-9,
                "{name} is {score} in {case}"
            );
            assert_eq!(case[format!("{name}_pass")], pass, "{name} in {case}");
        }
    }
}

#[test]
fn what_cannot_be_scored_is_an_error_and_not_a_zero() {
    for case in vectors()["rejected"].as_array().unwrap() {
        assert!(FORMULAS.iter().all(|(_, formula)| score(case, *formula).is_err()), "{case}");
    }
}
