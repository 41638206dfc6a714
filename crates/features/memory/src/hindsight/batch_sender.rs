//! Sends one batch, and polls its operation until the server has stored it.

use super::api::{
    Acknowledgment, Document, MemoryItem, Operation, OperationStatus, RetainRequest, RetainResponse, UpdateBankRequest,
};
use super::client::HindsightClient;
use super::error::{HindsightError, RequestFailure};
use super::outbox::Batch;
use runtime::{Notice, SessionContext};
use serde::Serialize;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

#[derive(Clone, Copy, Default)]
pub(super) struct DeliveryStats {
    pub sent_count: usize,
    pub sent_byte_count: usize,
    pub stored_count: usize,
}

#[derive(Serialize)]
struct SentNoticeDetails<'a> {
    bank: &'a str,
}

pub(super) struct BatchSender {
    session: SessionContext,
    client: Rc<HindsightClient>,
    pub stats: RefCell<DeliveryStats>,
    is_version_checked: Cell<bool>,
    is_mission_set: Cell<bool>,
}

impl BatchSender {
    pub(super) fn new(session: SessionContext, client: Rc<HindsightClient>) -> Self {
        Self {
            session,
            client,
            stats: RefCell::default(),
            is_version_checked: Cell::default(),
            is_mission_set: Cell::default(),
        }
    }

    /// Asks the server to run a failed operation again.
    pub(super) async fn retry_operation(
        &self,
        bank_id: &str,
        operation_id: &str,
    ) -> Result<Acknowledgment, HindsightError> {
        let transport = &self.client.transport;
        transport
            .send_request(transport.create_bank_request("POST", bank_id, &["operations", operation_id, "retry"])?)
            .await
    }

    /// Sends or polls `batch`, and returns its new state, or `None` once it is stored.
    pub(super) async fn advance_batch(&self, bank_id: &str, batch: Batch) -> Result<Option<Batch>, HindsightError> {
        let updated = if batch.is_accepted {
            self.poll_batch(bank_id, batch).await?
        } else {
            self.prepare_bank(bank_id).await?;
            Some(self.send_batch(bank_id, batch).await?)
        };
        match &updated {
            None => self.stats.borrow_mut().stored_count += 1,
            Some(Batch { rejection: Some(reason), .. }) => {
                self.session.warn_once(format!("memory: {reason}; the batch is kept, and /memory sync retries it"));
            }
            Some(_) => {}
        }
        Ok(updated)
    }

    /// Checks the server's version and sets the bank's mission, each once in a session.
    async fn prepare_bank(&self, bank_id: &str) -> Result<(), HindsightError> {
        if !self.is_version_checked.get() {
            self.client.check_server_version().await?;
            self.is_version_checked.set(true);
        }
        let transport = &self.client.transport;
        let mission = &transport.settings.bank_mission;
        if mission.is_empty() || bank_id != self.client.bank_id || self.is_mission_set.get() {
            return Ok(());
        }
        let body = UpdateBankRequest { reflect_mission: transport.redact_secrets(mission) };
        match transport.send_request(transport.create_bank_request("PUT", bank_id, &[])?.with_body(&body)).await {
            Ok(Acknowledgment {}) => self.is_mission_set.set(true),
            Err(error) if error.is_connection_failure() => return Err(error),
            Err(error) => self.session.warn_once(format!("memory: the bank's mission was not set: {error}")),
        }
        Ok(())
    }

    async fn send_batch(&self, bank_id: &str, mut batch: Batch) -> Result<Batch, HindsightError> {
        let transport = &self.client.transport;
        // A claimed batch was redacted by another process, with other credentials and environment variables.
        for item in &mut batch.items {
            item.content = transport.redact_secrets(&item.content);
            item.context = item.context.as_deref().map(|context| transport.redact_secrets(context));
        }
        match self.post_batch(bank_id, &batch).await {
            Ok(()) => {}
            Err(error) if error.is_batch_rejection() => {
                return Ok(Batch { rejection: Some(error.to_string()), ..batch });
            }
            Err(error) => return Err(error),
        }
        let byte_count: usize = batch.items.iter().map(|item| item.content.len()).sum();
        let mut stats = self.stats.borrow_mut();
        stats.sent_count += 1;
        stats.sent_byte_count += byte_count;
        let notice = Notice::info(format!("memory: sent {byte_count} bytes to {}", transport.address));
        self.session.notify(notice.with_details(SentNoticeDetails { bank: bank_id }));
        Ok(Batch { is_accepted: true, ..batch })
    }

    async fn post_batch(&self, bank_id: &str, batch: &Batch) -> Result<(), HindsightError> {
        let transport = &self.client.transport;
        let body = RetainRequest { items: &batch.items, is_async: true, operation_id: &batch.operation_id };
        let request = transport.create_bank_request("POST", bank_id, &["memories"])?.with_body(&body);
        let response: RetainResponse = transport.send_request(request).await?;
        if !response.success {
            return Err(transport.create_error(RequestFailure::Unconfirmed));
        }
        // This identifies an unsupported server whose version endpoint is not reachable.
        if response.operation_id.is_some_and(|id| id != batch.operation_id) {
            return Err(transport.create_error(RequestFailure::OperationIdIgnored));
        }
        Ok(())
    }

    async fn poll_batch(&self, bank_id: &str, batch: Batch) -> Result<Option<Batch>, HindsightError> {
        let transport = &self.client.transport;
        let request = transport.create_bank_request("GET", bank_id, &["operations", &batch.operation_id])?;
        let operation = transport.query_bank(request).await?;
        let operation = operation.unwrap_or(Operation { status: OperationStatus::NotFound, error_message: None });
        match operation.status {
            OperationStatus::Completed => Ok(None),
            OperationStatus::InProgress => Ok(Some(batch)),
            OperationStatus::Failed | OperationStatus::Cancelled => {
                let reason = transport.sanitize_error(operation.error_message.as_deref().unwrap_or("it was canceled"));
                Ok(Some(Batch { rejection: Some(format!("Hindsight did not store a batch: {reason}")), ..batch }))
            }
            // Either the server lost the batch, or it stored the batch and has since deleted the operation's record.
            OperationStatus::NotFound => match batch.items.first() {
                Some(item) if !self.is_item_stored(bank_id, item).await? => {
                    Ok(Some(Batch { is_accepted: false, ..batch }))
                }
                _ => Ok(None),
            },
        }
    }

    async fn is_item_stored(&self, bank_id: &str, item: &MemoryItem) -> Result<bool, HindsightError> {
        let transport = &self.client.transport;
        let request = transport.create_bank_request("GET", bank_id, &["documents", &item.document_id])?;
        match transport.send_request(request).await {
            Ok(Document { original_text }) => Ok(original_text.is_some_and(|text| text.contains(&item.content))),
            Err(error) if error.is_not_found() => Ok(false),
            Err(error) => Err(error),
        }
    }
}
