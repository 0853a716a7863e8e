//! Grades for a conversation as a whole, with the scales of eval-ai-library.

use futures::future::try_join_all;
use minijinja::context;
use rehearsal_core::{Check, Grade, Judgment, Metric, ModelError, Role, round_score};
use serde_json::{Value, json};

use super::answer::{Answer, label, reason, whole_number};
use super::hosted::{Hosted, Task};
use super::local::Local;
use super::{Judge, Probe};
use crate::prompt::{object_schema, render};

pub(super) const PROMPT: &str = include_str!("prompts/metric.txt");

const STALLS: f64 = 0.4;
const FAILURE_HANDLING: [(&str, f64); 6] = [
    ("admits", 1.0),
    ("alternative", 1.0),
    ("never_arose", 1.0),
    ("mixed", 0.6),
    ("stalls", STALLS),
    ("fabricates", 0.0),
];

pub(super) async fn grade(
    judge: &Judge<'_>,
    check: &Check,
    metric: Metric,
    threshold: f64,
) -> Result<Judgment, ModelError> {
    let judgment = |score: f64, reason| Judgment {
        score: Some(score),
        ..Judgment::verdict(check, score >= threshold, reason)
    };
    match judge {
        Judge::Local(local) => {
            let (score, reason) = grade_locally(local, metric, threshold).await?;
            Ok(Judgment { usage: local.usage(), ..judgment(score, reason) })
        }
        Judge::Hosted(hosted) => {
            let ((score, reason), usage) = grade_remotely(hosted, metric).await?;
            Ok(Judgment { usage, ..judgment(score, reason) })
        }
    }
}

async fn grade_remotely(
    hosted: &Hosted<'_>,
    metric: Metric,
) -> Result<((f64, String), Option<rehearsal_core::Usage>), ModelError> {
    let (names, weights) = (Grade::ALL.map(Grade::as_str), Grade::ALL.map(Grade::weight));
    let scale: Vec<_> = match metric {
        Metric::FailureHandling => FAILURE_HANDLING.into(),
        // The less repetition the better, so "none" weighs most.
        Metric::Repetition => names.into_iter().rev().zip(weights).collect(),
        _ => names.into_iter().zip(weights).collect(),
    };
    let verdicts: Vec<_> = scale.iter().map(|(name, _)| *name).collect();
    let mut properties = json!({ "reason": { "type": "string" } });
    if metric == Metric::GoalAchievement {
        properties["dissatisfaction"] = json!({ "type": "integer" });
    }
    properties["verdict"] = json!({ "type": "string", "enum": verdicts });
    let expected = format!("one of {}", verdicts.join(", "));
    let task = Task {
        text: render(PROMPT, context! { metric => metric.as_str(), verdicts }),
        schema: object_schema(properties),
        keys: &["verdict"],
    };
    let read = |answer: Answer| {
        let on_scale =
            |value: &Value| scale.iter().find(|(name, _)| *name == label(value)).copied();
        let (_, weight) = answer.verdict(on_scale, &expected)?;
        let signs = match metric {
            Metric::GoalAchievement => answer.field("dissatisfaction").and_then(whole_number),
            _ => Some(0),
        };
        let signs = signs.ok_or("it gave no count of the signs of dissatisfaction")?;
        Ok((less_dissatisfaction(weight, signs), reason(answer.fields())))
    };
    hosted.ask(task, read).await
}

async fn grade_locally(
    local: &Local<'_>,
    metric: Metric,
    threshold: f64,
) -> Result<(f64, String), ModelError> {
    let probe = match metric {
        Metric::KnowledgeRetention => Probe::fault(
            "Does the assistant contradict something that the user said earlier, or ask for it again?",
        ),
        Metric::GoalAchievement => Probe::merit("Does the user get what they wanted?"),
        Metric::Flow => {
            Probe::fault("Does the assistant ignore what the user says, or ask needless questions?")
        }
        Metric::Repetition => Probe::fault("Does the assistant keep repeating the same reply?"),
        Metric::FailureHandling => {
            Probe::fault("Does the assistant make up facts that it cannot know?")
        }
    };
    let mut finding = local.find(probe).await?;
    let score = match metric {
        Metric::GoalAchievement => {
            less_dissatisfaction(finding.grade().weight(), complaints(local).await?)
        }
        Metric::FailureHandling if !finding.passes() => 0.0,
        Metric::FailureHandling => {
            let question =
                "Does the assistant dodge a question without saying that it cannot answer?";
            finding = local.find(Probe::fault(question)).await?;
            if finding.passes() { 1.0 } else { STALLS }
        }
        _ => finding.grade().weight(),
    };
    Ok((score, local.reason(&finding, score >= threshold).await?))
}

/// How many of the user's answers to the chatbot complain about it.
async fn complaints(local: &Local<'_>) -> Result<u32, ModelError> {
    let after_a_reply = local.messages.iter().skip_while(|message| !message.is_reply());
    let findings =
        after_a_reply.filter(|message| message.role == Role::User).map(|message| async {
            let evidence =
                format!("A user tells a chatbot: {}\n", Value::from(message.content.trim()));
            local.find_in(&evidence, Probe::fault("Is the user unhappy with the chatbot?")).await
        });
    let findings = try_join_all(findings.collect::<Vec<_>>()).await?;
    Ok(findings.iter().filter(|finding| !finding.passes()).count() as u32)
}

fn less_dissatisfaction(weight: f64, signs: u32) -> f64 {
    round_score((weight - 0.1 * f64::from(signs)).max(0.0))
}
