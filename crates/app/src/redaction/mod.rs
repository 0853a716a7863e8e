//! Replaces personal details in what is imported or exported.

use rehearsal_connect::Worker;
use rehearsal_core::worker::NAMES_MODEL;
use rehearsal_formats::redaction::Scrubber;
pub use rehearsal_formats::redaction::{Part, Redactable, Redacted, RedactionOptions};

use crate::{App, Error, Result};

/// How much text one request to the names model holds, unless a single text is longer.
const REQUEST_BYTES: usize = 32 << 10;

/// Serves one import or export, throughout which a value keeps its placeholder.
pub struct Redactor {
    /// Nothing when the options ask for nothing.
    scrubber: Option<Scrubber>,
    names_model: Option<(Worker, String)>,
}

impl App {
    /// Checks the patterns and, for names, makes the model ready, sending
    /// [`Event::Preparing`](crate::Event::Preparing) on the way.
    pub async fn redactor(&self, options: &RedactionOptions) -> Result<Redactor> {
        let scrubber = Scrubber::new(options).map_err(Error::input)?;
        let mut names_model = None;
        if options.names {
            let model = options.names_model.as_deref().unwrap_or(NAMES_MODEL);
            let (worker, model) = self.ready_encoder(model).await?;
            // This loads it, so a broken model is refused before any work is done.
            worker.find_names(&model, Vec::new()).await?;
            names_model = Some((worker, model));
        }
        Ok(Redactor { scrubber: (!options.is_none()).then_some(scrubber), names_model })
    }
}

impl Redactor {
    /// Redacts a batch in place: texts, JSON values, transcripts, conversations or recordings,
    /// alone, in a slice or in a pair. What is found anywhere in it is replaced all through it and
    /// in later batches, so larger batches catch more. After an error the batch must not be used.
    pub async fn redact<T: Redactable + ?Sized>(&mut self, batch: &mut T) -> Result<()> {
        let Some(scrubber) = &mut self.scrubber else { return Ok(()) };
        let mut passages = scrubber.survey(batch).into_iter().peekable();
        while let Some((worker, model)) = &self.names_model
            && passages.peek().is_some()
        {
            let (mut request, mut bytes) = (Vec::new(), 0);
            while bytes < REQUEST_BYTES
                && let Some(passage) = passages.next()
            {
                bytes += passage.len();
                request.push(passage);
            }
            let found = worker.find_names(model, request.clone()).await?;
            for (passage, words) in request.into_iter().zip(found) {
                scrubber.learn_names(passage, &words);
            }
        }
        scrubber.scrub(batch);
        Ok(())
    }

    /// Replaces, in what was redacted earlier, the names and numbers that were found only since.
    pub fn catch_up<T: Redactable + ?Sized>(&mut self, redacted: &mut T) {
        self.scrubber.iter_mut().for_each(|scrubber| scrubber.scrub(redacted));
    }

    /// What was replaced so far, or nothing if no redaction was asked for.
    pub fn counts(&self) -> Option<Redacted> {
        self.scrubber.as_ref().map(Scrubber::counts)
    }
}
