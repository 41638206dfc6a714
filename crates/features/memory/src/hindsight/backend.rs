//! Implements [`Backend`] on the client and the outboxes.

use super::api::SOURCE_MEMORY_TYPES;
use super::batch_sender::BatchSender;
use super::client::HindsightClient;
use super::delivery::{AcceptedBatches, Delivery};
use super::error::HindsightError;
use super::outbox_store::OutboxStore;
use super::report;
use crate::backend::{BLOCKING_TIMEOUT, Backend, ConversationMessage, FactPage, ForgetOutcome};
use crate::fact::Fact;
use crate::project::Project;
use crate::retain::RetainItem;
use crate::tombstones::TombstoneSet;
use jiff::Timestamp;
use runtime::effects::{EntryFilter, Projection, ReadBranch, RemovePath};
use runtime::{Diagnostic, EffectError, FeatureResult, SessionContext, async_trait};
use rustc_hash::FxHashSet;
use serde::Deserialize;
use std::rc::Rc;
use text::{pluralize, truncate_middle};

const MAX_MESSAGE_BYTES: usize = 32 << 10;

pub(crate) struct HindsightBackend {
    session: SessionContext,
    client: Rc<HindsightClient>,
    outboxes: Rc<OutboxStore>,
    delivery: Rc<Delivery>,
}

#[derive(Deserialize)]
struct MessageEntry {
    message: MessageHeader,
}

#[derive(Deserialize)]
struct MessageHeader {
    #[serde(with = "jiff::fmt::serde::timestamp::millisecond::required")]
    timestamp: Timestamp,
}

impl HindsightBackend {
    /// Opens the backend and starts delivering the outboxes of earlier sessions.
    pub(crate) async fn open(session: &SessionContext, project: &Project) -> Self {
        // The path key still finds what was stored before the repository had a remote.
        let project_keys: Vec<_> =
            project.read_origin_key(session).await.into_iter().chain([project.key.clone()]).collect();
        let client = Rc::new(HindsightClient::new(session, &project_keys));
        let outboxes = Rc::new(OutboxStore::new(session, &project.memory_directory, &client));
        let sender = BatchSender::new(session.clone(), client.clone());
        let delivery = Rc::new(Delivery::new(session.clone(), sender, outboxes.clone()));
        delivery.start_background_task();
        Self { session: session.clone(), client, outboxes, delivery }
    }

    /// Saves `message` immediately, so that a crash loses no turn.
    async fn record_message(&self, message: ConversationMessage) -> Result<(), HindsightError> {
        let text = self.client.sanitize_message(&message.text);
        let text = truncate_middle(&text, MAX_MESSAGE_BYTES);
        if text.is_empty() {
            return Ok(());
        }
        self.outboxes.check_capacity(text.len())?;
        self.outboxes.current.outbox.borrow_mut().add_message(message.timestamp, message.is_from_user, &text);
        self.outboxes.current.save_changes().await
    }

    /// Returns the timestamps of the branch's prompts and replies. A message has no entry id yet when it is recorded.
    async fn read_branch_timestamps(&self) -> Result<FxHashSet<Timestamp>, EffectError> {
        let filters = ["user", "assistant"].map(|role| EntryFilter { role: Some(role), ..EntryFilter::default() });
        let projection = Projection { omitted_paths: vec!["message.content"], ..Projection::default() };
        let page =
            self.session.request(ReadBranch { filters: filters.into(), projection, ..ReadBranch::default() }).await?;
        let entries = page.entries.iter().filter_map(|entry| MessageEntry::deserialize(entry).ok());
        Ok(entries.map(|entry| entry.message.timestamp).collect())
    }
}

#[async_trait(?Send)]
impl Backend for HindsightBackend {
    fn describe_location(&self) -> String {
        self.client.describe_bank()
    }

    fn describe_clear_effect(&self) -> String {
        format!("This erases this project's documents from {}.", self.describe_location())
    }

    fn should_recall_initially(&self, prompt: &str) -> bool {
        // The server rejects a query without a word character.
        self.client.transport.settings.auto_recall && prompt.contains(char::is_alphanumeric)
    }

    async fn on_message(&self, message: ConversationMessage) {
        if self.client.transport.settings.auto_retain
            && let Err(error) = self.record_message(message).await
        {
            self.session.warn_once(format!("memory: {error}"));
        }
    }

    async fn on_run_settled(&self) {
        let turn_count = self.outboxes.current.outbox.borrow().count_pending_turns();
        if turn_count < self.client.transport.settings.retain_every_n_turns as usize {
            return;
        }
        if let Err(error) = self.outboxes.flush_messages().await {
            self.session.warn_once(format!("memory: {error}"));
        }
        self.delivery.start_background_task();
    }

    /// Drops the pending messages that are not on the new branch.
    async fn on_branch_changed(&self) -> FeatureResult {
        let file = self.outboxes.current.clone();
        if file.outbox.borrow().pending_messages.is_empty() {
            return Ok(());
        }
        let timestamps = self.read_branch_timestamps().await?;
        file.outbox.borrow_mut().pending_messages.retain(|message| timestamps.contains(&message.timestamp));
        // Pi waits for this method, so the write runs in the background.
        self.session.spawn(async move { Ok(file.save_changes().await?) });
        Ok(())
    }

