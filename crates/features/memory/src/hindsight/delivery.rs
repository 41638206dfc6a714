//! Schedules the delivery of the outboxes, with exponential backoff after a failure.

use super::batch_sender::BatchSender;
use super::error::HindsightError;
use super::outbox::Batch;
use super::outbox_store::OutboxStore;
use futures_util::lock::Mutex;
use jiff::Timestamp;
use runtime::SessionContext;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

/// Exceeds the 10 s after which the lock of a killed process becomes stale.
const STALE_LOCK_DELAY: Duration = Duration::from_secs(11);
const DRAIN_TIMEOUT: Duration = Duration::from_secs(15);
const DRAIN_POLL_INTERVAL: Duration = Duration::from_millis(300);

/// What a pass over the outboxes does with the batches that the server has already accepted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum AcceptedBatches {
    Poll,
    Skip,
}

/// The state after consecutive failed passes.
pub(super) struct Backoff {
    failure_count: u32,
    pub retry_at: Timestamp,
    pub error_message: String,
}

pub(super) struct Delivery {
    session: SessionContext,
    pub sender: BatchSender,
    outboxes: Rc<OutboxStore>,
    pub backoff: RefCell<Option<Backoff>>,
    /// Once set, the outbox files may belong to another process and are not written.
    pub is_closed: Cell<bool>,
    /// Identifies the latest background task. Earlier tasks stop.
    generation: Cell<u32>,
    /// Held during a pass over the outboxes.
    pass_lock: Mutex<()>,
}

/// Returns the delay after `attempt_count` attempts, which doubles from 2 s to about 4 minutes.
fn compute_backoff_delay(attempt_count: u32) -> Duration {
    Duration::from_secs(1 << attempt_count.clamp(1, 8))
}

impl Delivery {
    pub(super) fn new(session: SessionContext, sender: BatchSender, outboxes: Rc<OutboxStore>) -> Self {
        Self {
            session,
            sender,
            outboxes,
            backoff: RefCell::default(),
            is_closed: Cell::default(),
            generation: Cell::default(),
            pass_lock: Mutex::default(),
        }
    }

    /// Restarts the background task, which runs until every batch is stored. It does not shorten a backoff delay.
    pub(super) fn start_background_task(self: &Rc<Self>) {
        self.generation.update(|generation| generation + 1);
        let generation = self.generation.get();
        let delivery = self.clone();
        self.session.spawn(async move {
            delivery.run_delivery_loop(generation).await;
            Ok(())
        });
    }

    /// Returns the time until the next retry, which is zero if the last pass succeeded.
    pub(super) fn get_retry_delay(&self) -> Duration {
        let retry_at = self.backoff.borrow().as_ref().map_or_default(|backoff| backoff.retry_at);
        self.session.now().duration_until(retry_at).try_into().unwrap_or_default()
    }

    async fn run_delivery_loop(&self, generation: u32) {
        let mut pass_count = 0;
        loop {
            self.session.sleep(self.get_retry_delay()).await;
            if self.generation.get() != generation || self.is_closed.get() {
                return;
            }
            if let Err(error) = self.run_pass(AcceptedBatches::Poll).await {
                self.session.warn_once(format!("memory: {error}; unsent turns stay on disk and are retried"));
                continue;
            }
            pass_count += 1;
            if self.outboxes.count_pending_batches() > 0 {
                self.session.sleep(compute_backoff_delay(pass_count) / 2).await;
            } else if pass_count == 1 && self.outboxes.locked_file_count.get() > 0 {
                self.session.sleep(STALE_LOCK_DELAY).await;
            } else {
                return;
            }
        }
    }

    /// Delivers for up to [`DRAIN_TIMEOUT`], and returns whether no batch is pending afterwards.
    pub(super) async fn drain_outboxes(&self) -> Result<bool, HindsightError> {
        let deadline = self.session.now() + DRAIN_TIMEOUT;
        loop {
            self.run_pass(AcceptedBatches::Poll).await?;
            let is_drained = self.outboxes.count_pending_batches() == 0;
            if is_drained || self.session.now() >= deadline {
                return Ok(is_drained);
            }
            self.session.sleep(DRAIN_POLL_INTERVAL).await;
        }
    }

    /// Makes every rejected batch pending again.
    pub(super) async fn retry_rejected_batches(&self) {
        for file in self.outboxes.list_files() {
            let bank_id = file.outbox.borrow().bank_id.clone();
            for batch in file.get_saved_batches().await.into_iter().filter(|batch| batch.rejection.is_some()) {
                if batch.is_accepted {
                    // If the server no longer has the operation, the next poll detects that.
                    let _ = self.sender.retry_operation(&bank_id, &batch.operation_id).await;
                }
                file.outbox.borrow_mut().update_batch(Batch { rejection: None, ..batch });
            }
        }
    }

    /// Processes each pending batch once, stopping at the first failure, and updates the backoff state.
    pub(super) async fn run_pass(&self, accepted_batches: AcceptedBatches) -> Result<(), HindsightError> {
        let _pass_guard = self.pass_lock.lock().await;
        let result = self.process_outboxes(accepted_batches).await;
        let failure_count = self.backoff.take().map_or(0, |backoff| backoff.failure_count) + 1;
        if let Err(error) = &result {
            let retry_at = self.session.now() + compute_backoff_delay(failure_count);
            self.backoff.replace(Some(Backoff { failure_count, retry_at, error_message: error.to_string() }));
        }
        result
    }

    async fn process_outboxes(&self, accepted_batches: AcceptedBatches) -> Result<(), HindsightError> {
        self.outboxes.claim_orphaned_files().await?;
        for file in self.outboxes.list_files() {
            let bank_id = file.outbox.borrow().bank_id.clone();
            if file.outbox.borrow().is_empty() {
                file.save_changes().await?;
            }
            for batch in file.get_saved_batches().await {
                if batch.rejection.is_some() || (batch.is_accepted && accepted_batches == AcceptedBatches::Skip) {
                    continue;
                }
                if self.is_closed.get() {
                    return Ok(());
                }
                let operation_id = batch.operation_id.clone();
                let updated = self.sender.advance_batch(&bank_id, batch).await?;
                if self.is_closed.get() {
                    return Ok(());
                }
                match updated {
                    Some(batch) => file.outbox.borrow_mut().update_batch(batch),
                    None => file.outbox.borrow_mut().remove_batch(&operation_id),
                }
                file.save_changes().await?;
            }
        }
        Ok(())
    }
}
