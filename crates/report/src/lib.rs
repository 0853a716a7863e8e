//! Statistics over stored records, as pure functions.
//!
//! This crate does no I/O and depends on `rehearsal-core` alone. An undefined value is `None`,
//! never zero.

mod conclusion;
mod interval;
mod reliability;
mod summary;

pub use conclusion::{Conclusion, conclude};
pub use interval::{CONFIDENCE, Clustered, Counts, clustered, quantile, wilson};
pub use reliability::{Reliability, reliability};
pub use summary::{IntervalMethod, Summary, summarise};
