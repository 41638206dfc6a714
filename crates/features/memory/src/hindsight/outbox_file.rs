//! An outbox and its locked file.
//!
//! Each process writes its own file and holds the lock while it runs, so a write never waits for another process. A file
//! whose lock is free is orphaned, and the process that takes the lock delivers it.

use super::error::HindsightError;
use super::outbox::{Batch, Outbox};
use crate::format::{parse_versioned, serialize_versioned};
use futures_util::lock::Mutex;
use runtime::effects::{FileLock, ReadFile, RemovePath, WriteFile};
use runtime::{EffectError, SessionContext};
use std::cell::{Cell, RefCell};

const MAX_FILE_BYTES: u32 = 64 << 20;

#[derive(Default)]
struct DiskState {
    lock: Option<FileLock>,
    /// The text of the file, or `None` if it does not exist.
    text: Option<String>,
}

pub(super) struct OutboxFile {
    session: SessionContext,
    pub path: String,
    pub outbox: RefCell<Outbox>,
    /// The size of the outbox at the last attempt to save it.
    pub byte_count: Cell<usize>,
    /// Locked for each write, so that an older state never overwrites a newer one.
    disk: Mutex<DiskState>,
}

impl OutboxFile {
    /// Wraps a new `outbox`. The file is created by the first save that has content.
    pub(super) fn new(session: &SessionContext, path: String, outbox: Outbox) -> Self {
        Self { session: session.clone(), path, outbox: outbox.into(), byte_count: Cell::new(0), disk: Mutex::default() }
    }

    /// Takes over the file at `path` and flushes its pending messages. Returns `None` while its owner is running.
    pub(super) async fn claim(session: &SessionContext, path: String) -> Result<Option<Self>, HindsightError> {
        let Some(lock) = session.try_lock_file(&path).await? else { return Ok(None) };
        let Some(text) = session.request(ReadFile { path: path.clone(), max_bytes: MAX_FILE_BYTES }).await? else {
            return Ok(None);
        };
        let mut outbox: Outbox =
            parse_versioned(&text).map_err(|source| HindsightError::InvalidOutbox { path: path.clone(), source })?;
        outbox.flush_messages();
        Ok(Some(Self {
            byte_count: Cell::new(text.len()),
            disk: Mutex::new(DiskState { lock: Some(lock), text: Some(text) }),
            ..Self::new(session, path, outbox)
        }))
    }

    /// Writes the current state, or deletes the file if the outbox is empty.
    ///
    /// Saves that queue up behind a slow write are coalesced, so that they do not exhaust the shutdown timeout.
    pub(super) async fn save_changes(&self) -> Result<(), HindsightError> {
        self.write_if_changed(&mut *self.disk.lock().await).await.map_err(HindsightError::OutboxWrite)
    }

    async fn write_if_changed(&self, disk: &mut DiskState) -> Result<(), EffectError> {
        if disk.lock.is_none() && !self.outbox.borrow().is_empty() {
            disk.lock = self.session.try_lock_file(&self.path).await?;
        }
        let text = {
            let outbox = self.outbox.borrow();
            (!outbox.is_empty()).then(|| serialize_versioned(&*outbox))
        };
        self.byte_count.set(text.as_ref().map_or(0, String::len));
        if text == disk.text {
            return Ok(());
        }
        let path = self.path.clone();
        match &text {
            Some(text) => self.session.request(WriteFile { path, text: text.clone() }).await?,
            None => self.session.request(RemovePath { path }).await?,
        }
        disk.text = text;
        Ok(())
    }

    /// Returns the batches after any write in progress has finished, so that none is sent before it is on disk.
    pub(super) async fn get_saved_batches(&self) -> Vec<Batch> {
        let _disk = self.disk.lock().await;
        self.outbox.borrow().batches.clone()
    }

    /// Lets another process, or this one with new settings, claim the file.
    pub(super) async fn release_lock(&self) {
        self.disk.lock().await.lock = None;
    }
}
