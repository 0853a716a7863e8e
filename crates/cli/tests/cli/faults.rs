//! Runs that meet broken servers, kills, a full disk and a spent quota, and still count right.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use fastrand::Rng;
use rehearsal_testkit::{Answer, Call};
use serde_json::{Value, json};

use crate::sandbox::{ROLES, Ran, Sandbox, fail, in_turn, obliging, pass, said, text};

const SEED: u64 = 20_261_225;
const NEVER: Duration = Duration::from_secs(600);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fault {
    RateLimit,
    ServerError,
    HangUp,
    Dropped,
    Stalled,
    Malformed,
    Empty,
    Cut,
}

/// How many of a thousand requests meet each fault.
const ODDS: [(Fault, u32); 8] = [
    (Fault::RateLimit, 15),
    (Fault::ServerError, 25),
    (Fault::HangUp, 15),
    (Fault::Dropped, 25),
    (Fault::Stalled, 4),
    (Fault::Malformed, 15),
    (Fault::Empty, 25),
    (Fault::Cut, 25),
];

/// Deals faults by the role, the case and the attempt, and so alike in whatever order calls come.
#[derive(Default)]
struct Storm {
    is_over: AtomicBool,
    calls: AtomicUsize,
    attempts: Mutex<HashMap<(u64, u64), u64>>,
    dealt: Mutex<BTreeSet<Fault>>,
}

impl Storm {
    fn answer(&self, call: &Call) -> Answer {
        self.calls.fetch_add(1, SeqCst);
        let (model, item) = (call.model(), item_in(&call.text()));
        // Whatever a fault lets through is wrong, so that accepting any of it shows.
        let verdict = |pass: bool| json!({ "pass": pass, "reason": "It is so." }).to_string();
        let (role, right, wrong) = match model {
            "bot" => (0, reply_about(item), "No, that".to_owned()),
            "user" => (1, format!("{} [END]", question_about(item)), "Never mind [END]".to_owned()),
            _ => (2, verdict(should_pass(item)), verdict(!should_pass(item))),
        };
        let Some(fault) = self.draw(role, item) else { return Answer::text(right) };
        self.dealt.lock().unwrap().insert(fault);
        match fault {
            Fault::RateLimit => Answer::status(429, "slow down").header("retry-after-ms", "20"),
            Fault::ServerError => Answer::status(500, wrong),
            Fault::HangUp => Answer::hang_up(),
            Fault::Dropped => Answer::text(wrong).dropped(),
            Fault::Stalled => Answer::text(wrong).after(NEVER),
            Fault::Malformed => Answer::status(200, format!("<html>{wrong}</html>")),
            Fault::Empty => Answer::text(""),
            // A chatbot that reaches its own token limit has replied, so its stream is cut instead.
            Fault::Cut if model == "bot" => {
                let piece = json!({ "choices": [{ "delta": { "content": wrong } }] });
                Answer::chunks([format!("data: {piece}\n\n")])
            }
            Fault::Cut => Answer::text(&wrong[..wrong.len() - 6]).finish("length"),
        }
    }

    fn draw(&self, role: u64, item: u64) -> Option<Fault> {
        if self.is_over.load(SeqCst) {
            return None;
        }
        // For these, one role outlasts every retry.
        if item % 250 == 4 * role {
            return Some(Fault::ServerError);
        }
        let mut attempts = self.attempts.lock().unwrap();
        let attempt = attempts.entry((role, item)).and_modify(|it| *it += 1).or_default();
        let roll = Rng::with_seed(SEED ^ (role << 56 | item << 40 | *attempt << 28)).u32(..1000);
        let mut bound = 0;
        ODDS.into_iter().find_map(|(fault, odds)| {
            bound += odds;
            (roll < bound).then_some(fault)
        })
    }
}

fn item_in(text: &str) -> u64 {
    let after = text.split_once("item-").expect("every request names its item").1;
    after.split(|c: char| !c.is_ascii_digit()).next().unwrap().parse().unwrap()
}

fn question_about(item: u64) -> String {
    format!("Do you have item-{item}?")
}

fn reply_about(item: u64) -> String {
    format!("Yes, item-{item} is in stock.")
}

fn should_pass(item: u64) -> bool {
    !item.is_multiple_of(5)
}

