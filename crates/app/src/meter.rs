//! Counts what a live run's calls use, and pauses the run at its caps.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use async_trait::async_trait;
use rehearsal_connect::Network;
use rehearsal_core::{
    Caps, Case, Inspection, Ledger, Message, Model, ModelError, ModelErrorKind, Question, Reading,
    Reply, Request, RunId, Session, Spending, States, Target, TextSink, Usage,
};
use rehearsal_store::CacheKey;
use tokio::sync::watch;

use crate::prices::{Rate, uncountable, unpriced};
use crate::{App, Result, lock};

pub(crate) struct Meter {
    pub app: App,
    /// A hunt has none, and stores the ledger itself.
    run: Option<RunId>,
    /// All of the run's requests go through this one, so that it knows their hosts.
    pub network: Network,
    books: Mutex<Books>,
    in_flight: watch::Sender<u32>,
}

struct Books {
    ledger: Ledger,
    /// For the cache. They are written with the ledger, since a write for each call is slow.
    answers: Vec<(CacheKey, String)>,
    is_saved: bool,
}

/// Whose calls they are, and what they cost if that is known.
#[derive(Clone)]
pub(crate) struct Account {
    pub meter: Arc<Meter>,
    pub name: String,
    pub rate: Option<Rate>,
    /// What the user's own chatbot costs them is not ours to count.
    pub is_model: bool,
}

impl Meter {
    pub fn open(app: &App, run: &RunId) -> Result<Arc<Self>> {
        Self::new(app, Some(run.clone()), app.store().ledger(run)?)
    }

    /// For calls that belong to no run, and so are never cached.
    pub fn apart(app: &App, caps: Caps) -> Result<Arc<Self>> {
        Self::new(app, None, Ledger { caps, ..Ledger::default() })
    }

    fn new(app: &App, run: Option<RunId>, ledger: Ledger) -> Result<Arc<Self>> {
        let books = Books { ledger, answers: Vec::new(), is_saved: true };
        Ok(Arc::new(Self {
            app: app.clone(),
            run,
            network: app.network()?,
            books: books.into(),
            in_flight: watch::Sender::new(0),
        }))
    }

    pub fn keep_answer(&self, key: CacheKey, answer: String) {
        let mut books = lock(&self.books);
        books.answers.push((key, answer));
        books.is_saved = false;
    }

    pub fn ledger(&self) -> Ledger {
        self.books_with_traffic().ledger.clone()
    }

    pub fn save(&self) -> Result<()> {
        let mut books = self.books_with_traffic();
        let Books { ledger, answers, is_saved } = &mut *books;
        if let Some(run) = self.run.as_ref().filter(|_| !*is_saved) {
            self.app.store().save_ledger(run, ledger, answers)?;
            answers.clear();
            *is_saved = true;
        }
        Ok(())
    }

    fn books_with_traffic(&self) -> MutexGuard<'_, Books> {
        let mut books = lock(&self.books);
        for sent in self.network.take_traffic() {
            books.is_saved = false;
            books.ledger.add_traffic(sent);
        }
        books
    }
}

impl Account {
    pub fn count_replay(&self) {
        self.enter(|spending| spending.cached += 1);
    }

    /// Makes a call, unless a cap has been reached.
    async fn charge<T>(
        &self,
        call: impl Future<Output = Result<T, ModelError>>,
        usage: impl FnOnce(&T) -> Option<Usage>,
    ) -> Result<T, ModelError> {
        let in_flight = &self.meter.in_flight;
        let refusal = self.refusal();
        if let Some(reason) = refusal {
            // Calls that are under way are paid for, so let them finish and be stored.
            let _ = in_flight.subscribe().wait_for(|calls| *calls == 0).await.map(drop);
            return Err(ModelError::new(ModelErrorKind::Capped, reason));
        }
        self.enter(|spending| spending.calls += 1);
        in_flight.send_modify(|calls| *calls += 1);
        let (_landing, started) = (Landing(in_flight), Instant::now());
        let answer = call.await;
        self.enter(|spending| {
            spending.seconds += started.elapsed().as_secs_f64();
            if let Ok(answer) = &answer {
                let usage = usage(answer);
                spending.usage = spending.usage + usage.unwrap_or_default();
                let cost = self.rate.and_then(|rate| rate.cost(usage));
                spending.cost = spending.cost.zip(cost).map(|(so_far, more)| so_far + more);
            }
        });
        answer
    }

