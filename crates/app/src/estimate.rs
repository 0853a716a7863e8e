//! Rough sizes of a plan's calls, for a forecast.

use rehearsal_core::{Case, Plan, TargetSpec, Usage};

use crate::ModelRole;

const BYTES_PER_TOKEN: u64 = 4;
const REPLY: u64 = 120;
const USER_TURN: u64 = 25;
const VERDICT: u64 = 70;
/// Our own words in a prompt.
const INSTRUCTIONS: u64 = 280;

/// The tokens of a usual call, where nothing is known of the conversation.
pub(crate) fn usual_call(role: ModelRole) -> Usage {
    let (input_tokens, output_tokens) = match role {
        ModelRole::Judge => (INSTRUCTIONS + 3 * (USER_TURN + REPLY), VERDICT),
        ModelRole::Simulator => (INSTRUCTIONS + 2 * (USER_TURN + REPLY), USER_TURN),
        ModelRole::Target | ModelRole::Generator | ModelRole::Tool => (INSTRUCTIONS, REPLY),
    };
    Usage { input_tokens, output_tokens }
}

/// The tokens of calls that each read this text and write a short list.
pub(crate) fn calls_about(text: &str, calls: u64) -> Usage {
    let input = INSTRUCTIONS + (text.len() as u64).div_ceil(BYTES_PER_TOKEN);
    Usage { input_tokens: calls * input, output_tokens: calls * 2 * REPLY }
}

/// The tokens of a role's calls if every conversation runs to its limit.
pub(crate) fn tokens(plan: &Plan, role: ModelRole) -> Option<Usage> {
    let reply = match &plan.target {
        TargetSpec::Model { model, .. } => {
            model.max_tokens.map_or(REPLY, |cap| REPLY.min(cap.into()))
        }
        _ => REPLY,
    };
    let of_one_trial = Usage::total(plan.cases.iter().map(|case| of_case(case, role, reply)))?;
    let trials = u64::from(plan.trials);
    Some(Usage {
        input_tokens: of_one_trial.input_tokens * trials,
        output_tokens: of_one_trial.output_tokens * trials,
    })
}

fn of_case(case: &Case, role: ModelRole, reply: u64) -> Option<Usage> {
    let size = |text: &str| (text.len() as u64).div_ceil(BYTES_PER_TOKEN);
    let call = |input_tokens, output_tokens| Usage { input_tokens, output_tokens };
    let system = case.system.as_deref().map_or(0, size);
    let turns = case.inputs.len().max(case.user.as_ref().map_or(0, |it| it.max_turns as usize));
    let mut so_far: u64 = case.history.iter().map(|message| size(&message.content)).sum();
    let (mut target, mut simulator) = (Usage::default(), Usage::default());
    for turn in 0..turns {
        let input = case.inputs.get(turn).map(|input| size(input));
        if input.is_none() {
            simulator = simulator + call(INSTRUCTIONS + so_far, USER_TURN);
        }
        so_far += input.unwrap_or(USER_TURN);
        target = target + call(system + so_far, reply);
        so_far += reply;
    }
    // A local judge makes more calls, but reads the conversation once for them all.
    let verdicts = rehearsal_eval::judge_calls(None, &case.checks, turns as u64);
    match role {
        ModelRole::Target => Some(target),
        ModelRole::Simulator => Some(simulator),
        ModelRole::Judge => Some(call(verdicts * (INSTRUCTIONS + so_far), verdicts * VERDICT)),
        ModelRole::Generator | ModelRole::Tool => None,
    }
}
