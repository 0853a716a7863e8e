//! A round of judging over stored conversations: who grades what, and the grading itself.

use std::borrow::Cow;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use futures::future::try_join_all;
use futures::{StreamExt, TryStreamExt, stream};
use rehearsal_core::{
    Check, Conversation, Detail, JudgeSpec, Judgment, ModelSpec, Outcome, Plan, Programs, Round,
    Run, TaughtJudge, Trial,
};
use rehearsal_eval::{Grader, Jury, Progress};
use tokio::sync::Mutex;

use crate::meter::Meter;
use crate::runner::Runner;
use crate::troupe::Troupe;
use crate::{LiveConversation, Result};

/// All that a run's judges were ever asked: by its plans, and by each later round.
#[derive(Clone, Copy)]
pub(crate) struct Briefs<'a> {
    pub run: &'a Run,
    pub plans: &'a [Plan],
    pub rounds: &'a [Round],
}

/// A judge, and the suite from whose folder its key is looked up.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Seat<'a> {
    pub judge: &'a JudgeSpec,
    pub suite_path: &'a str,
}

/// One check to grade on one conversation.
pub(crate) struct Task<'a> {
    pub check: Cow<'a, Check>,
    /// A check that needs no model has none.
    pub seat: Option<Seat<'a>>,
    /// The votes that stand, of a panel or a cascade whose other members are asked again.
    pub cast: Vec<Judgment>,
    round: u32,
}

