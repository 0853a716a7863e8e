//! What is replayed from earlier runs, and what never is.

use rehearsal_testkit::Answer;

use crate::sandbox::{Sandbox, in_turn, obliging, pass};

const CASE: &str = "cases: [{ name: a, user: Wants a lamp., criteria: [Good.] }]";

/// The calls so far to the chatbot, the simulator and the judge.
fn calls(sandbox: &Sandbox) -> [usize; 3] {
    ["bot", "user", "judge"].map(|model| sandbox.calls(model).len())
}

#[test]
fn the_testers_are_replayed_and_marked_but_the_chatbot_is_asked_again() {
    let sandbox = Sandbox::new(obliging);
    assert_eq!(sandbox.run(CASE).first()["judgments"][0]["cached"], false);
    let again = sandbox.run(CASE).first();
    assert_eq!(calls(&sandbox), [2, 1, 1]);
    let marks = [&again["messages"][0], &again["messages"][1], &again["judgments"][0]];
    assert_eq!(marks.map(|it| it["cached"] == true), [true, false, true]);
    let shown = sandbox.rehearsal(&["show", "latest", "--transcripts"]).stdout;
    assert!(shown.contains("[replayed]") && shown.contains("Good. (replayed)"), "{shown}");

    sandbox.rehearsal(&["run", "suite.yaml", "--no-cache"]);
    assert_eq!(calls(&sandbox), [3, 2, 2]);
}

#[test]
fn the_chatbot_is_replayed_only_on_request() {
    let sandbox = Sandbox::new(obliging);
    sandbox.run(&format!("cache: all\n{CASE}"));
    assert_eq!(sandbox.run(&format!("cache: all\n{CASE}")).counts(), [1, 0, 0]);
    assert_eq!(calls(&sandbox), [1, 1, 1]);
}

#[test]
fn another_trial_or_other_settings_are_asked_afresh() {
    let sandbox = Sandbox::new(obliging);
    sandbox.run(CASE);
    sandbox.run(&format!("trials: 3\n{CASE}"));
    assert_eq!(calls(&sandbox), [4, 3, 3]);
    let roles = "target: openai:bot\nsimulator: openai:user\njudge: { model: 'openai:judge', temperature: 1 }";
    sandbox.write("suite.yaml", format!("{roles}\n{CASE}"));
    sandbox.rehearsal(&["run", "suite.yaml"]);
    assert_eq!(calls(&sandbox), [5, 3, 4]);
}

#[test]
fn an_unusable_answer_is_never_replayed() {
    let unusable = [Answer::text("Seems fine to me."), Answer::text("").finish("length"), pass()];
    let sandbox = Sandbox::new(in_turn("judge", unusable));
    assert_eq!(sandbox.run(CASE).counts(), [0, 0, 1]);
    assert_eq!((sandbox.run(CASE).counts(), calls(&sandbox)[2]), ([1, 0, 0], 3));

    let sandbox = Sandbox::new(in_turn("user", crate::sandbox::texts(&["", " ", "a lamp [END]"])));
    assert_eq!([sandbox.run(CASE).counts(), sandbox.run(CASE).counts()], [[0, 0, 1], [1, 0, 0]]);
}

#[test]
fn the_cache_is_visible_and_goes_when_cleared_or_with_its_run() {
    let sandbox = Sandbox::new(obliging);
    let entries = || sandbox.rehearsal(&["cache", "--json"]).json()["entries"].take();
    sandbox.run(CASE);
    assert_eq!(entries(), 2);
    sandbox.rehearsal(&["delete", "latest"]);
    assert_eq!(entries(), 0);
    sandbox.run(CASE);
    sandbox.rehearsal(&["cache", "clear"]);
    sandbox.run(CASE);
    assert_eq!(calls(&sandbox), [3, 3, 3]);
}
