//! What the user asks to have judged, and the round that it comes to.

use std::path::{Path, PathBuf};

use rehearsal_core::{Check, Explain, JudgeSpec, Metric, ModelSpec, Provider, Round, Scoring};
use rehearsal_formats::import::ReadOptions;
use serde::Deserialize;
use ts_rs::TS;

use super::share_server;
use crate::preparation::locate_model;
use crate::suites::{apply, keys, read_suite, with_only_a_blank_case};
use crate::{App, Choices, Edit, Error, Result, files};

#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(default)]
pub struct JudgingRequest {
    /// A run's id, `latest`, or the path of a file that could be imported.
    pub source: String,
    #[ts(as = "Option<ReadOptions>", optional)]
    pub reading: ReadOptions,
    /// With none, the suite's judge, the run's own, or the default one. A panel or a cascade
    /// judges alone.
    pub judges: Vec<JudgeSpec>,
    pub criteria: Vec<String>,
    /// Has role adherence graded, against this role.
    pub role: Option<String>,
    /// Such as `flow` or `task_success`.
    pub metrics: Vec<String>,
    /// Lends its judge, and the checks that it has for every case.
    pub suite: Option<PathBuf>,
    pub only_errors: bool,
    /// Only the conversations that have a label are graded.
    pub only_labelled: bool,
    /// Has a local judge give a reason for its passes too.
    pub explain: bool,
}

impl App {
    pub(super) async fn round_for(&self, request: &JudgingRequest) -> Result<Round> {
        let mut round = Round {
            number: 0,
            judges: Vec::new(),
            checks: request.checks()?,
            only_errors: request.only_errors,
            only_labelled: request.only_labelled,
            only_criteria: Vec::new(),
            explain: if request.explain { Explain::All } else { Explain::Failures },
            suite_path: request.suite.as_deref().map(files::absolute_name).transpose()?,
        };
        for mut judge in request.judges.iter().cloned() {
            judge.validate().map_err(Error::input)?;
            judge.members_mut().into_iter().for_each(|it| locate_model(it, Path::new(".")));
            if !round.judges.contains(&judge) {
                round.judges.push(judge);
            }
        }
        if round.judges.len() > 1 && round.judges.iter().any(JudgeSpec::is_team) {
            let cure = "give the others a round of their own";
            return Err(Error::input(format!("a panel or a cascade judges alone; {cure}")));
        }
        if let Some(path) = &request.suite {
            let (checks, judge) = self.shared_checks(path).await?;
            round.checks.splice(..0, checks);
            share_server(&mut round.judges, judge.as_ref());
            round.judges.extend(judge.filter(|_| request.judges.is_empty()));
        }
        if round.only_errors && !round.checks.is_empty() {
            let cure = "new checks have none, so ask for one thing or the other";
            return Err(Error::input(format!("only errors are to be judged again, but {cure}")));
        }
        Ok(round)
    }

    /// The checks that a suite gives to every case, and their judge. It needs no chatbot or cases.
    async fn shared_checks(&self, path: &Path) -> Result<(Vec<Check>, Option<JudgeSpec>)> {
        let mut text = read_suite(path)?.text;
        if rehearsal_suite::document(&text).is_some() {
            let prompt = Edit::Remove { path: keys(&["target", "system"]) };
            text = with_only_a_blank_case(&apply(&text, &[prompt])?)?;
        }
        let uncalled = ModelSpec::new(Provider::OpenAi, "recorded");
        let choices = Choices { target: Some(uncalled), ..Choices::default() };
        let (plan, _) = self.plan_of(path, &text, &choices).await?;
        match plan.cases.into_iter().next().filter(|case| !case.checks.is_empty()) {
            Some(case) => Ok((case.checks, plan.judge)),
            None => Err(Error::input(format!(
                "{} has no checks for every case; add \"criteria\" or \"checks\" at its top level",
                path.display()
            ))),
        }
    }
}

impl JudgingRequest {
    fn checks(&self) -> Result<Vec<Check>> {
        let filled = |text: &String, noun| match text.trim() {
            "" => Err(Error::input(format!("a {noun} is empty; write it, or leave it out"))),
            text => Ok(text.to_owned()),
        };
        let scoring = Scoring::default();
        let criteria =
            self.criteria.iter().map(|it| Ok(Check::Criterion { text: filled(it, "criterion")? }));
        let role = self
            .role
            .iter()
            .map(|it| Ok(Check::RoleAdherence { role: filled(it, "role")?, scoring }));
        criteria.chain(role).chain(self.metrics.iter().map(|name| metric(name))).collect()
    }
}

fn metric(name: &str) -> Result<Check> {
    let scoring = Scoring::default();
    let whole = Metric::ALL.map(|metric| Check::Metric { metric, threshold: scoring.threshold });
    let task = Check::TaskSuccess { goal: None, criteria: Vec::new(), scoring };
    let known: Vec<_> = whole.into_iter().chain([task]).collect();
    let key = name.trim().to_lowercase().replace(['-', ' '], "_");
    known.iter().find(|check| check.kind() == key).cloned().ok_or_else(|| {
        let names: Vec<_> = known.iter().map(Check::kind).collect();
        Error::input(format!("no metric \"{name}\"; use one of {}", names.join(", ")))
    })
}
