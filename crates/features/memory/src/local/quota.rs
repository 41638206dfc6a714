//! `usage.json`: the daily quota of background model calls, which all projects and processes share.
//!
//! A call reserves its maximum size before it is made and is corrected afterwards, so that neither a crash nor a second
//! process can exceed the quota.

use super::files::FileError;
use crate::format::{format_date, parse_versioned, serialize_versioned};
use crate::project::get_memories_directory;
use runtime::effects::{ReadFile, WriteFile};
use runtime::{SessionContext, paths};
use serde::{Deserialize, Serialize};

const MAX_FILE_BYTES: u32 = 64 << 10;

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub(super) struct DailyUsage {
    /// The UTC date.
    day: String,
    #[serde(rename = "calls")]
    pub call_count: u64,
    #[serde(rename = "tokens")]
    pub token_count: u64,
}

/// The tokens that one call has reserved.
pub(super) struct Reservation {
    day: String,
    token_count: u64,
}

fn get_usage_path(session: &SessionContext) -> String {
    paths::join(&get_memories_directory(session), "usage.json")
}

/// Returns the usage of the current day.
pub(super) async fn read_daily_usage(session: &SessionContext) -> Result<DailyUsage, FileError> {
    let path = get_usage_path(session);
    let day = format_date(session.now());
    if let Some(text) = session.request(ReadFile { path: path.clone(), max_bytes: MAX_FILE_BYTES }).await? {
        let usage: DailyUsage = parse_versioned(&text).map_err(|source| FileError::InvalidFormat { path, source })?;
        if usage.day == day {
            return Ok(usage);
        }
    }
    Ok(DailyUsage { day, ..DailyUsage::default() })
}

/// Reserves one call of `token_count` tokens. Returns `None` if that would exceed the quota.
pub(super) async fn reserve_quota(
    session: &SessionContext,
    token_count: u64,
) -> Result<Option<Reservation>, FileError> {
    let path = get_usage_path(session);
    let _lock = session.lock_file(&path).await?;
    let mut usage = read_daily_usage(session).await?;
    usage.call_count += 1;
    usage.token_count += token_count;
    let limits = &session.settings().memory;
    if usage.call_count > limits.daily_calls.into() || usage.token_count > limits.daily_tokens.into() {
        return Ok(None);
    }
    session.request(WriteFile { path, text: serialize_versioned(&usage) }).await?;
    Ok(Some(Reservation { day: usage.day, token_count }))
}

/// Replaces `reservation` with the `actual_token_count`. The reservation remains if the provider reported no usage.
pub(super) async fn settle_reservation(
    session: &SessionContext,
    reservation: Reservation,
    actual_token_count: u64,
) -> Result<(), FileError> {
    if actual_token_count == 0 {
        return Ok(());
    }
    let path = get_usage_path(session);
    let _lock = session.lock_file(&path).await?;
    let mut usage = read_daily_usage(session).await?;
    if usage.day == reservation.day {
        usage.token_count = usage.token_count.saturating_sub(reservation.token_count) + actual_token_count;
        session.request(WriteFile { path, text: serialize_versioned(&usage) }).await?;
    }
    Ok(())
}
