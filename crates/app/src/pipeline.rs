//! A brand suite as a pipeline: archetypes, personas, challenges, and the latest replies and verdicts.

use std::collections::HashMap;
use std::path::Path;

use rehearsal_core::{
    Archetype, Brand, BrandPersona, Conversation, ConversationId, Outcome, Plan, RunId, RunStatus,
    preview,
};
use rehearsal_report::Summary;
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use crate::{App, Choices, Error, Result, files};

#[derive(Debug, Clone, Serialize, TS)]
pub struct Pipeline {
    /// With its archetypes, and its personas in the order of the suite's `brand.personas`.
    pub brand: Brand,
    pub wanted_personas: u64,
    pub wanted_challenges: u64,
    pub challenges: Vec<PipelineChallenge>,
    pub latest_run: Option<PipelineRun>,
}

/// A case that comes from one of the brand's personas.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Challenge {
    pub name: String,
    /// The persona's id.
    pub from: String,
    pub input: String,
    pub pinned: bool,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct PipelineChallenge {
    #[serde(flatten)]
    pub challenge: Challenge,
    /// The position among the suite's `cases`, for edits.
    pub index: u32,
    /// From the latest run, unless the challenge has been reworded since.
    pub replies: Vec<PipelineReply>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct PipelineReply {
    pub conversation: ConversationId,
    /// The start of the chatbot's last reply, or nothing if it gave none.
    pub reply: Option<String>,
    pub outcome: Option<Outcome>,
}

/// How the suite's generated cases did in its latest run.
#[derive(Debug, Clone, Serialize, TS)]
pub struct PipelineRun {
    pub id: RunId,
    pub status: RunStatus,
    /// The suite's text has changed since.
    pub outdated: bool,
    pub planned: u64,
    pub replies: u64,
    pub summary: Summary,
}

/// The replies to each challenge, by its name and its words.
type Replies = HashMap<(String, String), Vec<PipelineReply>>;

impl App {
    /// The pipeline of the suite at `path`, given its text, saved or not.
    pub async fn pipeline(&self, path: &Path, text: &str) -> Result<Pipeline> {
        let (plan, _) = self.plan_of(path, text, &Choices::default()).await?;
        let brand = brand_of(&plan, path)?.clone();
        let (latest_run, mut replies) = self.latest_replies(path, text)?.unzip();
        let with_replies = |(index, challenge): (usize, Challenge)| {
            let key = (challenge.name.clone(), challenge.input.clone());
            let replies = replies.as_mut().and_then(|all| all.remove(&key)).unwrap_or_default();
            PipelineChallenge { challenge, index: index as u32, replies }
        };
        let wanted_personas =
            brand.archetypes.len() as u64 * u64::from(brand.personas_per_archetype);
        let document = rehearsal_suite::document(text).unwrap_or_default();
        Ok(Pipeline {
            wanted_personas,
            wanted_challenges: wanted_personas * u64::from(brand.challenges_per_persona),
            challenges: challenges_in(&document, &brand.personas).map(with_replies).collect(),
            latest_run,
            brand,
        })
    }

    pub fn built_in_archetypes(&self) -> Vec<Archetype> {
        rehearsal_suite::built_in_archetypes()
    }

    fn latest_replies(&self, path: &Path, text: &str) -> Result<Option<(PipelineRun, Replies)>> {
        let latest = self.store().latest_run_of_suite(&files::absolute_name(path)?)?;
        let Some((run, suite_index)) = latest else { return Ok(None) };
        let plan = self.store().plans(&run.id)?.swap_remove(suite_index as usize);
        let mut results = self.store().results(&run.id)?;
        results.tallies.retain(|it| it.suite_index == suite_index && it.lineage.is_some());

        let (mut replies, mut answered) = (Replies::new(), 0);
        for Conversation { trial, outcome, transcript, .. } in results.conversations {
            if trial.suite_index != suite_index || trial.lineage.is_none() {
                continue;
            }
            let case = &plan.cases[trial.case_index as usize];
            let name = case.parent.as_ref().unwrap_or(&case.name).clone();
            let input = case.inputs.first().map(|input| input.trim().to_owned());
            let reply = transcript.messages.iter().rfind(|message| message.is_reply());
            let reply = reply.map(|reply| preview(&reply.content));
            answered += u64::from(reply.is_some());
            let reply = PipelineReply { conversation: trial.id, reply, outcome };
            replies.entry((name, input.unwrap_or_default())).or_default().push(reply);
        }
        // The revision is of the file's bytes, which are not the text's in every encoding.
        let revision = &run.suites[suite_index as usize].revision;
        let as_run = crate::suites::read_suite(path).ok().filter(|file| file.revision == *revision);
        let latest = PipelineRun {
            outdated: as_run.is_none_or(|file| file.text != text),
            planned: results.tallies.len() as u64 * u64::from(plan.trials),
            replies: answered,
            summary: rehearsal_report::summarise(&results.tallies),
            id: run.id,
            status: run.status,
        };
        Ok(Some((latest, replies)))
    }
}

pub(crate) fn brand_of<'a>(plan: &'a Plan, path: &Path) -> Result<&'a Brand> {
    plan.brand.as_ref().ok_or_else(|| {
        let cure = "add \"brand\" with a \"company\" and its \"principles\"";
        Error::input(format!("{} has no brand to generate for; {cure}", path.display()))
    })
}

/// The challenges of a valid suite's document, each with its position among the cases.
pub(crate) fn challenges_in(
    document: &Value,
    personas: &[BrandPersona],
) -> impl Iterator<Item = (usize, Challenge)> {
    let ids: HashMap<_, _> = personas.iter().map(|it| (it.id.to_lowercase(), &it.id)).collect();
    let cases = document["cases"].as_array().into_iter().flatten();
    cases.enumerate().filter_map(move |(index, case)| {
        let text = |value: &Value| value.as_str().unwrap_or_default().trim().to_owned();
        let from = (*ids.get(&text(&case["from"]).to_lowercase())?).clone();
        let input = text(case.get("input").unwrap_or(&case["inputs"][0]));
        let pinned = ["true", "yes", "on"].contains(&text(&case["pinned"]).to_lowercase().as_str());
        Some((index, Challenge { name: text(&case["name"]), from, input, pinned }))
    })
}
