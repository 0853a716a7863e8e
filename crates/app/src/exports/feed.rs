//! A run's conversations on their way out, read and redacted a batch at a time.

use std::{io, vec};

use rehearsal_core::Conversation;
use rehearsal_store::{RunReading, Stub};

use crate::{Redactable, Redactor, Result};

/// What is found anywhere in a batch is replaced all through it, so it is as large as memory
/// comfortably allows.
const BATCH_BYTES: usize = 4 << 20;
const BATCH_CONVERSATIONS: usize = 2000;

pub(super) struct Feed<'a> {
    reading: &'a RunReading<'a>,
    redactor: Option<&'a mut Redactor>,
    unread: vec::IntoIter<Stub>,
    ready: vec::IntoIter<Conversation>,
}

impl<'a> Feed<'a> {
    pub fn new(reading: &'a RunReading<'a>, redactor: Option<&'a mut Redactor>) -> Self {
        Self { reading, redactor, unread: Default::default(), ready: Default::default() }
    }

    pub fn redacts(&self) -> bool {
        self.redactor.is_some()
    }

    /// Begins on these conversations. `head` is redacted with the first of them, which may give
    /// away a name or a number in it.
    pub fn start(&mut self, stubs: Vec<Stub>, head: impl Redactable) -> Result<()> {
        self.unread = stubs.into_iter();
        self.load(head)
    }

    fn load(&mut self, head: impl Redactable) -> Result<()> {
        let most = if self.redacts() { BATCH_CONVERSATIONS } else { 1 };
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while batch.len() < most
            && bytes < BATCH_BYTES
            && let Some(stub) = self.unread.next()
        {
            let conversation = self.reading.conversation(stub)?;
            let messages = conversation.transcript.messages.iter();
            bytes += messages.map(|message| message.content.len()).sum::<usize>();
            batch.push(conversation);
        }
        if let Some(redactor) = &mut self.redactor {
            let runtime = tokio::runtime::Handle::current();
            runtime.block_on(redactor.redact(&mut (&mut batch, head)))?;
        }
        self.ready = batch.into_iter();
        Ok(())
    }
}

impl Iterator for Feed<'_> {
    type Item = io::Result<Conversation>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ready.as_slice().is_empty()
            && let Err(error) = self.load(None::<String>)
        {
            return Some(Err(io::Error::other(error)));
        }
        self.ready.next().map(Ok)
    }
}