impl<'a> Briefs<'a> {
    /// The check behind a judgment, with the scoring that the judgment has now.
    pub fn check(
        self,
        trial: &Trial,
        judgment: &Judgment,
        standing: &[Judgment],
    ) -> Option<Cow<'a, Check>> {
        let so_far = self.rounds.iter().rev().filter(|round| round.number <= judgment.round);
        let mut known = so_far.flat_map(|round| &round.checks).chain(self.own_checks(trial));
        let mut check = Cow::Borrowed(known.find(|check| is_about(judgment, check))?);
        // An error has no grades, so another judge's are the best record of a rescoring.
        let graded = standing.iter().filter(|it| is_about(it, &check) && it.detail.is_some());
        let latest = judgment
            .detail
            .as_ref()
            .or(graded.max_by_key(|it| it.round).and_then(|it| it.detail.as_ref()));
        if let Some(&Detail::Grades { scoring: standing, .. }) = latest
            && let Check::RoleAdherence { scoring, .. } | Check::TaskSuccess { scoring, .. } =
                check.to_mut()
        {
            *scoring = standing;
        }
        Some(check)
    }

    /// The judge that made a judgment, which may be a panel or a cascade.
    fn seat(self, trial: &Trial, judgment: &Judgment) -> Option<Seat<'a>> {
        self.seats_until(trial, judgment).find(|it| judgment.judge == Some(it.judge.to_string()))
    }

    /// The one model that made a judgment, and the path of its suite.
    pub fn model(self, trial: &Trial, judgment: &Judgment) -> Option<(&'a ModelSpec, &'a str)> {
        self.seats_until(trial, judgment).find_map(|Seat { judge, suite_path }| {
            let is_author = |member: &&ModelSpec| judgment.judge == Some(member.to_string());
            Some((judge.members().into_iter().find(is_author)?, suite_path))
        })
    }

    /// From the judgment's own round backwards.
    fn seats_until(self, trial: &Trial, judgment: &Judgment) -> impl Iterator<Item = Seat<'a>> {
        let so_far = self.rounds.iter().rev().filter(|round| round.number <= judgment.round);
        so_far.flat_map(move |round| self.seats(round, trial)).chain(self.own_seat(trial))
    }

    /// What a round has to grade on a conversation whose chatbot and simulator did not break.
    pub fn tasks(self, round: &'a Round, trial: &Trial, standing: &[Judgment]) -> Vec<Task<'a>> {
        let deciding: Vec<_> = Judgment::deciding(standing).collect();
        let has_erred = |it: &&&Judgment| it.outcome == Outcome::Error;
        let mut tasks = Vec::new();
        let mut wanted: Vec<Cow<Check>> = Vec::new();
        if round.only_errors {
            for error in deciding.iter().filter(has_erred).filter(|it| it.judge.is_some()) {
                let Some(check) = self.check(trial, error, standing) else { continue };
                match self.seat(trial, error).filter(|_| round.judges.is_empty()) {
                    Some(_) if !is_worth_retrying(error, standing) => {}
                    // The same judge takes its own place, beside any others of its round.
                    Some(seat) => {
                        let cast = error.votes(standing).filter(|it| it.outcome != Outcome::Error);
                        let cast = cast.cloned().collect();
                        tasks.push(Task { check, seat: Some(seat), cast, round: error.round });
                    }
                    None => wanted.push(check),
                }
            }
        } else if round.checks.is_empty() {
            let graded =
                deciding.iter().filter_map(|judgment| self.check(trial, judgment, standing));
            wanted.extend(graded.filter(|check| check.needs_judge()));
        }
        let is_new = |check: &&Check| !standing.iter().any(|judgment| is_about(judgment, check));
        wanted.extend(self.own_checks(trial).iter().filter(is_new).map(Cow::Borrowed));
        // The round's own checks come last, so that a suite's settings win. A check that was only
        // named has none of its own, and keeps those that stand.
        for check in &round.checks {
            let earlier =
                deciding.iter().find(|it| round.suite_path.is_none() && is_about(it, check));
            let kept = earlier.and_then(|earlier| self.check(trial, earlier, standing));
            wanted.push(kept.unwrap_or(Cow::Borrowed(check)));
        }

        if !round.only_criteria.is_empty() {
            let is_named = |text: &str| round.only_criteria.contains(&TaughtJudge::key(text));
            wanted.retain(|check| !check.needs_judge() || check.statement().is_some_and(is_named));
        }

        let names: Vec<_> = wanted.iter().map(|check| (check.kind(), check.label())).collect();
        for (index, check) in wanted.into_iter().enumerate() {
            if names[index + 1..].contains(&names[index]) {
                continue;
            }
            let task =
                |seat| Task { check: check.clone(), seat, cast: Vec::new(), round: round.number };
            match check.needs_judge() {
                true => tasks.extend(self.seats(round, trial).into_iter().map(Some).map(task)),
                false => tasks.push(task(None)),
            }
        }
        tasks
    }

    /// The round's judges, or else the suite's own.
    fn seats(self, round: &'a Round, trial: &Trial) -> Vec<Seat<'a>> {
        let suite_path = self.suite_path(round, trial);
        match round.judges.as_slice() {
            [] => self.own_seat(trial).into_iter().collect(),
            judges => judges.iter().map(|judge| Seat { judge, suite_path }).collect(),
        }
    }

    fn own_seat(self, trial: &Trial) -> Option<Seat<'a>> {
        let suite = trial.suite_index as usize;
        let judge = self.plans[suite].judge.as_ref();
        // A suite that needed no judge keeps the first one that it was given.
        let first = self.rounds.iter().find(|round| !round.judges.is_empty());
        match (judge, first) {
            (Some(judge), _) => Some(Seat { judge, suite_path: &self.run.suites[suite].path }),
            (None, first) => self.seats(first?, trial).into_iter().next(),
        }
    }

    fn own_checks(self, trial: &Trial) -> &'a [Check] {
        &self.plans[trial.suite_index as usize].cases[trial.case_index as usize].checks
    }

    fn suite_path(self, round: &'a Round, trial: &Trial) -> &'a str {
        round.suite_path.as_ref().unwrap_or(&self.run.suites[trial.suite_index as usize].path)
    }
}

/// Whether a judge broke. A tie, or a check that was left for a person, would only come out the
/// same again.
pub(crate) fn is_worth_retrying(judgment: &Judgment, standing: &[Judgment]) -> bool {
    let has_erred = |it: &Judgment| it.outcome == Outcome::Error && it.judge.is_some();
    has_erred(judgment) && (judgment.teamwork.is_none() || judgment.votes(standing).any(has_erred))
}

