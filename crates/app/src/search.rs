//! Search of the stored conversations.

use rehearsal_core::RunId;
pub use rehearsal_store::{
    FoundIn, LabelFilter, Search, SearchChoices, SearchHit, Snippet, SnippetPiece,
};

use crate::{App, Page, Result};

impl App {
    /// A page of the finished conversations that match, the latest first. The search's run may be
    /// `latest`.
    pub fn search(&self, search: &Search, offset: u64, limit: u64) -> Result<Page<SearchHit>> {
        let run = search.run.as_ref().map(|name| self.store().find_run(&name.0)).transpose()?;
        let search = Search { run: run.map(|run| run.id), ..search.clone() };
        Ok(self.store().search(&search, offset, limit)?)
    }

    /// What the filters can be set to, in one run or in all.
    pub fn search_choices(&self, run: Option<&RunId>) -> Result<SearchChoices> {
        Ok(self.store().search_choices(run)?)
    }
}
