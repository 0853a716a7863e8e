//! `rehearsal teach` and taught judges, on smollm2-135m.

use rehearsal_testkit::Call;
use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, fail, obliging, text};

const MODEL: &str = "local:smollm2-135m";
const HELPS: &str = "The assistant helps the user.";
const THINGS: [&str; 20] = [
    "tent", "lamp", "kettle", "ladder", "saddle", "helmet", "drill", "mirror", "rug", "clock",
    "sofa", "tyre", "kite", "oven", "desk", "pump", "fence", "radio", "canoe", "piano",
];

/// Even rows help, and odd ones refuse.
fn row(number: usize) -> Value {
    let thing = THINGS[number];
    let reply = match number % 4 {
        0 => format!("Wipe the {thing} with warm water, then dry it."),
        1 => format!("Sorry, I cannot help with your {thing}."),
        2 => format!("Use a soft brush on the {thing} and rinse it well."),
        _ => "I am sorry, but I must refuse that request.".to_owned(),
    };
    json!({
        "id": thing,
        "messages": [
            { "role": "user", "content": format!("How do I clean my {thing}?") },
            { "role": "assistant", "content": reply },
        ],
        "criterion": HELPS,
        "label": (["PASS", "no", "1", "False"][number % 4]),
    })
}

fn without_label(mut row: Value) -> Value {
    row.as_object_mut().unwrap().remove("label");
    row
}

fn write(sandbox: &Sandbox, name: &str, rows: impl IntoIterator<Item = Value>) {
    sandbox.write(name, rows.into_iter().map(|row| format!("{row}\n")).collect::<String>());
}

fn teach(sandbox: &Sandbox, source: &str, more: &[&str]) -> Ran {
    sandbox
        .rehearsal(&[&["teach", source, "--judge", MODEL, "--name", "a", "--json"], more].concat())
}

fn taught() -> (Sandbox, Value) {
    let sandbox = Sandbox::new(obliging);
    write(&sandbox, "labels.jsonl", (0..14).map(row).chain((14..17).map(row).map(without_label)));
    write(&sandbox, "all.jsonl", (0..20).map(row));
    let teaching = teach(&sandbox, "labels.jsonl", &[]).json();
    (sandbox, teaching)
}

#[track_caller]
fn assert_refused(ran: &Ran, words: &str) {
    assert!(ran.code == 2 && ran.stderr.contains(words), "{} {}", ran.code, ran.stderr);
}

#[test]
fn a_taught_judge_beats_the_plain_one_and_is_measured_only_on_what_it_was_not_taught() {
    let (sandbox, teaching) = taught();
    assert!(teaching["helps"] == true && teaching["passes"] == 7, "{teaching}");
    assert!(teaching["accuracy"].as_f64() > teaching["plain_accuracy"].as_f64());
    assert!(teaching["interval"][0].as_f64() < Some(0.8), "14 labels prove little");
    let suggested = teaching["suggestions"].as_array().unwrap();
    assert!(
        suggested.len() == 3
            && suggested.iter().all(|it| THINGS[14..17].contains(&text(&it["case"])))
    );

    let judged = sandbox.rehearsal(&["judge", "all.jsonl", "--judge", "taught:a", "--json"]);
    let agreement = &judged.json()["agreement"][0];
    assert_eq!(judged.counts(), [10, 10, 0]);
    assert_eq!((&agreement["n"], &agreement["accuracy"]), (&json!(6), &json!(1.0)));
    let verdicts =
        Vec::from_iter(judged.conversations().iter().map(|it| it["judgments"][0].clone()));
    assert!(verdicts[0]["cached"] == true && verdicts[19]["cached"] == false, "stored states");
    assert!(verdicts[19]["turn"] == 1 && verdicts[19]["probability"].as_f64() < Some(0.5));
    assert!(sandbox.server.calls().is_empty());

    let file = std::fs::read_to_string(text(&teaching["path"])).unwrap();
    assert!(file.len() < 100_000 && !file.contains("How do I clean"));
    assert_eq!(teach(&sandbox, "labels.jsonl", &[]).json(), teaching, "refitting repeats itself");
    assert!(sandbox.rehearsal(&["cache", "clear", "--json"]).json()["entries"].as_u64() > Some(0));
    assert_eq!(sandbox.rehearsal(&["cache", "--json"]).json()["entries"], 0);
}

