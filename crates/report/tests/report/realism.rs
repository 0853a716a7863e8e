//! Simulated turns against real ones, and what is learnt from logs without a model.

use fastrand::Rng;
use rehearsal_core::{Ending, Lapse, Message, Simulation, Trait, Transcript, Typing, count_words};
use rehearsal_report::{
    Language, Realism, Simulated, UserTurns, Yardstick, close_members, habits_of_each, realism,
    request_of, samples,
};

fn messages(turns: &[impl AsRef<str>]) -> Vec<Message> {
    turns.iter().flat_map(|it| [Message::user(it.as_ref()), Message::assistant("Noted.")]).collect()
}

fn user(turns: &[impl AsRef<str>]) -> UserTurns {
    UserTurns::of(&messages(turns))
}

fn played(turns: &[impl AsRef<str>]) -> Transcript {
    let written = (0..turns.len() as u32).map(|turn| 2 * turn).collect();
    Transcript {
        messages: messages(turns),
        ending: Ending::UserDone,
        early_stop: false,
        simulation: Some(Simulation { written, ..Simulation::default() }),
        error: None,
        tool_state: None,
        metadata: Default::default(),
    }
}

fn assess(transcripts: &[Transcript], inputs: usize, yardstick: Yardstick<'_>) -> Realism {
    let read = transcripts.iter().map(|it| (it, inputs)).collect();
    realism(&Simulated { read, total: transcripts.len() as u64, spoiled: 0 }, yardstick)
}

fn against(simulated: &[Vec<String>], real: &[Vec<String>]) -> Realism {
    let transcripts = Vec::from_iter(simulated.iter().map(|turns| played(turns)));
    let users = Vec::from_iter(real.iter().map(|turns| user(turns)));
    assess(&transcripts, 0, Yardstick::Logs { name: "logs", users: &users })
}

/// Conversations of five turns. Each has a word of its own, which only a leak across folds reveals.
fn chats(count: usize, vocabulary: &str, random: &mut Rng) -> Vec<Vec<String>> {
    let vocabulary = Vec::from_iter(vocabulary.split(' '));
    let chat = |_| {
        let own = String::from_iter((0..8).map(|_| random.lowercase()));
        let turn = |_| {
            let words =
                (0..random.usize(1..8)).map(|_| vocabulary[random.usize(..vocabulary.len())]);
            format!("{} {own}", Vec::from_iter(words).join(" "))
        };
        (0..5).map(turn).collect()
    };
    (0..count).map(chat).collect()
}

const ENGLISH: &str = "where is my order can you help the helmet broke want a refund yes ok";
const GERMAN: &str = "wo ist meine bestellung können sie helfen der helm ist kaputt ja danke";

#[test]
fn turns_of_one_source_are_not_told_apart_whatever_the_sides_sizes() {
    let (mut alarms, mut sum) = (0, 0.0);
    for seed in 0..30 {
        let random = &mut Rng::with_seed(seed);
        let found = against(&chats(20, ENGLISH, random), &chats(60, ENGLISH, random));
        let found = found.classifier.unwrap();
        sum += found.auc;
        assert!(found.interval[0] < found.auc && found.auc < found.interval[1]);
        alarms += usize::from(found.interval[0] > 0.5);
    }
    assert!((sum / 30.0 - 0.5).abs() < 0.03 && alarms <= 4, "{sum} {alarms}");
}

#[test]
fn a_word_that_only_the_simulator_uses_gives_it_away() {
    let random = &mut Rng::with_seed(1);
    let mut simulated = chats(30, ENGLISH, random);
    simulated.iter_mut().flatten().for_each(|turn| *turn = format!("kindly {turn}"));
    let report = against(&simulated, &chats(30, ENGLISH, random));
    let found = report.classifier.unwrap();
    assert!(found.interval[0] > 0.95 && found.simulated_words[0] == "kindly", "{found:?}");
    assert!(report.sentence.contains("sorry, 100.0% against 0.0%"), "{}", report.sentence);
}

#[test]
fn turns_that_a_classifier_tells_apart_are_not_called_close_in_all() {
    let random = &mut Rng::with_seed(1);
    let other = "where is our parcel could you check the saddle split need a credit yes fine";
    let sentence = against(&chats(100, other, random), &chats(100, ENGLISH, random)).sentence;
    assert!(sentence.ends_with("in style, but told apart by a classifier."), "{sentence}");
}

