use std::io::Write;

use rehearsal_core::worker::{Command, Event};
use rehearsal_core::{Finish, Message, ModelErrorKind, Question, Request};
use tempfile::TempDir;

use crate::fixtures::{SMALL, TINY, fixture};
use crate::worker::{Worker, greedy};

const CAPITAL: &str = "What is the capital of Portugal?";

fn generate(request: Request) -> Command {
    Command::Generate { model: SMALL.into(), request }
}

fn story(seed: u64) -> Request {
    Request { temperature: Some(1.0), seed: Some(seed), ..greedy("Tell me a story.", 12) }
}

fn endless() -> Request {
    Request { opening: " la".repeat(40), ..greedy("Sing for ever.", 4000) }
}

fn with_tiny() -> (Worker, TempDir) {
    let folder = TempDir::new().unwrap();
    let mut worker = Worker::start(folder.path());
    worker.model(Command::Add { folder: fixture(TINY), name: None });
    (worker, folder)
}

#[test]
fn greedy_answers_repeat_around_a_longer_prompt() {
    let mut worker = Worker::with(SMALL);
    let first = worker.generate(SMALL, greedy(CAPITAL, 40));
    worker.generate(SMALL, greedy(&format!("{CAPITAL} {}", "And of Spain? ".repeat(20)), 8));
    assert_eq!(worker.generate(SMALL, greedy(CAPITAL, 40)).content, first.content);
    assert!(first.content.contains("Lisbon") && !first.content.contains("<|"), "{first:?}");
}

#[test]
fn a_seed_gives_the_same_text_alone_and_in_a_batch() {
    let mut worker = Worker::with(SMALL);
    let batch = [1, 2, 3, 1].map(|seed| worker.send(generate(story(seed))));
    let batch = batch.map(|id| worker.reply(id).content);
    assert_eq!(batch[0], batch[3]);
    assert_ne!(batch[0], batch[1]);
    assert_eq!(Worker::with(SMALL).generate(SMALL, story(2)).content, batch[1]);
}

#[test]
fn openings_stops_and_limits_shape_the_reply() {
    let mut worker = Worker::with(SMALL);
    let opening = "The capital of Portugal is".to_owned();
    let request = Request { opening, stop: vec!["bon".into()], ..greedy(CAPITAL, 40) };
    let stopped = worker.generate(SMALL, request);
    assert_eq!((stopped.content.as_str(), stopped.finish), (" Lis", Finish::Complete));

    let cut = worker.generate(SMALL, greedy(CAPITAL, 3));
    assert_eq!((cut.finish, cut.usage.unwrap().output_tokens), (Finish::Length, 3));
}

#[test]
fn readings_favour_the_right_answer_and_do_not_depend_on_the_batch() {
    let ask = |country: &str| Command::ReadAnswers {
        model: SMALL.into(),
        question: Question {
            messages: vec![Message::user(format!(
                "{} Name a capital.",
                "I like maps. ".repeat(40)
            ))],
            opening: format!("The capital of {country} is"),
            answers: vec!["paris".into(), "rome".into()],
        },
    };
    let read = |worker: &mut Worker, id| match worker.finish(id).1 {
        Event::Reading(reading) => reading.probabilities,
        other => panic!("{other:?}"),
    };
    let mut worker = Worker::with(SMALL);
    let ids = ["France", "Italy"].map(|country| worker.send(ask(country)));
    let [france, italy] = ids.map(|id| read(&mut worker, id));
    assert!(france[0] > 0.3 && france[1] < 0.05 && france[0] + france[1] < 1.0, "{france:?}");
    assert!(italy[1] > 0.3 && italy[0] < 0.05, "{italy:?}");

    let mut fresh = Worker::with(SMALL);
    let id = fresh.send(ask("Italy"));
    assert_eq!(read(&mut fresh, id), italy);
}

