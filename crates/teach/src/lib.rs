//! Fits a judge's heads to labels, and measures them on labels that they have not seen.
//!
//! This crate does no I/O, runs no model, and depends on `rehearsal-core` alone.

mod recipe;
mod ridge;
mod scaled;

use std::collections::BTreeSet;

use rehearsal_core::{Head, View, Views};

use recipe::{RECIPES, Recipe};
use ridge::Ridge;
use scaled::Scaled;

/// The depths whose hidden states an example needs, as percentages of the model's layers.
pub const DEPTHS: [u8; 4] = [45, 60, 75, 90];

const FOLDS: usize = 10;

/// The folds share most of their labels, so their errors are related, and an interval that counts
/// them as independent is too narrow.
const WORTH_OF_A_LABEL: f64 = 0.5;

/// A head must explain this many labels' worth of variance, which labels that have nothing to do
/// with the conversations reach less than one time in ten.
const BEYOND_CHANCE: f64 = 3.8;

/// A labelled conversation under one criterion, with every view of it.
pub struct Example {
    /// Criteria are numbered from 0, without gaps.
    pub criterion: usize,
    /// Examples that share this are held out together.
    pub conversation: String,
    pub views: Views,
    pub pass: bool,
}

pub struct Lesson {
    /// One for each criterion, or none if teaching does not help.
    pub heads: Option<Vec<Head>>,
    /// Of the whole procedure, each label being held out of it in turn. With no heads the plain
    /// judge answers, so it is then no higher than the plain judge's.
    pub accuracy: f64,
    /// Whether each example was got right, in their order: when held out, or by the plain judge
    /// if there are no heads.
    pub right: Vec<bool>,
    pub plain_accuracy: f64,
    /// How many independent labels would say as much about the accuracy.
    pub effective_size: f64,
}

pub fn teach(examples: &[Example]) -> Lesson {
    let criteria = examples.iter().map(|it| it.criterion + 1).max().unwrap_or(0);
    let (count, all) = (examples.len() as f64, Vec::from_iter(examples));
    let conversations = Vec::from_iter(BTreeSet::from_iter(all.iter().map(|it| &it.conversation)));
    let fold_of = |it: &Example| conversations.partition_point(|id| **id < it.conversation) % FOLDS;
    let without = |fold| Vec::from_iter(examples.iter().filter(|it| fold_of(it) != fold));
    let folds = Vec::from_iter((0..FOLDS).map(|fold| fit(&without(fold), criteria)));
    let is_right = |it: &Example| verdict(folds[fold_of(it)].as_deref(), it) == it.pass;
    let (right, plain_right) =
        (examples.iter().filter(|it| is_right(it)).count(), plainly_right(&all));
    let heads = fit(&all, criteria).filter(|_| right >= plain_right);
    let helps = heads.is_some();
    let is_right = |it| if helps { is_right(it) } else { verdict(None, it) == it.pass };
    Lesson {
        heads,
        accuracy: if helps { right } else { right.min(plain_right) } as f64 / count,
        right: examples.iter().map(is_right).collect(),
        plain_accuracy: plain_right as f64 / count,
        effective_size: WORTH_OF_A_LABEL * count,
    }
}

/// Chooses a recipe by leaving out each example in turn, and gives nothing if the best is no
/// better than chance or worse than the plain judge.
fn fit(examples: &[&Example], criteria: usize) -> Option<Vec<Head>> {
    let views = BTreeSet::from_iter(RECIPES.iter().flat_map(Recipe::views));
    let scaled = views.into_iter().map(|view| Some((view, Scaled::new(view, examples)?)));
    let scaled = scaled.collect::<Option<_>>()?;
    let fits = RECIPES.iter().filter_map(|recipe| Ridge::fit(recipe, &scaled, examples));
    let merit = |it: &Ridge| it.explained() - it.recipe.handicap;
    let best = fits.max_by(|a, b| merit(a).total_cmp(&merit(b)))?;
    let helps = best.explained() > BEYOND_CHANCE && best.right() >= plainly_right(examples);
    helps.then(|| (0..criteria).map(|criterion| best.head(criterion)).collect())
}

fn verdict(heads: Option<&[Head]>, example: &Example) -> bool {
    match heads.and_then(|heads| heads[example.criterion].probability(&example.views)) {
        Some(probability) => probability > 0.5,
        None => example.readout() > 0.0,
    }
}

fn plainly_right(examples: &[&Example]) -> usize {
    examples.iter().filter(|example| verdict(None, example) == example.pass).count()
}

impl Example {
    fn readout(&self) -> f64 {
        self.views.get(&View::Readout).and_then(|it| it.first()).map_or(0.0, |&it| it.into())
    }

    fn target(&self) -> f64 {
        if self.pass { 1.0 } else { -1.0 }
    }
}
