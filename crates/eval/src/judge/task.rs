//! Task success: a grade for each criterion of the user's goal.

use futures::future::try_join_all;
use minijinja::context;
use rehearsal_core::{Check, Graded, Judgment, ModelError, Scoring};
use serde_json::json;

use super::adherence::worst;
use super::answer::{Answer, grades_schema};
use super::hosted::Task;
use super::local::Local;
use super::{Judge, Probe, probes, rejected, scored};
use crate::prompt::render;

pub(super) const PROMPT: &str = include_str!("prompts/task.txt");

pub(super) async fn grade(
    judge: &Judge<'_>,
    check: &Check,
    goal: Option<&str>,
    criteria: &[String],
    scoring: Scoring,
) -> Result<Judgment, ModelError> {
    let (mut grades, usage) = match judge {
        Judge::Local(local) => (grade_locally(local, goal, criteria).await?, local.usage()),
        Judge::Hosted(hosted) => {
            let task = Task {
                text: render(PROMPT, context! { goal, criteria => criteria.to_vec() }),
                schema: grades_schema(json!({ "criterion": { "type": "string" } })),
                keys: &["verdicts"],
            };
            let read = |answer: Answer| match (answer.grades()?, criteria.len()) {
                (grades, 0) if (1..=2).contains(&grades.len()) => Ok(grades),
                (grades, 0) => Err(format!("it gave {} verdicts, not one or two", grades.len())),
                (grades, wanted) if grades.len() == wanted => Ok(grades),
                (grades, wanted) => {
                    Err(format!("it gave {} verdicts for {wanted} criteria", grades.len()))
                }
            };
            hosted.ask(task, read).await?
        }
    };
    for (graded, criterion) in grades.iter_mut().zip(criteria) {
        graded.criterion = Some(criterion.clone());
    }
    let reason = worst(&grades).map(|worst| worst.reason.clone()).unwrap_or_default();
    scored(Judgment { usage, ..Judgment::error(check, reason) }, grades, scoring).map_err(rejected)
}

/// A small model is not trusted to invent criteria, so with none given the goal itself is the one.
async fn grade_locally(
    local: &Local<'_>,
    goal: Option<&str>,
    criteria: &[String],
) -> Result<Vec<Graded>, ModelError> {
    let mut asked: Vec<_> = criteria.iter().map(|it| (it.as_str(), probes(it))).collect();
    if asked.is_empty() {
        let goal = goal.unwrap_or("what the user asked for");
        asked.push((goal, vec![Probe::merit(format!("Does the assistant achieve this: {goal}?"))]));
    }
    let grades = asked.into_iter().map(|(criterion, probes)| async move {
        let finding = local.weakest(probes).await?;
        let reason = local.reason(&finding, finding.passes()).await?;
        Ok(Graded {
            turn: None,
            criterion: Some(criterion.to_owned()),
            verdict: finding.grade(),
            reason,
        })
    });
    try_join_all(grades).await
}