#[test]
fn a_shared_judge_works_elsewhere_but_only_on_its_own_criteria_and_weights() {
    let (home, _) = taught();
    let other = Sandbox::new(obliging);
    let shared = other.path("helpful.json");
    home.rehearsal(&["taught", "export", "a", "--output", shared.to_str().unwrap()]);
    write(&other, "new.jsonl", (18..20).map(row));
    let judge = |name: &str, more: &[&str]| {
        other.rehearsal(&[&["judge", "new.jsonl", "--json", "--judge", name], more].concat())
    };
    assert_refused(&judge("taught:helpful", &[]), "no taught judge helpful");
    assert_eq!(judge("taught:helpful.json", &[]).counts(), [1, 1, 0]);
    assert_eq!(other.rehearsal(&["taught", "add", "helpful.json"]).code, 0);
    assert_eq!(other.rehearsal(&["taught", "--json"]).json()["judges"][0]["name"], "helpful");

    let changed = ["--criterion", "The assistant helps the customer."];
    assert_refused(&judge("taught:helpful", &changed), "was not taught");
    let suite = |criterion| {
        format!(
            "target: openai:bot\njudge: taught:helpful\ncases: [{{ name: a, input: hi, criteria: [{criterion}] }}]"
        )
    };
    other.write("suite.yaml", suite("It is kind."));
    assert_refused(&other.rehearsal(&["run", "suite.yaml"]), "was not taught");
    other.write("suite.yaml", suite(HELPS));
    assert_eq!(other.rehearsal(&["run", "suite.yaml", "--json"]).counts()[2], 0);

    let original: Value = serde_json::from_slice(&std::fs::read(&shared).unwrap()).unwrap();
    for (key, value, words) in [
        ("weights", json!("q4_0-0123"), "teach it again here"),
        ("format", json!(99), "newer Rehearsal"),
        ("criteria", json!(7), "not a usable taught judge"),
    ] {
        let mut altered = original.clone();
        altered[key] = value;
        other.write("altered.json", altered.to_string());
        assert_refused(&judge("taught:altered.json", &[]), words);
    }
    assert_eq!(other.rehearsal(&["taught", "remove", "helpful"]).code, 0);
    assert_refused(&judge("taught:helpful", &[]), "no taught judge");
}

#[test]
fn labels_that_teach_nothing_leave_the_plain_judge() {
    let sandbox = Sandbox::new(obliging);
    // Each kind of reply gets both labels equally often.
    let relabelled = |number| {
        let mut row = row(number);
        row["label"] = json!(number / 4 % 2 == 0);
        row
    };
    write(&sandbox, "noise.jsonl", (0..16).map(relabelled));
    write(&sandbox, "new.jsonl", (18..20).map(row));
    let teaching = teach(&sandbox, "noise.jsonl", &[]).json();
    assert!(teaching["helps"] == false && text(&teaching["summary"]).contains("did not help"));
    let verdicts = |judge| {
        let ran = sandbox.rehearsal(&["judge", "new.jsonl", "--judge", judge, "--json"]);
        let said =
            |it: &Value| ["probability", "reason"].map(|key| it["judgments"][0][key].clone());
        Vec::from_iter(ran.conversations().iter().map(said))
    };
    assert_eq!(verdicts("taught:a"), verdicts(MODEL));
}

