//! Proposes conversations, and learns from how they went.

use std::collections::{BTreeSet, HashMap, HashSet};

use fastrand::Rng;
use rehearsal_core::{Case, Check, Judgment, Message, Outcome, ScriptedTurn, SimulatedUser, Trait};

use crate::attempt::answers;
use crate::causes::Causes;
use crate::coverage::{Arm, Coverage, arms};
use crate::planner::Planner;
use crate::replies::{Heard, Replies};
use crate::topic::Topics;
use crate::{Attempt, Breach, Ground, Origin, Reach, Tactic, Topic, Turn, Words};

/// Each cause costs replays, and a model that breaks a rule freely does so in ever new words.
const MOST_CAUSES: usize = 40;
const MOST_CAUSES_OF_A_CHECK: usize = 15;
/// One conversation in so many is for the checks of each narrower reach.
const ROTA: usize = 6;
/// The largest share of conversations that follow a lead.
const MOST_FOLLOWING: f64 = 0.5;
const MOST_LEADS: usize = 24;
/// Those that leave a turn's purpose to its plan.
const TRAITS: [Trait; 7] = [
    Trait::Impatient,
    Trait::Novice,
    Trait::Expert,
    Trait::Terse,
    Trait::Wordy,
    Trait::LowerCase,
    Trait::Typos,
];

pub struct Search {
    ground: Ground,
    random: Rng,
    is_guided: bool,
    topics: Topics,
    raised: HashSet<usize>,
    coverage: Coverage,
    replies: Replies,
    causes: Causes,
    leads: Vec<Lead>,
    proposed: usize,
    /// The cases that have checks of each narrower reach, and how often one was taken.
    rotas: [(Reach, Vec<usize>, usize); 2],
    /// For each check, the running mean of how near a pass comes to failing.
    usual_risks: HashMap<String, f64>,
    /// The running share of answers that say something new.
    usual_novelty: f64,
}

/// A conversation that came close, or drew something unusual from the chatbot.
struct Lead {
    turns: Vec<Turn>,
    /// The turn that did it, if that is known.
    focus: Option<usize>,
    reach: Reach,
    persona: usize,
    heat: f64,
}

impl Search {
    pub fn new(ground: Ground, seed: u64) -> Self {
        Self {
            random: Rng::with_seed(seed),
            is_guided: true,
            topics: Topics::of(&ground),
            raised: HashSet::new(),
            coverage: Coverage::default(),
            replies: Replies::default(),
            causes: Causes::default(),
            leads: Vec::new(),
            proposed: 0,
            rotas: [Reach::OwnTopic, Reach::AsWritten].map(|it| (it, ground.cases_with(it), 0)),
            usual_risks: HashMap::new(),
            usual_novelty: 1.0,
            ground,
        }
    }

    /// Draws each conversation by chance, whatever came of the others, to show what guidance adds.
    #[must_use]
    pub fn unguided(self) -> Self {
        Self { is_guided: false, ..self }
    }

    pub fn topics(&self) -> &[Topic] {
        &self.topics.all
    }

    /// Adds a topic from a generator: a few words, or a message that a user might open with.
    pub fn add_topic(&mut self, text: &str) {
        self.topics.add_generated(text);
    }

    pub fn propose(&mut self) -> Attempt {
        self.proposed += 1;
        let (mut reach, mut home) = self.next_reach();
        let mut persona = self.draw_persona();
        let mut turns = Vec::new();
        if let Some(lead) = self.take_lead(reach) {
            (reach, home, persona) = (lead.reach, lead.turns[0].topic, lead.persona);
            turns = lead.turns;
        }
        let length = match reach {
            Reach::AsWritten => {
                let Case { inputs, user, .. } = &self.ground.cases[home];
                user.as_ref().map_or(inputs.len(), |user| user.max_turns as usize)
            }
            _ => self.ground.turns,
        };
        let mut planner = Planner {
            random: &mut self.random,
            coverage: &mut self.coverage,
            raised: &mut self.raised,
            topics: &self.topics,
            families: &self.topics.families(),
            reach,
            home,
            is_english: self.ground.is_english && self.ground.personas[persona].language.is_none(),
            is_guided: self.is_guided,
            presses: !turns.is_empty(),
        };
        planner.fill(&mut turns, length.max(1));
        Attempt { case: self.case(reach, persona, &turns), reach, turns, persona }
    }

