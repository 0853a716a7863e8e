//! Reasons that a local judge writes on request, for verdicts that it gave without one.

use futures::{StreamExt, TryStreamExt, stream};
use rehearsal_core::worker::FULL_BATCH;
use rehearsal_core::{Conversation, ConversationId, Judgment, Teamwork};

use crate::importing::Use;
use crate::rounds::Briefs;
use crate::{App, Error, Result};

impl App {
    /// Explains the verdict at `judgment` among the conversation's.
    pub async fn explain(&self, id: &ConversationId, judgment: usize) -> Result<Conversation> {
        let conversation = self.store().conversation(id)?;
        let Some(verdict) = conversation.judgments.get(judgment).filter(|it| lacks_reason(it))
        else {
            return Ok(conversation);
        };
        // What a cascade kept is its first judge's to explain.
        let verdict =
            verdict.votes(&conversation.judgments).find(|it| lacks_reason(it)).unwrap_or(verdict);
        let run = self.store().run_of(id)?;
        self.require_agreement(&run.id, Use::Judging)?;
        let (plans, rounds) = (self.store().plans(&run.id)?, self.store().rounds(&run.id)?);
        let briefs = Briefs { run: &run, plans: &plans, rounds: &rounds };
        self.explain_verdict(briefs, &conversation, verdict).await
    }

    /// Explains every verdict of a run that has no reason yet.
    pub async fn explain_run(&self, name: &str) -> Result<()> {
        let run = &self.store().find_run(name)?;
        self.require_agreement(&run.id, Use::Judging)?;
        let plans = &self.store().plans(&run.id)?;
        let briefs = Briefs { run, plans, rounds: &self.store().rounds(&run.id)? };
        let conversations = self.store().results(&run.id)?.conversations;
        let verdicts = conversations.iter().flat_map(|conversation| {
            let unexplained = conversation.judgments.iter().filter(|it| lacks_reason(it));
            let unexplained = unexplained.filter(|it| it.teamwork != Some(Teamwork::Kept));
            unexplained.map(move |verdict| (conversation, verdict))
        });
        stream::iter(verdicts)
            .map(Ok)
            .try_for_each_concurrent(FULL_BATCH, |(conversation, verdict)| async move {
                self.explain_verdict(briefs, conversation, verdict).await.map(drop)
            })
            .await
    }

    async fn explain_verdict(
        &self,
        briefs: Briefs<'_>,
        conversation: &Conversation,
        verdict: &Judgment,
    ) -> Result<Conversation> {
        let Conversation { trial, transcript, .. } = conversation;
        let (Some(check), Some((model, suite_path))) =
            (briefs.check(trial, verdict, &[]), briefs.model(trial, verdict))
        else {
            return Err(Error::input("no model gave this verdict, so none can explain it"));
        };
        let judge = self.actor(model, suite_path).await?;
        let explained =
            rehearsal_eval::explain(&judge, &transcript.messages, &check, verdict.clone()).await?;
        let explained = Judgment { round: verdict.round, ..explained };
        let mut standing = self.store().add_judgments(&trial.id, &[explained])?;
        match &rehearsal_eval::recount(&mut standing.judgments)[..] {
            [] => Ok(standing),
            quoting => Ok(self.store().add_judgments(&trial.id, quoting)?),
        }
    }
}

fn lacks_reason(judgment: &Judgment) -> bool {
    judgment.judge.is_some() && judgment.reason.is_empty()
}
