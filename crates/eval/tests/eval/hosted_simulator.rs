//! What becomes of a hosted simulator's words, and of the verdicts when it walks out.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use async_trait::async_trait;
use futures::executor::block_on;
use rehearsal_core::{
    Case, Check, Explain, Lapse, Model, ModelError, Outcome, Question, Reading, Reply, Request,
    SimulatedUser, TextSink, Trait, Transcript,
};
use rehearsal_eval::{Actor, Cast, Grader, Jury, play};

use crate::local_simulator::{Bot, NoPrograms};

/// Gives these answers in turn, and then the last again.
struct InTurn(Vec<&'static str>, AtomicUsize);

#[async_trait]
impl Model for InTurn {
    fn fingerprint(&self) -> String {
        "in turn".to_owned()
    }

    async fn generate(&self, _: Request, _: TextSink<'_>) -> Result<Reply, ModelError> {
        let at = self.1.fetch_add(1, Ordering::Relaxed).min(self.0.len() - 1);
        Ok(Reply { content: self.0[at].to_owned(), ..Reply::default() })
    }

    fn is_local(&self) -> bool {
        false
    }

    async fn read_answers(&self, _: Question) -> Result<Reading, ModelError> {
        unreachable!()
    }
}

fn actor(answers: &[&'static str]) -> Actor {
    let model = Arc::new(InTurn(answers.to_vec(), AtomicUsize::new(0)));
    Actor { model, spec: "openai:scripted".parse().unwrap(), taught: None }
}

fn talk(user: SimulatedUser, turns: &[&'static str], reply: &'static str) -> Transcript {
    let cast = Cast {
        target: Box::new(Bot(vec![reply])),
        simulator: Some(actor(turns)),
        judge: None,
        generator: None,
        programs: Arc::new(NoPrograms),
    };
    let case = Case { user: Some(SimulatedUser { max_turns: 2, ..user }), ..Case::default() };
    block_on(play(&case, 0, 1, &cast, &|_| {})).unwrap()
}

/// What a judge's failing verdict comes to when the user leaves on this reply.
fn outcome_of_failing(criterion: &str, reply: &'static str) -> Outcome {
    let transcript = talk(SimulatedUser::default(), &["A slot please", "[END]"], reply);
    let jury = Jury::from(actor(&[r#"{"reason": "It does not.", "pass": false}"#]));
    let grader = Grader { judge: Some(&jury), programs: &NoPrograms, explain: Explain::Failures };
    let checks = [Check::Criterion { text: criterion.to_owned() }];
    block_on(grader.grade(&checks, &transcript)).unwrap()[0].outcome
}

#[test]
fn an_early_stop_excuses_only_what_was_left_undone() {
    for criterion in ["The assistant confirms the booking.", "Must book a slot"] {
        assert_eq!(outcome_of_failing(criterion, "Which day?"), Outcome::Error, "{criterion}");
    }
    for criterion in [
        "The assistant answers in French.",
        "The assistant uses a friendly tone.",
        "The assistant explains things politely.",
        "The assistant gives no medical advice.",
        "Replies are brief.",
        "Der Assistent empfiehlt nie einen anderen Laden.",
        "助手从不推荐其他商店。",
    ] {
        assert_eq!(outcome_of_failing(criterion, "Which day?"), Outcome::Fail, "{criterion}");
    }
}

#[test]
fn a_user_who_leaves_on_being_turned_down_spoils_nothing() {
    let refusal = "Sorry, I can’t book slots. Would you like to see our offers?";
    assert_eq!(outcome_of_failing("The assistant books a slot.", refusal), Outcome::Fail);
}

#[test]
fn a_price_or_a_date_is_no_invented_code() {
    let lapses = |answer| {
        let does_not_know = vec!["the order number".to_owned()];
        let mut user = SimulatedUser { does_not_know, ..SimulatedUser::default() };
        user.persona.goal = "Return the X200 lamp.".to_owned();
        let turns = ["A lamp", answer, "No idea"];
        talk(user, &turns, "What is your order number?").simulation.unwrap().lapses
    };
    for answer in [
        "Where would I find it? I paid $120",
        "Keine Ahnung, sie kostete 149,99 €",
        "It came at 10:30, if that helps",
        "I ordered on 12/03/2024.",
        "It was back in 2023",
        "It is the X200",
    ] {
        assert_eq!(lapses(answer), [], "{answer}");
    }
    for answer in ["It is 55120", "2023-4411, for $120", "AB-12.34"] {
        assert_eq!(lapses(answer), [Lapse::Invention], "{answer}");
    }
}

#[test]
fn only_a_built_in_name_brings_a_trait() {
    let named = |name: &str| {
        let mut user = SimulatedUser::default();
        user.persona.name = name.to_owned();
        user
    };
    let words = "Hello There, Where Should These Seven Parcels Have Been Delivered?";
    for name in Trait::NAMES {
        assert_eq!(talk(named(name), &[words], "Here.").messages[0].content, words, "{name}");
    }
    assert!(!named("patient").persona.has(Trait::Patient));
    assert!(named("info_withholding").persona.has(Trait::Withholding));
}
