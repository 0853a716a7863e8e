//! Groups conversations by what their users want, and has the generator word each group.

use std::collections::HashSet;

use futures::{StreamExt, stream};
use rehearsal_core::Plan;
use rehearsal_eval::{ScenarioWording, word_scenario};
use rehearsal_report::{Habits, Language, UserTurns, close_members, cluster, request_of};

use super::{LearningRequest, ProposedScenario, by_frequency};
use crate::{App, Event, Result, counted};

const FEWEST_MEMBERS: usize = 3;
const SHOWN_TO_GENERATOR: usize = 5;
const EXAMPLES: usize = 3;
const PERSONAS_OF_A_SCENARIO: usize = 2;

impl App {
    pub(super) async fn scenarios(
        &self,
        request: &LearningRequest,
        users: &[UserTurns],
        habits: &[Habits],
        notes: &mut Vec<String>,
    ) -> Result<Vec<ProposedScenario>> {
        let encoder = request.embedding_model.as_deref();
        let is_readable =
            |at: &usize| encoder.is_some() || Language::of(&users[*at..=*at]) != Language::Other;
        let readable = Vec::from_iter((0..users.len()).filter(is_readable));
        if let foreign @ 1.. = (users.len() - readable.len()) as u64 {
            let count = counted(foreign, "conversation");
            notes.push(format!("No scenario covers the {count} that did not read as English."));
        }
        let requests = Vec::from_iter(readable.iter().map(|&at| request_of(&users[at])));
        let vectors = self.embed(encoder, requests.clone()).await?;
        let clusters = cluster(&vectors, request.most()? as usize);
        let mut groups =
            Vec::from_iter(clusters.iter().map(|it| close_members(&vectors, &it.members)));
        groups.retain(|members| members.len() >= FEWEST_MEMBERS);
        groups.sort_by_key(|members| std::cmp::Reverse(members.len()));
        if groups.is_empty() {
            notes.push(format!("No {FEWEST_MEMBERS} users asked for the same thing."));
            return Ok(Vec::new());
        }

        let shown = Vec::from_iter(groups.iter().map(|members| {
            let mut seen = HashSet::new();
            let texts = members.iter().map(|&member| &requests[member]);
            let distinct = texts.filter(|text| seen.insert(text.to_lowercase()));
            Vec::from_iter(distinct.take(SHOWN_TO_GENERATOR).cloned())
        }));
        let generator = self.actor(&self.learning_generator(request), "./suite.yaml").await?;
        let asked =
            Vec::from_iter(shown.iter().map(|requests| word_scenario(&generator, requests)));
        let at_once = Plan::usual_concurrency(generator.model.is_local()) as usize;
        let mut answers = stream::iter(asked).buffered(at_once);

        let (mut scenarios, mut names) = (Vec::new(), HashSet::new());
        for (members, shown) in groups.iter().zip(&shown) {
            self.emit(Event::Learning { done: scenarios.len() as u64, total: groups.len() as u64 });
            let Some(answer) = answers.next().await else { break };
            let error = answer.as_ref().err().map(|error| error.message.clone());
            let ScenarioWording { name, brief } = answer.unwrap_or_else(|_| ScenarioWording {
                name: "unnamed".into(),
                brief: String::new(),
            });
            let common = by_frequency(members.iter().map(|&member| habits[readable[member]]));
            scenarios.push(ProposedScenario {
                name: unlike(&mut names, &name),
                brief,
                error,
                count: members.len() as u64,
                share: members.len() as f64 / users.len() as f64,
                examples: shown.iter().take(EXAMPLES).cloned().collect(),
                personas: common
                    .iter()
                    .take(PERSONAS_OF_A_SCENARIO)
                    .map(|it| it.0.name())
                    .collect(),
            });
        }
        Ok(scenarios)
    }
}

fn unlike(taken: &mut HashSet<String>, name: &str) -> String {
    let numbered = (2..).map(|number| format!("{name} {number}"));
    let mut names = std::iter::once(name.to_owned()).chain(numbered);
    names.find(|name| taken.insert(name.clone())).unwrap_or_default()
}
