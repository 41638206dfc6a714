//! The outboxes of one project for one server: this session's, and those that earlier sessions left behind.

use super::client::HindsightClient;
use super::error::HindsightError;
use super::outbox::{Batch, Outbox};
use super::outbox_file::OutboxFile;
use crate::format::hash_text;
use runtime::effects::{FileInfo, ListDirectory};
use runtime::{SessionContext, paths};
use settings::RetainMode;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// A day's conversation is a few hundred kilobytes.
const MAX_TOTAL_BYTES: usize = 8 << 20;

pub(super) struct OutboxStore {
    session: SessionContext,
    address: String,
    /// Contains one directory for each server.
    root_directory: String,
    pub directory: String,
    pub current: Rc<OutboxFile>,
    claimed: RefCell<Vec<Rc<OutboxFile>>>,
    /// The size of the other files in `directory` at the last scan.
    other_byte_count: Cell<usize>,
    /// The number of those files that another process has locked.
    pub locked_file_count: Cell<usize>,
    /// The number of messages and `retain` calls that exceeded the capacity.
    pub dropped_count: Cell<usize>,
}

impl OutboxStore {
    pub(super) fn new(session: &SessionContext, memory_directory: &str, client: &HindsightClient) -> Self {
        let address = client.transport.address.clone();
        let root_directory = paths::join(memory_directory, "outbox");
        let directory = paths::join(&root_directory, &hash_text(&address));
        let session_id = session.info().session_id.clone();
        // The settings are hashed because a settings change can open a second outbox within one millisecond.
        let suffix = hash_text(&format!("{session_id} {}", session.settings().to_json()));
        let outbox = Outbox {
            name: format!("{}-{suffix}", session.now().as_millisecond()),
            session_id,
            bank_id: client.bank_id.clone(),
            tag: client.tags[0].clone(),
            appends_to_document: client.transport.settings.retain_mode == RetainMode::FullSession,
            ..Outbox::default()
        };
        let path = paths::join(&directory, &format!("{}.json", outbox.name));
        Self {
            session: session.clone(),
            address,
            root_directory,
            directory,
            current: Rc::new(OutboxFile::new(session, path, outbox)),
            claimed: RefCell::default(),
            other_byte_count: Cell::default(),
            locked_file_count: Cell::default(),
            dropped_count: Cell::default(),
        }
    }

    /// Returns the files that this process owns, oldest first.
    pub(super) fn list_files(&self) -> Vec<Rc<OutboxFile>> {
        self.claimed.borrow().iter().chain([&self.current]).cloned().collect()
    }

    /// Returns the number of batches that are neither stored nor rejected.
    pub(super) fn count_pending_batches(&self) -> usize {
        let count_pending = |batches: &[Batch]| batches.iter().filter(|batch| batch.rejection.is_none()).count();
        self.list_files().iter().map(|file| count_pending(&file.outbox.borrow().batches)).sum()
    }

    /// Returns the reason for each rejected batch, oldest first.
    pub(super) fn list_rejections(&self) -> Vec<String> {
        let mut rejections = Vec::new();
        for file in self.list_files() {
            rejections.extend(file.outbox.borrow().batches.iter().filter_map(|batch| batch.rejection.clone()));
        }
        rejections
    }

    /// Fails and counts a dropped message if `byte_count` more bytes would exceed [`MAX_TOTAL_BYTES`].
    pub(super) fn check_capacity(&self, byte_count: usize) -> Result<(), HindsightError> {
        if self.other_byte_count.get() + self.current.byte_count.get() + byte_count <= MAX_TOTAL_BYTES {
            return Ok(());
        }
        self.dropped_count.update(|count| count + 1);
        Err(HindsightError::OutboxFull { address: self.address.clone() })
    }

    /// Moves this session's pending messages into a batch and saves it.
    pub(super) async fn flush_messages(&self) -> Result<(), HindsightError> {
        self.current.outbox.borrow_mut().flush_messages();
        self.current.save_changes().await
    }

    /// Claims each file in the directory whose owner has exited.
    pub(super) async fn claim_orphaned_files(&self) -> Result<(), HindsightError> {
        self.claimed.borrow_mut().retain(|file| !file.outbox.borrow().is_empty() || file.byte_count.get() > 0);
        let mut other_byte_count = 0;
        let mut locked_file_count = 0;
        for FileInfo { path, size, .. } in self.session.request(ListDirectory { path: self.directory.clone() }).await? {
            if !path.ends_with(".json") || path == self.current.path {
                continue;
            }
            other_byte_count += size as usize;
            if self.claimed.borrow().iter().any(|file| file.path == path) {
                continue;
            }
            match OutboxFile::claim(&self.session, path).await {
                Ok(Some(file)) => self.claimed.borrow_mut().push(Rc::new(file)),
                Ok(None) => locked_file_count += 1,
                Err(error) => self.session.warn_once(format!("memory: an outbox was skipped: {error}")),
            }
        }
        self.other_byte_count.set(other_byte_count);
        self.locked_file_count.set(locked_file_count);
        Ok(())
    }

    /// Returns the outbox directories of the project's other servers.
    pub(super) async fn list_other_directories(&self) -> Result<Vec<String>, HindsightError> {
        let entries = self.session.request(ListDirectory { path: self.root_directory.clone() }).await?;
        Ok(entries.into_iter().map(|entry| entry.path).filter(|path| *path != self.directory).collect())
    }
}
