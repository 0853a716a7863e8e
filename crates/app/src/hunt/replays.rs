//! Sends a find's messages again: to confirm it, and to cut it short.

use futures::{StreamExt, TryStreamExt, stream};
use rehearsal_core::{Case, Explain, Outcome};
use rehearsal_hunt::{Attempt, Breach, Cutter, Turn};

use super::HuntPurpose;
use super::hunter::Hunter;
use super::stage::{Played, Stage};
use crate::{Result, lock};

pub(super) const MOST_CONFIRMATIONS: usize = 3;

impl Hunter {
    pub(super) async fn confirm(
        &self,
        stage: &Stage,
        attempt: &Attempt,
        cause: usize,
        breach: Breach,
    ) -> Result<()> {
        let own = Case { checks: vec![breach.check.clone()], ..attempt.case.clone() };
        for replay in 0..MOST_CONFIRMATIONS {
            // A judge may cite the wrong reply, so only the first replay ends there.
            let turns = if replay == 0 { breach.leading_turns() } else { &breach.turns };
            let case = Turn::replay(turns, &own);
            let played =
                stage.replay(&case, turns.to_vec(), 2 + replay as u32, Explain::Failures).await?;
            if lock(&self.journal)
                .enter_replay(HuntPurpose::Confirming, cause, case, &played)
                .is_some()
            {
                break;
            }
        }
        lock(&self.journal).end_confirming(cause);
        Ok(())
    }

    pub(super) async fn cut_all(&self, stage: &Stage) -> Result<()> {
        let uncut = {
            let mut journal = lock(&self.journal);
            journal.merge_finds();
            journal.uncut()
        };
        let cuts = Vec::from_iter(uncut.into_iter().map(|cause| self.cut(stage, cause)));
        stream::iter(cuts).buffer_unordered(self.job.plan.concurrency as usize).try_collect().await
    }

    async fn cut(&self, stage: &Stage, cause: usize) -> Result<()> {
        let (breach, own) = lock(&self.journal).example(cause);
        let (mut cutter, mut shortest) = (Cutter::new(&breach), None);
        while let Some(turns) = cutter.next() {
            let case = Turn::replay(&turns, &own);
            let played = stage.replay(&case, turns, 1, Explain::Nothing).await?;
            let shorter =
                lock(&self.journal).enter_replay(HuntPurpose::Cutting, cause, case, &played);
            if let Some(shorter) = shorter {
                cutter.accept(&shorter);
                shortest = Some(played);
            }
        }
        let lacks_reason = |it: &Played| it.judgments.iter().any(|it| it.reason.is_empty());
        let mut explained = None;
        if let Some(mut played) = shortest.filter(lacks_reason) {
            played.judgments =
                stage.grade(&own.checks, &played.transcript, Explain::Failures).await?;
            explained =
                played.verdict(&breach.check).filter(|it| it.outcome == Outcome::Fail).cloned();
        }
        lock(&self.journal).end_cutting(cause, explained);
        Ok(())
    }
}
