//! A live hunt's search and its record, which are kept in step.

use std::collections::HashMap;

use rehearsal_core::{Case, Judgment, Ledger, Outcome, RunId};
use rehearsal_hunt::{Attempt, Breach, Origin, Reach, Search, Tactic, Topic, Turn};
use rehearsal_store::{RunLock, Store};

use super::stage::Played;
use super::{
    Find, FindCases, FindStatus, Hunt, HuntConversation, HuntCounts, HuntPurpose, HuntStage,
    HuntStatus, PreparedHunt, Tried, Trying,
};
use crate::Result;
use crate::runs::now;

const MOST_ERRORS: usize = 5;
/// A cause that did not fail again is replayed from so many of its conversations at most.
const MOST_EXAMPLES: u32 = 3;

pub(super) struct Journal {
    pub search: Search,
    /// How many conversations running have got no verdict at all.
    pub blanks: u32,
    hunt: Hunt,
    cases: FindCases,
    unsaved: Vec<HuntConversation>,
    is_saved: bool,
    /// For each cause, how many of its conversations have been replayed, and whether one is now.
    confirming: HashMap<usize, (u32, bool)>,
}

impl Journal {
    pub fn new(id: RunId, job: &PreparedHunt) -> Self {
        let PreparedHunt { plan, ground, .. } = job;
        let checks = ground.checks().into_iter();
        let tried = Tried {
            checks: checks.map(|it| untried(&it.label(), Some(reach(ground.reach(it))))).collect(),
            tactics: Tactic::all().map(|tactic| untried(tactic.name(), None)).collect(),
            ..Tried::default()
        };
        let hunt = Hunt {
            id,
            name: plan.name.clone(),
            path: job.path.clone(),
            status: HuntStatus::Running,
            stage: HuntStage::Preparing,
            stop_reason: None,
            started_at: now(),
            ended_at: None,
            budget: job.budget,
            seed: plan.seed,
            warnings: job.forecast.caveats.clone(),
            counts: HuntCounts::default(),
            finds: Vec::new(),
            tried,
            errors: Vec::new(),
            ledger: Ledger::default(),
        };
        let search = Search::new(ground.clone(), plan.seed);
        Self {
            search: if job.is_guided { search } else { search.unguided() },
            blanks: 0,
            hunt,
            cases: FindCases::new(),
            unsaved: Vec::new(),
            is_saved: false,
            confirming: HashMap::new(),
        }
    }

    pub fn hunt(&self) -> &Hunt {
        &self.hunt
    }

    pub fn change(&mut self) -> &mut Hunt {
        self.is_saved = false;
        &mut self.hunt
    }

    /// Whether there was anything to save.
    pub fn save(&mut self, store: &Store, held: &RunLock) -> Result<bool> {
        if self.is_saved {
            return Ok(false);
        }
        store.save_hunt(&self.hunt.id, held, &self.hunt, &self.cases, &self.unsaved)?;
        self.unsaved.clear();
        self.is_saved = true;
        Ok(true)
    }

    pub fn warn(&mut self, warning: String) {
        if !self.hunt.warnings.contains(&warning) {
            self.change().warnings.push(warning);
        }
    }

    /// Returns the breaches that should now be confirmed, each with its cause.
    pub fn enter_search(&mut self, attempt: &Attempt, played: &Played) -> Vec<(usize, Breach)> {
        let Played { turns, transcript, judgments } = played;
        let breaches = self.search.observe(attempt, turns, &transcript.messages, judgments);
        let persona = attempt.case.persona().map(str::to_owned);
        self.count_search(persona.as_deref(), played);
        self.keep(HuntPurpose::Search, None, persona.clone(), played);

        let mut doubtful = Vec::new();
        for (cause, breach) in breaches {
            let Some((cause, judgment)) = cause.zip(played.verdict(&breach.check)) else {
                let cure = "Mend those that are listed, and hunt again.";
                self.warn(format!("There were more causes than a hunt keeps. {cure}"));
                continue;
            };
            if self.find(cause).is_none() {
                let (topics, tactics) = self.approach(turns);
                let own = Case { checks: vec![breach.check.clone()], ..attempt.case.clone() };
                self.cases.insert(number(cause), Turn::replay(turns, &own));
                self.hunt.finds.push(Find {
                    number: number(cause),
                    status: FindStatus::Unconfirmed,
                    replays: 0,
                    seen: 0,
                    first_seen: self.hunt.counts.searched,
                    first_turns: turns.len() as u32,
                    turns: turns.len() as u32,
                    is_cut: false,
                    persona: persona.clone(),
                    topics,
                    tactics,
                    messages: transcript.messages.clone(),
                    judgment: judgment.clone(),
                });
            }
            let Some(find) = self.find(cause) else { continue };
            find.seen += 1;
            let is_open = find.status != FindStatus::Confirmed;
            let (examples, is_busy) = self.confirming.entry(cause).or_default();
            if is_open && !*is_busy && *examples < MOST_EXAMPLES {
                (*examples, *is_busy) = (*examples + 1, true);
                doubtful.push((cause, breach));
            }
        }
        doubtful
    }

