//! Panels and cascades: how several judges come to one verdict.

use futures::future::try_join_all;
use rehearsal_core::{
    Band, Check, Detail, Explain, JudgeSpec, Judgment, Message, ModelError, Outcome, Teamwork,
    Usage,
};

use crate::{Actor, judge};

/// Whoever grades, connected: one model, a panel or a cascade.
#[derive(Clone)]
pub struct Jury {
    pub spec: JudgeSpec,
    /// In the order of [`JudgeSpec::members`].
    pub members: Vec<Actor>,
}

impl From<Actor> for Jury {
    fn from(actor: Actor) -> Self {
        Self { spec: actor.spec.clone().into(), members: vec![actor] }
    }
}

impl Jury {
    /// The deciding judgment, then the vote of each member that was asked. A member that has a
    /// vote in `cast` is not asked again.
    pub async fn judge(
        &self,
        messages: &[Message],
        check: &Check,
        explain: Explain,
        cast: &[Judgment],
    ) -> Result<Vec<Judgment>, ModelError> {
        let vote = |index: usize| async move {
            let member = &self.members[index];
            let name = Some(member.spec.to_string());
            let judgment = match cast.iter().find(|vote| vote.judge == name) {
                Some(vote) => vote.clone(),
                None => judge::judge(member, messages, check, explain).await?,
            };
            Ok::<_, ModelError>(Judgment { teamwork: Some(Teamwork::Vote), ..judgment })
        };
        let (verdict, votes, band) = match self.spec {
            JudgeSpec::Model(_) => return Ok(vec![Judgment { teamwork: None, ..vote(0).await? }]),
            JudgeSpec::Panel { .. } => {
                let votes = try_join_all((0..self.members.len()).map(vote)).await?;
                (majority(&Vec::from_iter(&votes)), votes, None)
            }
            JudgeSpec::Cascade { uncertain, .. } => {
                let mut votes = vec![vote(0).await?];
                let verdict = match doubt(&votes[0], uncertain) {
                    None => Judgment { teamwork: Some(Teamwork::Kept), ..votes[0].clone() },
                    Some(doubt) if self.members.len() == 1 => left_for_a_person(&votes[0], &doubt),
                    Some(doubt) => {
                        votes.push(vote(1).await?);
                        handed_on(&votes[1], &doubt)
                    }
                };
                (verdict, votes, Some(uncertain))
            }
        };
        let verdict = Judgment {
            judge: Some(self.spec.to_string()),
            fingerprint: Some(self.fingerprint(band)),
            usage: Usage::total(votes.iter().map(|vote| vote.usage)),
            cached: votes.iter().all(|vote| vote.cached),
            learnt_from: votes.iter().any(|vote| vote.learnt_from),
            latency_ms: votes.iter().map(|vote| vote.latency_ms).sum(),
            ..verdict
        };
        let fresh = votes.into_iter().filter(|vote| !cast.contains(vote));
        Ok([verdict].into_iter().chain(fresh).collect())
    }

    /// It names every member, asked or not, so that all of a cascade's verdicts share it.
    fn fingerprint(&self, band: Option<Band>) -> String {
        let band = band.map(|Band { from, to }| format!("uncertain:{from}-{to}"));
        self.members.iter().map(judge::fingerprint).chain(band).collect::<Vec<_>>().join("; ")
    }
}

