//! Feeds new branch entries to the engine, and updates the footer.

use crate::ContextFeature;
use context_engine::{BatchRecord, DETAILS_KEY};
use runtime::EffectError;
use runtime::effects::{EntryFilter, Projection, ReadBranch, SetStatus};
use transcript::Entry;

/// Entries cross the boundary in pages because the module's memory never shrinks.
const PAGE_SIZE: u32 = 100;

impl ContextFeature {
    /// Observes the entries added since the last call, or the whole branch if it is a different one.
    pub(crate) async fn sync_engine(&self) -> Result<(), EffectError> {
        loop {
            let after = self.sync_state.borrow().last_entry_id.clone();
            let query = ReadBranch {
                after: after.clone(),
                limit: Some(PAGE_SIZE),
                projection: create_projection(),
                ..ReadBranch::default()
            };
            let page = self.session.request(query).await?;
            // A concurrent call has already observed this page.
            if self.sync_state.borrow().last_entry_id != after {
                continue;
            }
            if page.is_from_start {
                self.cache_history.borrow_mut().start_branch();
                self.engine.take();
                self.sync_state.borrow_mut().last_entry_id = None;
            }
            let is_last_page = page.entries.len() < PAGE_SIZE as usize;
            for entry in page.entries.into_iter().map(Entry::from_json) {
                self.engine.borrow_mut().observe_entry(&entry);
                self.cache_history.borrow_mut().observe_entry(&entry);
                self.sync_state.borrow_mut().last_entry_id = Some(entry.id);
            }
            if is_last_page {
                self.remember_refusals();
                self.update_footer();
                return Ok(());
            }
        }
    }

    /// Keeps the branch's refusals in effect after a move to another branch.
    fn remember_refusals(&self) {
        let engine = self.engine.borrow();
        let mut refusals = self.refusals.get();
        refusals.is_batch_refused |= engine.is_batch_refused();
        refusals.is_breakpoint_refused |= engine.is_breakpoint_refused();
        self.refusals.set(refusals);
    }

    /// Frees the engine's state and clears the footer.
    pub(crate) fn reset_engine(&self) {
        self.engine.take();
        self.sync_state.borrow_mut().last_entry_id = None;
        self.update_footer();
    }

    /// Returns whether the branch has text that only `expand` returns.
    ///
    /// The entries are transferred only if the branch has a compressed result or a batch.
    pub(crate) async fn has_hidden_text(&self) -> Result<bool, EffectError> {
        let compressed_result =
            EntryFilter { role: Some("toolResult"), details_key: Some(DETAILS_KEY), ..EntryFilter::default() };
        let filters = vec![compressed_result, EntryFilter::for_notice(BatchRecord::TARGETS_KEY)];
        let query = ReadBranch { after: None, limit: Some(1), filters, projection: create_projection() };
        if self.session.request(query).await?.entries.is_empty() {
            return Ok(false);
        }
        self.sync_engine().await?;
        Ok(self.engine.borrow().list_hidden_calls().next().is_some())
    }

    /// Formats the estimated saving, or returns `None` if nothing is hidden on the branch.
    pub(crate) fn format_saving(&self) -> Option<String> {
        let saving = Some(self.engine.borrow().get_savings()).filter(|saving| saving.is_active)?;
        let percent = saving.get_percent().round() as i64;
        let direction = if percent < 0 { "more expensive so far" } else { "saved" };
        let usd = saving.saved_usd.abs();
        let amount = if usd >= 0.005 { format!(" (${usd:.2})") } else { String::new() };
        Some(format!("~{}% {direction}{amount}", percent.abs()))
    }

    fn update_footer(&self) {
        let text = self.format_saving().map(|saving| format!("context: {saving}"));
        let mut state = self.sync_state.borrow_mut();
        if state.footer_text != text {
            state.footer_text.clone_from(&text);
            self.session.send(SetStatus { key: "optimizer-context", text });
        }
    }
}

/// Omits the fields that the engine does not read.
fn create_projection() -> Projection {
    Projection {
        details_keys: Some([&[DETAILS_KEY], BatchRecord::STATE_KEYS].concat()),
        omitted_paths: vec![
            "message.content.data",
            "message.content.thinkingSignature",
            "message.details.optimizer.original",
            "message.sections",
            "message.toolsAdded",
            "systemMessage",
        ],
    }
}
