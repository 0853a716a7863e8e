//! Finds each recorded conversation its case and its trial.

use std::collections::{BTreeMap, HashMap, HashSet};

use rehearsal_core::{Case, Check, ConversationId, Plan, Trial};
use serde::Serialize;
use serde_json::value::RawValue;

use crate::Result;
use crate::archive::as_json;

/// The cases of one file, in the order in which they first appear.
#[derive(Default)]
pub(crate) struct Cases {
    cases: Vec<RecordedCase>,
    names: HashSet<String>,
    /// By the name that a file gives a task, and its checks: its case, and its highest trial.
    tasks: HashMap<(String, Vec<String>), (u32, u32)>,
    trials: HashSet<(u32, u32)>,
    conversations: usize,
    pub most_trials: u32,
}

/// As much of a [`Case`] as a recording has, at a fraction of its size.
struct RecordedCase {
    name: String,
    parent: Option<String>,
    checks: Vec<Check>,
}

pub(crate) struct Place<'a> {
    case_index: u32,
    case: &'a str,
    trial: u32,
    pub cluster: &'a str,
    /// Of its cluster.
    pub is_first: bool,
}

impl Cases {
    /// Conversations that name one `task` are its trials. Those that share only an `id` are one
    /// conversation under several criteria, and so are separate cases that are related.
    pub fn place(
        &mut self,
        id: Option<String>,
        task: Option<String>,
        trial: Option<u32>,
        checks: Vec<Check>,
    ) -> Place<'_> {
        self.conversations += 1;
        let next = self.cases.len() as u32;
        let (case_index, trial) = match &task {
            Some(task) => self.trial_of(task, trial, &checks),
            None => (next, 1),
        };
        let mut is_first = false;
        if case_index == next {
            let number = self.conversations;
            let name = task.or(id).unwrap_or_else(|| format!("conversation {number}"));
            is_first = self.names.insert(name.clone());
            self.cases.push(match is_first {
                true => RecordedCase { name, parent: None, checks },
                false => {
                    RecordedCase { name: format!("{name} [{number}]"), parent: Some(name), checks }
                }
            });
        }
        self.most_trials = self.most_trials.max(trial);
        let RecordedCase { name, parent, .. } = &self.cases[case_index as usize];
        Place { case_index, case: name, trial, cluster: parent.as_ref().unwrap_or(name), is_first }
    }

    /// Counts a conversation that is left out, so that those with no name keep their numbers.
    pub fn pass_over(&mut self) {
        self.conversations += 1;
    }

    /// A trial whose number is missing or taken comes after the others.
    fn trial_of(&mut self, task: &str, given: Option<u32>, checks: &[Check]) -> (u32, u32) {
        let key = (task.to_owned(), checks.iter().map(Check::label).collect());
        let (case, highest) = self.tasks.entry(key).or_insert((self.cases.len() as u32, 0));
        let is_free = |it: &u32| (1..1 << 30).contains(it) && !self.trials.contains(&(*case, *it));
        let trial = given.filter(is_free).unwrap_or(*highest + 1);
        *highest = trial.max(*highest);
        self.trials.insert((*case, trial));
        (*case, trial)
    }

    pub fn into_cases(self) -> Vec<Case> {
        let case = |RecordedCase { name, parent, checks }| Case {
            name,
            parent,
            checks,
            ..Case::default()
        };
        self.cases.into_iter().map(case).collect()
    }

    /// The plan with these cases, each with only the fields that a case must have.
    pub fn plan_as_json(self, plan: &Plan) -> Result<Box<RawValue>> {
        #[derive(Serialize)]
        struct Written<'a> {
            name: &'a str,
            #[serde(skip_serializing_if = "Option::is_none")]
            parent: Option<&'a str>,
            checks: &'a [Check],
            variables: BTreeMap<(), ()>,
            history: [(); 0],
            inputs: [(); 0],
        }
        let written = self.cases.iter().map(|RecordedCase { name, parent, checks }| Written {
            name,
            parent: parent.as_deref(),
            checks,
            variables: BTreeMap::new(),
            history: [],
            inputs: [],
        });
        let plan = as_json(plan)?;
        let mut fields: BTreeMap<&str, &RawValue> =
            serde_json::from_str(plan.get()).unwrap_or_default();
        let cases = as_json(&Vec::from_iter(written))?;
        fields.insert("cases", &cases);
        as_json(&fields)
    }
}

impl Place<'_> {
    pub fn trial_in(&self, suite: &str, suite_index: u32) -> Trial {
        Trial {
            id: ConversationId::random(),
            suite_index,
            suite: suite.to_owned(),
            case_index: self.case_index,
            case: self.case.to_owned(),
            persona: None,
            augmenter: None,
            lineage: None,
            trial: self.trial,
        }
    }
}