/// Brings the verdicts of panels and cascades in line with votes that have since been explained or
/// scored again, and returns those that changed.
pub fn recount(judgments: &mut [Judgment]) -> Vec<Judgment> {
    let counted = |old: &Judgment| {
        let votes: Vec<_> = old.votes(judgments).collect();
        let new = match old.teamwork? {
            // A later round may have superseded some of the votes.
            Teamwork::Majority if !Judgment::deciding(judgments).any(|it| it == old) => {
                return None;
            }
            Teamwork::Majority if !votes.is_empty() => {
                let Judgment { outcome, score, reason, turn, detail, .. } = majority(&votes);
                Judgment { outcome, score, reason, turn, detail, ..old.clone() }
            }
            Teamwork::Kept => {
                let first = votes.iter().find(|vote| vote.outcome != Outcome::Error)?;
                let Judgment { reason, detail, .. } = (*first).clone();
                Judgment { reason, detail, ..old.clone() }
            }
            _ => return None,
        };
        (new != *old).then_some(new)
    };
    let changed: Vec<_> =
        (0..).zip(&*judgments).filter_map(|(at, it)| Some((at, counted(it)?))).collect();
    changed.iter().for_each(|(at, new): &(usize, _)| judgments[*at].clone_from(new));
    changed.into_iter().map(|(_, new)| new).collect()
}

/// It takes more than half of the whole panel, so that no missing vote could have changed it.
fn majority(votes: &[&Judgment]) -> Judgment {
    let side = |outcome| Vec::from_iter(votes.iter().copied().filter(|it| it.outcome == outcome));
    let (passes, fails, errors) = (side(Outcome::Pass), side(Outcome::Fail), side(Outcome::Error));
    let mut count = format!("{} for a pass and {} for a fail", passes.len(), fails.len());
    if !errors.is_empty() {
        count += &format!(", with no verdict from {}", errors.len());
    }
    let each: String = votes.iter().map(|vote| format!("\n{}", quoted(vote))).collect();
    let blank =
        Judgment { probability: None, teamwork: Some(Teamwork::Majority), ..undecided(votes[0]) };
    let Some(mut winners) = [passes, fails].into_iter().find(|it| 2 * it.len() > votes.len())
    else {
        let problem = if errors.is_empty() { "is tied" } else { "has no majority" };
        return Judgment { reason: format!("The panel {problem}: {count}.{each}"), ..blank };
    };
    winners.sort_by(|a, b| a.score.unwrap_or_default().total_cmp(&b.score.unwrap_or_default()));
    let middle = winners[winners.len() / 2];
    Judgment {
        outcome: middle.outcome,
        score: middle.score,
        reason: format!("The panel voted {count}.{each}"),
        turn: middle.turn.or(winners.iter().find_map(|it| it.turn)),
        // Grades stay with the votes, so that other settings have the whole panel counted again.
        detail: middle.detail.clone().filter(|it| !matches!(it, Detail::Grades { .. })),
        ..blank
    }
}

/// Why a cascade's first vote cannot stand, if it cannot.
fn doubt(first: &Judgment, uncertain: Band) -> Option<String> {
    let name = first.judge.as_deref().unwrap_or_default();
    if first.outcome == Outcome::Error {
        return Some(format!("{name} gave no verdict ({})", first.reason.trim_end_matches('.')));
    }
    let probability = first.probability.filter(|it| uncertain.contains(*it))?;
    Some(format!("{name} was unsure ({:.0}% likely to pass)", 100.0 * probability))
}

fn handed_on(second: &Judgment, doubt: &str) -> Judgment {
    let name = second.judge.as_deref().unwrap_or_default();
    let reason = format!("{doubt}, so {name} was asked.\n{}", second.reason).trim_end().to_owned();
    Judgment { reason, teamwork: Some(Teamwork::HandedOn), ..second.clone() }
}

fn left_for_a_person(first: &Judgment, doubt: &str) -> Judgment {
    let reason = format!("{doubt}, so this awaits a person's label.");
    Judgment { reason, teamwork: Some(Teamwork::AwaitsLabel), ..undecided(first) }
}

/// An error about the same check, which keeps the vote's probability.
fn undecided(vote: &Judgment) -> Judgment {
    let outcome = Outcome::Error;
    Judgment { outcome, score: None, turn: None, raw: None, detail: None, ..vote.clone() }
}

fn quoted(vote: &Judgment) -> String {
    let name = vote.judge.as_deref().unwrap_or_default();
    format!("{name}: {}. {}", vote.outcome.as_str(), vote.reason).trim_end().to_owned()
}
