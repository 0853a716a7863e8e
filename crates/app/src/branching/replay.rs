//! The plan that plays a conversation again from one of its turns.

use rehearsal_core::{
    BranchChange, BranchPoint, Caching, Case, Check, Message, Persona, Plan, Role, SimulatedUser,
    TargetSpec, preview,
};

use super::BranchRequest;
use super::setting::{Origin, Setting};
use crate::{Error, Result, counted};

/// The turns that a persona has at least, where the original had no simulated user.
const LEAST_TURNS: u32 = 3;

pub(super) struct Replay {
    pub plan: Plan,
    pub point: BranchPoint,
    /// Where the branch cannot be true to its origin.
    pub notes: Vec<String>,
}

impl Replay {
    pub fn new(origin: &Origin, setting: &Setting, request: &BranchRequest) -> Result<Self> {
        let (messages, target) = (&origin.conversation.transcript.messages, &setting.plan.target);
        let turns = messages.iter().enumerate().filter(|(_, it)| it.opens_turn());
        let (starts, said): (Vec<_>, Vec<_>) = turns.map(|(at, it)| (at, &*it.content)).unzip();
        let earlier = check(request, said.len(), target)?;
        let mut case = Case { augmenter: None, ..setting.case.clone() };
        if let Some(system) = &request.system {
            case.system = Some(system.clone()).filter(|it| !it.trim().is_empty());
        }

        // A recorded prompt gives way to that of the chatbot which answers now.
        let before = messages[..starts[earlier]].iter();
        let before = before.skip_while(|it| it.role == Role::System && !it.history);
        let resent = keeps_state(target);
        let is_kept = |it: &&Message| takes_messages(target) && (it.history || !resent);
        case.history = before.filter(is_kept).cloned().collect();
        case.inputs =
            said[..if resent { earlier } else { 0 }].iter().map(|&it| it.into()).collect();

        // A persona speaks for itself from this turn on. Otherwise the user says what they said.
        let own = setting.persona.is_none().then(|| said[earlier].to_owned());
        case.inputs.extend(request.message.clone().or(own));
        if setting.persona.is_none() && !request.one_turn {
            case.inputs.extend(scripted(origin, &said).skip(earlier + 1));
        }
        case.user = user(origin, setting.persona.as_ref(), &said, request);

        let changes = [
            (BranchChange::Message, request.message.as_ref().is_some_and(|it| it != said[earlier])),
            (
                BranchChange::Persona,
                setting.persona.is_some() && case.persona() != origin.case.persona(),
            ),
            (BranchChange::System, case.system != setting.case.system),
            (BranchChange::Chatbot, request.suite.is_some()),
        ];
        let point = BranchPoint {
            origin: request.conversation.clone(),
            turn: request.turn,
            changes: changes.into_iter().filter(|it| it.1).map(|it| it.0).collect(),
            resent: resent && earlier > 0,
        };
        let notes = notes(origin, &case, target, &point);
        let stored = setting.plan.clone();
        let plan = Plan {
            name: format!("Branch of {} at turn {}", preview(&case.name), request.turn),
            simulator: stored.simulator.filter(|_| case.user.is_some()),
            judge: stored.judge.filter(|_| case.checks.iter().any(Check::needs_judge)),
            generator: None,
            trials: 1,
            concurrency: 1,
            min_pass_rate: 1.0,
            // A replay from the cache would only show the original again.
            caching: Caching::Off,
            cases: vec![case],
            brand: None,
            judge_tests: Vec::new(),
            ..stored
        };
        Ok(Self { plan, point, notes })
    }
}

/// Returns how many turns come before the branch.
fn check(request: &BranchRequest, turns: usize, target: &TargetSpec) -> Result<usize> {
    let turn = request.turn;
    let problem = if !(1..=turns).contains(&(turn as usize)) {
        let has = counted(turns as u64, "turn");
        format!(
            "there is no turn {turn}; the conversation has {has}, counted by the user's messages from 1"
        )
    } else if request.message.as_ref().is_some_and(|it| it.trim().is_empty()) {
        "the message is empty; type one".to_owned()
    } else if request.system.is_some() && !takes_messages(target) {
        "this chatbot is sent only the latest message, so a system prompt would never reach it; \
         change the prompt in the chatbot itself"
            .to_owned()
    } else {
        return Ok(turn as usize - 1);
    };
    Err(Error::input(problem))
}