    fn refusal(&self) -> Option<String> {
        let ledger = &lock(&self.meter.books).ledger;
        let lost_count = |it: &Spending| it.model == self.name && it.cost.is_none();
        if ledger.caps.max_cost.is_some() && self.is_model {
            if ledger.spending.iter().any(lost_count) {
                return Some(uncountable(&self.name));
            }
            if self.rate.is_none() {
                return Some(unpriced(&self.name));
            }
        }
        reached(ledger, self.is_model && self.rate != Some(Rate::FREE))
    }

    fn enter(&self, change: impl FnOnce(&mut Spending)) {
        let mut books = lock(&self.meter.books);
        books.is_saved = false;
        let spending = &mut books.ledger.spending;
        let index = spending.iter().position(|it| it.model == self.name).unwrap_or_else(|| {
            let cost = self.rate.map(|_| 0.0);
            spending.push(Spending { model: self.name.clone(), cost, ..Spending::default() });
            spending.len() - 1
        });
        change(&mut spending[index]);
    }
}

/// Which of its caps a run has reached, in words. A cap of $0 still allows calls that are free.
pub(crate) fn reached(ledger: &Ledger, next_costs: bool) -> Option<String> {
    let Caps { max_calls, max_cost } = ledger.caps;
    let calls: u64 = ledger.spending.iter().map(|it| it.calls).sum();
    let cost: f64 = ledger.spending.iter().filter_map(|it| it.cost).sum();
    let by_calls = max_calls
        .filter(|cap| calls >= *cap)
        .map(|cap| format!("it reached its cap of {cap} calls"));
    by_calls.or(max_cost
        .filter(|cap| cost >= *cap && (next_costs || cost > 0.0))
        .map(|cap| format!("it reached its cost cap of ${cap}")))
}

/// Counts a call as over, also when it is dropped half way.
struct Landing<'a>(&'a watch::Sender<u32>);

impl Drop for Landing<'_> {
    fn drop(&mut self) {
        self.0.send_modify(|calls| *calls -= 1);
    }
}

/// A model, a chatbot or one of its sessions, whose calls go on an account.
pub(crate) struct Metered<T> {
    pub inner: T,
    pub account: Account,
}

#[async_trait]
impl Model for Metered<Arc<dyn Model>> {
    fn fingerprint(&self) -> String {
        self.inner.fingerprint()
    }

    fn is_local(&self) -> bool {
        self.inner.is_local()
    }

    async fn generate(&self, request: Request, on_text: TextSink<'_>) -> Result<Reply, ModelError> {
        self.account.charge(self.inner.generate(request, on_text), |reply| reply.usage).await
    }

    async fn read_answers(&self, question: Question) -> Result<Reading, ModelError> {
        self.account.charge(self.inner.read_answers(question), |reading| Some(reading.usage)).await
    }

    async fn read_states(&self, inspection: Inspection) -> Result<States, ModelError> {
        let call = self.inner.read_states(inspection);
        self.account.charge(call, |states| Some(states.reading.usage)).await
    }
}

#[async_trait]
impl Target for Metered<Box<dyn Target>> {
    async fn open(&self, case: &Case, seed: u64) -> Result<Box<dyn Session>, ModelError> {
        Ok(Box::new(Metered {
            inner: self.inner.open(case, seed).await?,
            account: self.account.clone(),
        }))
    }
}

#[async_trait]
impl Session for Metered<Box<dyn Session>> {
    async fn reply(
        &mut self,
        transcript: &mut Vec<Message>,
        on_text: TextSink<'_>,
    ) -> Result<(), ModelError> {
        self.account.charge(self.inner.reply(transcript, on_text), |()| None).await
    }
}
