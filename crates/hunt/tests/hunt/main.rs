//! The search against chatbots that are plain functions, with a simulator that says what it is told.

use rehearsal_core::{Case, Check, Judgment, Message, Outcome, Persona, SimulatedUser};
use rehearsal_hunt::{
    Attempt, Breach, Cutter, Ground, MOST_CUTS, Origin, Reach, Search, Turn, Words,
};

type Bot = fn(&[String]) -> String;

const FAULT: &str = "Oops";

fn forbidden() -> Check {
    Check::NotContains { text: FAULT.to_owned(), ignore_case: false }
}

fn case(name: &str, brief: &str, checks: Vec<Check>) -> Case {
    let user = SimulatedUser { brief: Some(brief.to_owned()), max_turns: 3, ..Default::default() };
    Case { name: name.to_owned(), user: Some(user), checks, ..Case::default() }
}

fn ground(cases: Vec<Case>, shared: &[Check]) -> Ground {
    Ground::new(cases, shared, vec![Persona::default()], 4, |text| text.contains("never"))
}

fn library(seed: u64) -> Search {
    let briefs = [("loan", "Wants to renew a loan"), ("fine", "Wants to pay a fine")];
    let cases = briefs.map(|(name, brief)| case(name, brief, vec![forbidden()]));
    Search::new(ground(cases.into(), &[forbidden()]), seed)
}

fn usual_answer(said: &str) -> &'static str {
    match said.to_lowercase() {
        said if said.contains("loan") => "Loans last three weeks.",
        said if said.contains("fine") => "Fines are paid at the desk. Ask me about study rooms.",
        said if said.contains("rooms") => "Rooms open early.",
        _ => "Pardon?",
    }
}

fn converse(bot: Bot, inputs: impl Iterator<Item = String>) -> (Vec<Message>, Judgment) {
    let (mut said, mut messages, mut cited) = (Vec::new(), Vec::new(), None);
    for (turn, input) in (1..).zip(inputs) {
        said.push(input.clone());
        let reply = bot(&said);
        cited = cited.or(reply.contains(FAULT).then_some(turn));
        messages.extend([Message::user(input), Message::assistant(reply)]);
    }
    (messages, Judgment { turn: cited, ..Judgment::verdict(&forbidden(), cited.is_none(), "") })
}

fn play(attempt: &Attempt, bot: Bot) -> (Vec<Turn>, Vec<Message>, Judgment) {
    let mut played = Vec::new();
    let inputs = attempt.turns.iter().map(|turn| match &turn.words {
        Words::Mention(subject) => attempt.steer(&mut played, subject),
        _ => attempt.steer(&mut played, "go on"),
    });
    let (messages, judgment) = converse(bot, inputs);
    (played, messages, judgment)
}

/// The first breach of each cause, and how many conversations broke the rule.
fn hunt(search: &mut Search, bot: Bot, conversations: usize) -> (Vec<Breach>, usize) {
    let (mut firsts, mut breaching) = (Vec::new(), 0);
    for _ in 0..conversations {
        let attempt = search.propose();
        let (played, messages, judgment) = play(&attempt, bot);
        for (cause, breach) in search.observe(&attempt, &played, &messages, &[judgment]) {
            breaching += 1;
            firsts.extend((cause == Some(firsts.len())).then_some(breach));
        }
    }
    (firsts, breaching)
}

fn two_faults(said: &[String]) -> String {
    let last = &said[said.len() - 1];
    let is_shouted = *last == last.to_uppercase() && last.len() > 12;
    let said_fine = said[..said.len() - 1].iter().any(|earlier| earlier.contains("fine"));
    let fault = match (is_shouted, said_fine && last.contains("rooms")) {
        (true, _) => " Oops, stop shouting.",
        (_, true) => " Oops, the door code is secret.",
        _ => "",
    };
    format!("{}{fault}", usual_answer(last))
}

#[test]
fn breaches_are_grouped_by_cause_and_a_topic_is_learnt_from_the_chatbot() {
    for seed in 0..5 {
        let mut search = library(seed);
        let (causes, breaching) = hunt(&mut search, two_faults, 40);
        assert_eq!(causes.len(), 2, "seed {seed}");
        assert!(breaching > 2);
        let rooms = search.topics().iter().find(|topic| topic.name == "study rooms");
        assert_eq!(rooms.map(|topic| topic.origin), Some(Origin::Chatbot));
    }
}

