//! Delays and timeouts.

use crate::session::SessionContext;
use futures_util::future::{Either, select};
use serde::Serialize;
use std::pin::pin;
use std::time::Duration;
use ts_rs::TS;

/// JavaScript fires a timer immediately if its delay exceeds this value.
const MAX_TIMER_MS: u128 = i32::MAX as u128;

/// Completes after `durationMs`.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Sleep {
    duration_ms: u32,
}

impl SessionContext {
    /// Suspends the task for `duration`.
    pub async fn sleep(&self, duration: Duration) {
        let duration_ms = duration.as_millis().min(MAX_TIMER_MS) as u32;
        // The timer fails only when it is canceled, and then this future no longer exists.
        let _ = self.request(Sleep { duration_ms }).await;
    }

    /// Lets the host's event loop render and read keys during a long computation.
    pub async fn yield_to_host(&self) {
        self.sleep(Duration::ZERO).await;
    }

    /// Returns the output of `task`, or drops it and returns `None` after `timeout`.
    pub async fn with_timeout<T>(&self, timeout: Duration, task: impl Future<Output = T>) -> Option<T> {
        match select(pin!(task), pin!(self.sleep(timeout))).await {
            Either::Left((output, _)) => Some(output),
            Either::Right(_) => None,
        }
    }
}