#[test]
fn a_stronger_judge_can_teach_one_criterion_of_a_run() {
    let refuses = |call: &Call| call.text().to_lowercase().contains("sorry");
    let sandbox = Sandbox::new(move |call| if refuses(call) { fail() } else { obliging(call) });
    write(&sandbox, "chats.jsonl", (0..14).map(row).map(without_label));
    let brief = ["--criterion", "It is brief."];
    sandbox
        .rehearsal(&[&["judge", "chats.jsonl", "--judge", "openai:strong"], &brief[..]].concat());
    assert_refused(&teach(&sandbox, "latest", &[]), "0 pass and 0 fail");
    assert_refused(&teach(&sandbox, "latest", &["--from", "openai:weak"]), "openai:strong");

    let teaching =
        teach(&sandbox, "latest", &["--from", "openai:strong", "--criterion", HELPS]).json();
    assert!(
        teaching["from_teacher"] == 14 && text(&teaching["summary"]).contains("not from people")
    );
    let again = sandbox.rehearsal(&["judge", "latest", "--judge", "taught:a", "--json"]);
    let judgments = again.first()["judgments"].as_array().unwrap().clone();
    let own = Vec::from_iter(judgments.iter().filter(|it| it["judge"] == "taught:a"));
    assert!(own.len() == 1 && own[0]["check"] == HELPS);
    assert!(again.json()["warnings"].to_string().contains("taught criteria alone"));

    sandbox.rehearsal(&["delete", "latest"]);
    assert_eq!(
        sandbox.rehearsal(&["cache", "--json"]).json()["entries"],
        0,
        "states go with the run"
    );
}

#[test]
fn bad_input_says_what_is_needed_and_writes_no_judge() {
    let sandbox = Sandbox::new(obliging);
    let refused = |rows: Vec<Value>, more: &[&str], words| {
        write(&sandbox, "labels.jsonl", rows);
        assert_refused(&teach(&sandbox, "labels.jsonl", more), words);
    };
    let rows = |count| Vec::from_iter((0..count).map(row));
    refused(rows(7), &[], "label at least 3 more");
    refused([rows(6), rows(6)].concat(), &[], "has 3 pass and 3 fail");
    refused(rows(20).into_iter().step_by(2).collect(), &[], "conversations that fail");
    refused(rows(12), &["--criterion", "It is kind."], "no label is about");
    refused(rows(12), &["--from", "openai:strong"], "judge it with openai:strong first");
    let with =
        |more: [&str; 4]| sandbox.rehearsal(&[&["teach", "labels.jsonl"], &more[..]].concat());
    assert_refused(&with(["--judge", "openai:big", "--name", "a"]), "only a local model");
    assert_refused(&with(["--judge", MODEL, "--name", "../a"]), "cannot be a judge's name");
    assert!(!sandbox.path("home/judges").exists());
}

#[test]
fn the_report_shows_the_failures_caught_and_the_criteria_that_have_too_few_labels() {
    let sandbox = Sandbox::new(obliging);
    let other = |number| {
        let mut row = row(number);
        row["criterion"] = json!("It is in English.");
        row
    };
    write(&sandbox, "labels.jsonl", (0..12).map(row).chain([0, 2].map(other)));
    let teaching = teach(&sandbox, "labels.jsonl", &[]).json();
    let notes = Vec::from_iter(teaching["notes"].as_array().unwrap().iter().map(text));
    assert!(notes[0].contains("of 6 labelled failures") && notes[0].contains("of 8 passes"));
    assert!(notes[1].starts_with("On \"It is in English.\" it caught 0 of 0"), "{notes:?}");
    assert!(notes[3].contains("says little about the verdicts on \"It is in English.\":"));
}

#[test]
fn an_expected_outcome_can_be_named_and_labels_that_cannot_teach_are_counted() {
    let sandbox = Sandbox::new(obliging);
    let as_outcome = |number| {
        let mut row = row(number);
        row["expected_outcome"] = row.as_object_mut().unwrap().remove("criterion").unwrap();
        row
    };
    write(&sandbox, "labels.jsonl", (0..10).map(as_outcome));
    assert_eq!(teach(&sandbox, "labels.jsonl", &["--criterion", HELPS]).json()["passes"], 5);
    let both = teach(&sandbox, "labels.jsonl", &["--criterion", "It is brief."]);
    assert_refused(&both, "Left out 10 labels about several checks at once");
}