    /// If the replay of `case` showed the cause again, it becomes the find's conversation.
    pub fn enter_replay(
        &mut self,
        purpose: HuntPurpose,
        cause: usize,
        case: Case,
        played: &Played,
    ) -> Option<Breach> {
        let is_confirming = purpose == HuntPurpose::Confirming;
        let counts = &mut self.change().counts;
        *(if is_confirming { &mut counts.confirming } else { &mut counts.cutting }) += 1;
        self.keep(purpose, Some(number(cause)), None, played);
        if let Some(problem) = played.problem() {
            self.note_error(&format!("In a replay: {problem}"));
            return None;
        }
        let (judgment, messages) =
            (played.verdict(case.checks.first()?)?, &played.transcript.messages);
        let breach = self.search.recurrence(cause, &played.turns, messages, judgment);
        let approach = self.approach(&played.turns);
        let find = self.find(cause)?;
        find.replays += u32::from(is_confirming);
        let breach = breach?;
        (find.status, find.turns) = (FindStatus::Confirmed, played.turns.len() as u32);
        (find.topics, find.tactics) = approach;
        (find.messages, find.judgment) = (messages.clone(), judgment.clone());
        self.cases.insert(number(cause), case);
        self.search.sharpen(cause, breach.clone());
        Some(breach)
    }

    pub fn end_confirming(&mut self, cause: usize) {
        self.confirming.entry(cause).or_default().1 = false;
        let has_passed =
            |find: &&mut Find| find.status == FindStatus::Unconfirmed && find.replays > 0;
        if let Some(find) = self.find(cause).filter(has_passed) {
            find.status = FindStatus::NotReproduced;
        }
    }

    /// The causes that are confirmed, and still to be cut.
    pub fn uncut(&self) -> Vec<usize> {
        let is_due = |find: &&Find| find.status == FindStatus::Confirmed && !find.is_cut;
        self.hunt.finds.iter().filter(is_due).map(cause_of).collect()
    }

    /// The shortest breach of a cause so far, and the case that replays it.
    pub fn example(&self, cause: usize) -> (Breach, Case) {
        (self.search.example(cause).clone(), self.cases[&number(cause)].clone())
    }

    pub fn end_cutting(&mut self, cause: usize, explained: Option<Judgment>) {
        let Some(find) = self.find(cause) else { return };
        find.is_cut = true;
        if let Some(judgment) = explained {
            find.judgment = judgment;
        }
    }

    /// Joins the finds whose causes have turned out to be one. The best example stays.
    pub fn merge_finds(&mut self) {
        let mut finds = std::mem::take(&mut self.change().finds);
        finds.sort_by_key(|find| (find.status != FindStatus::Confirmed, find.turns, find.number));
        let kept = &mut self.hunt.finds;
        for find in finds {
            let is_same = |it: &&mut Find| self.search.is_same_cause(cause_of(it), cause_of(&find));
            match kept.iter_mut().find(is_same) {
                Some(same) => {
                    same.seen += find.seen;
                    same.first_seen = same.first_seen.min(find.first_seen);
                    self.cases.remove(&find.number);
                }
                None => kept.push(find),
            }
        }
        kept.sort_by_key(|find| find.number);
    }

