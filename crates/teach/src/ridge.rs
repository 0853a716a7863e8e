//! Ridge regression on labels of +1 and -1, in its dual form, since there are far fewer labels
//! than numbers in a view. That form also gives each example's leave-one-out score exactly.

use std::collections::BTreeMap;

use nalgebra::{DMatrix, DVector};
use rehearsal_core::{Head, Term, View, logistic};

use crate::Example;
use crate::recipe::Recipe;
use crate::scaled::{Scaled, evenly};

/// How alike two examples count for under different criteria, as a share. Labels on one criterion
/// then help another, and each can still go its own way.
const ACROSS_CRITERIA: f64 = 0.5;

/// A constant part of the likeness, through which a criterion's share of passes is learnt.
const INTERCEPT: f64 = 0.02;

pub struct Ridge<'a> {
    pub recipe: &'a Recipe,
    scaled: &'a BTreeMap<View, Scaled>,
    examples: &'a [&'a Example],
    leaning: f64,
    /// How much each example counts in a score.
    amounts: DVector<f64>,
    /// Each example's score from a fit to the others, and its target.
    left_out: Vec<(f64, f64)>,
}

impl<'a> Ridge<'a> {
    pub fn fit(
        recipe: &'a Recipe,
        scaled: &'a BTreeMap<View, Scaled>,
        examples: &'a [&'a Example],
    ) -> Option<Self> {
        let count = examples.len();
        let likeness = DMatrix::from_fn(count, count, |a, b| {
            let parts =
                recipe.mixture.iter().map(|(view, share)| share * scaled[view].likeness[(a, b)]);
            let kinship = kinship(examples[a], examples[b].criterion);
            kinship * (INTERCEPT + parts.sum::<f64>()) + if a == b { recipe.penalty } else { 0.0 }
        });
        let inverse = likeness.cholesky()?.inverse();
        let readouts =
            examples.iter().zip(evenly(examples)?).map(|(it, share)| share * it.readout());
        let leaning: f64 = readouts.sum();
        let start = |it: &Example| recipe.trust * Head::bounded(it.readout() - leaning);
        let to_learn = examples.iter().map(|it| it.target() - start(it));
        let amounts = &inverse * DVector::from_iterator(count, to_learn);
        let left_out = |(at, it): (usize, &&Example)| {
            (it.target() - amounts[at] / inverse[(at, at)], it.target())
        };
        let left_out = examples.iter().enumerate().map(left_out).collect();
        Some(Self { recipe, scaled, examples, leaning, amounts, left_out })
    }

    /// How many examples a fit to the others gets right.
    pub fn right(&self) -> usize {
        self.left_out.iter().filter(|(score, target)| score * target > 0.0).count()
    }

    /// The targets' variance that those fits explain, in labels. It is finer than a count.
    pub fn explained(&self) -> f64 {
        let agreement: f64 = self.left_out.iter().map(|(score, target)| score * target).sum();
        let spread: f64 = self.left_out.iter().map(|(score, _)| score * score).sum();
        agreement.max(0.0).powi(2) / spread.max(1e-12)
    }

    pub fn head(&self, criterion: usize) -> Head {
        let slope = self.slope();
        let amounts = self.amounts.map_with_location(|at, _, amount| {
            slope * amount * kinship(self.examples[at], criterion)
        });
        let mut head =
            Head { bias: INTERCEPT * amounts.sum(), leaning: self.leaning, terms: Vec::new() };
        for &(view, share) in self.recipe.mixture {
            let (weights, bias) = self.scaled[&view].weights(&(&amounts * share));
            head.bias += bias;
            head.terms.push(Term { view, weights });
        }
        if self.recipe.trust > 0.0 {
            let weights = vec![(slope * self.recipe.trust) as f32];
            head.terms.push(Term { view: View::Readout, weights });
        }
        head
    }

    /// Turns scores into log odds: Platt's scaling of the leave-one-out scores, whose softened
    /// targets keep a few labels from giving certainty.
    fn slope(&self) -> f64 {
        let softened = 1.0 - 1.0 / (self.left_out.len() as f64 / 2.0 + 2.0);
        let gradient = |slope: f64| -> f64 {
            let margins = self.left_out.iter().map(|(score, target)| score * target);
            margins.map(|margin| margin * (softened - logistic(slope * margin))).sum()
        };
        let (mut low, mut high) = (0.1, 100.0);
        for _ in 0..30 {
            let middle = f64::midpoint(low, high);
            if gradient(middle) > 0.0 { low = middle } else { high = middle }
        }
        low
    }
}

fn kinship(example: &Example, criterion: usize) -> f64 {
    if example.criterion == criterion { 1.0 } else { ACROSS_CRITERIA }
}
