//! Grades a stored run again, or a file of recorded conversations, without calling the chatbot.

mod forecast;
mod request;
mod subject;

use std::path::Path;

use rehearsal_core::{Caps, Conversation, ConversationId, JudgeSpec, Judgment, Outcome, Round};
pub use request::JudgingRequest;
pub(crate) use subject::Subject;

use crate::importing::Use;
use crate::{App, Error, ErrorCode, Forecast, Result, RunHandle, recorded};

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
}

/// Whether a source names a file and not a run.
pub(crate) fn is_a_file(source: &str) -> bool {
    Path::new(source).is_file() || source.contains(['.', '/', '\\'])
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