    async fn recall_initial_facts(&self, prompt: &str) -> FeatureResult<Vec<Fact>> {
        self.recall_facts(prompt).await
    }

    async fn retain_items(&self, mut items: Vec<RetainItem>) -> FeatureResult<String> {
        self.outboxes.check_capacity(items.iter().map(RetainItem::count_bytes).sum())?;
        let transport = &self.client.transport;
        for item in &mut items {
            item.content = transport.redact_secrets(&item.content);
            item.context = item.context.as_deref().map(|context| transport.redact_secrets(context));
        }
        let facts = pluralize(items.len(), "fact");
        let file = &self.outboxes.current;
        let operation_id = file.outbox.borrow_mut().add_facts(items, self.session.now());
        if let Err(error) = file.save_changes().await {
            // The model is told of the failure and may retry, which would duplicate the batch.
            file.outbox.borrow_mut().remove_batch(&operation_id);
            return Err(error.into());
        }
        self.delivery.start_background_task();
        Ok(format!("Saved {facts} for the memory server. Recall finds them once it has read them."))
    }

    async fn recall_facts(&self, query: &str) -> FeatureResult<Vec<Fact>> {
        Ok(self.client.recall_memories(query, &self.client.transport.settings.recall_types).await?)
    }

    async fn answer_question(&self, query: &str) -> FeatureResult<Option<String>> {
        Ok(self.client.request_reflection(query).await?)
    }

    async fn list_facts(&self, limit: usize) -> FeatureResult<FactPage> {
        Ok(self.client.list_memories(limit).await?)
    }

    async fn search_facts(&self, query: &str) -> FeatureResult<Vec<Fact>> {
        Ok(self.client.recall_memories(query, &SOURCE_MEMORY_TYPES).await?)
    }

    async fn find_facts_by_id(&self, id_prefixes: &[&str]) -> FeatureResult<Vec<Fact>> {
        Ok(self.client.find_memories_by_id(id_prefixes).await?)
    }

    async fn forget_facts(&self, facts: &[Fact]) -> FeatureResult<ForgetOutcome> {
        for fact in facts {
            self.client.invalidate_memory(&fact.id).await?;
        }
        self.outboxes.current.outbox.borrow_mut().remove_forgotten_facts(&TombstoneSet::from_facts(facts));
        self.outboxes.current.save_changes().await?;
        Ok(ForgetOutcome::Forgotten)
    }

    async fn clear_facts(&self) -> FeatureResult {
        // Nothing is deleted locally unless the server is reachable.
        self.client.list_memories(1).await?;
        self.outboxes.claim_orphaned_files().await?;
        for file in self.outboxes.list_files() {
            let mut outbox = file.outbox.borrow_mut();
            outbox.pending_messages.clear();
            // An accepted batch must complete first, or it would create its document after the deletion.
            outbox.batches.retain(|batch| batch.is_accepted && batch.rejection.is_none());
        }
        if !self.delivery.drain_outboxes().await? {
            return Err(HindsightError::DeliveryInProgress.into());
        }
        self.client.delete_documents().await?;
        for path in self.outboxes.list_other_directories().await? {
            self.session.request(RemovePath { path }).await?;
        }
        Ok(())
    }

    async fn run_sync(&self) -> FeatureResult<String> {
        self.outboxes.flush_messages().await?;
        self.outboxes.claim_orphaned_files().await?;
        self.delivery.retry_rejected_batches().await;
        let result = self.delivery.drain_outboxes().await;
        self.delivery.start_background_task();
        let rejected_count = self.outboxes.list_rejections().len();
        Ok(match result? {
            false => "sent; the server is still storing it".into(),
            true if rejected_count > 0 => "the server rejected some turns; see /memory diagnose".into(),
            true => "nothing is waiting to be sent".into(),
        })
    }

    async fn format_stats(&self) -> FeatureResult<Vec<String>> {
        Ok(report::format_stats(&self.session, &self.client, &self.outboxes, &self.delivery).await?)
    }

    async fn run_diagnostics(&self) -> Vec<Diagnostic> {
        report::run_diagnostics(&self.session, &self.client, &self.outboxes).await
    }

    /// Unsent batches stay on disk until this server is configured again.
    async fn close(&self) -> FeatureResult {
        self.delivery.is_closed.set(true);
        let result = self.outboxes.flush_messages().await;
        for file in self.outboxes.list_files() {
            file.release_lock().await;
        }
        Ok(result?)
    }

    async fn shutdown(&self) -> FeatureResult {
        let final_delivery = async {
            let save_result = self.outboxes.flush_messages().await;
            if let Err(error) = self.delivery.run_pass(AcceptedBatches::Skip).await {
                self.session.warn(format!("memory: {error}; unsent turns stay on disk for the next session"));
            }
            save_result
        };
        Ok(self.session.with_timeout(BLOCKING_TIMEOUT, final_delivery).await.unwrap_or(Ok(()))?)
    }
}
