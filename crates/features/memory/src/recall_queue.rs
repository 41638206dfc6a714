//! The facts that are waiting to be added to the next request.

use crate::fact::{Fact, contains_fact};
use std::cell::RefCell;
use std::rc::Rc;

/// A shared queue. The initial recall and the summarizer fill it.
#[derive(Clone, Default)]
pub(crate) struct RecallQueue(Rc<RefCell<Vec<Fact>>>);

impl RecallQueue {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.borrow().is_empty()
    }

    pub(crate) fn prepend_facts(&self, facts: Vec<Fact>) {
        self.0.borrow_mut().splice(0..0, facts);
    }

    pub(crate) fn append_facts(&self, facts: &[Fact]) {
        self.0.borrow_mut().extend_from_slice(facts);
    }

    pub(crate) fn remove_facts(&self, facts: &[Fact]) {
        self.0.borrow_mut().retain(|queued| !contains_fact(facts, queued));
    }

    /// Empties the queue and returns its facts.
    pub(crate) fn take_facts(&self) -> Vec<Fact> {
        self.0.take()
    }
}
