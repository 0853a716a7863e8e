//! Grades a stored run again, or a file of recorded conversations, without calling the chatbot.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use rehearsal_core::{
    Caps, Check, Conversation, ConversationId, Ending, Explain, JudgeSpec, Judgment, Metric,
    ModelSpec, Outcome, Plan, Provider, Round, Run, Scoring, TaughtJudge,
};
use rehearsal_formats::import::ReadOptions;
use serde::Deserialize;
use ts_rs::TS;

use crate::importing::Use;
use crate::preparation::locate_model;
use crate::rounds::{Briefs, Seat};
use crate::suites::{apply, keys, read_suite, with_only_a_blank_case};
use crate::{
    App, Choices, Edit, Error, ErrorCode, Forecast, Result, RunHandle, SuiteForecast, files,
    recorded,
};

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

/// A request whose judges can be reached, ready for [`App::start_judging`].
#[derive(Debug, Clone)]
pub struct PreparedJudging {
    pub forecast: Forecast,
    /// They count what the run has spent already.
    pub caps: Caps,
    subject: Subject,
    round: Round,
    awaited: Vec<ConversationId>,
}

/// A run to be judged.
#[derive(Debug, Clone)]
pub(crate) struct Subject {
    pub run: Run,
    pub plans: Vec<Plan>,
    pub conversations: Vec<Conversation>,
    /// The rounds that it has had, or nothing if it comes from a file and is not stored yet.
    pub rounds: Option<Vec<Round>>,
}

impl App {
    /// Reads and checks everything without calling any model or storing anything.
    pub async fn prepare_judging(&self, request: &JudgingRequest) -> Result<PreparedJudging> {
        let mut round = self.round_for(request).await?;
        let source = Path::new(&request.source);
        let subject = if is_a_file(&request.source) {
            if round.judges.is_empty() {
                round.judges.push(self.default_models()?.judge.into());
            }
            recorded::read(source, &request.reading, &round)?
        } else {
            self.stored_subject(&request.source, &mut round)?
        };
        if round.only_labelled && !subject.conversations.iter().any(is_labelled) {
            let (id, cure) = (&subject.run.id, "label some conversations, or judge them all");
            return Err(Error::input(format!("run {id} has no labels; {cure}")));
        }
        let (mut forecast, awaited) = self.forecast_round(&subject, &round).await?;
        self.ask_about_import(&subject.run.id, Use::Judging, &mut forecast)?;
        if subject.rounds.is_none() {
            forecast.warnings.extend_from_slice(&subject.run.warnings);
        }
        if awaited.is_empty() && !round.only_errors {
            return Err(Error::input(format!(
                "run {} has nothing that a judge could grade; give a criterion, or run the suite \
                 again if its chatbot failed",
                subject.run.id
            )));
        }
        Ok(PreparedJudging { forecast, caps: Caps::default(), subject, round, awaited })
    }

    /// Stores the round and starts it in the background. It is stopped and resumed as a run is.
    pub fn start_judging(&self, prepared: PreparedJudging) -> Result<RunHandle> {
        let PreparedJudging { forecast, caps, subject, round, awaited } = prepared;
        crate::prices::check_caps(caps, &forecast.unpriced)?;
        let Subject { mut run, plans, conversations, rounds } = subject;
        let store = self.store();
        let Some(rounds) = rounds else {
            run.warnings.extend(forecast.caveats);
            let run_lock = store.create_recorded_run(&run, &plans, &conversations, &round)?;
            self.set_caps(&run.id, caps)?;
            return Ok(self.spawn(run, plans, run_lock, Vec::new()));
        };
        self.require_agreement(&run.id, Use::Judging)?;
        let run_lock = store.lock_run(&run.id)?;
        if store.rounds(&run.id)? != rounds {
            let message =
                format!("run {} was judged by another process meanwhile; ask again", run.id);
            return Err(Error::new(ErrorCode::Conflict, message));
        }
        let mut warnings = forecast.caveats;
        let tests = crate::judge_tests::agreement(&store.judge_tests(&run.id)?);
        let is_untested = |judge: &&JudgeSpec| tests.iter().all(|it| it.judge != judge.to_string());
        for judge in round.judges.iter().filter(is_untested).filter(|_| !tests.is_empty()) {
            warnings.push(format!("{judge} has not taken this run's judge tests."));
        }
        if let (Some(last), left @ 1..) = (rounds.last(), store.count_awaited(&run.id)?) {
            warnings.push(format!(
                "Round {} of judging was given up with {left} of {} conversations to go.",
                last.number, run.planned
            ));
        }
        self.set_caps(&run.id, caps)?;
        if !round.checks.is_empty() {
            store.settle_open_labels(&run.id, &recorded::all_of(round.checks.iter()))?;
        }
        store.start_round(&run.id, &run_lock, &round, &awaited)?;
        warnings.iter().try_for_each(|warning| store.add_warning(&run.id, warning))?;
        let idle = awaited.is_empty().then(|| nothing_to_retry(&conversations).to_owned());
        Ok(self.spawn(run, plans, run_lock, idle.into_iter().collect()))
    }