#[test]
fn a_shared_transcript_is_read_once() {
    // Reading it takes ten steps of the engine, which a running reply counts: a piece for each.
    let transcript = "I like maps. ".repeat(300);
    let mut worker = Worker::with(SMALL);
    let clock = worker.send(generate(endless()));
    let mut steps_from_first_to_last = |texts: &[String]| {
        let ids = Vec::from_iter(texts.iter().map(|text| worker.send(generate(greedy(text, 1)))));
        let times = ids.into_iter().map(|id| {
            worker.reply(id);
            worker.unread[&clock].len()
        });
        let times: Vec<usize> = times.collect();
        assert!(!worker.unread[&clock].iter().any(Event::is_final));
        times[times.len() - 1] - times[0]
    };
    let together = ["Why?", "Where?", "When?", "How?"].map(|end| format!("{transcript}{end}"));
    assert!(steps_from_first_to_last(&together) < 4);
    let unrelated = "You like cats. ".repeat(300);
    assert!(steps_from_first_to_last(&[together[0].clone(), unrelated]) >= 4);
}

#[test]
fn a_cancelled_reply_stops_and_others_go_on() {
    let mut worker = Worker::with(SMALL);
    let id = worker.send(generate(endless()));
    assert!(matches!(worker.next(id), Event::Text(_)));
    worker.write(id, Command::Cancel);
    worker.generate(SMALL, greedy(CAPITAL, 4));
    let heard = worker.unread.remove(&id).unwrap_or_default();
    assert!(!heard.iter().any(Event::is_final));
    worker.generate(SMALL, greedy(CAPITAL, 8));
    assert_eq!(worker.unread.get(&id), None);
}

#[test]
fn a_prompt_past_the_window_is_refused_with_both_sizes() {
    let (mut worker, _folder) = with_tiny();
    for (words, needed) in [(2100, "needs 2"), (2_000_000, "needs about 2")] {
        let request = greedy(&"#".repeat(words), 4);
        let error = worker.failure(Command::Generate { model: TINY.into(), request });
        assert_eq!(error.kind, ModelErrorKind::Rejected);
        assert!(error.message.contains(needed) && error.message.contains("has 2048"), "{error}");
    }
}

#[test]
fn a_reply_never_runs_past_the_window() {
    let (mut worker, _folder) = with_tiny();
    let reply = worker.generate(TINY, greedy(&"#".repeat(2020), 500));
    let usage = reply.usage.unwrap();
    assert_eq!((reply.finish, usage.input_tokens + usage.output_tokens), (Finish::Length, 2048));
}

#[test]
fn bad_requests_fail_alone() {
    let (mut worker, _folder) = with_tiny();
    for (request, problem) in [
        (Request::default(), "no messages"),
        (greedy("hi", 0), "max_tokens"),
        (Request { temperature: Some(-1.0), ..greedy("hi", 1) }, "temperature"),
        (Request { top_p: Some(2.0), ..greedy("hi", 1) }, "top_p"),
    ] {
        let error = worker.failure(Command::Generate { model: TINY.into(), request });
        assert!(
            error.kind == ModelErrorKind::Rejected && error.message.contains(problem),
            "{error}"
        );
    }
    let unprepared = worker.failure(generate(greedy("hi", 1)));
    assert!(unprepared.halts_run() && unprepared.message.contains("models pull"), "{unprepared}");

    writeln!(worker.commands, r#"{{"id": 99, "body": "dance"}}"#).unwrap();
    assert!(matches!(worker.next(99), Event::Failed(_)));
    assert_eq!(worker.generate(TINY, greedy("hi", 1)).usage.unwrap().output_tokens, 1);
}

#[test]
fn two_models_and_more_requests_than_a_batch_are_all_answered() {
    let folder = TempDir::new().unwrap();
    let other = crate::fixtures::tiny_copy();
    std::fs::write(other.path().join("chat_template.jinja"), "{{ messages[0].content }}").unwrap();
    let mut worker = Worker::start(folder.path());
    worker.model(Command::Add { folder: fixture(TINY), name: None });
    worker.model(Command::Add { folder: other.path().into(), name: Some("other".into()) });

    let commands = (0..100).map(|index| Command::Generate {
        model: [TINY, "other"][index % 2].into(),
        request: greedy(&"#".repeat(100 + index / 2 % 5), 6),
    });
    let ids: Vec<u64> = commands.map(|command| worker.send(command)).collect();
    let replies =
        ids.into_iter().map(|id| worker.reply(id)).map(|reply| (reply.content, reply.usage));
    let replies: Vec<_> = replies.collect();
    assert_ne!(replies[0], replies[1]);
    assert!(replies.chunks(10).all(|round| round == &replies[..10]));
}