fn is_about(judgment: &Judgment, check: &Check) -> bool {
    judgment.kind == check.kind() && judgment.check == check.label()
}

/// A judge who stands in for one that erred starts a new round of that check. The verdicts that
/// did not err must go on counting in it.
fn carried_over(standing: &[Judgment], graded: &[Judgment]) -> Vec<Judgment> {
    let verdicts = Judgment::deciding(standing).filter(|it| it.outcome != Outcome::Error);
    let carry = |old: &Judgment| {
        let same_check = |new: &&Judgment| (&new.check, &new.kind) == (&old.check, &old.kind);
        let round = graded.iter().find(same_check).filter(|new| new.round > old.round)?.round;
        let is_regraded = graded.iter().any(|new| new.shares_author_and_check(old));
        (!is_regraded).then(|| Judgment { round, ..old.clone() })
    };
    verdicts.filter_map(carry).collect()
}

/// What has been connected so far, by its suite's path.
struct Bench<'a> {
    meter: &'a Arc<Meter>,
    troupes: Mutex<HashMap<&'a str, Troupe>>,
}

impl<'a> Bench<'a> {
    /// Judging again means asking again, so the judge is never replayed from the cache.
    async fn seat(
        &self,
        suite_path: &'a str,
        judge: Option<&JudgeSpec>,
    ) -> Result<(Option<Jury>, Arc<dyn Programs>)> {
        let mut troupes = self.troupes.lock().await;
        let troupe = match troupes.entry(suite_path) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(self.meter.app.troupe(suite_path, Some(self.meter))?),
        };
        Ok((troupe.optional_jury(judge, None).await?, troupe.programs()))
    }
}

impl Runner {
    /// Has the latest round grade the conversations that it has not reached.
    pub(crate) async fn judge_awaited(
        &self,
        meter: &Arc<Meter>,
        awaited: Vec<Trial>,
    ) -> Result<()> {
        let rounds = &self.app.store().rounds(&self.run.id)?;
        let Some(round) = rounds.last() else { return Ok(()) };
        let briefs = Briefs { run: &self.run, plans: &self.plans, rounds };
        let bench = &Bench { meter, troupes: Mutex::default() };
        let at_once = self.plans.iter().map(|plan| plan.concurrency as usize).min();
        stream::iter(awaited)
            .map(Ok)
            .try_for_each_concurrent(at_once, |trial| self.judge(briefs, round, bench, trial))
            .await
    }

    async fn judge<'a>(
        &self,
        briefs: Briefs<'a>,
        round: &'a Round,
        bench: &Bench<'a>,
        trial: Trial,
    ) -> Result<()> {
        let Conversation { transcript, judgments, .. } =
            &self.app.store().conversation(&trial.id)?;
        let mut live = LiveConversation::new(trial.clone());
        live.follow(&Progress::Judging(&transcript.messages));
        self.app.change_live(&self.run.id, |all| all.push(live));

        let own_path = briefs.suite_path(round, &trial);
        let mut gradings = Vec::new();
        for task in briefs.tasks(round, &trial, judgments) {
            gradings.push(async move {
                let path = task.seat.map_or(own_path, |seat| seat.suite_path);
                let (judge, programs) = bench.seat(path, task.seat.map(|seat| seat.judge)).await?;
                let grader =
                    Grader { judge: judge.as_ref(), programs: &*programs, explain: round.explain };
                let mut graded = grader.grade_one(&task.check, transcript, &task.cast).await?;
                graded.iter_mut().for_each(|judgment| judgment.round = task.round);
                Result::<_>::Ok(graded)
            });
        }
        let mut graded = try_join_all(gradings).await?.concat();
        if round.only_errors {
            graded.extend(carried_over(judgments, &graded));
        }
        self.app.store().finish_judging(&trial.id, &graded)?;
        self.count_as_finished(&trial.id);
        Ok(())
    }
}
