//! How the worker shares memory between models.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use rehearsal_core::worker::{Command, Envelope, Event, WORKER_ARGUMENT};
use rehearsal_core::{Message, Request};

use crate::sandbox::{Sandbox, obliging};

const SMALL: &str = "smollm2-135m";
const TINY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../local/tests/fixtures/tiny-smollm3");

/// Sends a long request to one model, a short one to another, and a long one to the first again.
fn order_of_replies(gigabytes: &str) -> Vec<u64> {
    let sandbox = Sandbox::new(obliging);
    for model in [SMALL, TINY] {
        assert_eq!(sandbox.rehearsal(&["models", "pull", model]).code, 0);
    }
    let mut command = sandbox.command(&[WORKER_ARGUMENT]);
    let models = command.get_envs().find(|(name, _)| *name == "REHEARSAL_MODELS").unwrap();
    let models = models.1.unwrap().to_owned();
    command.arg(models).env("REHEARSAL_MEMORY_GB", gigabytes).stdin(Stdio::piped());
    let mut worker = command.spawn().unwrap();

    for (id, model, max_tokens) in [(1, SMALL, 24), (2, TINY, 1), (3, SMALL, 32)] {
        let request = Request {
            messages: vec![Message::user("Tell me a long story.")],
            temperature: Some(0.0),
            max_tokens: Some(max_tokens),
            ..Request::default()
        };
        let envelope = Envelope { id, body: Command::Generate { model: model.into(), request } };
        writeln!(worker.stdin.as_ref().unwrap(), "{}", serde_json::json!(envelope)).unwrap();
    }
    let events = BufReader::new(worker.stdout.take().unwrap()).lines();
    let events =
        events.map(|line| serde_json::from_str::<Envelope<Event>>(&line.unwrap()).unwrap());
    let finals = events.filter(|event| event.body.is_final()).take(3);
    let replies = finals.inspect(|it| assert!(matches!(it.body, Event::Reply(_)), "{it:?}"));
    let order = replies.map(|reply| reply.id).collect();
    worker.wait().unwrap();
    order
}

#[test]
fn models_that_fit_together_work_side_by_side() {
    assert_eq!(order_of_replies("2"), [2, 1, 3]);
}

#[test]
fn a_loaded_model_finishes_its_work_before_another_takes_its_memory() {
    assert_eq!(order_of_replies("0.6"), [1, 3, 2]);
}

#[test]
fn a_model_is_measured_with_the_threads_and_the_text_that_it_is_given() {
    let sandbox = Sandbox::new(obliging);
    let perplexity = |text: String| {
        sandbox.write("text.txt", text);
        let options =
            ["--json", "--threads", "1", "--prompt-tokens", "8", "--perplexity", "text.txt"];
        let speeds =
            sandbox.rehearsal(&[&["models", "bench", SMALL], &options[..]].concat()).json();
        assert!(speeds["device"].to_string().contains("1 thread)"), "{speeds}");
        speeds["perplexity"].as_f64().unwrap()
    };
    assert!(perplexity("The cat sat on the mat. ".repeat(80)) < 1.1);
    let mut rng = fastrand::Rng::with_seed(1);
    assert!(perplexity((0..1000).map(|_| rng.lowercase()).collect()) > 50.0);
}