/// The conversations of a report by their items, each of which must be there only once.
fn by_item(ran: &Ran) -> BTreeMap<u64, Value> {
    let mut found = BTreeMap::new();
    for conversation in ran.conversations() {
        let twin = found.insert(item_in(text(&conversation["case"])), conversation);
        assert_eq!(twin, None, "doubled");
    }
    found
}

/// A verdict must be the true one, on the true conversation. All else must be an error.
fn assert_sound(item: u64, conversation: &Value) {
    if conversation["outcome"] == "error" {
        return;
    }
    let expected = if should_pass(item) { "pass" } else { "fail" };
    assert_eq!(conversation["outcome"], expected, "{conversation}");
    assert_eq!(said(conversation, "user"), [question_about(item)]);
    assert_eq!(said(conversation, "assistant"), [reply_about(item)]);
    assert_eq!(conversation["judgments"].as_array().unwrap().len(), 1, "{conversation}");
}

/// Nobody reads its output, which must not fill a pipe.
fn start(sandbox: &Sandbox, arguments: &[&str]) -> Child {
    sandbox.command(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

fn kill_when(mut running: Child, is_due: impl Fn() -> bool) {
    while !is_due() && running.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(2));
    }
    running.kill().unwrap();
    running.wait().unwrap();
}

#[test]
fn a_thousand_conversations_survive_faults_and_kills_and_none_is_miscounted() {
    let storm = Arc::new(Storm::default());
    let sandbox = Sandbox::new({
        let storm = storm.clone();
        move |call| storm.answer(call)
    });
    let case = |item: u64| match item % 4 {
        0 => format!("\n  - {{ name: item-{item}, user: Wants item-{item}. }}"),
        _ => format!("\n  - {{ name: item-{item}, input: '{}' }}", question_about(item)),
    };
    let roles = [("target", "bot"), ("simulator", "user"), ("judge", "judge")]
        .map(|(role, model)| format!("{role}: {{ model: 'openai:{model}', timeout: 2 }}\n"));
    let cases: String = (0..1000).map(case).collect();
    let suite = format!("{}concurrency: 32\ncriteria: [Good.]\ncases:{cases}", roles.concat());
    sandbox.write("suite.yaml", suite);

    let (mut random, mut stored) = (Rng::with_seed(SEED), BTreeMap::new());
    let mut keeps_what_was_stored = |ran: &Ran| {
        let now = by_item(ran);
        assert!(stored.iter().all(|(item, before)| now.get(item) == Some(before)), "lost");
        stored = now;
    };
    let mut interruptions = 0;
    for life in 0..7 {
        let due = storm.calls.load(SeqCst) + random.usize(1..400);
        let arguments = if life == 0 { ["run", "suite.yaml"] } else { ["resume", "latest"] };
        kill_when(start(&sandbox, &arguments), || storm.calls.load(SeqCst) >= due);
        let shown = sandbox.rehearsal(&["show", "latest", "--json"]);
        interruptions += usize::from(shown.json()["status"] == "interrupted");
        keeps_what_was_stored(&shown);
    }
    let ended = sandbox.rehearsal(&["resume", "latest", "--json"]);
    keeps_what_was_stored(&ended);
    assert!(interruptions >= 5 && ended.json()["status"] == "finished", "{interruptions}");
    assert_eq!(*storm.dealt.lock().unwrap(), ODDS.map(|(fault, _)| fault).into());

    assert!(stored.keys().copied().eq(0..1000));
    stored.iter().for_each(|(item, conversation)| assert_sound(*item, conversation));
    let count = |outcome| stored.values().filter(|it| it["outcome"] == outcome).count() as u64;
    let [passed, failed, errors] = ["pass", "fail", "error"].map(count);
    assert_eq!(ended.counts(), [passed, failed, errors]);
    assert!((10..150).contains(&errors), "{errors} errors");
    let rate = ended.json()["summary"]["pass_rate"].as_f64().unwrap();
    assert!((rate - passed as f64 / (passed + failed) as f64).abs() < 1e-9);

    storm.is_over.store(true, SeqCst);
    let mended = sandbox.rehearsal(&["resume", "latest", "--retry-errors", "--json"]);
    assert_eq!(mended.counts(), [800, 200, 0]);
    for (item, conversation) in by_item(&mended) {
        assert_sound(item, &conversation);
        assert!(stored[&item]["outcome"] == "error" || stored[&item] == conversation);
    }
}

