//! Teaches a local judge from labels.

mod findings;
mod material;
mod memory;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use futures::{StreamExt, TryStreamExt, stream};
use rehearsal_core::worker::FULL_BATCH;
use rehearsal_core::{
    Assessment, Check, Head, ModelError, ModelSpec, Provider, TaughtJudge, View, Views,
};
use rehearsal_eval::{Actor, QUESTIONS_VERSION, example_id};
use rehearsal_formats::import::ReadOptions;
use rehearsal_report::{CONFIDENCE, counted, wilson_at};
use rehearsal_teach::{DEPTHS, Example, Lesson};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::preparation::locate_model;
use crate::{
    App, Error, ErrorCode, Event, Forecast, LabelItem, Result, TaughtJudgeView, least_certain,
};
use findings::{Mark, findings};
use material::{Answer, Item, Material, check_enough, with_notes};
pub(crate) use memory::{Keeps, Remembering};

/// How many unlabelled conversations the new judge looks at, and how many of them it suggests.
const CANDIDATES: usize = 20;
const SUGGESTIONS: usize = 10;

#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(default)]
pub struct TeachingRequest {
    /// A run's id, `latest`, or the path of a file that could be imported.
    pub source: String,
    #[ts(as = "Option<ReadOptions>", optional)]
    pub reading: ReadOptions,
    /// What follows `taught:`. A judge that has this name is replaced.
    pub name: String,
    /// A local model. With none, the default judge if that is local, or else the default model.
    pub judge: Option<ModelSpec>,
    /// Only these are taught. They are also the criterion of a file's lines that give none.
    pub criteria: Vec<String>,
    /// A judge of the run, whose verdicts stand in wherever people gave no label.
    pub teacher: Option<String>,
}

