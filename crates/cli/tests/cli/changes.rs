//! Variants, comparisons of runs, baselines and history.

use rehearsal_testkit::{Answer, Call};
use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, obliging, text};

/// The chatbot forgets its manners on as many of the questions as its prompt says, and a chatbot
/// told to break does so on the first.
fn bot(call: &Call) -> Answer {
    if !call.model().starts_with("bot") {
        return obliging(call);
    }
    let prompt = call.messages()[0].1.clone();
    let number = |text: &str| text.split(' ').find_map(|word| word.parse::<u32>().ok()).unwrap();
    match number(&call.last()) {
        0 if prompt.contains("break") => Answer::status(400, "no"),
        asked if asked < number(&prompt) => Answer::text("Go away."),
        _ => Answer::text("Yes, please."),
    }
}

fn suite(prompt: &str, rest: &str) -> String {
    let cases: String =
        (0..10).map(|at| format!("- {{ name: q{at}, input: question {at} }}\n")).collect();
    format!(
        "name: Shop\ntarget: {{ model: openai:bot, system: {prompt} }}\njudge: openai:judge\n\
         criteria: It is fine.\nchecks: [{{ contains: please }}]\n{rest}\ncases:\n{cases}"
    )
}

fn run(sandbox: &Sandbox, suite: &str, options: &[&str]) -> Ran {
    sandbox.write("suite.yaml", suite);
    sandbox.rehearsal(&[&["run", "suite.yaml", "--json"], options].concat())
}

fn stored(sandbox: &Sandbox, suite: &str) -> String {
    text(&run(sandbox, suite, &[]).json()["run"]).to_owned()
}

fn compare(sandbox: &Sandbox, sides: &[&str]) -> Value {
    sandbox.rehearsal(&[&["compare", "--json"], sides].concat()).json()
}

fn each<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|it| text(&it[key])).collect()
}

#[track_caller]
fn assert_refused(ran: &Ran, named: &str) {
    assert!(ran.code == 2 && ran.stderr.contains(named), "{named}: {}", ran.stderr);
}

#[test]
fn a_run_compares_its_variants_and_each_can_be_named() {
    let sandbox = Sandbox::new(bot);
    let variants =
        "variants: [{ name: 'v2: kind', system: Rude to 0 }, { name: big, model: openai:bot2 }]";
    let report = run(&sandbox, &suite("Rude to 8", variants), &[]).json();
    assert_eq!(report["name"], "Shop");
    assert_eq!(each(&report["suites"], "variant"), ["original", "v2: kind", "big"]);
    assert_eq!(report["suites"][0]["seed"], report["suites"][2]["seed"]);
    assert_eq!((sandbox.calls("bot").len(), sandbox.calls("bot2").len()), (20, 10));
    assert_eq!(each(&report["variants"], "verdict"), ["better", "no_clear_difference"]);
    assert_eq!(report["variants"][0]["p"].as_f64().map(|p| (p * 64.0).round()), Some(1.0));
    assert_eq!(each(&report["variants"][1]["plan_changes"], "what"), ["Chatbot"]);
    assert!(sandbox.rehearsal(&["show", "latest"]).stdout.contains("VARIANT"));

    let back = compare(&sandbox, &["latest:V2: kind", "latest"]);
    assert_eq!((text(&back["verdict"]), &back["effect"]), ("worse", &json!(-0.8)));
    assert_refused(
        &sandbox.rehearsal(&["compare", "latest", "latest:huge"]),
        "original, v2: kind, big",
    );

    let again = run(&sandbox, &suite("Rude to 8", variants), &["--failures-of", "latest"]);
    assert_eq!(again.conversations().len(), 3 * 8);
}

#[test]
fn a_comparison_shows_what_changed_what_flipped_and_what_was_left_out() {
    let sandbox = Sandbox::new(bot);
    let first = stored(&sandbox, &suite("Rude to 0", ""));
    let edited = suite("Rude to 8 and break", "").replace("question 9", "query 9");
    let second =
        stored(&sandbox, &edited.replace("q8", "renamed").replace("openai:judge", "openai:other"));
    let comparison = compare(&sandbox, &[&first, &second, "--transcripts", "1"]);
    assert_eq!((text(&comparison["verdict"]), &comparison["cases"]), ("worse", &json!(7)));
    assert_eq!(
        each(&comparison["skipped"], "reason"),
        ["errors", "only_after", "case_changed", "only_before"]
    );
    assert_eq!(each(&comparison["plan_changes"], "what"), ["System prompt", "Judge"]);
    assert_eq!(
        comparison["flipped"][0]["after"]["conversation"]["messages"][1]["content"],
        "Go away."
    );
    assert!(comparison["flipped"][1]["after"]["conversation"].is_null());

    let shown = sandbox.rehearsal(&["compare", &first, &second]);
    assert_eq!(shown.code, 0);
    for part in [
        "Rude to [-0-]{+8 and break+}",
        "judge changed from openai:judge to openai:other",
        "1 error in run",
    ] {
        assert!(shown.stdout.contains(part), "{part}\n{}", shown.stdout);
    }
    assert!(shown.stdout.lines().any(|it| it.contains("Yes, please.") && it.contains("Go away.")));
}