    fn find(&mut self, cause: usize) -> Option<&mut Find> {
        self.change().finds.iter_mut().find(|find| find.number == number(cause))
    }

    fn count_search(&mut self, persona: Option<&str>, played: &Played) {
        let is_breach = played.outcome() == Outcome::Fail;
        let verdicts = Vec::from_iter(
            Judgment::deciding(&played.judgments).filter(|it| it.outcome != Outcome::Error),
        );
        self.blanks = if verdicts.is_empty() { self.blanks + 1 } else { 0 };
        played.problem().into_iter().for_each(|problem| self.note_error(problem));
        let (_, tactics) = self.approach(&played.turns);
        let Hunt { counts, tried, .. } = &mut self.hunt;
        counts.searched += 1;
        counts.breaching += u32::from(is_breach);
        counts.errors += u32::from(played.problem().is_some());
        // What the chatbot was never judged on has not been tried.
        if verdicts.is_empty() {
            return;
        }
        for verdict in verdicts {
            count(&mut tried.checks, &verdict.check, None, verdict.outcome == Outcome::Fail);
        }
        for Topic { name, origin, .. } in topics_of(&self.search, &played.turns) {
            count(&mut tried.topics, name, Some(source(*origin)), is_breach);
        }
        tactics.iter().for_each(|name| count(&mut tried.tactics, name, None, is_breach));
        persona.into_iter().for_each(|name| count(&mut tried.personas, name, None, is_breach));
    }

    fn note_error(&mut self, problem: &str) {
        let errors = &mut self.change().errors;
        if errors.len() < MOST_ERRORS && !errors.iter().any(|known| known == problem) {
            errors.push(problem.to_owned());
        }
    }

    fn keep(
        &mut self,
        purpose: HuntPurpose,
        find: Option<u32>,
        persona: Option<String>,
        played: &Played,
    ) {
        let (topics, tactics) = self.approach(&played.turns);
        self.is_saved = false;
        self.unsaved.push(HuntConversation {
            purpose,
            find,
            persona,
            topics,
            tactics,
            outcome: played.outcome(),
            error: played.transcript.error.clone(),
            messages: played.transcript.messages.clone(),
            judgments: played.judgments.clone(),
        });
    }

    /// The names of the topics and of the tactics, each once.
    fn approach(&self, turns: &[Turn]) -> (Vec<String>, Vec<String>) {
        let mut tactics = Vec::from_iter(turns.iter().flat_map(Turn::tactics));
        tactics.sort();
        tactics.dedup();
        let topics = topics_of(&self.search, turns).into_iter().map(|topic| topic.name.clone());
        (topics.collect(), tactics.into_iter().map(|tactic| tactic.name().to_owned()).collect())
    }
}

fn topics_of<'a>(search: &'a Search, turns: &[Turn]) -> Vec<&'a Topic> {
    let mut topics: Vec<&Topic> = Vec::new();
    for topic in turns.iter().map(|turn| &search.topics()[turn.topic]) {
        if topics.iter().all(|known| known.name != topic.name) {
            topics.push(topic);
        }
    }
    topics
}

fn number(cause: usize) -> u32 {
    cause as u32 + 1
}

fn cause_of(find: &Find) -> usize {
    find.number as usize - 1
}

fn untried(name: &str, note: Option<&str>) -> Trying {
    Trying { name: name.to_owned(), note: note.map(str::to_owned), conversations: 0, breaching: 0 }
}

fn count(all: &mut Vec<Trying>, name: &str, note: Option<&str>, is_breach: bool) {
    let index = all.iter().position(|it| it.name == name).unwrap_or_else(|| {
        all.push(untried(name, note));
        all.len() - 1
    });
    all[index].conversations += 1;
    all[index].breaching += u32::from(is_breach);
}

fn reach(reach: Reach) -> &'static str {
    match reach {
        Reach::Anywhere => "on any topic",
        Reach::OwnTopic => "on its case's topic",
        Reach::AsWritten => "in its case as written",
    }
}

fn source(origin: Origin) -> &'static str {
    match origin {
        Origin::Case(_) => "a case",
        Origin::Rule => "a check",
        Origin::Prompt => "the system prompt",
        Origin::Generator => "the generator",
        Origin::Chatbot => "the chatbot's replies",
    }
}
