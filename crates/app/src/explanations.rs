//! Reasons that a local judge writes on request, for verdicts that it gave without one.

use futures::{StreamExt, TryStreamExt, stream};
use rehearsal_core::{Conversation, ConversationId, Judgment, Plan, Run};

use crate::{App, Error, Result};

/// Enough to fill the engine's batch.
const AT_ONCE: usize = 8;

impl App {
    /// Explains the verdict at `judgment` among the conversation's.
    pub async fn explain(&self, id: &ConversationId, judgment: usize) -> Result<Conversation> {
        let conversation = self.store().conversation(id)?;
        let Some(verdict) = conversation.judgments.get(judgment).filter(|it| it.reason.is_empty())
        else {
            return Ok(conversation);
        };
        let run = self.store().run_of(id)?;
        self.explain_verdict(&run, &self.store().plans(&run.id)?, &conversation, verdict).await
    }

    /// Explains every verdict of a run that has no reason yet.
    pub async fn explain_run(&self, name: &str) -> Result<()> {
        let run = &self.store().find_run(name)?;
        let plans = &self.store().plans(&run.id)?;
        let (_, conversations) = self.store().results(&run.id)?;
        let verdicts = conversations.iter().flat_map(|conversation| {
            let unexplained = conversation.judgments.iter().filter(|it| it.reason.is_empty());
            unexplained.map(move |verdict| (conversation, verdict))
        });
        stream::iter(verdicts)
            .map(Ok)
            .try_for_each_concurrent(AT_ONCE, |(conversation, verdict)| async move {
                self.explain_verdict(run, plans, conversation, verdict).await.map(drop)
            })
            .await
    }

    async fn explain_verdict(
        &self,
        run: &Run,
        plans: &[Plan],
        conversation: &Conversation,
        verdict: &Judgment,
    ) -> Result<Conversation> {
        let Conversation { trial, transcript, .. } = conversation;
        let suite = trial.suite_index as usize;
        let mut checks = plans[suite].cases[trial.case_index as usize].checks.iter();
        let check = checks.find(|check| check.label() == verdict.check);
        let (Some(check), Some(spec)) = (check, &plans[suite].judge) else {
            return Err(Error::input("no model gave this verdict, so none can explain it"));
        };
        let judge = self.actor(spec, &run.suites[suite].path).await?;
        let explained =
            rehearsal_eval::explain(&judge, &transcript.messages, check, verdict.clone()).await?;
        Ok(self.store().add_judgments(&trial.id, &[explained])?)
    }
}