#[test]
fn a_variable_of_the_whole_suite_is_part_of_the_prompt_and_a_cases_own_is_not() {
    let sandbox = Sandbox::new(bot);
    let with = |all: u32, own: &str| {
        let text = suite("'Rude to {{ n }}'", &format!("variables: {{ n: {all} }}"));
        stored(
            &sandbox,
            &text.replace("name: q9,", &format!("name: q9, variables: {{ tier: {own} }},")),
        )
    };
    let comparison = compare(&sandbox, &[&with(0, "free"), &with(7, "pro")]);
    assert_eq!(each(&comparison["skipped"], "case"), ["q9"]);
    assert_eq!(comparison["verdict"], "worse");

    let deleted = text(&comparison["flipped"][0]["after"]["example"]);
    assert_eq!(sandbox.rehearsal(&["delete", "--conversation", deleted]).code, 0);
    let rest = compare(&sandbox, &[text(&comparison["before"]["run"]), "latest"]);
    assert_eq!(each(&rest["skipped"], "case"), ["q9", "q0"]);
    assert_eq!(rest["verdict"], "worse");
    assert_eq!(rest["plan_changes"], comparison["plan_changes"]);
}

#[test]
fn each_variant_is_shown_below_its_originals_rate_on_the_same_cases() {
    let sandbox = Sandbox::new(bot);
    let variants = "variants: [{ name: frail, system: Rude to 0 and break }, { name: kind, system: Rude to 0 }]";
    run(&sandbox, &suite("Rude to 8", variants), &[]);
    let shown = sandbox.rehearsal(&["show", "latest"]).stdout;
    let table = shown.lines().skip_while(|line| !line.starts_with("VARIANT")).skip(1).take(4);
    let counts: Vec<_> = table.filter_map(|row| row.split_whitespace().nth(2)).collect();
    assert_eq!(counts, ["(2/9)", "(9/9)", "(2/10)", "(10/10)"], "{shown}");
}

#[test]
fn a_pinned_baseline_fails_a_run_only_on_a_clear_regression() {
    let sandbox = Sandbox::new(bot);
    assert_refused(&run(&sandbox, &suite("Rude to 2", ""), &["--baseline"]), "no pinned baseline");
    assert!(sandbox.calls("bot").is_empty());
    let first = stored(&sandbox, &suite("Rude to 2", ""));
    assert_eq!(sandbox.rehearsal(&["baseline", "pin", "latest"]).code, 0);

    for (prompt, code, verdict) in [
        ("Rude to 4", 0, "no_clear_difference"),
        ("Rude to 9", 1, "worse"),
        ("Rude to 2 and break", 3, "no_clear_difference"),
    ] {
        let ran = run(&sandbox, &suite(prompt, ""), &["--baseline"]);
        let baseline = &ran.json()["baseline"];
        assert_eq!(
            (ran.code, text(&baseline["verdict"]), text(&baseline["before"]["run"])),
            (code, verdict, &*first)
        );
    }
    assert_eq!(compare(&sandbox, &["latest"])["before"]["run"], *first);
    let latest = stored(&sandbox, &suite("Rude to 0", ""));
    assert_eq!(run(&sandbox, &suite("Rude to 7", ""), &["--baseline", "latest"]).code, 1);

    let pins = || sandbox.rehearsal(&["baseline", "--json"]).json();
    sandbox.rehearsal(&["baseline", "pin", &latest]);
    assert_eq!(each(&pins(), "run"), [&latest]);
    let points = &sandbox.rehearsal(&["history", "suite.yaml", "--json", "--limit", "3"]).json()[0]
        ["points"];
    let rates = Vec::from_iter((0..3).map(|at| &points[at]["summary"]["passed"]));
    assert_eq!((json!(rates), &points[1]["pinned"]), (json!([8, 10, 3]), &json!(true)));
    assert!(sandbox.rehearsal(&["history", "latest"]).stdout.contains("baseline, edited"));
    assert_refused(&sandbox.rehearsal(&["history", "latest", "--limit", "0"]), "--limit");
    assert_refused(&sandbox.rehearsal(&["baseline", "unpin", &first]), "is no baseline");
    sandbox.rehearsal(&["delete", &latest]);
    assert_eq!(pins(), json!([]));
}