/// The user's messages that no simulator wrote, with any that an error kept from being sent.
fn scripted<'a>(origin: &'a Origin, said: &'a [&'a str]) -> impl Iterator<Item = String> + 'a {
    let (kept, inputs) = (origin.case.kept_turns(), &origin.case.inputs);
    let count = if origin.case.user.is_some() { kept + inputs.len() } else { said.len() };
    let unsent = inputs.iter().skip(said.len().saturating_sub(kept)).cloned();
    said.iter().take(count).map(|&it| it.to_owned()).chain(unsent)
}

fn user(
    origin: &Origin,
    persona: Option<&Persona>,
    said: &[&str],
    request: &BranchRequest,
) -> Option<SimulatedUser> {
    let mut user = match (&origin.case.user, persona) {
        (_, None) if request.one_turn => return None,
        (user, None) => user.clone()?,
        (Some(user), Some(persona)) => SimulatedUser { persona: persona.clone(), ..user.clone() },
        (None, Some(persona)) => SimulatedUser {
            persona: persona.clone(),
            max_turns: (said.len() as u32).max(request.turn + LEAST_TURNS - 1),
            ..SimulatedUser::default()
        },
    };
    if persona.is_some() && user.brief.is_none() {
        let wishes: Vec<_> = said.iter().take(8).map(|it| format!("- {}", preview(it))).collect();
        user.brief = Some(format!("Wants what these messages ask for:\n{}", wishes.join("\n")));
    }
    user.max_turns = if request.one_turn { request.turn } else { user.max_turns.max(request.turn) };
    user.script.retain(|it| it.turn <= user.max_turns);
    Some(user)
}

fn notes(origin: &Origin, case: &Case, target: &TargetSpec, point: &BranchPoint) -> Vec<String> {
    let calls = || case.history.iter().flat_map(|it| &it.tool_calls);
    let used_server = match target {
        TargetSpec::Model { tools, .. } if !tools.servers.is_empty() => {
            calls().any(|call| tools.own.iter().all(|it| it.description.name != call.name))
        }
        _ => false,
    };
    let had_history = origin.conversation.transcript.messages.iter().any(|it| it.history);
    let notes = [
        (
            point.resent,
            "This chatbot keeps its own state, so the earlier messages are sent to it again. \
             It repeats whatever they make it do, and may answer them differently.",
        ),
        (
            used_server,
            "MCP servers start afresh and the earlier calls are not made again, so the servers do \
             not know of them.",
        ),
        (
            had_history && !takes_messages(target),
            "This chatbot cannot be given the case's fixed history, so that is left out.",
        ),
        (
            origin.case.augmenter.is_some(),
            "The original's messages were rewritten by an augmenter. New ones are not.",
        ),
        (case.checks.is_empty(), "The conversation has no checks, so the branch gets no verdict."),
    ];
    notes.into_iter().filter(|it| it.0).map(|it| it.1.to_owned()).collect()
}

/// Whether the chatbot is sent the whole conversation, and so can be given a prompt or a history.
pub(super) fn takes_messages(target: &TargetSpec) -> bool {
    match target {
        TargetSpec::Http(_) | TargetSpec::WebSocket(_) => {
            rehearsal_connect::template_uses(target, "messages")
        }
        _ => true,
    }
}

/// A connection, a process or a session may hold more than the messages show.
fn keeps_state(target: &TargetSpec) -> bool {
    match target {
        TargetSpec::Model { .. } | TargetSpec::Recorded => false,
        TargetSpec::Http(http) => {
            let uses = |name| rehearsal_connect::template_uses(target, name);
            !uses("messages")
                || uses("conversation_id")
                || uses("session_id")
                || http.open.is_some()
        }
        TargetSpec::WebSocket(_) | TargetSpec::Command(_) => true,
    }
}
