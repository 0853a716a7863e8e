//! Hidden states, as the worker gives them.

use rehearsal_core::worker::{Command, Event};
use rehearsal_core::{Inspection, Message, Question, States};

use crate::fixtures::SMALL;
use crate::worker::{Worker, greedy};

fn question(text: &str, answers: &[&str]) -> Question {
    let answers = answers.iter().map(|answer| answer.to_string()).collect();
    Question { messages: vec![Message::user(text)], opening: String::new(), answers }
}

fn inspect(text: &str, answers: &[&str], depths: &[u8], span: (usize, usize)) -> Command {
    let (question, span) = (question(text, answers), Some(span.0..span.1));
    let inspection = Inspection { question, depths: depths.to_vec(), span };
    Command::ReadStates { model: SMALL.into(), inspection }
}

fn states(event: Event) -> States {
    let Event::States(states) = event else { panic!("{event:?}") };
    states
}

#[test]
fn states_are_the_same_however_deep_the_pass_and_whatever_shares_it() {
    // Longer than one pass, so that the span is gathered in pieces.
    let text = &format!("{} Is it long?", "A red fox ran by the river. ".repeat(20));
    let span = (6, text.len() - 12);
    let alone = states(Worker::with(SMALL).call(inspect(text, &[], &[50], span)));
    assert!(alone.reading.probabilities.is_empty() && alone.layers[0].mean.len() == 576);

    let mut worker = Worker::with(SMALL);
    let writing = worker.send(Command::Generate { model: SMALL.into(), request: greedy(text, 8) });
    let shallow = worker.send(inspect(text, &[], &[50], span));
    let deep = worker.send(inspect(text, &["Yes", "No"], &[50, 100], span));
    assert_eq!(states(worker.finish(shallow).1).layers, alone.layers);
    let deep = states(worker.finish(deep).1);
    assert!(deep.layers[0] == alone.layers[0] && deep.layers[1] != alone.layers[0]);
    worker.reply(writing);
}

#[test]
fn a_pass_that_stopped_early_spoils_no_later_answer() {
    let text = "Is Lisbon the capital of Portugal? Answer Yes or No.";
    let answer = |worker: &mut Worker| {
        let question = question(text, &["Yes", "No"]);
        match worker.call(Command::ReadAnswers { model: SMALL.into(), question }) {
            Event::Reading(reading) => reading.probabilities,
            other => panic!("{other:?}"),
        }
    };
    let mut worker = Worker::with(SMALL);
    worker.call(inspect(text, &[], &[30], (0, 9)));
    assert_eq!(answer(&mut worker), answer(&mut Worker::with(SMALL)));
}

#[test]
fn the_mean_is_of_the_span_alone() {
    let mut worker = Worker::with(SMALL);
    let mut layer = |text| states(worker.call(inspect(text, &[], &[50], (0, 9)))).layers.remove(0);
    let (hot, cold, other) =
        (layer("Green tea is hot"), layer("Green tea is cold"), layer("Black tea is hot"));
    assert!(hot.mean == cold.mean && hot.last != cold.last && hot.mean != other.mean);
}

#[test]
fn a_depth_or_span_out_of_range_is_refused() {
    let mut worker = Worker::with(SMALL);
    assert!(worker.failure(inspect("Hi", &[], &[101], (0, 2))).message.contains("1 to 100"));
    assert!(worker.failure(inspect("Hi", &[], &[50], (0, 3))).message.contains("span"));
}
