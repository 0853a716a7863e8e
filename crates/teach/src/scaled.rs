//! One view of the examples, centred and scaled so that views can be mixed.

use nalgebra::{DMatrix, DVector};
use rehearsal_core::View;

use crate::Example;

pub struct Scaled {
    /// Midway between the passes and the failures, so that the commoner does not swamp the other.
    centre: DVector<f64>,
    scales: DVector<f64>,
    /// A column for each example. Their mean squared length is 1.
    columns: DMatrix<f64>,
    /// The dot product of each pair of columns.
    pub likeness: DMatrix<f64>,
}

impl Scaled {
    /// Nothing if an example lacks the view, or if all have one label.
    pub fn new(view: View, examples: &[&Example]) -> Option<Self> {
        let width = examples.first()?.views.get(&view)?.len();
        let vectors = examples.iter().map(|it| it.views.get(&view).filter(|it| it.len() == width));
        let values = vectors.collect::<Option<Vec<_>>>()?.into_iter().flatten();
        let mut columns =
            DMatrix::from_iterator(width, examples.len(), values.map(|&value| f64::from(value)));

        let centre = &columns * DVector::from_vec(evenly(examples)?);
        let mut scales = scales(view, &columns);
        for mut column in columns.column_iter_mut() {
            column -= &centre;
            column.component_mul_assign(&scales);
        }
        let length = (columns.norm_squared() / examples.len() as f64).sqrt().max(1e-9);
        columns /= length;
        scales /= length;
        Some(Self { likeness: columns.transpose() * &columns, centre, scales, columns })
    }

    /// The weights and bias that give a raw vector's likeness to each example, times `amounts`.
    pub fn weights(&self, amounts: &DVector<f64>) -> (Vec<f32>, f64) {
        let weights = (&self.columns * amounts).component_mul(&self.scales).map(|it| it as f32);
        let bias = -weights.map(f64::from).dot(&self.centre);
        (weights.data.into(), bias)
    }
}

/// Each example's share in a mean that gives the passes and the failures half each, if there are
/// both.
pub fn evenly(examples: &[&Example]) -> Option<Vec<f64>> {
    let [fails, passes] =
        [false, true].map(|pass| examples.iter().filter(|it| it.pass == pass).count() as f64);
    let shares = examples.iter().map(|it| 0.5 / if it.pass { passes } else { fails });
    (fails > 0.0 && passes > 0.0).then(|| shares.collect())
}

/// A few of a hidden state's numbers are huge, and some hardly vary over a few examples. Adding the
/// median variance tames the first without magnifying the second.
fn scales(view: View, columns: &DMatrix<f64>) -> DVector<f64> {
    let mean = columns.column_mean();
    let squares = columns.column_iter().map(|column| (column - &mean).map(|it| it * it));
    let variances = squares.sum::<DVector<f64>>() / columns.ncols() as f64;
    let mut sorted = Vec::from_iter(variances.iter().copied());
    sorted.sort_by(f64::total_cmp);
    let median = sorted.get(sorted.len() / 2).copied().filter(|_| view != View::Signals);
    let floor = median.unwrap_or(0.0);
    variances.map(|variance| if variance > 1e-10 { (variance + floor).sqrt().recip() } else { 0.0 })
}
