//! Whether a local model's user leaves, read from answer probabilities: a small model cannot be
//! trusted to write a marker.

use rehearsal_core::{ModelError, Persona, Role, Trait, count_words};

use super::{Moment, Simulator, script};

const SATISFIED: &str = include_str!("prompts/local-satisfied.txt");
const STUCK: &str = include_str!("prompts/local-stuck.txt");

/// Ending too soon hides faults, while going on costs only time.
const SURE_ENOUGH_TO_LEAVE: f64 = 0.8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Reason {
    Satisfied,
    GaveUp,
}

pub(super) async fn decide(
    simulator: &Simulator<'_>,
    moment: &Moment<'_>,
) -> Result<Option<Reason>, ModelError> {
    let own = moment.seen.iter().filter(|message| message.role == Role::User);
    let has_only_greeted = own.map(|turn| count_words(&turn.content)).sum::<u32>() <= 2;
    let is_asked = moment.is_asked || !moment.request.is_empty();
    if !moment.may_leave || (has_only_greeted && moment.turn <= 2) {
        return Ok(None);
    }
    let is_so = async |question: &str| {
        let question = script::question(simulator, moment, question.trim());
        let (yes, _) = simulator.actor.read_yes(question).await?;
        Ok::<_, ModelError>(yes > SURE_ENOUGH_TO_LEAVE)
    };
    if !is_asked && is_so(SATISFIED).await? {
        return Ok(Some(Reason::Satisfied));
    }
    let is_overdue = moment.turn > patience(&simulator.user.persona);
    let may_give_up = is_overdue && (!is_asked || moment.is_asked_again());
    Ok((may_give_up && is_so(STUCK).await?).then_some(Reason::GaveUp))
}

/// How many questions [`decide`] may ask before a turn.
pub(super) fn most_questions(persona: &Persona, turn: u32, follows_reply: bool) -> u64 {
    u64::from(follows_reply) * (1 + u64::from(turn > patience(persona)))
}

/// The exchanges that a user sits through, however badly they go.
fn patience(persona: &Persona) -> u32 {
    match (persona.has(Trait::Patient), persona.has(Trait::Impatient)) {
        (true, _) => u32::MAX,
        (_, true) => 3,
        _ => 6,
    }
}
