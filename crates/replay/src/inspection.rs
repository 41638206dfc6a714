//! Details of individual messages: the largest ones of a session, and a request with and without the engine.

use crate::measured_entry::MeasuredEntry;
use crate::report::{LargestItem, MessageChange, MessageComparison};
use crate::scenario::{PerScenario, Scenario};
use crate::simulator::ScenarioSimulator;
use crate::slots::{Slot, SlotList};
use std::rc::Rc;
use transcript::Role;

const MAX_LARGEST_ITEMS: usize = 10;

struct Candidate {
    entry_index: usize,
    first_request: usize,
    measured: Rc<MeasuredEntry>,
}

/// The largest messages so far, in descending order of size.
#[derive(Default)]
pub(crate) struct LargestMessages {
    candidates: Vec<Candidate>,
}

impl LargestMessages {
    /// Considers a baseline entry that is first sent in the request at index `first_request`.
    pub(crate) fn record_entry(&mut self, entry_index: usize, measured: &Rc<MeasuredEntry>, first_request: usize) {
        let tokens = measured.get_display_size();
        if tokens == 0 || measured.entry.message().is_none_or(|message| message.role == Role::System) {
            return;
        }
        let rank = self.candidates.partition_point(|candidate| candidate.measured.get_display_size() >= tokens);
        self.candidates.insert(rank, Candidate { entry_index, first_request, measured: measured.clone() });
        self.candidates.truncate(MAX_LARGEST_ITEMS);
    }

    /// Returns the messages that were sent at least once. The slots of all `simulators` must have been cleared.
    pub(crate) fn list_items(&self, simulators: &[ScenarioSimulator], includes_subjects: bool) -> Vec<LargestItem> {
        let mut items = Vec::new();
        for Candidate { entry_index, first_request, measured } in &self.candidates {
            let get_totals = |scenario| simulators[scenario as usize].window.slots.get_sent_totals(*entry_index);
            let mut sent = PerScenario::default();
            for scenario in Scenario::ALL {
                sent[scenario] = get_totals(scenario).tokens * measured.token_scale;
            }
            items.push(LargestItem {
                entry_index: *entry_index,
                kind: measured.tokens.find_largest().label(),
                subject: if includes_subjects { measured.subject.clone() } else { String::new() },
                request: *first_request,
                tokens: measured.get_display_size(),
                times_sent: get_totals(Scenario::Off).request_count,
                sent,
            });
        }
        items.retain(|item| item.times_sent > 0);
        items
    }
}

/// Compares the messages of the latest request in `slots` with those in `baseline`.
pub(crate) fn compare_messages(slots: &SlotList, baseline: &SlotList) -> Vec<MessageComparison> {
    let Some((_response, prompt)) = slots.as_slice().split_last() else { return Vec::new() };
    prompt.iter().filter_map(|slot| compare_message(slot, baseline)).collect()
}

fn compare_message(slot: &Slot, baseline: &SlotList) -> Option<MessageComparison> {
    let sent = slot.content.as_ref().map(|content| &content.measured);
    let original = match slot.entry_index {
        Some(_) => Some(&baseline.find_slot(&slot.stored.entry.id)?.content.as_ref()?.measured),
        None => None,
    };
    let described = original.or(sent)?;
    let original_text = original.map_or_default(|original| original.format_text());
    let sent_text = sent.map(|sent| sent.format_text());
    let change = match sent {
        None => MessageChange::Evicted,
        Some(_) if original.is_none() => MessageChange::Added,
        Some(_) if sent_text.as_ref() == Some(&original_text) => MessageChange::Unchanged,
        Some(sent) if Rc::ptr_eq(sent, &slot.stored) => MessageChange::Compressed,
        Some(sent) if sent.has_role(Role::Assistant) => MessageChange::Shortened,
        Some(_) => MessageChange::Digest,
    };
    Some(MessageComparison {
        entry_index: slot.entry_index,
        kind: described.tokens.find_largest().label(),
        subject: described.subject.clone(),
        change,
        original: original_text,
        sent: sent_text.filter(|_| change != MessageChange::Unchanged),
        original_tokens: original.map_or(0, |original| original.get_display_size()),
        sent_tokens: sent.map_or(0, |sent| sent.get_display_size()),
    })
}
