//! The mixtures of views that cross-validation chooses between.
//!
//! There are few, because a choice among many on some dozens of labels is mostly noise. Mixing
//! depths did better than choosing one.

use rehearsal_core::View::{self, Last, Mean, Signals};

pub struct Recipe {
    /// Each view's share of the likeness between two examples.
    pub mixture: &'static [(View, f64)],
    /// How much of the plain judge's answer it starts from. With none it can stop early.
    pub trust: f64,
    /// The ridge penalty, where the likeness of an example to itself is about 1.
    pub penalty: f64,
    /// By how many labels' worth of explained variance it must win.
    pub handicap: f64,
}

pub const RECIPES: [Recipe; 2] = [
    // For a model that half knows the answer, and needs correcting.
    Recipe {
        mixture: &[
            (Last(60), 0.2),
            (Last(75), 0.2),
            (Last(90), 0.1),
            (Mean(45), 0.2),
            (Mean(60), 0.1),
            (Signals, 0.15),
        ],
        trust: 0.5,
        penalty: 3.0,
        handicap: 0.0,
    },
    // For one that cannot answer, but whose middle layers tell the replies apart.
    Recipe {
        mixture: &[(Last(60), 0.3), (Mean(45), 0.25), (Mean(60), 0.25), (Signals, 0.2)],
        trust: 0.0,
        penalty: 0.5,
        handicap: 2.0,
    },
];

impl Recipe {
    pub fn views(&self) -> impl Iterator<Item = View> {
        self.mixture.iter().map(|(view, _)| *view)
    }
}
