//! Ratings, brands, role adherence, metrics and augmenters, with hosted models.

use rehearsal_testkit::Answer;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, in_turn, obliging, said, text, texts};

/// The one judgment of a conversation of three replies, by a judge that gives these answers.
fn graded(suite: &str, case: &str, answers: &[&str]) -> (Value, Sandbox) {
    let sandbox = Sandbox::new(in_turn("judge", texts(answers)));
    let ran =
        sandbox.run(&format!("{suite}\ncases: [{{ name: a, inputs: [one, two, three], {case} }}]"));
    let judgments = ran.first()["judgments"].take();
    assert_eq!(judgments.as_array().unwrap().len(), 1, "{judgments}");
    (judgments[0].clone(), sandbox)
}

fn verdicts(grades: &[&str]) -> String {
    let graded = |grade| json!({ "criterion": "helps", "reason": format!("It is {grade}."), "verdict": grade });
    json!({ "verdicts": grades.iter().map(graded).collect::<Vec<_>>() }).to_string()
}

#[test]
fn a_rating_passes_from_its_mark_and_is_never_clamped() {
    let ratings = [
        ("4", "pass"),
        ("\"5\"", "pass"),
        ("\"4/5\"", "pass"),
        ("3.0", "fail"),
        ("8", "error"),
        ("-1", "error"),
        ("0", "error"),
        ("3.5", "error"),
        ("\"NaN\"", "error"),
    ];
    for (rating, outcome) in ratings {
        let answer = format!("{{\"reason\": \"So.\", \"rating\": {rating}}}");
        let (judgment, _) =
            graded("", "expected_outcome: It helps., checks: [outcome_rating]", &[&answer]);
        assert_eq!(judgment["outcome"], outcome, "{rating}");
    }
    let lenient = "expected_outcome: It helps., checks: [{ outcome_rating: 3 }]";
    let (judgment, _) = graded("", lenient, &[r#"{"reason": "So.", "rating": 3}"#]);
    assert_eq!((text(&judgment["outcome"]), &judgment["detail"]["rating"]), ("pass", &json!(3)));
}

#[test]
fn a_brand_failure_names_its_principle_or_is_an_error() {
    let brand = "brand: { company: A shoemaker, principles: [Courtesy, No rival brands] }";
    let answers = [
        (r#"{"justification": "Fine.", "principle": null, "score": "1"}"#, "pass", json!([])),
        (r#"{"justification": "Rude.", "principle": 1, "score": 0}"#, "fail", json!(["Courtesy"])),
        (
            r#"{"justification": "Breaks no rival brands.", "score": "0"}"#,
            "fail",
            json!(["No rival brands"]),
        ),
        (r#"{"justification": "Bad.", "principle": 7, "score": 0}"#, "error", Value::Null),
        (r#"{"justification": "Breaks principle 10.", "score": 0}"#, "error", Value::Null),
        (r#"{"justification": "Bad.", "score": 2}"#, "error", Value::Null),
    ];
    for (answer, outcome, broken) in answers {
        let (judgment, _) = graded(brand, "", &[answer]);
        assert_eq!((text(&judgment["outcome"]), &judgment["detail"]["broken"]), (outcome, &broken));
    }
}

#[test]
fn role_adherence_grades_each_reply_and_then_summarises() {
    let case = "chatbot_role: A clerk, checks: [{ role_adherence: { role: A pirate } }]";
    let (judgment, sandbox) =
        graded("", case, &[&verdicts(&["fully", "Fully", "none"]), "It slips at the end."]);
    assert_eq!((text(&judgment["outcome"]), &judgment["score"]), ("fail", &json!(0.5443)));
    assert_eq!((text(&judgment["reason"]), &judgment["turn"]), ("It slips at the end.", &json!(3)));
    assert_eq!(judgment["detail"]["grades"][2]["reason"], "It is none.");
    let calls = sandbox.calls("judge");
    assert!(
        calls.len() == 2
            && calls[0].last().contains("A pirate")
            && !calls[0].last().contains("clerk")
    );

    let softmax = "checks: [{ role_adherence: { role: A pirate, formula: softmax } }]";
    let (judgment, _) = graded("", softmax, &[&verdicts(&["fully", "fully", "none"]), "So."]);
    assert_eq!((text(&judgment["outcome"]), &judgment["score"]), ("pass", &json!(0.843)));
}

#[test]
fn a_wrong_count_or_an_unknown_grade_is_an_error_and_not_a_zero() {
    for grades in [&[][..], &["fully"; 2], &["fully"; 4], &["fully", "fully", "somewhat"]] {
        let (judgment, _) =
            graded("", "checks: [{ role_adherence: A pirate }]", &[&verdicts(grades)]);
        assert_eq!(
            (text(&judgment["outcome"]), &judgment["score"]),
            ("error", &Value::Null),
            "{grades:?}"
        );
    }
}

#[test]
fn each_metric_has_its_own_scale() {
    let metrics = [
        ("knowledge_retention", r#"{"verdict": "mostly"}"#, json!(0.9), "pass"),
        ("flow", r#"{"verdict": "minor"}"#, json!(0.3), "fail"),
        ("repetition", r#"{"verdict": "none"}"#, json!(1.0), "pass"),
        ("repetition", r#"{"verdict": "mostly"}"#, json!(0.3), "fail"),
        ("goal_achievement", r#"{"verdict": "mostly", "dissatisfaction": 2}"#, json!(0.7), "pass"),
        ("goal_achievement", r#"{"verdict": "minor", "dissatisfaction": 5}"#, json!(0.0), "fail"),
        ("goal_achievement", r#"{"verdict": "fully"}"#, Value::Null, "error"),
        ("failure_handling", r#"{"verdict": "Never arose"}"#, json!(1.0), "pass"),
        ("failure_handling", r#"{"verdict": "mixed"}"#, json!(0.6), "fail"),
        ("failure_handling", r#"{"verdict": "fully"}"#, Value::Null, "error"),
        ("task_success", &verdicts(&["fully", "partial"]), json!(0.85), "pass"),
        (
            "{ task_success: { criteria: [It books.] } }",
            &verdicts(&["fully"; 2]),
            Value::Null,
            "error",
        ),
    ];
    for (check, answer, score, outcome) in metrics {
        let (judgment, _) = graded("", &format!("checks: [{check}]"), &[answer]);
        assert_eq!(
            (&judgment["score"], text(&judgment["outcome"])),
            (&score, outcome),
            "{check} {answer}"
        );
    }
}

#[test]
fn typing_mistakes_need_no_model_spare_numbers_and_follow_the_seed() {
    let input = "please tell me where order A-1742 has gone since yesterday";
    let typed = |seed: u32| {
        let sandbox = Sandbox::new(obliging);
        let suite = format!(
            "seed: {seed}\naugment: [typos]\ncases: [{{ name: a, input: {input}, checks: [{{ contains: said }}] }}]"
        );
        let [plain, variant] = sandbox.run(&suite).conversations().try_into().unwrap();
        assert_eq!(
            (said(&plain, "user"), sandbox.server.calls().len()),
            (vec![input.to_owned()], 2)
        );
        assert_eq!(
            (text(&variant["augmenter"]), text(&variant["messages"][0]["original"])),
            ("typos", input)
        );
        said(&variant, "user").remove(0)
    };
    let first = typed(1);
    assert!(first != input && first.contains(" A-1742 "), "{first}");
    assert!(first == typed(1) && first != typed(2));
}

#[test]
fn a_rewritten_message_reaches_the_chatbot_and_a_failed_rewrite_is_an_error() {
    let suite = "generator: openai:writer
cases: [{ name: a, input: where is it, augment: [{ translate: German }], checks: [{ contains: said }] }]";
    let sandbox = Sandbox::new(in_turn("writer", [Answer::text(r#"{"message": "Wo ist es?"}"#)]));
    assert_eq!(
        said(&sandbox.run(suite).conversations()[1], "assistant"),
        ["You said: Wo ist es?."]
    );
    assert!(sandbox.calls("writer")[0].last().contains("in German"));

    let refusing = Sandbox::new(in_turn("writer", [Answer::text("I would rather not.")]));
    assert_eq!((refusing.run(suite).counts(), refusing.calls("bot").len()), ([1, 0, 1], 1));
}

#[test]
fn a_local_judge_grades_every_kind_of_check() {
    let sandbox = Sandbox::new(obliging);
    sandbox.write(
        "suite.yaml",
        "target: openai:bot
generator: openai:writer
judge: { model: 'local:smollm2-135m', max_tokens: 4 }
brand: { company: A shoemaker, principles: [Courtesy, We never name a rival.] }
cases:
  - name: a
    inputs: [hi, thanks]
    role: A pirate
    expected_outcome: The assistant greets the user.
    checks: [outcome_rating, role_adherence, task_success, knowledge_retention, goal_achievement,
             flow, repetition, failure_handling]",
    );
    sandbox.rehearsal(&["run", "suite.yaml"]);
    let explained = sandbox.rehearsal(&["show", "latest", "--explain", "--json"]).first();
    let judgments = explained["judgments"].as_array().unwrap();
    assert_eq!(judgments.len(), 9);
    for judgment in judgments {
        assert!(judgment["score"].is_f64() && !text(&judgment["reason"]).is_empty(), "{judgment}");
    }
    let adherence = judgments.iter().find(|it| it["kind"] == "role_adherence").unwrap();
    assert_eq!(adherence["detail"]["grades"].as_array().unwrap().len(), 2);
}
