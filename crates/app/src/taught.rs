//! Judges that were taught from labels.

use rehearsal_core::ModelSpec;

use crate::{App, Error, Result};

impl App {
    /// The local model on which `taught:NAME` runs.
    pub(crate) fn taught_judge(&self, name: &str) -> Result<ModelSpec> {
        Err(Error::input(format!(
            "there is no taught judge {name}; `rehearsal teach` makes one from labels"
        )))
    }
}