/// A request that has labels enough, ready for [`App::teach`].
#[derive(Debug, Clone, Serialize, TS)]
pub struct PreparedTeaching {
    pub passes: u64,
    pub fails: u64,
    pub criteria: Vec<String>,
    pub judge: ModelSpec,
    /// A judge of this name is there already.
    pub replaces: bool,
    /// It gives any download, and the memory that is needed.
    pub forecast: Forecast,
    #[serde(skip)]
    request: TeachingRequest,
    #[serde(skip)]
    material: Material,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct Teaching {
    #[serde(flatten)]
    pub judge: TaughtJudgeView,
    pub notes: Vec<String>,
    /// What to label next, the most useful first.
    pub suggestions: Vec<Suggestion>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct Suggestion {
    /// The case's name, or a file's own id for the conversation.
    pub case: String,
    pub criterion: String,
    /// Of a pass, by the new judge.
    pub probability: f64,
    /// Nothing for a file's conversation, which is not stored.
    pub item: Option<LabelItem>,
}

impl App {
    /// Reads and checks everything without running any model or storing anything.
    pub async fn prepare_teaching(&self, request: &TeachingRequest) -> Result<PreparedTeaching> {
        let replaces = self.new_taught_path(&request.name)?.exists();
        let usual = Some(self.default_models()?.judge).filter(|it| it.provider == Provider::Local);
        let mut judge = request.judge.clone().or(usual).unwrap_or_else(|| self.default_model());
        if judge.provider != Provider::Local {
            return Err(Error::input(format!(
                "{judge} cannot be taught, because only a local model shows its hidden states; \
                 name one such as {}",
                self.default_model()
            )));
        }
        locate_model(&mut judge, Path::new("."));
        let material = self.material(request)?;
        let mut forecast = Forecast::default();
        self.forecast_local_model(&judge.name, &mut forecast).await?;
        let count =
            |pass| material.labelled.iter().filter(|(_, it)| it.pass == pass).count() as u64;
        let (passes, fails) = (count(true), count(false));
        let criteria = criteria_of(material.labelled.iter().map(|(item, _)| item));
        let request = request.clone();
        Ok(PreparedTeaching {
            passes,
            fails,
            criteria,
            judge,
            replaces,
            forecast,
            request,
            material,
        })
    }

    /// Fits the judge and saves it, sending [`Event::Teaching`] on the way.
    pub async fn teach(&self, prepared: PreparedTeaching) -> Result<Teaching> {
        let key = format!("taught:{}", prepared.request.name);
        let taught = self.cancellable(&key, self.read_and_fit(prepared)).await;
        self.release_idle_worker();
        taught.map_err(|error| match error.code {
            ErrorCode::Cancelled => {
                let message = "teaching was stopped; what it has read is kept for the next time";
                Error::new(ErrorCode::Cancelled, message)
            }
            _ => error,
        })
    }

    pub fn cancel_teaching(&self, name: &str) {
        self.cancel_preparation(&format!("taught:{name}"));
    }

    async fn read_and_fit(&self, prepared: PreparedTeaching) -> Result<Teaching> {
        let PreparedTeaching { judge: spec, criteria, request, material, .. } = prepared;
        let Material { run, labelled, unlabelled, mut notes } = material;
        let model = self.local_model(&spec.name, &self.network()?).await?;
        let model =
            Arc::new(Remembering { app: self.clone(), model, keeps: Keeps::All(run.clone()) });
        let actor = Actor { model, spec, taught: None };

        let candidates = candidates(unlabelled, &criteria);
        let items = Vec::from_iter(labelled.iter().map(|(item, _)| item).chain(&candidates));
        let mut seen = self.read_views(&actor, &items, &request.name).await?;
        let of_candidates = seen.split_off(labelled.len());
        let readable = readable(labelled, seen, &mut notes)?;

        let (judge, name) = (fit(&actor, readable, &request, &mut notes).await?, &request.name);
        let suggestions = suggest(&judge, candidates.into_iter().zip(of_candidates), run.is_some());
        Ok(Teaching { judge: self.save_taught_judge(name, &judge)?, notes, suggestions })
    }

    /// The inner error is one conversation's own, such as its being longer than the window.
    async fn read_views(
        &self,
        actor: &Actor,
        items: &[&Item],
        name: &str,
    ) -> Result<Vec<Result<Views, ModelError>>> {
        let hidden = DEPTHS.into_iter().flat_map(|depth| [View::Last(depth), View::Mean(depth)]);
        let wanted = &hidden.chain([View::Signals, View::Readout]).collect();
        let (done, total) = (&AtomicU64::new(0), items.len() as u64);
        let read = |index: usize| async move {
            let Item { messages, at, .. } = items[index];
            let views = match rehearsal_eval::views(actor, messages, &at.check, wanted).await {
                Err(error) if error.halts_run() => return Err(Error::from(error)),
                views => views,
            };
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            self.emit(Event::Teaching { name: name.to_owned(), done, total });
            Ok(views)
        };
        stream::iter(0..items.len()).map(read).buffered(FULL_BATCH).try_collect().await
    }
}

impl TeachingRequest {
    fn checks(&self) -> Vec<Check> {
        self.criteria.iter().map(|text| Check::Criterion { text: text.trim().to_owned() }).collect()
    }
}

fn criteria_of<'a>(items: impl Iterator<Item = &'a Item>) -> Vec<String> {
    Vec::from_iter(BTreeSet::from_iter(items.map(Item::criterion)))
}

/// Reading a conversation is slow, so those that a judge was unsure of are tried first.
fn candidates(unlabelled: Vec<Item>, criteria: &[String]) -> Vec<Item> {
    let taught = unlabelled.into_iter().filter(|item| criteria.contains(&item.criterion()));
    let mut candidates = least_certain(taught.map(|item| {
        let probability = item.probability.unwrap_or(0.0);
        (item, probability)
    }));
    candidates.truncate(CANDIDATES);
    candidates
}

fn readable(
    labelled: Vec<(Item, Answer)>,
    seen: Vec<Result<Views, ModelError>>,
    notes: &mut Vec<String>,
) -> Result<Vec<(Item, Answer, Views)>> {
    let (mut readable, mut problems) = (Vec::new(), Vec::new());
    for ((item, answer), views) in labelled.into_iter().zip(seen) {
        match views {
            Ok(views) => readable.push((item, answer, views)),
            Err(error) => problems.push(format!("\"{}\": {error}", item.case)),
        }
    }
    let Some(first) = problems.first() else { return Ok(readable) };
    let count = counted(problems.len() as u64, "labelled conversation");
    let note = format!("Left out {count} that the model could not read, such as {first}");
    notes.push(note);
    check_enough(readable.iter().map(|(_, answer, _)| answer.pass))
        .map_err(|error| with_notes(error, notes))?;
    Ok(readable)
}

async fn fit(
    actor: &Actor,
    readable: Vec<(Item, Answer, Views)>,
    request: &TeachingRequest,
    notes: &mut Vec<String>,
) -> Result<TaughtJudge> {
    let criteria = criteria_of(readable.iter().map(|(item, ..)| item));
    let count = |is: fn(&Answer) -> bool| readable.iter().filter(|it| is(&it.1)).count() as u64;
    let (passes, fails) = (count(|it| it.pass), count(|it| !it.pass));
    let from_teacher = count(|it| it.from_teacher);
    if let chosen @ 1.. = count(|it| !it.is_blind) {
        notes.push(format!(
            "Of these labels, {chosen} came from a queue other than the random one, so the \
             accuracy on ordinary conversations may differ."
        ));
    }
    let learnt_from =
        readable.iter().map(|(it, ..)| example_id(&it.messages, &it.at.check)).collect();
    let example = |(item, answer, views): (Item, Answer, Views)| Example {
        criterion: criteria.partition_point(|it| *it < item.criterion()),
        conversation: example_id(&item.messages, ""),
        views,
        pass: answer.pass,
    };
    let examples = Vec::from_iter(readable.into_iter().map(example));
    let labels = Vec::from_iter(examples.iter().map(|it| (it.criterion, it.pass)));
    let fitting = tokio::task::spawn_blocking(move || rehearsal_teach::teach(&examples));
    let Lesson { heads, accuracy, right, plain_accuracy, effective_size } =
        fitting.await.map_err(|panic| Error::new(ErrorCode::Model, panic.to_string()))?;
    let mark = |((criterion, pass), right)| Mark { criterion, pass, right };
    let marks = Vec::from_iter(labels.into_iter().zip(right).map(mark));
    notes.splice(..0, findings(&criteria, &marks));

    let terms = heads.iter().flatten().flat_map(|head| &head.terms);
    let views = Vec::from_iter(BTreeSet::from_iter(terms.map(|term| term.view)));
    let assessment = Assessment {
        passes,
        fails,
        from_teacher,
        teacher: request.teacher.clone().filter(|_| from_teacher > 0),
        accuracy,
        interval: wilson_at(accuracy, effective_size, CONFIDENCE).unwrap_or([0.0, 1.0]),
        plain_accuracy,
        helps: heads.is_some(),
        depth: views.iter().map(|view| view.depth()).max().unwrap_or(100),
        views,
    };
    let mut heads = heads.into_iter().flatten();
    let criteria: BTreeMap<_, Option<Head>> =
        criteria.into_iter().map(|text| (text, heads.next())).collect();
    Ok(TaughtJudge {
        format: TaughtJudge::FORMAT,
        model: actor.spec.name.clone(),
        weights: actor.model.fingerprint(),
        questions: QUESTIONS_VERSION,
        assessment,
        criteria,
        learnt_from,
    })
}

/// A label teaches most where the judge is least sure.
fn suggest(
    judge: &TaughtJudge,
    candidates: impl Iterator<Item = (Item, Result<Views, ModelError>)>,
    is_stored: bool,
) -> Vec<Suggestion> {
    let scored = candidates.filter_map(|(item, views)| {
        let (views, criterion) = (views.ok()?, item.criterion());
        let probability = match judge.criteria.get(&criterion)? {
            Some(head) => head.probability(&views)?,
            None => rehearsal_core::logistic(f64::from(*views.get(&View::Readout)?.first()?)),
        };
        let (case, item) = (item.case, is_stored.then_some(item.at));
        Some((Suggestion { case, criterion, probability, item }, probability))
    });
    least_certain(scored).into_iter().take(SUGGESTIONS).collect()
}
