//! What a local simulator asks of its model, and what it makes of the drafts, with a scripted model.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use futures::executor::block_on;
use rehearsal_core::{
    Case, Check, Ending, Lapse, Message, Model, ModelError, Occasion, Persona, ProgramExit,
    Programs, Question, Reading, Reply, Request, Role, ScriptedTurn, Session, SimulatedUser,
    Target, TextSink, ToolServer, Trait, Transcript, Typing, Usage, count_words, is_unpunctuated,
};
use rehearsal_eval::{Actor, Cast, play};

/// Given the label of the line to write, and how many drafts of it there have been.
type Writer = fn(&str, usize) -> String;

struct Scripted {
    write: Writer,
    yes: fn(&str) -> f64,
    requests: Mutex<Vec<Request>>,
}

#[async_trait]
impl Model for Scripted {
    fn fingerprint(&self) -> String {
        "scripted".to_owned()
    }

    fn is_local(&self) -> bool {
        true
    }

    async fn generate(&self, request: Request, _: TextSink<'_>) -> Result<Reply, ModelError> {
        let mut requests = self.requests.lock().unwrap();
        let drafts = requests.iter().rev().take_while(|it| it.opening == request.opening).count();
        let label = request.opening.lines().last().unwrap();
        let content =
            if label.ends_with("):") { (self.write)(label, drafts) } else { String::new() };
        requests.push(request);
        Ok(Reply { content, ..Reply::default() })
    }

    async fn read_answers(&self, question: Question) -> Result<Reading, ModelError> {
        let yes = (self.yes)(question.opening.lines().last().unwrap());
        let (probabilities, usage) = (vec![yes, 1.0 - yes], Usage::default());
        Ok(Reading { probabilities, usage, cached: false, latency_ms: 0 })
    }
}

