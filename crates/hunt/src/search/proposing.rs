//! Chooses the next conversation, and writes it as a case.

use rehearsal_core::{Case, ScriptedTurn, SimulatedUser, Trait};

use super::Search;
use crate::coverage::Arm;
use crate::planner::Planner;
use crate::{Attempt, Ground, Origin, Reach, Turn, Words};

/// One conversation in so many is for the checks of each narrower reach.
const ROTA: usize = 6;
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

impl Search {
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
}
