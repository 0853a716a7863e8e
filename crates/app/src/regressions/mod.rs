//! Stored conversations as regression cases: what was said up to a turn, and what must hold next.

mod moment;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use moment::Moment;
use rehearsal_core::{Case, Check, Conversation, ConversationId, Plan, RunId, TargetSpec};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

use crate::destination::Recipient;
use crate::suites::{apply, as_template, keys, read_suite, with_only_a_blank_case};
use crate::{App, CaseDestination, Choices, Edit, Error, Result, Severity, Step, SuiteFile};

/// What is left out is taken from the conversation and its verdicts.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct CaseRequest {
    pub conversation: ConversationId,
    /// Which of the user's messages is sent again, counting from 1 after any fixed history.
    pub turn: Option<u32>,
    pub name: Option<String>,
    pub criteria: Option<Vec<String>>,
}

/// What a conversation offers for a case, with the choices that apply if none is made.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct CaseDraft {
    pub turns: Vec<CaseTurn>,
    pub turn: u32,
    pub criteria: Vec<String>,
    /// The labels of the other checks that the case will have.
    pub checks: Vec<String>,
    /// The suite that the conversation came from, if its file is still there.
    pub suite: Option<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct CaseTurn {
    /// The start of the user's message, and of the reply.
    pub input: String,
    pub reply: String,
    pub name: String,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct AddedCases {
    pub suite: SuiteFile,
    /// In the order of the requests.
    pub names: Vec<String>,
    /// What differs from the conversations, or is still to do.
    pub notes: Vec<String>,
}

impl CaseRequest {
    pub fn of(conversation: ConversationId) -> Self {
        Self { conversation, turn: None, name: None, criteria: None }
    }
}

impl App {
    pub fn draft_case(&self, id: &ConversationId) -> Result<CaseDraft> {
        Ok(self.moment(id, &mut HashMap::new())?.draft())
    }

    /// Appends a case for each request, all of them or none. The suite's comments are kept.
    pub fn add_cases(&self, to: &CaseDestination, requests: &[CaseRequest]) -> Result<AddedCases> {
        let mut plans = HashMap::new();
        let moments = requests.iter().map(|it| self.moment(&it.conversation, &mut plans));
        self.add_moments(to, &moments.collect::<Result<Vec<_>>>()?, requests)
    }

    /// The same for conversations that are in no run, each of which is sent again whole.
    pub(crate) fn add_replays(
        &self,
        to: &CaseDestination,
        played: Vec<(Conversation, Case)>,
        origin: Option<PathBuf>,
    ) -> Result<AddedCases> {
        let requests =
            Vec::from_iter(played.iter().map(|(it, _)| CaseRequest::of(it.trial.id.clone())));
        let moment = |(conversation, case)| {
            Moment::new(conversation, case, origin.clone()).map(Moment::whole)
        };
        self.add_moments(
            to,
            &played.into_iter().map(moment).collect::<Result<Vec<_>>>()?,
            &requests,
        )
    }

    fn add_moments(
        &self,
        to: &CaseDestination,
        moments: &[Moment],
        requests: &[CaseRequest],
    ) -> Result<AddedCases> {
        let first = moments.first().ok_or_else(|| Error::input("choose a conversation first"))?;

        let mut notes = BTreeSet::new();
        let Recipient { path: file, name, existing } = to.read()?;
        let path = file.clone().unwrap_or_else(|| self.config().home.join("suites/new.yaml"));
        let text = match &existing {
            Some(file) => file.text.clone(),
            None => self.empty_suite(&name, first, &mut notes)?,
        };

        let mut suite = self.receiving(&path, &text)?;
        let earlier = suite.written;
        let mut cases = Vec::new();
        for (moment, request) in moments.iter().zip(requests) {
            cases.push(moment.case(request, &mut suite, &mut notes)?);
        }
        let names =
            cases.iter().filter_map(|case| case["name"].as_str()).map(str::to_owned).collect();
        let text = apply(&text, &[Edit::Extend { path: keys(&["cases"]), values: cases }])?;
        // The suite's own mistakes are its author's to mend, and do not hold new cases up.
        for problem in self.resolve_text(&path, &text, &Choices::default())?.diagnostics {
            let is_new = matches!(&problem.path[..], [Step::Key(key), Step::Index(index), ..] if key == "cases" && *index >= earlier);
            if is_new && problem.severity == Severity::Error {
                return Err(Error::input(format!("nothing was added: {}", problem.message)));
            } else if is_new {
                notes.insert(format!("In the suite, {}.", problem.message));
            }
        }
        let suite = match existing {
            Some(file) => self
                .save_suite(&path, &text, &file.revision)
                .and_then(|_| self.open_suite(&path))?,
            None => self.save_new_suite(&name, &text, file)?,
        };
        Ok(AddedCases { suite, names, notes: notes.into_iter().collect() })
    }

    fn moment(&self, id: &ConversationId, plans: &mut HashMap<RunId, Vec<Plan>>) -> Result<Moment> {
        let (conversation, run) = (self.store().conversation(id)?, self.store().run_of(id)?);
        if !plans.contains_key(&run.id) {
            plans.insert(run.id.clone(), self.store().plans(&run.id)?);
        }
        let (suite, case) = (conversation.trial.suite_index, conversation.trial.case_index);
        let plan = plans[&run.id].get(suite as usize);
        let was_played = plan.is_some_and(|plan| plan.target != TargetSpec::Recorded);
        let origin = run.suites.get(suite as usize).map(|setup| PathBuf::from(&setup.path));
        let case = plan.and_then(|plan| plan.cases.get(case as usize)).cloned().unwrap_or_default();
        Moment::new(conversation, case, origin.filter(|path| was_played && path.is_file()))
    }

    /// The suite that a conversation came from, without its cases, or else one for the usual model.
    fn empty_suite(
        &self,
        name: &str,
        moment: &Moment,
        notes: &mut BTreeSet<String>,
    ) -> Result<String> {
        let set = |key: &str, value: Value| Edit::Set { path: keys(&[key]), value };
        if let Some(origin) = &moment.origin {
            let remove = |key: &str| Edit::Remove { path: keys(&[key]) };
            let edits = [
                set("name", name.into()),
                remove("description"),
                remove("cases_from"),
                remove("cases"),
            ];
            notes.insert(format!(
                "The chatbot and the settings were copied from {}. Check any paths in them.",
                origin.display()
            ));
            return apply(&read_suite(origin)?.text, &edits);
        }
        let model = self.default_local_model().to_string();
        notes.insert(format!("The new suite's chatbot is {model}. Put your own in its place."));
        let mut target = json!({ "model": model });
        if let Some(system) = moment.system() {
            // The prompt is a template, and the one that was recorded is not.
            target["system"] = as_template(system).into();
        }
        apply("version: 1\n", &[set("name", name.into()), set("target", target)])
    }

    fn receiving(&self, path: &Path, text: &str) -> Result<Receiving> {
        let choices = Choices::default();
        let document = rehearsal_suite::document(text).unwrap_or_default();
        let written = match &document["cases"] {
            Value::Array(cases) => &cases[..],
            Value::Null => &[],
            lone => std::slice::from_ref(lone),
        };
        let mut names: HashSet<_> =
            written.iter().filter_map(|it| it["name"].as_str()).map(str::to_owned).collect();
        let cases = self.resolve_text(path, text, &choices)?.plan.map(|plan| plan.cases);
        names.extend(cases.into_iter().flatten().map(|case| case.parent.unwrap_or(case.name)));

        // One case with a history shows what the suite gives to all, and whether it can take one.
        let history = json!([{ "role": "user", "content": "Hi" }]);
        let edit =
            Edit::Set { path: vec!["cases".into(), 0.into(), "history".into()], value: history };
        let blank = with_only_a_blank_case(text).unwrap_or_default();
        let probed = self.resolve_text(path, &apply(&blank, &[edit])?, &choices)?.diagnostics;
        let takes_history = !probed.iter().any(|it| it.path.last() == Some(&"history".into()));
        let plan = self.resolve_text(path, &blank, &choices)?.plan;
        let Case { variables, checks, .. } =
            plan.and_then(|plan| plan.cases.into_iter().next()).unwrap_or_default();
        Ok(Receiving { written: written.len(), names, takes_history, variables, checks })
    }
}

/// What new cases need to know of their suite.
struct Receiving {
    /// How many cases its text has.
    written: usize,
    names: HashSet<String>,
    takes_history: bool,
    /// What it gives to every case.
    variables: BTreeMap<String, Value>,
    checks: Vec<Check>,
}
