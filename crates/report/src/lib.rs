//! Statistics over stored records, as pure functions.
//!
//! This crate does no I/O and depends on `rehearsal-core` alone. An undefined value is `None`,
//! never zero.

mod agreement;
mod breakdown;
mod conclusion;
mod grid;
mod groups;
mod interval;
mod reliability;
mod summary;

pub use agreement::{Agreement, Confusion, agreement_on_tests, agreement_with_labels};
pub use breakdown::{Breakdown, BrokenPrinciple, CheckResult, Slice, break_down, tally};
pub use conclusion::{Conclusion, conclude};
pub use grid::{GridCell, GridRow, grid};
pub use interval::{CONFIDENCE, Clustered, Counts, clustered, quantile, wilson};
pub use reliability::{Reliability, reliability};
pub use summary::{IntervalMethod, Summary, summarise};
