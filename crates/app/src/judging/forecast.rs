//! The conversations that a round would reach, and the calls that it would take.

use std::collections::HashSet;
use std::path::Path;

use rehearsal_core::{Conversation, ConversationId, Ending, Round};

use super::{Subject, is_labelled};
use crate::rounds::{Briefs, Seat};
use crate::{App, Forecast, Result, SuiteForecast, files};

impl App {
    /// What the round would do, and the conversations that it would reach.
    pub(super) async fn forecast_round(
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

/// An import may hold a result with no messages, or a question that was never answered.
fn can_be_judged(Conversation { transcript, .. }: &Conversation) -> bool {
    let is_recorded = transcript.ending == Ending::Recorded;
    transcript.error.is_none()
        && (!is_recorded || rehearsal_formats::has_acted(&transcript.messages))
}