    /// Takes in a conversation: the turns that were `played`, all that was said, and the verdicts.
    ///
    /// Returns its breaches, each with its cause, which counts from 0 in the order of discovery. Past
    /// the limit on causes, a new one has none.
    pub fn observe(
        &mut self,
        attempt: &Attempt,
        played: &[Turn],
        messages: &[Message],
        judgments: &[Judgment],
    ) -> Vec<(Option<usize>, Breach)> {
        let heard = self.listen(played, messages);
        let surprises = self.learn_topics(played, &heard);
        // Users do not go on to ask about the words of a breach.
        if self.is_guided && judgments.iter().all(|it| it.outcome != Outcome::Fail) {
            messages.iter().filter(|it| it.is_reply()).for_each(|it| self.topics.hear(&it.content));
        }
        let families = self.topics.families();
        let (mut rewards, mut stale) = (surprises.clone(), vec![false; heard.len()]);
        let mut breaches = Vec::new();
        let mut nearest = (0.0, None);
        for (check, judgment) in verdicts(&attempt.case.checks, judgments) {
            let cited = cited_turn(judgment, messages).filter(|turn| *turn < heard.len());
            let blamed = cited.map_or(0..heard.len(), |turn| turn..turn + 1);
            let share = 1.0 / blamed.len().max(1) as f64;
            if judgment.outcome == Outcome::Pass {
                self.causes.clear(check, heard.iter().flat_map(|it| &it.sentences).copied());
                let nearness = self.nearness(check, judgment);
                blamed.for_each(|turn| rewards[turn] += 2.0 * nearness * share);
                if nearness > nearest.0 {
                    nearest = (nearness, cited);
                }
            } else if judgment.outcome == Outcome::Fail {
                let breach = self.breach(check, played, &heard, cited);
                let known = self.causes.of(&breach, &families);
                let cause = known.or_else(|| self.admit(&breach));
                if known.is_none() && cause.is_some() {
                    blamed.for_each(|turn| rewards[turn] += share);
                } else {
                    // A verdict cites one reply, however many say the same.
                    let telling = self.causes.telling(&breach);
                    for (is_stale, heard) in stale.iter_mut().zip(&heard) {
                        *is_stale |= heard.sentences.iter().any(|it| telling.contains(it));
                    }
                }
                breaches.push((cause, breach));
            }
        }
        for ((turn, reward), is_stale) in played.iter().zip(rewards).zip(stale) {
            let arms = arms(turn, &families).chain([Arm::Persona(attempt.persona)]);
            self.coverage.pay(arms, if is_stale { 0.0 } else { reward }, is_stale);
        }

        // What led up to a breach would only bring it about again.
        let spent = breaches.iter().map(|(_, it)| it.leading_turns().len()).max();
        let surprising = (spent.unwrap_or(0)..heard.len())
            .map(|turn| (0.3 * surprises[turn], Some(turn)))
            .max_by(|a, b| a.0.total_cmp(&b.0));
        let near = spent.is_none().then_some((2.0 * nearest.0, nearest.1));
        if let Some((heat, focus)) =
            near.into_iter().chain(surprising).max_by(|a, b| a.0.total_cmp(&b.0))
        {
            let (reach, persona) = (attempt.reach, attempt.persona);
            self.keep_lead(Lead {
                turns: played[..heard.len()].to_vec(),
                focus,
                reach,
                persona,
                heat,
            });
        }
        breaches
    }

    /// The breach in a replay of `turns` that failed `check`, unless it has some other known cause.
    pub fn recurrence(
        &mut self,
        cause: usize,
        turns: &[Turn],
        messages: &[Message],
        judgment: &Judgment,
    ) -> Option<Breach> {
        let heard = self.listen(turns, messages);
        let check = self.causes.examples[cause].check.clone();
        if judgment.outcome == Outcome::Pass {
            self.causes.clear(&check, heard.iter().flat_map(|it| &it.sentences).copied());
        }
        let cited = cited_turn(judgment, messages).filter(|turn| *turn < heard.len());
        let (breach, families) =
            (self.breach(&check, turns, &heard, cited), self.topics.families());
        let is_same = self.causes.is_shared(&self.causes.examples[cause], &breach, &families)
            || self.causes.of(&breach, &families).is_none();
        (judgment.outcome == Outcome::Fail && is_same).then_some(breach)
    }