#[test]
fn an_exported_report_is_a_baseline_on_a_fresh_machine() {
    let (old, fresh) = (Sandbox::new(bot), Sandbox::new(bot));
    let printed = run(&old, &suite("Rude to 1", ""), &[]).stdout;
    let exported = old.rehearsal(&["export", "latest", "--format", "json"]).stdout;
    let utf16 =
        format!("\u{feff}{exported}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    fresh.write("printed.json", printed);
    fresh.write("exported.json", utf16);
    for file in ["printed.json", "exported.json"] {
        assert_eq!(run(&fresh, &suite("Rude to 2", ""), &["--baseline", file]).code, 0);
        assert_eq!(run(&fresh, &suite("Rude to 9", ""), &["--baseline", file]).code, 1);
    }
    let comparison = compare(&fresh, &["exported.json", "latest", "--transcripts", "1"]);
    assert_eq!(each(&comparison["plan_changes"], "what"), ["System prompt"]);
    assert_eq!(comparison["flipped"][0]["before"]["conversation"]["outcome"], "pass");

    run(&fresh, &suite("Rude to 2", ""), &[]);
    let summary = fresh
        .rehearsal(&["export", "latest", "--format", "markdown", "--baseline", "exported.json"])
        .stdout;
    assert!(
        summary.starts_with("## Passed") && summary.contains("No clear difference"),
        "{summary}"
    );

    let mut planless = old.rehearsal(&["show", "latest", "--json"]).json();
    planless.as_object_mut().unwrap().remove("archive");
    fresh.write("planless.json", planless.to_string());
    let comparison = compare(&fresh, &["planless.json", "latest"]);
    assert_eq!(comparison["cases"], 10);
    assert!(comparison["warnings"].to_string().contains("paired by name"));

    let strangers = suite("Rude to 0", "").replace("name: q", "name: other");
    assert_eq!(run(&fresh, &strangers, &["--baseline", "exported.json"]).code, 3);
    assert_eq!(fresh.rehearsal(&["compare", "exported.json", "latest"]).code, 3);
    fresh.write("wrong.json", "{}");
    assert_refused(&run(&fresh, &strangers, &["--baseline", "wrong.json"]), "not a run's report");
    assert_refused(&run(&fresh, &strangers, &["--baseline", "missing.json"]), "no such file");
}

#[test]
fn recorded_conversations_are_paired_by_their_ids() {
    let sandbox = Sandbox::new(|call| match call.text().contains("Go away") {
        true => crate::sandbox::fail(),
        false => crate::sandbox::pass(),
    });
    let [first, second] = [("old.jsonl", "Welcome."), ("new.jsonl", "Go away.")].map(|(file, reply)| {
        let line = |at| {
            let messages = json!([{ "role": "user", "content": "hi" }, { "role": "assistant", "content": reply }]);
            format!("{}\n", json!({ "id": format!("chat {at}"), "messages": messages }))
        };
        sandbox.write(file, (0..7).map(line).collect::<String>());
        let judged = sandbox.rehearsal(&["judge", file, "--judge", "openai:judge", "--criterion", "Kind.", "--json"]);
        text(&judged.json()["run"]).to_owned()
    });
    let comparison = compare(&sandbox, &[&first, &second]);
    assert_eq!((text(&comparison["verdict"]), &comparison["regressed"]), ("worse", &json!(7)));
}

#[test]
fn a_redacted_export_keeps_no_piece_of_a_changed_prompt() {
    let sandbox = Sandbox::new(bot);
    let variants = "variants: [{ name: moved, system: Rude to 0 or call +44 20 7946 0958 }]";
    run(&sandbox, &suite("Rude to 0 or call +44 20 7946 0123", variants), &[]);
    let export = |options: &[&str]| {
        sandbox
            .rehearsal(&[&["export", "latest", "--format", "json"], options].concat())
            .json()
            .to_string()
    };
    assert!(export(&[]).contains("0958\""));
    assert!(!export(&["--redact", "phones"]).contains("0958\""));
}
