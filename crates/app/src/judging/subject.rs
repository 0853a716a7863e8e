//! The run that is to be judged, and what it brings to the round.

use std::collections::BTreeSet;

use rehearsal_core::{Check, Conversation, JudgeSpec, Plan, Provider, Round, Run, TaughtJudge};

use super::share_server;
use crate::recorded::IMPORTED;
use crate::{App, Error, ErrorCode, Result};

/// A run to be judged.
#[derive(Debug, Clone)]
pub(crate) struct Subject {
    pub run: Run,
    pub plans: Vec<Plan>,
    pub conversations: Vec<Conversation>,
    /// The rounds that it has had, or nothing if it comes from a file and is not stored yet.
    pub rounds: Option<Vec<Round>>,
}

impl App {
    pub(super) fn stored_subject(&self, name: &str, round: &mut Round) -> Result<Subject> {
        let (store, run) = (self.store(), self.store().find_run(name)?);
        drop(store.lock_run(&run.id)?);
        if !store.pending_trials(&run.id)?.is_empty() {
            let message = format!(
                "run {0} is unfinished; resume it first (command line: `rehearsal resume {0}`)",
                run.id
            );
            return Err(Error::new(ErrorCode::Conflict, message));
        }
        let (plans, rounds) = (store.plans(&run.id)?, store.rounds(&run.id)?);
        round.number = rounds.last().map_or(1, |last| last.number + 1);
        let conversations = store.results(&run.id)?.conversations;
        if round.checks.is_empty() && !round.only_errors {
            round.checks = self.awaiting_a_judge(&run, &round.judges, &conversations)?;
        }
        let own = plans.iter().find_map(|plan| plan.judge.as_ref());
        share_server(&mut round.judges, own);
        let has_judge = |round: &Round| !round.judges.is_empty();
        let is_judged = plans.iter().all(|it| it.judge.is_some()) || rounds.iter().any(has_judge);
        // An import may bring criteria, but it names no judge for them.
        let unjudged = plans.iter().filter(|it| it.judge.is_none()).flat_map(|it| &it.cases);
        let is_asked = unjudged.flat_map(|case| &case.checks).any(Check::needs_judge);
        if !is_judged && !has_judge(round) && (is_asked || !round.checks.is_empty()) {
            round.judges.push(own.cloned().unwrap_or(self.default_models()?.judge.into()));
        }
        if round.checks.is_empty() {
            round.only_criteria = self.taught_among(&round.judges, &conversations)?;
        }
        Ok(Subject { run, plans, conversations, rounds: Some(rounds) })
    }

    /// The criteria that reviewers named, unless a model has graded the run by something else,
    /// which is then what judging again means. Taught judges keep to those that they know.
    fn awaiting_a_judge(
        &self,
        run: &Run,
        judges: &[JudgeSpec],
        conversations: &[Conversation],
    ) -> Result<Vec<Check>> {
        let named = self.criteria_as_checks(&run.id)?;
        let verdicts = conversations.iter().flat_map(|it| &it.judgments);
        let mut by_models = verdicts.filter(|it| it.judge.is_some() && it.kind != IMPORTED);
        if !by_models.all(|it| named.iter().any(|check| check.label() == it.check)) {
            return Ok(Vec::new());
        }
        let mut known = named.clone();
        let members = judges.iter().flat_map(JudgeSpec::members);
        for member in members.filter(|it| it.provider == Provider::Taught) {
            let taught = self.taught_judge(&member.name)?.judge;
            known.retain(|check| taught.head_for(check).is_ok());
        }
        // A judge that knows none of them is refused, with what it does know.
        Ok(if known.is_empty() { named } else { known })
    }

    /// The criteria that all the taught judges know, unless that is every check that was graded.
    fn taught_among(&self, judges: &[JudgeSpec], graded: &[Conversation]) -> Result<Vec<String>> {
        let verdicts = graded.iter().flat_map(|it| &it.judgments).filter(|it| it.judge.is_some());
        let all: BTreeSet<_> = verdicts.map(|it| TaughtJudge::key(&it.check)).collect();
        let mut known = Vec::from_iter(all.iter().cloned());
        let members = judges.iter().flat_map(JudgeSpec::members);
        for member in members.filter(|it| it.provider == Provider::Taught) {
            let taught = self.taught_judge(&member.name)?.judge;
            known.retain(|criterion| taught.criteria.contains_key(criterion));
        }
        Ok(if known.len() < all.len() { known } else { Vec::new() })
    }
}