    async fn round_for(&self, request: &JudgingRequest) -> Result<Round> {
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

    fn stored_subject(&self, name: &str, round: &mut Round) -> Result<Subject> {
        let (store, run) = (self.store(), self.store().find_run(name)?);
        drop(store.lock_run(&run.id)?);
        if !store.pending_trials(&run.id)?.is_empty() {
            let message = format!("run {0} is unfinished; first `rehearsal resume {0}`", run.id);
            return Err(Error::new(ErrorCode::Conflict, message));
        }
        let (plans, rounds) = (store.plans(&run.id)?, store.rounds(&run.id)?);
        round.number = rounds.last().map_or(1, |last| last.number + 1);
        let own = plans.iter().find_map(|plan| plan.judge.as_ref());
        share_server(&mut round.judges, own);
        let has_judge = |round: &Round| !round.judges.is_empty();
        let is_judged = plans.iter().all(|it| it.judge.is_some()) || rounds.iter().any(has_judge);
        // An import may bring criteria, but it names no judge for them.
        let unjudged = plans.iter().filter(|it| it.judge.is_none()).flat_map(|it| &it.cases);
        let is_asked = unjudged.flat_map(|case| &case.checks).any(Check::needs_judge);
        if !is_judged && !has_judge(round) && (is_asked || !round.checks.is_empty()) {
            round.judges.push(own.cloned().unwrap_or(self.default_models()?.judge.into()));
        }
        let conversations = store.results(&run.id)?.conversations;
        if round.checks.is_empty() {
            round.only_criteria = self.taught_among(&round.judges, &conversations)?;
        }
        Ok(Subject { run, plans, conversations, rounds: Some(rounds) })
    }

    /// The criteria that all the taught judges know, unless that is every check that was graded.
    fn taught_among(&self, judges: &[JudgeSpec], graded: &[Conversation]) -> Result<Vec<String>> {
        let verdicts = graded.iter().flat_map(|it| &it.judgments).filter(|it| it.judge.is_some());
        let all: BTreeSet<_> = verdicts.map(|it| TaughtJudge::key(&it.check)).collect();
        let mut known = Vec::from_iter(all.iter().cloned());
        let members = judges.iter().flat_map(JudgeSpec::members);
        for member in members.filter(|it| it.provider == Provider::Taught) {
            let taught = self.taught_judge(&member.name)?.judge;
            known.retain(|criterion| taught.criteria.contains_key(criterion));
        }
        Ok(if known.len() < all.len() { known } else { Vec::new() })
    }

    /// What the round would do, and the conversations that it would reach.
    async fn forecast_round(
        &self,
        subject: &Subject,
        round: &Round,
    ) -> Result<(Forecast, Vec<ConversationId>)> {
        let Subject { run, plans, conversations, rounds } = subject;
        let briefs = Briefs { run, plans, rounds: rounds.as_deref().unwrap_or_default() };
        // Each seat has the calls of each of its members.
        let (mut awaited, mut seats) = (Vec::new(), Vec::<(Seat, Vec<u64>)>::new());
        let (mut seen, mut asked) = (HashSet::new(), Vec::new());
        let played = conversations.iter().filter(|it| can_be_judged(it));
        for conversation in played.clone().filter(|it| !round.only_labelled || is_labelled(it)) {
            let tasks = briefs.tasks(round, &conversation.trial, &conversation.judgments);
            awaited.extend((!tasks.is_empty()).then(|| conversation.trial.id.clone()));
            let replies = rehearsal_eval::replies(&conversation.transcript.messages);
            for (seat, task) in tasks.iter().filter_map(|task| Some((task.seat?, task))) {
                let members = seat.judge.members();
                let index =
                    seats.iter().position(|(known, _)| *known == seat).unwrap_or_else(|| {
                        seats.push((seat, vec![0; members.len()]));
                        seats.len() - 1
                    });
                if seen.insert((index, task.check.kind(), task.check.label())) {
                    asked.push((seat, task.check.clone()));
                }
                for (member, calls) in members.into_iter().zip(&mut seats[index].1) {
                    if task.cast.iter().all(|vote| vote.judge != Some(member.to_string())) {
                        let check = std::slice::from_ref(&*task.check);
                        *calls += rehearsal_eval::judge_calls(Some(member), check, replies);
                    }
                }
            }
        }

        for (seat, _) in &seats {
            let own = asked.iter().filter(|(of, _)| of == seat);
            self.require_taught(seat.judge, own.map(|(_, check)| &**check))?;
        }

        let (mut forecast, mut roles) = (Forecast::default(), Vec::new());
        for (Seat { judge, suite_path }, calls) in seats {
            let folder = files::folder_of(Path::new(suite_path));
            roles.extend(self.forecast_judge(judge, &calls, folder, &mut forecast).await?);
        }
        let (reached, all) = (awaited.len(), played.count());
        if round.only_labelled && !round.only_errors && reached < all {
            forecast.add_caveat(format!(
                "Round {} of judging is over the labelled conversations alone ({reached} of \
                 {all}), so the pass rate mixes it with earlier verdicts.",
                round.number
            ));
        }
        if !round.only_criteria.is_empty() {
            forecast.add_caveat(format!(
                "Round {} of judging is over the taught criteria alone. The other checks keep \
                 their earlier verdicts.",
                round.number
            ));
        }
        if let Some(path) = &round.suite_path {
            forecast.add_commands_of(&round.checks, files::folder_of(Path::new(path)));
        }
        let (count, path) = (awaited.len() as u64, Path::new(&run.suites[0].path));
        let suite = SuiteForecast::without_conversations(run.name.clone(), path, roles);
        forecast.add_suite(SuiteForecast { cases: count, conversations: count, ..suite });
        Ok((forecast, awaited))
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

/// Whether a source names a file and not a run.
pub(crate) fn is_a_file(source: &str) -> bool {
    Path::new(source).is_file() || source.contains(['.', '/', '\\'])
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

/// An import may hold a result with no messages, or a question that was never answered.
fn can_be_judged(Conversation { transcript, .. }: &Conversation) -> bool {
    let is_recorded = transcript.ending == Ending::Recorded;
    transcript.error.is_none()
        && (!is_recorded || rehearsal_formats::has_acted(&transcript.messages))
}

fn is_labelled(conversation: &Conversation) -> bool {
    conversation.labels.iter().any(|label| label.outcome != Outcome::Error)
}

fn nothing_to_retry(conversations: &[Conversation]) -> &'static str {
    let mut verdicts = conversations.iter().flat_map(|it| Judgment::deciding(&it.judgments));
    match verdicts.any(|it| it.outcome == Outcome::Error && it.teamwork.is_some()) {
        true => {
            "No judge broke. A tie, or a check that was left for a person, needs a label or \
                 another judge."
        }
        false => "No judgment is an error.",
    }
}

/// As in a run, another model of the same provider is asked for on the same server.
fn share_server(judges: &mut [JudgeSpec], own: Option<&JudgeSpec>) {
    let known = own.map(JudgeSpec::members).unwrap_or_default();
    judges.iter_mut().for_each(|judge| judge.share_servers(&known));
}
