//! File locks that exclude other tasks and other processes.

use crate::protocol::EffectError;
use crate::session::SessionContext;
use serde::Serialize;
use std::time::Duration;
use ts_rs::TS;

const RETRY_INTERVAL: Duration = Duration::from_millis(20);
/// Exceeds the 10 s after which the lock of a killed process becomes stale.
const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(12);

/// Creates `<path>.lock` with `proper-lockfile`, as other extensions do. Returns false if the lock is held.
#[derive(Serialize, TS)]
pub(crate) struct TryLock {
    path: String,
}

/// Releases the lock on `path`.
#[derive(Serialize, TS)]
pub(crate) struct Unlock {
    path: String,
}

/// Holds a file lock until it is dropped.
pub struct FileLock {
    session: SessionContext,
    path: String,
}

impl Drop for FileLock {
    fn drop(&mut self) {
        self.session.send(Unlock { path: std::mem::take(&mut self.path) });
    }
}

impl SessionContext {
    /// Locks `path`, or returns `None` if it is already locked.
    pub async fn try_lock_file(&self, path: &str) -> Result<Option<FileLock>, EffectError> {
        let is_acquired = self.request(TryLock { path: path.into() }).await?;
        Ok(is_acquired.then(|| FileLock { session: self.clone(), path: path.into() }))
    }

    /// Locks `path`, retrying for 12 s. On timeout the error code is `ELOCKED`.
    pub async fn lock_file(&self, path: &str) -> Result<FileLock, EffectError> {
        let deadline = self.now() + ACQUIRE_TIMEOUT;
        while self.now() < deadline {
            if let Some(lock) = self.try_lock_file(path).await? {
                return Ok(lock);
            }
            self.sleep(RETRY_INTERVAL).await;
        }
        Err(EffectError::with_code("ELOCKED", format!("another process holds {path}.lock")))
    }
}
