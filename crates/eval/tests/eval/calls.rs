use rehearsal_core::{Check, ModelSpec};
use rehearsal_eval::judge_calls;

#[test]
fn a_local_judge_is_forecast_a_call_for_each_question_and_reason() {
    let principles = ["We never name a rival.", "We never swear."].map(str::to_owned).into();
    let checks = [
        Check::Criterion { text: "The assistant apologises and never blames the user.".into() },
        Check::Brand { company: "Fernstride".into(), principles },
    ];
    let calls = |judge: &str| judge_calls(Some(&judge.parse::<ModelSpec>().unwrap()), &checks, 1);
    assert_eq!((calls("local:smollm3-3b"), calls("openai:judge")), (6, 2));
    assert_eq!(calls("taught:kind"), 12);
}