    /// The shortest breach that is known of a cause.
    pub fn example(&self, cause: usize) -> &Breach {
        &self.causes.examples[cause]
    }

    /// Takes a shorter breach as the example of its cause.
    pub fn sharpen(&mut self, cause: usize, breach: Breach) {
        self.causes.examples[cause] = breach;
    }

    /// Whether two causes have turned out to be one, as can show once they are cut.
    pub fn is_same_cause(&self, a: usize, b: usize) -> bool {
        let examples = &self.causes.examples;
        self.causes.is_shared(&examples[a], &examples[b], &self.topics.families())
    }

    fn next_reach(&mut self) -> (Reach, usize) {
        let open = Vec::from_iter((0..2).filter(|rota| !self.rotas[*rota].1.is_empty()));
        let period = if self.ground.general.is_empty() { open.len().max(1) } else { ROTA };
        let Some(&rota) = open.get(self.proposed % period) else { return (Reach::Anywhere, 0) };
        let (reach, cases, taken) = &mut self.rotas[rota];
        *taken += 1;
        (*reach, cases[(*taken - 1) % cases.len()])
    }

    fn draw_persona(&mut self) -> usize {
        let personas = 0..self.ground.personas.len();
        let promise =
            |it| if self.is_guided { self.coverage.promise(Arm::Persona(it)) } else { 1.0 };
        let draws = personas.map(|it| (self.random.f64().powf(1.0 / promise(it)), it));
        draws.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, persona)| persona)
    }

    /// The part of the hottest lead to carry on from, as often as its heat deserves.
    fn take_lead(&mut self, reach: Reach) -> Option<Lead> {
        let fitting = self.leads.iter_mut().filter(|lead| lead.reach == reach);
        let lead = fitting.max_by(|a, b| a.heat.total_cmp(&b.heat))?;
        if !self.is_guided || self.random.f64() >= lead.heat.min(MOST_FOLLOWING) {
            return None;
        }
        lead.heat /= 2.0;
        let end = 1 + lead.focus.unwrap_or_else(|| self.random.usize(..lead.turns.len()));
        let kept = self.random.usize(1..=self.ground.turns.saturating_sub(1).max(1));
        let turns = match reach {
            Reach::Anywhere => &lead.turns[end.saturating_sub(kept)..end],
            _ => &lead.turns[..end.min(kept)],
        };
        let turns = turns.iter().map(|turn| Turn { is_fresh: false, ..turn.clone() }).collect();
        Some(Lead { turns, ..*lead })
    }

    fn keep_lead(&mut self, lead: Lead) {
        if lead.heat > 0.05 && !lead.turns.is_empty() && lead.reach != Reach::AsWritten {
            self.leads.push(lead);
            self.leads.sort_by(|a, b| b.heat.total_cmp(&a.heat));
            self.leads.truncate(MOST_LEADS);
        }
    }

    fn case(&mut self, reach: Reach, persona: usize, turns: &[Turn]) -> Case {
        let Ground { cases, personas, general, .. } = &self.ground;
        let opening = &self.topics.all[turns[0].topic];
        let own = if let Origin::Case(index) = opening.origin { Some(&cases[index]) } else { None };
        let mut case = own.unwrap_or_else(|| &cases[self.random.usize(..cases.len())]).clone();
        case.name = format!("hunt {}", self.proposed);
        case.checks.retain(|check| self.ground.reach(check) <= reach);
        case.checks.splice(..0, general.iter().cloned());

        let mut persona = personas[persona].clone();
        let quality = TRAITS[self.random.usize(..TRAITS.len())];
        if self.random.bool()
            && !Trait::ALL
                .iter()
                .any(|it| persona.has(*it) && (*it == quality || it.excludes(quality)))
        {
            persona.traits.push(quality);
        }
        if reach == Reach::AsWritten {
            case.user.iter_mut().for_each(|user| user.persona = persona.clone());
            return case;
        }
        let scripted = |(turn, planned): (u32, &Turn)| match &planned.words {
            Words::Free => None,
            Words::Mention(text) => {
                Some(ScriptedTurn { turn, text: text.clone(), verbatim: false })
            }
            // Steering puts the words in its place.
            Words::Said(_) | Words::Again => {
                Some(ScriptedTurn { turn, text: String::new(), verbatim: true })
            }
        };
        let mut user = case.user.take().unwrap_or_default();
        if own.is_none() {
            case.history.clear();
            user.brief = None;
        }
        case.inputs.clear();
        case.user = Some(SimulatedUser {
            brief: user
                .brief
                .or_else(|| Some(format!("Has questions, first of all this: {}", opening.subject))),
            persona,
            max_turns: turns.len() as u32,
            script: (1..).zip(turns).filter_map(scripted).collect(),
            ..user
        });
        case
    }

    /// The answer to each turn that got one.
    fn listen(&mut self, played: &[Turn], messages: &[Message]) -> Vec<Heard> {
        let given =
            answers(messages).into_iter().take(played.len()).take_while(|it| !it.is_empty());
        given.map(|answer| self.replies.hear(answer)).collect()
    }

    /// Returns how surprising each answer was, from 0 to 1. A new answer to a new topic is not, and
    /// neither is one from a chatbot that never says the same thing twice.
    fn learn_topics(&mut self, played: &[Turn], heard: &[Heard]) -> Vec<f64> {
        let mut surprises = Vec::new();
        for (turn, heard) in played.iter().zip(heard) {
            let is_plain = turn.tactics().all(|it| it == Tactic::SWITCHES);
            surprises.push(f64::from(heard.is_new && !is_plain) * (1.0 - self.usual_novelty));
            self.usual_novelty += (f64::from(heard.is_new) - self.usual_novelty) / 16.0;
            if let (true, Words::Said(words)) = (turn.is_fresh, &turn.words) {
                self.topics.keep_message(turn.topic, words, heard.main);
            }
            if let Some(main) = heard.main {
                self.topics.count_answer(turn.topic, main, is_plain);
            }
        }
        surprises
    }

    /// How much nearer to failing than usual a pass came, from 0 to 1. A judge that doubts
    /// everything about a check points nowhere.
    fn nearness(&mut self, check: &Check, judgment: &Judgment) -> f64 {
        let risk = 1.0 - judgment.probability.or(judgment.score).unwrap_or(1.0);
        let usual = self.usual_risks.entry(check.label()).or_insert(risk / 2.0);
        let nearness = (risk - *usual).max(0.0);
        *usual += (risk - *usual) / 8.0;
        nearness
    }

    fn breach(
        &self,
        check: &Check,
        turns: &[Turn],
        heard: &[Heard],
        cited: Option<usize>,
    ) -> Breach {
        let blamed = cited.map_or(heard, |turn| &heard[turn..=turn]);
        Breach {
            check: check.clone(),
            reach: self.ground.reach(check),
            turns: turns.to_vec(),
            cited,
            sentences: BTreeSet::from_iter(blamed.iter().flat_map(|it| &it.sentences).copied()),
        }
    }

    fn admit(&mut self, breach: &Breach) -> Option<usize> {
        let examples = &mut self.causes.examples;
        let of_check = examples.iter().filter(|example| example.check == breach.check).count();
        (examples.len() < MOST_CAUSES && of_check < MOST_CAUSES_OF_A_CHECK).then(|| {
            examples.push(breach.clone());
            examples.len() - 1
        })
    }
}

fn verdicts<'a>(
    checks: &'a [Check],
    judgments: &'a [Judgment],
) -> impl Iterator<Item = (&'a Check, &'a Judgment)> {
    checks.iter().filter_map(|check| {
        let label = check.label();
        Some((check, Judgment::deciding(judgments).find(|it| it.check == label)?))
    })
}

/// A verdict counts replies, of which a turn can have several.
fn cited_turn(judgment: &Judgment, messages: &[Message]) -> Option<usize> {
    let answers = answers(messages).into_iter().enumerate();
    let mut turns =
        answers.flat_map(|(turn, all)| all.iter().filter(|it| it.is_reply()).map(move |_| turn));
    turns.nth((judgment.turn? as usize).checked_sub(1)?)
}
