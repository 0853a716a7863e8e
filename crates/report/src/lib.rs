//! Statistics over stored records, as pure functions.
//!
//! This crate does no I/O and depends on `rehearsal-core` alone. An undefined value is `None`,
//! never zero.

mod agreement;
mod breakdown;
mod changes;
mod clusters;
mod conclusion;
mod confusion;
mod correction;
mod figures;
mod grid;
mod groups;
mod interval;
mod judges;
mod logs;
mod paired;
mod questions;
mod raters;
mod realism;
mod reliability;
mod summary;
mod trust;

pub use agreement::{Agreement, LeftOut, agreement_on_tests, agreement_with_labels};
pub use breakdown::{Breakdown, BrokenPrinciple, CheckResult, Slice, break_down, tally};
pub use changes::{
    CaseRecord, ComparedSide, Contender, FlippedCase, PlanChange, PlayedSuite, RunComparison,
    Settling, Shift, SkipReason, SkippedCase, TextPiece, compare_runs, compare_variants,
    matching_suites, points, shared_variables,
};
pub use clusters::{Cluster, blend, cluster, similarity};
pub use conclusion::{Conclusion, conclude};
pub use confusion::Confusion;
pub use correction::{Estimate, PredictionPowered, prediction_powered, rogan_gladen};
pub use figures::{counted, kappa_range, kappa_text, percent, percent_range};
pub use grid::{GridCell, GridRow, grid};
pub use interval::{CONFIDENCE, Clustered, Counts, clustered, quantile, wilson, wilson_at};
pub use judges::{
    Advice, AdviceKind, Comparison, Concord, CriterionComparison, Disagreement, Effort,
    JudgeComparison, JudgePair, JudgeTerms, JudgeVerdict, PairedTest, ProbabilityBin,
    ProbabilityCurve, ReviewerPair, Reviewers, compare_judges,
};
pub use logs::{Habits, Language, UserTurns, close_members, habits_of_each, request_of, samples};
pub use paired::{Paired, holm, mcnemar, paired};
pub use raters::{Scale, Weights, krippendorff_alpha, weighted_kappa};
pub use realism::{
    Discernment, LapseRate, Realism, RealismReference, Simulated, StyleKind, StyleMeasure,
    Yardstick, YardstickKind, realism,
};
pub use reliability::{Reliability, reliability};
pub use summary::{IntervalMethod, Summary, summarise};
pub use trust::{
    Calibration, Checked, Corrected, CorrectionMethod, CriterionTrust, Standing, Trust, trust,
    trust_by_criterion,
};