#[test]
fn few_or_foreign_logs_give_a_note_and_no_claim() {
    let random = &mut Rng::with_seed(1);
    let simulated = chats(30, ENGLISH, random);
    let notes =
        [(4, ENGLISH, "the logs have 20 in 4"), (30, GERMAN, "Only one side reads as English")];
    for (count, vocabulary, note) in notes {
        let report = against(&simulated, &chats(count, vocabulary, random));
        assert!(report.classifier.is_none() && report.style.iter().all(|it| !it.differs));
        assert!(report.notes.iter().any(|it| it.contains(note)), "{:?}", report.notes);
    }
    let foreign = against(&chats(30, GERMAN, random), &chats(30, GERMAN, random));
    assert!(foreign.classifier.is_some());
    assert_eq!((foreign.style[4].simulated, foreign.lapses[0].count), (None, None));
}

#[test]
fn style_is_that_of_the_written_turns_beside_the_typing_for_their_occasions() {
    let mut transcript =
        played(&["Scripted, and so left out.", "ok", "Thank you very much.", "THE END"]);
    transcript.messages[6].original = Some("where is it".to_owned());
    let lapses = vec![Lapse::RoleSlip, Lapse::Unusable];
    transcript.simulation =
        Some(Simulation { written: vec![2, 4, 6], lapses, ..Default::default() });
    let unpunctuated = [1.0, 0.0, 0.0, 0.5, 0.0];
    let typing = Typing { other_words: vec![1, 8, 8, 20], unpunctuated, ..Typing::usual() };
    let report = assess(&[transcript], 0, Yardstick::Suite(&typing));
    let figures = Vec::from_iter(report.style.iter().map(|it| (it.simulated, it.reference)));
    let two_thirds = Some(2.0 / 3.0);
    assert_eq!(
        figures[..3],
        [(Some(3.0), Some(8.0)), (two_thirds, Some(0.25)), (two_thirds, Some(0.5))]
    );
    assert_eq!(figures[4..], [(Some(1.0 / 3.0), None), (None, None)]);
    let counts = Vec::from_iter(report.lapses.iter().map(|it| (it.count, it.of)));
    assert_eq!(counts, [(Some(1), 3), (Some(0), 3), (Some(0), 3), (Some(0), 1)]);
}

#[test]
fn a_run_without_records_claims_only_its_early_stops() {
    let old = Transcript { simulation: None, early_stop: true, ..played(&["input", "one", "two"]) };
    let report = assess(&[old], 1, Yardstick::BuiltIn);
    assert_eq!((report.turns, report.gave_up), (2, None));
    let rates = Vec::from_iter(report.lapses.iter().map(|it| it.rate));
    assert_eq!(rates, [None, None, None, Some(1.0)]);
}

#[test]
fn samples_are_distinct_untouched_and_as_long_as_turns_are() {
    let users = Vec::from_iter((0..100).map(|n| {
        let (long, endless) = (format!("i wnat the blue helmet, number {n}"), "on ".repeat(40));
        user(&["Hi".to_owned(), format!("ok{n}"), long, format!("[EMAIL_{n}]"), endless])
    }));
    let chosen = samples(&users, 24);
    assert_eq!(chosen, samples(&users, 24));
    assert_eq!(std::collections::HashSet::<&String>::from_iter(&chosen).len(), 24);
    assert_eq!(chosen.iter().filter(|it| it.starts_with("i wnat")).count(), 8);
    assert_eq!(chosen.iter().filter(|it| count_words(it) == 1 && !it.contains('[')).count(), 16);
    assert_eq!(samples(&[user(&["yes", "Yes", "no"])], 24).len(), 2);
}

#[test]
fn habits_that_enough_users_share_become_traits() {
    let mut users = vec![user(&["my order", "ok"]); 5];
    users.extend(vec![user(&["Where has my order gone?", "It was a blue helmet."]); 5]);
    users.push(user(&["I Have A Great Deal To Say About This Order Of Mine"; 2]));
    let traits = Vec::from_iter(habits_of_each(&users).into_iter().map(|it| it.traits()));
    assert_eq!(traits[0], [Trait::Terse, Trait::LowerCase]);
    assert_eq!(traits[5], [Trait::Tidy]);
    assert!(traits[10].is_empty());
}

#[test]
fn a_request_skips_the_greeting_and_a_stray_member_is_not_covered() {
    assert_eq!(request_of(&user(&["Hi", "my  chain\nbroke", "yes"])), "my chain broke");
    let vectors = [[1.0, 0.0, 0.0], [0.8, 0.6, 0.0], [0.0, 0.0, 1.0]].map(Vec::from);
    assert_eq!(close_members(&vectors, &[0, 1, 2]), [0, 1]);
    assert!(
        close_members(&vectors, &[0, 2]).is_empty() && close_members(&vectors, &[0]).is_empty()
    );
}

#[test]
fn scripts_without_spaces_are_not_english() {
    let language = |text: &str| Language::of(&[user(&[text; 3])]);
    assert_eq!(language("注文した自転車がまだ届きません"), Language::Other);
    assert_eq!(language("where is my new bike"), Language::English);
    assert_eq!(language("refund"), Language::Unclear);
}
