//! Conversations whose right verdict a suite's author knows, which test the judge before it grades.

use std::collections::HashSet;
use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};
use rehearsal_core::{
    Caching, Ending, JudgeSpec, JudgeTest, JudgeTestResult, Judgment, Message, Outcome, Plan,
    Transcript,
};
use rehearsal_eval::Grader;
use rehearsal_report::Agreement;
use serde::Serialize;
use ts_rs::TS;

use crate::Result;
use crate::meter::Meter;
use crate::runner::Runner;

/// They say nothing of the chatbot, and so are in none of its rates.
#[derive(Debug, Clone, Serialize, TS)]
pub struct JudgeTests {
    pub results: Vec<JudgeTestResult>,
    /// With the expected verdicts, for each judge and for each member of a panel or a cascade.
    pub agreement: Vec<Agreement>,
}

impl JudgeTests {
    pub(crate) fn of(results: Vec<JudgeTestResult>) -> Option<Self> {
        let agreement = agreement(&results);
        (!results.is_empty()).then_some(Self { results, agreement })
    }
}

impl Runner {
    /// Grades the judge tests that are not stored yet, and warns of a judge that missed some.
    pub(crate) async fn test_judges(&self, meter: &Arc<Meter>) -> Result<()> {
        let (store, run) = (self.app.store(), &self.run.id);
        let stored = store.judge_tests(run)?;
        let done: HashSet<_> = stored.iter().map(|it| (it.suite_index, it.test_index)).collect();
        for (plan, suite_index) in self.plans.iter().zip(0..) {
            let Some(judge) = &plan.judge else { continue };
            let tests = (0..).zip(&plan.judge_tests);
            let left: Vec<_> =
                tests.filter(|(it, _)| !done.contains(&(suite_index, *it))).collect();
            if !left.is_empty() {
                self.test_judge(meter, plan, suite_index, judge, left).await?;
            }
        }
        for agreement in agreement(&store.judge_tests(run)?) {
            warnings(&agreement).try_for_each(|warning| store.add_warning(run, &warning))?;
        }
        self.announce_progress();
        Ok(())
    }

    async fn test_judge(
        &self,
        meter: &Arc<Meter>,
        plan: &Plan,
        suite_index: u32,
        spec: &JudgeSpec,
        tests: Vec<(u32, &JudgeTest)>,
    ) -> Result<()> {
        let path = &self.run.suites[suite_index as usize].path;
        let mut troupe = self.app.troupe(path, Some(meter))?;
        let judge =
            troupe.optional_jury(Some(spec), (plan.caching != Caching::Off).then_some(1)).await?;
        let programs = troupe.programs();
        let grader = &Grader { judge: judge.as_ref(), programs: &*programs, explain: plan.explain };
        stream::iter(tests)
            .map(Ok)
            .try_for_each_concurrent(plan.concurrency as usize, |(test_index, test)| async move {
                let transcript = recorded(test.messages.clone());
                let judgments = grader.grade(&test.checks, &transcript).await?;
                let outcome = Outcome::combine(Judgment::deciding(&judgments).map(|it| it.outcome));
                let result = JudgeTestResult {
                    suite_index,
                    test_index,
                    name: test.name.clone(),
                    judge: spec.to_string(),
                    messages: transcript.messages,
                    expected: test.expected,
                    outcome: outcome.unwrap_or(Outcome::Error),
                    judgments,
                };
                Ok(self.app.store().add_judge_test(&self.run.id, &result)?)
            })
            .await
    }
}

/// The transcript of a conversation that took place elsewhere.
pub(crate) fn recorded(messages: Vec<Message>) -> Transcript {
    Transcript {
        messages,
        ending: Ending::Recorded,
        early_stop: false,
        simulation: None,
        error: None,
        tool_state: None,
        metadata: Default::default(),
    }
}

pub(crate) fn agreement(results: &[JudgeTestResult]) -> Vec<Agreement> {
    let all: Vec<_> = results.iter().cloned().chain(results.iter().flat_map(of_members)).collect();
    rehearsal_report::agreement_on_tests(&all)
}

/// A test as each member took it. A cascade's second judge counts only if it got every check.
fn of_members(result: &JudgeTestResult) -> Vec<JudgeTestResult> {
    let (votes, verdicts): (Vec<_>, Vec<_>) = result.judgments.iter().partition(|it| it.is_vote());
    let mut seen = HashSet::new();
    let members = votes.iter().filter_map(|vote| vote.judge.as_ref()).filter(|it| seen.insert(*it));
    let as_taken = |member: &String| {
        let own = votes.iter().filter(|vote| vote.judge.as_ref() == Some(member));
        let outcomes: Vec<_> = own.map(|vote| vote.outcome).collect();
        let is_whole = outcomes.len() == verdicts.len();
        let outcome = Outcome::combine(outcomes).filter(|_| is_whole)?;
        Some(JudgeTestResult { judge: member.clone(), outcome, ..result.clone() })
    };
    members.filter_map(as_taken).collect()
}

fn warnings(agreement: &Agreement) -> impl Iterator<Item = String> {
    let Agreement { judge, n, errors, confusion, .. } = agreement;
    let (wrong, all) = (confusion.false_passes + confusion.false_fails, n + errors);
    let missed = (wrong > 0).then(|| {
        format!(
            "{judge} got {wrong} of {all} judge tests wrong, so doubt its other verdicts too. \
             Reword what it misread, or use a stronger judge."
        )
    });
    let broke =
        (*errors > 0).then(|| format!("{judge} gave no verdict on {errors} of {all} judge tests."));
    missed.into_iter().chain(broke)
}
