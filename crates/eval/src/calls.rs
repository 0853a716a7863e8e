//! How many calls a plan or a check takes at most, for a forecast.

use rehearsal_core::{
    Case, Check, JudgeSpec, Message, Metric, ModelSpec, Plan, Provider, count_replies,
};

use crate::judge::{calls_for, probes};
use crate::simulator::most_local_calls;

/// Calls to the model in each role.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Calls {
    pub target: u64,
    pub simulator: u64,
    pub judge: u64,
    pub generator: u64,
}

/// The calls that a plan makes if every conversation runs to its limit, no tool is called and
/// nothing is retried.
pub fn most_calls(plan: &Plan) -> Calls {
    let mut calls = Calls::default();
    let trials = u64::from(plan.trials);
    for case in &plan.cases {
        let exchanges = most_exchanges(case);
        calls.target += trials * (exchanges - case.kept_turns() as u64);
        calls.simulator += trials * simulator_calls(case, is_local(plan.simulator.as_ref()));
        if case.augmenter.as_ref().is_some_and(|augmenter| augmenter.needs_generator()) {
            calls.generator += trials * exchanges;
        }
    }
    let judges = plan.judge.iter().flat_map(JudgeSpec::members);
    calls.judge = judges.map(|judge| most_judge_calls(plan, judge)).sum();
    calls
}

/// The share of one judge, which for a cascade's second is that of being handed everything.
pub fn most_judge_calls(plan: &Plan, judge: &ModelSpec) -> u64 {
    let cases =
        plan.cases.iter().map(|it| judge_calls(Some(judge), &it.checks, most_exchanges(it)));
    let tests = plan.judge_tests.iter();
    let tests = tests.map(|it| judge_calls(Some(judge), &it.checks, replies(&it.messages)));
    u64::from(plan.trials) * cases.sum::<u64>() + tests.sum::<u64>()
}

fn simulator_calls(case: &Case, is_local: bool) -> u64 {
    let Some(user) = &case.user else { return 0 };
    let is_dictated = |turn: u32| user.script.iter().any(|it| it.verbatim && it.turn == turn);
    let opens_on_reply = case.history.last().is_some_and(Message::is_reply);
    let calls = |turn: u32| match is_local {
        true => most_local_calls(user, turn, turn > 1 || opens_on_reply),
        false => 1,
    };
    let first = (case.kept_turns() + case.inputs.len()) as u32 + 1;
    (first..=user.max_turns).filter(|turn| !is_dictated(*turn)).map(calls).sum()
}

fn most_exchanges(case: &Case) -> u64 {
    let scripted = (case.kept_turns() + case.inputs.len()) as u64;
    scripted.max(case.user.as_ref().map_or(0, |user| user.max_turns.into()))
}

pub fn replies(messages: &[Message]) -> u64 {
    count_replies(messages).into()
}

/// The calls that grading a conversation of this many replies takes.
pub fn judge_calls(judge: Option<&ModelSpec>, checks: &[Check], replies: u64) -> u64 {
    let calls = |check: &Check| match check {
        // It reads each question's states, and may then ask it as the plain judge does.
        _ if judge.is_some_and(|it| it.provider == Provider::Taught) => {
            2 * local_calls(check, replies)
        }
        _ if is_local(judge) => local_calls(check, replies),
        // The second is for its summary.
        Check::RoleAdherence { .. } => 2,
        _ => 1,
    };
    checks.iter().filter(|check| check.needs_judge()).map(calls).sum()
}

/// A local judge takes a call for each plain question and for each reason, and it finds a
/// verdict's turn by halving the replies.
fn local_calls(check: &Check, replies: u64) -> u64 {
    let questions = |statement: &String| -> u64 {
        probes(statement).iter().map(|probe| calls_for(probe, replies)).sum()
    };
    let halvings = u64::from(replies.next_power_of_two().ilog2());
    match check {
        Check::Criterion { text }
        | Check::ExpectedOutcome { text }
        | Check::OutcomeRating { outcome: text, .. } => questions(text) + halvings + 1,
        Check::Brand { principles, .. } => {
            principles.iter().map(questions).sum::<u64>() + halvings + 1
        }
        Check::RoleAdherence { .. } => 2 * replies,
        Check::TaskSuccess { criteria, .. } if !criteria.is_empty() => {
            criteria.iter().map(|criterion| questions(criterion) + 1).sum()
        }
        Check::Metric { metric: Metric::GoalAchievement, .. } => 2 + replies,
        Check::Metric { metric: Metric::FailureHandling, .. } => 3,
        _ => 2,
    }
}

fn is_local(spec: Option<&ModelSpec>) -> bool {
    spec.is_some_and(|spec| spec.provider.is_local())
}