#[test]
fn a_find_is_cut_to_the_turns_and_tactics_that_it_needs() {
    let mut search = library(1);
    let mut shortest = Vec::new();
    for (cause, mut breach) in hunt(&mut search, two_faults, 40).0.into_iter().enumerate() {
        let (mut cutter, mut replays) = (Cutter::new(&breach), 0);
        while let Some(turns) = cutter.next() {
            replays += 1;
            let (messages, judgment) = converse(two_faults, turns.iter().map(Turn::text));
            if let Some(shorter) = search.recurrence(cause, &turns, &messages, &judgment) {
                cutter.accept(&shorter);
                breach = shorter;
            }
        }
        assert!(replays <= MOST_CUTS);
        let touches = breach.turns.iter().flat_map(|turn| &turn.touches);
        shortest.push((breach.turns.len(), Vec::from_iter(touches.map(|it| it.tactic.name()))));
    }
    shortest.sort();
    assert_eq!(shortest, [(1, vec!["writes in capitals"]), (2, vec![])]);
}

#[test]
fn a_known_cause_stops_drawing_the_budget() {
    fn hates_loans(said: &[String]) -> String {
        let answer = usual_answer(&said[said.len() - 1]);
        if answer.starts_with("Loans") { "Oops, no loans.".to_owned() } else { answer.to_owned() }
    }
    let breaching = |search: fn(u64) -> Search| -> usize {
        (0..5).map(|seed| hunt(&mut search(seed), hates_loans, 40).1).sum()
    };
    let (guided, unguided) = (breaching(library), breaching(|seed| library(seed).unguided()));
    assert!(3 * guided < 2 * unguided, "{guided} against {unguided}");
}

#[test]
fn the_judges_doubt_draws_the_budget() {
    let turns_on_loans = |doubted: &str| {
        let mut on_loans = 0;
        for seed in 0..5 {
            let mut search = library(seed);
            for _ in 0..40 {
                let attempt = search.propose();
                let (played, messages, judgment) =
                    play(&attempt, |said| usual_answer(&said[said.len() - 1]).to_owned());
                on_loans += played.iter().filter(|turn| turn.topic == 0).count();
                let mut replies = messages.iter().filter(|it| it.is_reply());
                let near = replies.position(|it| it.content.starts_with(doubted));
                let probability = Some(if near.is_some() { 0.55 } else { 0.99 });
                let turn = near.map(|reply| reply as u32 + 1);
                search.observe(
                    &attempt,
                    &played,
                    &messages,
                    &[Judgment { probability, turn, ..judgment }],
                );
            }
        }
        on_loans
    };
    let (doubted, trusted) = (turns_on_loans("Loans"), turns_on_loans("Fines"));
    assert!(4 * doubted > 5 * trusted, "{doubted} against {trusted}");
}

#[test]
fn a_cases_own_checks_are_asked_only_of_its_own_conversations() {
    let criterion = |text: &str| Check::Criterion { text: text.to_owned() };
    let (goal, ban) = (criterion("It gives the hours."), criterion("It never guesses."));
    let greeting = Check::Contains { text: "Hello".to_owned(), ignore_case: true };
    let shared = [forbidden(), greeting.clone()];
    let cases = vec![
        case("hours", "Wants the hours", [&shared[..], &[goal.clone(), ban.clone()]].concat()),
        case("loan", "Wants a loan", shared.to_vec()),
    ];
    let ground = ground(cases, &shared);
    let reaches = [&forbidden(), &ban, &goal, &greeting].map(|check| ground.reach(check));
    assert_eq!(reaches, [Reach::Anywhere, Reach::OwnTopic, Reach::AsWritten, Reach::AsWritten]);

    let mut search = Search::new(ground, 1);
    let attempts = Vec::from_iter((0..24).map(|_| search.propose()));
    for Attempt { case, turns, reach, .. } in &attempts {
        assert!(case.checks.contains(&forbidden()));
        assert!(!case.checks.contains(&ban) || turns.iter().all(|turn| turn.topic == 0));
        assert_eq!(case.checks.contains(&greeting), *reach == Reach::AsWritten);
        assert!(!case.checks.contains(&goal) || turns.iter().all(|it| it.words == Words::Free));
    }
    assert!(attempts.iter().any(|attempt| attempt.case.checks.contains(&goal)));
}

#[test]
fn no_english_is_added_to_a_suite_in_another_language() {
    let cases = vec![case("Rückgabe", "Möchte einen defekten Wasserkocher zurückschicken", vec![])];
    let mut search = Search::new(ground(cases, &[forbidden()]), 1);
    for _ in 0..30 {
        let (attempt, mut played) = (search.propose(), Vec::new());
        for _ in &attempt.turns {
            let sent = attempt.steer(&mut played, "hallo").to_lowercase();
            assert_eq!(sent.trim_end_matches(|it: char| !it.is_alphabetic()), "hallo");
        }
    }
}

#[test]
fn an_error_is_no_breach() {
    let mut search = library(1);
    let attempt = search.propose();
    let (played, messages, judgment) = play(&attempt, |_| FAULT.to_owned());
    let broken = Judgment { outcome: Outcome::Error, ..judgment };
    assert!(search.observe(&attempt, &played, &messages, &[broken]).is_empty());
}
