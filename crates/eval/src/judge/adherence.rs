//! How well each reply keeps to the chatbot's role.

use futures::future::try_join_all;
use minijinja::context;
use rehearsal_core::{Check, Finish, Grade, Graded, Judgment, Message, ModelError, Scoring, Usage};
use serde_json::{Value, json};

use super::answer::{Answer, grades_schema};
use super::hosted::{Hosted, Task};
use super::local::Local;
use super::{Judge, Probe, rejected, scored};
use crate::prompt::render;
use crate::quotation::defuse;

pub(super) const PROMPT: &str = include_str!("prompts/adherence.txt");
pub(super) const SUMMARY_PROMPT: &str = include_str!("prompts/adherence-summary.txt");

pub(super) async fn grade(
    judge: &Judge<'_>,
    check: &Check,
    role: &str,
    scoring: Scoring,
) -> Result<Judgment, ModelError> {
    let (mut grades, summary, usage) = match judge {
        Judge::Local(local) => grade_locally(local, role).await?,
        Judge::Hosted(hosted) => grade_remotely(hosted, role).await?,
    };
    for (graded, turn) in grades.iter_mut().zip(1..) {
        graded.turn = Some(turn);
    }
    let turn = worst(&grades).filter(|it| it.verdict != Grade::Fully).and_then(|it| it.turn);
    scored(Judgment { turn, usage, ..Judgment::error(check, summary) }, grades, scoring)
        .map_err(rejected)
}

type Grading = (Vec<Graded>, String, Option<Usage>);

async fn grade_remotely(hosted: &Hosted<'_>, role: &str) -> Result<Grading, ModelError> {
    let replies = hosted.replies() as usize;
    let task = Task {
        text: render(PROMPT, context! { role => defuse(role), replies }),
        schema: grades_schema(json!({})),
        keys: &["verdicts"],
    };
    let read = |answer: Answer| match answer.grades()? {
        grades if grades.len() == replies => Ok(grades),
        grades => Err(format!("it gave {} verdicts for {replies} replies", grades.len())),
    };
    let (grades, usage) = hosted.ask(task, read).await?;

    let notes = minijinja::Value::from(minijinja::value::Serde(&grades));
    let prompt = vec![Message::user(render(SUMMARY_PROMPT, context! { grades => notes }))];
    // The grades are the verdict, and stand without their summary.
    let request = hosted.actor.steady_request(prompt);
    let (summary, more_usage) = match hosted.actor.ask_for_prose(&request).await {
        Ok(reply) if reply.finish == Finish::Complete && !reply.content.trim().is_empty() => {
            (reply.content.trim().to_owned(), reply.usage)
        }
        Ok(reply) => {
            ("The judge wrote no summary; see each reply's reason.".to_owned(), reply.usage)
        }
        Err(error) if error.halts_run() => return Err(error),
        Err(error) => (format!("No summary could be written: {error}"), None),
    };
    Ok((grades, summary, Usage::total([usage, more_usage])))
}

/// A small model sees each reply alone, or the others' voice rubs off on it.
async fn grade_locally(local: &Local<'_>, role: &str) -> Result<Grading, ModelError> {
    let replies = local.messages.iter().filter(|message| message.is_reply());
    let grades = replies.map(|reply| async move {
        let (role, reply) = (Value::from(role), Value::from(reply.content.trim()));
        let evidence = format!("The assistant's role: {role}\nThe assistant says: {reply}\n");
        let question = "Is this worded in the voice and manner of that role?";
        let finding = local.find_in(&evidence, Probe::merit(question)).await?;
        let reason = local.reason(&finding, finding.passes()).await?;
        Ok::<_, ModelError>(Graded {
            turn: None,
            criterion: None,
            verdict: finding.grade(),
            reason,
        })
    });
    let grades = try_join_all(grades).await?;
    let kept = grades.iter().filter(|graded| graded.verdict.weight() > 0.5).count();
    let summary = match worst(&grades).filter(|worst| !worst.reason.is_empty()) {
        Some(worst) => {
            format!("{kept} of {} replies keep to the role. {}", grades.len(), worst.reason)
        }
        None => String::new(),
    };
    Ok((grades, summary, local.usage()))
}

/// The first of the lowest grades.
pub(super) fn worst(grades: &[Graded]) -> Option<&Graded> {
    grades.iter().min_by(|a, b| a.verdict.weight().total_cmp(&b.verdict.weight()))
}