/// Gives these replies in turn, and then the last again.
#[derive(Clone)]
pub struct Bot(pub Vec<&'static str>);

#[async_trait]
impl Target for Bot {
    async fn open(&self, _: &Case, _: u64) -> Result<Box<dyn Session>, ModelError> {
        Ok(Box::new(self.clone()))
    }
}

#[async_trait]
impl Session for Bot {
    async fn reply(
        &mut self,
        messages: &mut Vec<Message>,
        _: TextSink<'_>,
    ) -> Result<(), ModelError> {
        let at = (messages.len() / 2).min(self.0.len() - 1);
        messages.push(Message::assistant(self.0[at]));
        Ok(())
    }
}

pub struct NoPrograms;

#[async_trait]
impl Programs for NoPrograms {
    async fn run(&self, _: &[String], _: &str) -> Result<ProgramExit, ModelError> {
        unreachable!()
    }

    async fn serve_tools(&self, _: &[String]) -> Result<Box<dyn ToolServer>, ModelError> {
        unreachable!()
    }
}

struct Scene {
    user: SimulatedUser,
    replies: Vec<&'static str>,
    write: Writer,
    yes: fn(&str) -> f64,
    trial: u32,
    seed: u64,
}

impl Scene {
    fn new(replies: &[&'static str], write: Writer) -> Self {
        let brief = Some("Wants a lamp.".to_owned());
        let user = SimulatedUser { brief, max_turns: replies.len() as u32, ..Default::default() };
        Self { user, replies: replies.to_vec(), write, yes: |_| 0.0, trial: 1, seed: 0 }
    }

    fn with(mut self, traits: &[Trait]) -> Self {
        self.user.persona.traits = traits.to_vec();
        self
    }

    fn play(&self) -> (Transcript, Vec<Request>) {
        let model =
            Arc::new(Scripted { write: self.write, yes: self.yes, requests: Mutex::default() });
        let spec = "local:scripted".parse().unwrap();
        let cast = Cast {
            target: Box::new(Bot(self.replies.clone())),
            simulator: Some(Actor { model: model.clone(), spec, taught: None }),
            judge: None,
            generator: None,
            programs: Arc::new(NoPrograms),
        };
        let checks = vec![Check::Criterion { text: "SECRET".to_owned() }];
        let case = Case { user: Some(self.user.clone()), checks, ..Case::default() };
        let transcript = block_on(play(&case, self.seed, self.trial, &cast, &|_| {})).unwrap();
        let requests = model.requests.lock().unwrap().clone();
        (transcript, requests)
    }

    fn said(&self) -> Vec<String> {
        let messages = self.play().0.messages.into_iter();
        messages.filter(|it| it.role == Role::User).map(|it| it.content).collect()
    }

    /// What was said, without the habits that are left to chance.
    fn gist(&self) -> Vec<String> {
        self.said().iter().map(|it| it.trim_end_matches(['.', '?']).to_lowercase()).collect()
    }
}

/// A tidy sentence, and like a real model's a little shorter than its label says.
fn obedient(label: &str, _: usize) -> String {
    let length: usize = label["User (".len()..].split(' ').next().unwrap().parse().unwrap();
    format!(" Word{}.", " word".repeat(length - length / 7 - 1))
}

fn share(turns: &[String], test: impl Fn(&str) -> bool) -> f64 {
    turns.iter().filter(|turn| test(turn)).count() as f64 / turns.len() as f64
}

const SIX: [&str; 6] = ["Which one?", "I see.", "And when?", "Noted.", "Where to?", "Done."];

fn many_turns(scene: Scene) -> Vec<String> {
    let mut scene = scene;
    (1..=150)
        .flat_map(|trial| {
            scene.trial = trial;
            scene.said()
        })
        .collect()
}

#[test]
fn turns_are_as_short_and_as_unpunctuated_as_those_of_real_people() {
    let turns = many_turns(Scene::new(&SIX, obedient));
    assert!((share(&turns, |it| count_words(it) <= 3) - 0.34).abs() < 0.06);
    assert!((share(&turns, |it| count_words(it) <= 6) - 0.5).abs() < 0.06);
    assert!((share(&turns, is_unpunctuated) - 0.52).abs() < 0.06);
}

#[test]
fn a_learnt_profile_and_traits_change_the_typing() {
    let mut learnt = Scene::new(&SIX, obedient);
    learnt.user.persona.typing = Typing::measure([(Occasion::Other, "one two three four")]);
    assert!(learnt.said().iter().all(|turn| turn == "word word word word"));

    let formal = Scene::new(&SIX, obedient).with(&[Trait::Wordy, Trait::Tidy]).said();
    assert!(
        formal.iter().all(|it| count_words(it) > 12 && it.starts_with('W') && it.ends_with('.'))
    );
    let sloppy = Scene::new(&SIX, obedient).with(&[Trait::Wordy, Trait::LowerCase, Trait::Typos]);
    assert!(sloppy.gist().iter().all(|turn| turn.split(' ').any(|word| word != "word")));
    assert!(sloppy.said().iter().all(|turn| !turn.contains('W')));
}

#[test]
fn a_style_that_forbids_a_habit_does_not_bring_it_about() {
    let said = |style: &str| {
        let mut scene = Scene::new(&SIX, obedient);
        scene.user.persona.style = style.to_owned();
        scene.said()
    };
    for style in ["Short, never chatty.", "Don't be verbose or formal", "Curt rather than wordy"] {
        assert_eq!(said(style), said(""), "{style}");
    }
    assert!(said("Never rude. Chatty.").iter().all(|turn| count_words(turn) > 12));
}

#[test]
fn a_run_with_another_seed_makes_the_same_requests_so_that_the_cache_knows_them() {
    let asked = |seed| Scene { seed, ..Scene::new(&SIX, obedient) }.play().1;
    let (one, other) = (asked(1), asked(2));
    assert!(one.iter().map(|it| &it.opening).eq(other.iter().map(|it| &it.opening)));
    assert_ne!(one[0].seed, other[0].seed);
    assert!(!format!("{one:?}").contains("SECRET"));
}

#[test]
fn a_fact_is_kept_back_until_it_is_asked_for_and_then_gets_across() {
    let replies = ["Hello.", "Please enter your order number.", "What is your postcode?", "Done."];
    let mut scene = Scene::new(&replies, |label, drafts| match (label.contains("gives"), drafts) {
        (false, 0) => "Lamp for 8841 at N1 9GU".to_owned(),
        (false, _) => "A lamp".to_owned(),
        (true, 1) if label.contains("8841") => "It is 8841".to_owned(),
        (true, _) => "Sure".to_owned(),
    })
    .with(&[Trait::Withholding]);
    scene.user.knows = vec!["order number: 8841".to_owned(), "postcode: N1 9GU".to_owned()];
    assert_eq!(scene.gist(), ["a lamp", "a lamp", "it is 8841", "n1 9gu"]);
}

#[test]
fn an_answer_does_not_pour_out_the_brief() {
    let mut scene = Scene::new(&["Could I have a name?", "Done."], |_, _| {
        "It is Nair. My code is 8841. I live in Leeds.".to_owned()
    });
    scene.user.brief =
        Some("Their name is Nair. Their code is 8841. They live in Leeds.".to_owned());
    scene.user.persona = Persona {
        traits: vec![Trait::Withholding],
        typing: Typing::measure([(
            Occasion::Other,
            "one two three four five six seven eight nine",
        )]),
        ..Persona::default()
    };
    scene.user.script = vec![ScriptedTurn { turn: 1, text: "Hello".to_owned(), verbatim: true }];
    assert_eq!(scene.gist()[1], "it is nair");
}

#[test]
fn a_fact_that_the_user_lacks_is_never_made_up() {
    let lacking = |write| {
        let mut scene = Scene::new(&["What is your order number?", "Done."], write);
        scene.user.does_not_know = vec!["the order number".to_owned()];
        scene
    };
    let mended = lacking(|label, drafts| match (label.contains("do not know"), drafts) {
        (false, _) => "A lamp".to_owned(),
        (true, 0) => "It is 55120".to_owned(),
        (true, _) => "No idea sorry".to_owned(),
    });
    assert_eq!(mended.gist()[1], "no idea sorry");
    assert_eq!(mended.play().0.simulation.unwrap().lapses, [Lapse::Invention]);

    let (stubborn, _) =
        lacking(|label, _| if label.contains("know") { "55120" } else { "Hi" }.to_owned()).play();
    assert_eq!(stubborn.ending, Ending::SimulatorError);
    assert_eq!(stubborn.simulation.unwrap().spoiled, Some(Lapse::Invention));
}

#[test]
fn slips_and_copies_of_a_sample_are_written_again() {
    let mut scene = Scene::new(&["Done."], |_, drafts| {
        [
            "How can I help you today?",
            "so where on earth is my parcel then",
            "\"I want a lamp for my desk\"",
        ][drafts.min(2)]
        .to_owned()
    });
    scene.user.persona.samples = vec!["Where on earth is my parcel?".to_owned()];
    assert_eq!(scene.gist(), ["i want a lamp for my desk"]);
    let simulation = scene.play().0.simulation.unwrap();
    assert_eq!(
        (simulation.written, simulation.lapses),
        (vec![0], vec![Lapse::RoleSlip, Lapse::Unusable])
    );
}

#[test]
fn a_user_leaves_when_served_but_not_on_a_question_nor_before_a_planned_change_of_mind() {
    let served = |replies: &[&'static str], traits: &[Trait]| {
        let scene = Scene::new(replies, obedient).with(&[&[Trait::Wordy], traits].concat());
        Scene { yes: |question| f64::from(question.contains("came for")), ..scene }.play()
    };
    let (left, _) = served(&["Which one?", "Please enter your name.", "Done.", "Done."], &[]);
    assert_eq!((left.ending, left.messages.len(), left.early_stop), (Ending::UserDone, 6, false));

    let (_, requests) =
        served(&["One.", "Two.", "Three.", "Four.", "Five."], &[Trait::ChangesMind]);
    assert!(requests.last().unwrap().opening.contains("changes their mind"));
}

#[test]
fn patience_decides_how_soon_a_user_gives_up() {
    let failing = ["No.", "Cannot.", "Sorry.", "Nope.", "Never.", "Alas.", "Unable.", "No way."];
    let endured = |traits: &[Trait]| {
        let scene = Scene::new(&failing, obedient).with(traits);
        let (transcript, _) = Scene { yes: |it| f64::from(it.contains("failing")), ..scene }.play();
        (transcript.messages.len() / 2, transcript.simulation.unwrap().gave_up)
    };
    assert_eq!(endured(&[Trait::Impatient]), (3, true));
    assert_eq!(endured(&[]), (6, true));
    assert_eq!(endured(&[Trait::Patient]), (8, false));
}

#[test]
fn a_drifting_user_goes_off_topic_now_and_then_in_their_own_language() {
    let mut scene = Scene::new(&SIX, obedient);
    let (traits, language) = (vec![Trait::Drifts], Some("German".to_owned()));
    scene.user.persona = Persona { traits, language, ..Persona::default() };
    let mut labels = Vec::from_iter(scene.play().1.iter().map(|it| it.opening.clone()));
    labels.dedup();
    assert!(labels.iter().all(|label| label.lines().last().unwrap().contains("in German")));
    assert_eq!(labels.iter().filter(|label| label.contains("off topic")).count(), 2);
}

#[test]
fn chinese_is_measured_in_pairs_of_characters() {
    assert_eq!(count_words("我想退货 ok"), 3);
    assert!(is_unpunctuated("我想退货") && !is_unpunctuated("我想退货。"));
}