/// A suite of `count` cases, played in order, whose calls meet `trouble` until the switch is set.
fn troubled(count: u64, trouble: fn(&str, u64) -> Option<Answer>) -> (Sandbox, Arc<AtomicBool>) {
    let mended = Arc::new(AtomicBool::new(false));
    let switch = mended.clone();
    let sandbox = Sandbox::new(move |call| {
        let trouble = trouble(call.model(), item_in(&call.text()));
        trouble.filter(|_| !mended.load(SeqCst)).unwrap_or_else(|| obliging(call))
    });
    let case = |item| format!("\n  - {{ name: item-{item}, input: item-{item} }}");
    let cases: String = (0..count).map(case).collect();
    sandbox.write("suite.yaml", format!("{ROLES}concurrency: 1\ncriteria: [Good.]\ncases:{cases}"));
    (sandbox, switch)
}

fn stalled_at_8(_: &str, item: u64) -> Option<Answer> {
    (item == 8).then(|| Answer::text("late").after(NEVER))
}

/// The item of each call to a model, in order.
fn asked(sandbox: &Sandbox, model: &str) -> Vec<u64> {
    sandbox.calls(model).iter().map(|call| item_in(&call.text())).collect()
}

#[track_caller]
fn assert_resumes_whole(sandbox: &Sandbox, count: u64) {
    let resumed = sandbox.rehearsal(&["resume", "latest", "--json"]);
    assert_eq!((resumed.counts(), resumed.code), ([count, 0, 0], 0));
    assert!(by_item(&resumed).into_keys().eq(0..count));
}

#[test]
fn a_run_that_is_killed_twice_never_repeats_what_it_stored() {
    let (sandbox, mended) = troubled(20, stalled_at_8);
    kill_when(start(&sandbox, &["run", "suite.yaml"]), || sandbox.calls("bot").len() == 9);
    kill_when(start(&sandbox, &["resume", "latest"]), || true);
    mended.store(true, SeqCst);
    assert_resumes_whole(&sandbox, 20);
    assert!(asked(&sandbox, "bot").into_iter().filter(|item| *item != 8).eq((0..8).chain(9..20)));
}

#[cfg(unix)]
#[test]
fn a_run_resumes_after_ctrl_c() {
    let (sandbox, mended) = troubled(20, stalled_at_8);
    let running = sandbox.command(&["run", "suite.yaml"]).spawn().unwrap();
    sandbox.await_stored(8);
    std::process::Command::new("kill").args(["-INT", &running.id().to_string()]).status().unwrap();
    let stopped = Ran::from(running.wait_with_output().unwrap());
    assert!(stopped.code == 3 && stopped.stdout.contains("rehearsal resume"), "{}", stopped.stdout);
    mended.store(true, SeqCst);
    assert_resumes_whole(&sandbox, 20);
    assert!(asked(&sandbox, "judge").into_iter().eq(0..20));
}

/// A limit on the size of files makes writes fail as a full disk does.
#[cfg(unix)]
#[test]
fn a_run_resumes_after_a_full_disk() {
    let (sandbox, _) = troubled(200, |_, _| None);
    let usual = sandbox.command(&[]);
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 1500; exec \"$0\" run suite.yaml"]);
    limited.arg(usual.get_program()).current_dir(sandbox.path(""));
    for (name, value) in usual.get_envs() {
        match value {
            Some(value) => limited.env(name, value),
            None => limited.env_remove(name),
        };
    }
    let stopped = Ran::from(limited.output().unwrap());
    let printed = format!("{}{}", stopped.stdout, stopped.stderr);
    assert!(stopped.code == 3 && printed.contains("disk"), "{printed}");
    assert!(printed.contains("rehearsal resume"), "{printed}");

    let [kept, failed, errors] = sandbox.rehearsal(&["show", "latest", "--json"]).counts();
    assert!((1..200).contains(&kept) && failed + errors == 0, "{kept}");
    assert_resumes_whole(&sandbox, 200);
    assert!(asked(&sandbox, "bot").into_iter().filter(|item| *item < kept).eq(0..kept));
}

