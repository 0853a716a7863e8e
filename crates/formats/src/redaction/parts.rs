//! Where records keep what people said, as opposed to the ids and kinds that hold them together.

use rehearsal_core::{Conversation, Detail, Judgment, LABEL_JUDGE, Message, Transcript};
use serde_json::{Map, Value};

use crate::Recording;

/// A piece of a record that may hold personal details.
pub enum Part<'a> {
    Text(&'a mut String),
    /// Its keys and numbers are redacted too, and a number that is replaced becomes a string.
    Json(&'a mut Value),
    Fields(&'a mut Map<String, Value>),
}

pub trait Redactable {
    /// Hands over each part, in reading order.
    fn parts(&mut self, visit: &mut dyn FnMut(Part<'_>));
}

impl Redactable for String {
    fn parts(&mut self, visit: &mut dyn FnMut(Part<'_>)) {
        visit(Part::Text(self));
    }
}

impl Redactable for Value {
    fn parts(&mut self, visit: &mut dyn FnMut(Part<'_>)) {
        visit(Part::Json(self));
    }
}

impl Redactable for Map<String, Value> {
    fn parts(&mut self, visit: &mut dyn FnMut(Part<'_>)) {
        visit(Part::Fields(self));
    }
}

impl<T: Redactable> Redactable for [T] {
    fn parts(&mut self, visit: &mut dyn FnMut(Part<'_>)) {
        self.iter_mut().for_each(|item| item.parts(visit));
    }
}

impl<T: Redactable> Redactable for Vec<T> {
    fn parts(&mut self, visit: &mut dyn FnMut(Part<'_>)) {
        self.as_mut_slice().parts(visit);
    }
}

impl<T: Redactable> Redactable for Option<T> {
    fn parts(&mut self, visit: &mut dyn FnMut(Part<'_>)) {
        self.as_mut_slice().parts(visit);
    }
}

impl<T: Redactable + ?Sized> Redactable for &mut T {
    fn parts(&mut self, visit: &mut dyn FnMut(Part<'_>)) {
        (**self).parts(visit);
    }
}

impl<A: Redactable, B: Redactable> Redactable for (A, B) {
    fn parts(&mut self, visit: &mut dyn FnMut(Part<'_>)) {
        self.0.parts(visit);
        self.1.parts(visit);
    }
}

impl Redactable for Message {
    fn parts(&mut self, visit: &mut dyn FnMut(Part<'_>)) {
        self.content.parts(visit);
        self.original.parts(visit);
        self.tool_calls.iter_mut().for_each(|call| call.arguments.parts(visit));
    }
}

impl Redactable for Transcript {
    fn parts(&mut self, visit: &mut dyn FnMut(Part<'_>)) {
        self.messages.parts(visit);
        if let Some(fault) = &mut self.error {
            fault.message.parts(visit);
            fault.raw.parts(visit);
        }
        self.tool_state.parts(visit);
        self.metadata.parts(visit);
    }
}

impl Redactable for Judgment {
    fn parts(&mut self, visit: &mut dyn FnMut(Part<'_>)) {
        self.check.parts(visit);
        self.reason.parts(visit);
        self.raw.parts(visit);
        match &mut self.provenance {
            Some(provenance) => provenance.reviewer.parts(visit),
            None if self.judge.as_deref() == Some(LABEL_JUDGE) => {}
            None => self.judge.parts(visit),
        }
        match &mut self.detail {
            Some(Detail::Grades { grades, .. }) => grades.iter_mut().for_each(|grade| {
                grade.criterion.parts(visit);
                grade.reason.parts(visit);
            }),
            Some(Detail::Principles { broken }) => broken.parts(visit),
            Some(Detail::Rating { .. }) | None => {}
        }
    }
}

impl Redactable for Conversation {
    fn parts(&mut self, visit: &mut dyn FnMut(Part<'_>)) {
        self.transcript.parts(visit);
        self.trial.case.parts(visit);
        self.trial.persona.parts(visit);
        self.trial.suite.parts(visit);
        self.trial.augmenter.parts(visit);
        if let Some(lineage) = &mut self.trial.lineage {
            lineage.persona.parts(visit);
            lineage.archetype.parts(visit);
        }
        self.judgments.parts(visit);
        self.labels.parts(visit);
        self.overrulings.iter_mut().for_each(|overruling| overruling.check.parts(visit));
    }
}

impl Redactable for Recording {
    fn parts(&mut self, visit: &mut dyn FnMut(Part<'_>)) {
        self.messages.parts(visit);
        self.id.parts(visit);
        self.case.parts(visit);
        self.criterion.parts(visit);
        self.role.parts(visit);
        self.expected_outcome.parts(visit);
        self.metadata.parts(visit);
        self.reviews.parts(visit);
        for verdict in &mut self.verdicts {
            verdict.check.parts(visit);
            verdict.reason.parts(visit);
        }
    }
}
