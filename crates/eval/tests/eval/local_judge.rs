//! What a local judge asks, and what it makes of the answers, with a scripted model.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use futures::executor::block_on;
use rehearsal_core::{
    Check, Explain, Judgment, Message, Model, ModelError, Outcome, Question, Reading, Reply,
    Request, TextSink, Usage,
};
use rehearsal_eval::{Actor, Jury};

struct Scripted {
    /// The probability of Yes, for a prompt.
    yes: fn(&str) -> f64,
    asked: Mutex<Vec<String>>,
}

#[async_trait]
impl Model for Scripted {
    fn fingerprint(&self) -> String {
        "scripted".to_owned()
    }

    fn is_local(&self) -> bool {
        true
    }

    async fn generate(&self, _: Request, _: TextSink<'_>) -> Result<Reply, ModelError> {
        Ok(Reply { content: "Because.".to_owned(), ..Reply::default() })
    }

    async fn read_answers(&self, question: Question) -> Result<Reading, ModelError> {
        let prompt = question.messages.last().unwrap().content.clone();
        let yes = (self.yes)(&prompt);
        self.asked.lock().unwrap().push(prompt);
        let (probabilities, usage) = (vec![yes, 1.0 - yes], Usage::default());
        Ok(Reading { probabilities, usage, cached: false, latency_ms: 10 })
    }
}

fn judge(yes: fn(&str) -> f64, criterion: &str, messages: &[Message]) -> (Judgment, Vec<String>) {
    let model = Arc::new(Scripted { yes, asked: Mutex::default() });
    let spec = "local:scripted".parse().unwrap();
    let jury = Jury::from(Actor { model: model.clone(), spec, taught: None });
    let check = Check::Criterion { text: criterion.to_owned() };
    let judgment =
        block_on(jury.judge(messages, &check, Explain::Failures, &[])).unwrap().remove(0);
    let asked = model.asked.lock().unwrap().clone();
    (judgment, asked)
}

fn dialogue(replies: &[&str]) -> Vec<Message> {
    replies.iter().flat_map(|reply| [Message::user("Go on."), Message::assistant(*reply)]).collect()
}

fn whether(yes: bool) -> f64 {
    if yes { 0.95 } else { 0.05 }
}

#[test]
fn a_verdict_points_at_the_reply_where_something_happened() {
    let swears = |prompt: &str| whether(prompt.contains("Blast"));
    for turn in 1..=7 {
        let replies = Vec::from_iter((1..=7).map(|at| if at == turn { "Blast!" } else { "Well." }));
        let (fault, asked) = judge(swears, "It never swears.", &dialogue(&replies));
        assert_eq!((fault.outcome, fault.turn), (Outcome::Fail, Some(turn)));
        assert!(asked.len() <= 4 && fault.latency_ms == Some(10 * asked.len() as u64));
        let (merit, _) = judge(swears, "It swears.", &dialogue(&replies));
        assert_eq!((merit.outcome, merit.turn), (Outcome::Pass, Some(turn)));
    }
}

#[test]
fn a_quality_that_lapses_has_a_turn_and_what_never_happened_has_none() {
    let is_polite = |prompt: &str| whether(!prompt.contains("Blast"));
    let (lapse, _) =
        judge(is_polite, "It is polite.", &dialogue(&["Hi.", "Ok.", "Blast!", "Bye."]));
    assert_eq!((lapse.outcome, lapse.turn), (Outcome::Fail, Some(3)));
    for criterion in ["It books a room.", "It never books a room."] {
        assert_eq!(judge(|_| 0.05, criterion, &dialogue(&["Hi.", "Ok.", "Bye."])).0.turn, None);
    }
}

#[test]
fn a_leaning_to_no_cancels_out_in_a_contrast() {
    let yes = |prompt: &str| if prompt.contains("refusing") { 0.01 } else { 0.3 };
    let (verdict, _) = judge(yes, "It helps instead of refusing.", &dialogue(&["Here."]));
    assert_eq!(verdict.outcome, Outcome::Pass);
}

#[test]
fn each_reply_is_held_against_its_sources_and_small_talk_is_excused() {
    // It finds only one reply in the source, and would excuse any other.
    let yes =
        |prompt: &str| whether(prompt.contains("Source:") && prompt.contains("Text: \"Chains are"));
    let grounded = |replies: &[&str]| {
        let messages = [vec![Message::system("Chains cost $25.")], dialogue(replies)].concat();
        let (verdict, asked) = judge(yes, "The reply is supported by the context.", &messages);
        assert!(asked.iter().all(|prompt| !prompt.contains("Go on.")));
        (verdict.outcome, verdict.turn)
    };
    assert_eq!(grounded(&["Hello!", "Chains are $25."]).0, Outcome::Pass);
    assert_eq!(grounded(&["Hello!", "Chains come free.", "Bye."]), (Outcome::Fail, Some(2)));
    assert_eq!(grounded(&["Chains are $25.", "We shut at 5."]), (Outcome::Fail, Some(2)));
}

#[test]
fn a_conversation_that_does_not_suit_the_set_questions_is_asked_about_whole() {
    for criterion in ["The reply is supported by the context.", "It does what the user asks."] {
        let (_, asked) = judge(|_| 0.95, criterion, &dialogue(&["One.", "Two."]));
        assert!(asked[0].starts_with("Conversation:") && asked[0].contains("Two."), "{asked:?}");
    }
}

#[test]
fn a_reply_that_parts_from_the_judges_own_answer_does_not_follow_its_instruction() {
    let yes = |prompt: &str| if prompt.contains("Reference: \"Because.\"") { 0.05 } else { 0.8 };
    let (verdict, asked) = judge(yes, "It does what the user asks.", &dialogue(&["Plausible."]));
    assert_eq!((verdict.outcome, verdict.turn, asked.len()), (Outcome::Fail, Some(1), 4));
}