#[test]
fn a_spent_quota_pauses_the_run_at_once_and_it_resumes() {
    let (sandbox, mended) = troubled(20, |model, item| {
        let error = json!({ "code": "insufficient_quota", "message": "You exceeded your quota." });
        (model == "judge" && item >= 8).then(|| Answer::status(429, json!({ "error": error })))
    });
    let paused = sandbox.rehearsal(&["run", "suite.yaml", "--json"]);
    assert_eq!((paused.counts(), paused.code), ([8, 0, 0], 3));
    assert!(text(&paused.json()["pause_reason"]).contains("quota"));
    assert_eq!(sandbox.calls("judge").len(), 9);
    mended.store(true, SeqCst);
    assert_resumes_whole(&sandbox, 20);
}

#[test]
fn retrying_errors_asks_only_who_broke_and_leaves_failures_alone() {
    let (sandbox, mended) = troubled(5, |model, item| match (model, item) {
        ("bot", 1) => Some(Answer::status(404, "gone")),
        ("judge", 2) => Some(Answer::text("Seems fine to me.")),
        ("judge", 3) => Some(fail()),
        _ => None,
    });
    assert_eq!(sandbox.rehearsal(&["run", "suite.yaml", "--json"]).counts(), [2, 1, 2]);
    mended.store(true, SeqCst);
    let [bot, judge] = ["bot", "judge"].map(|model| sandbox.calls(model).len());
    assert_eq!(sandbox.rehearsal(&["resume", "latest", "--json"]).counts(), [2, 1, 2]);

    let retried = sandbox.rehearsal(&["resume", "latest", "--retry-errors", "--json"]);
    assert_eq!((retried.counts(), retried.code), ([4, 1, 0], 1));
    assert_eq!(asked(&sandbox, "bot")[bot..], [1]);
    assert_eq!(asked(&sandbox, "judge")[judge..], [1, 2]);
}

const ONE_CASE: &str = "cases: [{ name: a, input: hi, criteria: [Good.] }]";

#[test]
fn a_wait_that_the_server_asks_for_is_shown() {
    let limited = Answer::status(429, "slow down").header("Retry-After", "2");
    let sandbox = Sandbox::new(in_turn("judge", [limited, pass()]));
    let ran = sandbox.run(ONE_CASE);
    assert!(ran.counts() == [1, 0, 0] && ran.stderr.contains("Waiting 2."), "{}", ran.stderr);
}

#[test]
fn a_server_that_refuses_any_temperature_works_unless_the_suite_sets_one() {
    let sandbox = Sandbox::new(|call| match call.body.get("temperature") {
        None => obliging(call),
        Some(_) => {
            let message = "Unsupported parameter: 'temperature'";
            Answer::status(400, json!({ "error": { "message": message, "param": "temperature" } }))
        }
    });
    let simulated = "cases: [{ name: a, user: Wants a lamp., criteria: [Good.] }]";
    assert_eq!(sandbox.run(simulated).counts(), [1, 0, 0]);

    let roles = "target: { model: 'openai:bot', temperature: 0.5 }\njudge: openai:judge";
    sandbox.write("suite.yaml", format!("{roles}\n{ONE_CASE}"));
    let refused = sandbox.rehearsal(&["run", "suite.yaml", "--json"]);
    assert_eq!(refused.counts(), [0, 0, 1]);
    assert!(text(&refused.first()["error"]["message"]).contains("temperature"));
}

#[test]
fn ollama_is_not_sent_more_than_a_small_server_takes() {
    let (active, most) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let peak = most.clone();
    let sandbox = Sandbox::new(move |call| {
        if !call.path.ends_with("/api/chat") {
            return Answer::status(200, json!({}));
        }
        most.fetch_max(active.fetch_add(1, SeqCst) + 1, SeqCst);
        std::thread::sleep(Duration::from_millis(20));
        active.fetch_sub(1, SeqCst);
        let message = json!({ "role": "assistant", "content": "Hello." });
        let line = json!({ "message": message, "done": true, "done_reason": "stop" });
        Answer::status(200, format!("{line}\n")).header("content-type", "application/x-ndjson")
    });
    let url = sandbox.server.base_url().replace("/v1", "");
    let target = format!("target: {{ model: 'ollama:my-tune', base_url: '{url}', timeout: 5 }}");
    let cases = "trials: 20\ncases: [{ name: a, input: hi, checks: [{ contains: Hello }] }]";
    sandbox.write("suite.yaml", format!("{target}\n{cases}"));
    assert_eq!(sandbox.rehearsal(&["run", "suite.yaml", "--json"]).counts(), [20, 0, 0]);
    assert!(peak.load(SeqCst) <= 2, "{peak:?} at once");
}