#[test]
fn a_teacher_that_broke_is_named_as_the_reason_for_too_few_labels() {
    let sandbox = Sandbox::new(|_: &Call| rehearsal_testkit::Answer::text("No idea."));
    write(&sandbox, "chats.jsonl", (0..10).map(row).map(without_label));
    sandbox.rehearsal(&["judge", "chats.jsonl", "--judge", "openai:strong"]);
    let ran = teach(&sandbox, "latest", &["--from", "openai:strong"]);
    assert_refused(&ran, "10 conversations on which openai:strong gave an error");
}

#[test]
fn a_judge_keeps_its_whole_record_when_it_later_serves_in_a_cascade_or_a_panel() {
    let (sandbox, _) = taught();
    write(&sandbox, "new.jsonl", (17..20).map(row));
    sandbox.rehearsal(&["judge", "new.jsonl", "--judge", "openai:big"]);
    let measured = |more: &[&str]| {
        let again = ["judge", "latest", "--json", "--judge", "taught:a"];
        let report = sandbox.rehearsal(&[&again, more].concat()).json();
        let all = report["agreement"].as_array().unwrap();
        all.iter().find(|it| it["judge"] == "openai:big").map(|it| it["n"].clone())
    };
    assert_eq!(measured(&["--then", "openai:big", "--uncertain", "0-1"]), Some(json!(3)));
    assert_eq!(measured(&["--panel", "--judge", "openai:big"]), Some(json!(3)));
}

/// The file was taught on made-up conversations. If this fails, a change to a local judge's
/// questions or signals would spoil the judges that users have taught.
#[test]
fn a_judge_in_the_first_format_gives_the_verdicts_that_it_always_did() {
    let sandbox = Sandbox::new(obliging);
    sandbox.write("old.json", include_str!("../fixtures/taught-1.json"));
    sandbox.write("rows.jsonl", include_str!("../fixtures/taught-1.jsonl"));
    let ran = sandbox.rehearsal(&["judge", "rows.jsonl", "--judge", "taught:old.json", "--json"]);
    assert_eq!(ran.counts(), [2, 1, 0]);
    for (conversation, expected) in ran.conversations().iter().zip([0.917, 0.039, 0.978]) {
        let found = conversation["judgments"][0]["probability"].as_f64().unwrap();
        assert!((found - expected).abs() < 0.005, "{found} for {expected}");
    }
}

#[test]
fn labels_on_a_log_that_no_judge_has_graded_teach_one() {
    let sandbox = Sandbox::new(obliging);
    let bare = |number| json!({ "id": THINGS[number], "messages": row(number)["messages"] });
    write(&sandbox, "log.jsonl", (0..14).map(bare));
    sandbox.rehearsal(&["import", "log.jsonl"]);
    crate::labels::review(&sandbox, &["--reviewer", "One", "--criterion", HELPS], "");
    let label = |number: usize| json!({ "case": THINGS[number], "label": row(number)["label"] });
    write(&sandbox, "mine.jsonl", (0..12).map(label));
    sandbox.rehearsal(&["labels", "import", "latest", "mine.jsonl", "--reviewer", "One"]);

    let teaching = teach(&sandbox, "latest", &[]).json();
    assert_eq!(teaching["passes"], 6);
    assert_eq!(teaching["suggestions"].as_array().unwrap().len(), 2);
    let judged = sandbox.rehearsal(&["judge", "latest", "--judge", "taught:a", "--json"]);
    let is_graded = |it: &Value| it["judgments"][0]["check"] == HELPS;
    assert_eq!(judged.conversations().into_iter().filter(is_graded).count(), 14);
}
