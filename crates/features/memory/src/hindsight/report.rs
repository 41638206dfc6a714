//! `/memory stats` and `/memory diagnose` for the Hindsight backend.

use super::address::is_remote_cleartext;
use super::client::HindsightClient;
use super::delivery::Delivery;
use super::error::{HindsightError, RequestFailure};
use super::outbox_store::OutboxStore;
use futures_util::future::try_join;
use runtime::effects::ListDirectory;
use runtime::{Diagnostic, SessionContext};
use std::time::Duration;
use text::pluralize;
use url::Url;

/// Shorter than the request timeout, because the user is waiting for the report.
const STATUS_TIMEOUT: Duration = Duration::from_secs(4);

pub(super) async fn format_stats(
    session: &SessionContext,
    client: &HindsightClient,
    outboxes: &OutboxStore,
    delivery: &Delivery,
) -> Result<Vec<String>, HindsightError> {
    let server_status = fetch_server_status(session, client).await.unwrap_or_else(|error| error.to_string());
    outboxes.claim_orphaned_files().await?;
    let other_server_file_count = count_other_server_files(session, outboxes).await?;
    let stats = *delivery.sender.stats.borrow();
    let mut lines = vec![
        server_status,
        format!("This project's tag: {}", client.tags[0]),
        format!(
            "Batches in this session: {} sent ({} bytes), {} stored, {} pending; {} not yet batched",
            stats.sent_count,
            stats.sent_byte_count,
            stats.stored_count,
            outboxes.count_pending_batches(),
            pluralize(outboxes.current.outbox.borrow().count_pending_turns(), "turn")
        ),
        "Cost: no model calls from Pi; the server does not report its own".into(),
    ];
    if let Some(backoff) = delivery.backoff.borrow().as_ref() {
        lines.push(format!(
            "Next retry in {} s, because {}",
            delivery.get_retry_delay().as_secs(),
            backoff.error_message
        ));
    }
    for (count, description) in [
        (outboxes.list_rejections().len(), "batches that the server rejected (see /memory diagnose)"),
        (outboxes.dropped_count.get(), "messages that exceeded the outbox capacity"),
        (outboxes.locked_file_count.get(), "outboxes that another Pi has locked"),
        (other_server_file_count, "outboxes for another server"),
    ] {
        if count > 0 {
            lines.push(format!("Skipped {description}: {count}"));
        }
    }
    if !client.transport.settings.auto_retain {
        lines.push("Skipped the conversation, because hindsight.autoRetain is off".into());
    }
    Ok(lines)
}

pub(super) async fn run_diagnostics(
    session: &SessionContext,
    client: &HindsightClient,
    outboxes: &OutboxStore,
) -> Vec<Diagnostic> {
    let mut diagnostics = vec![match fetch_server_status(session, client).await {
        Ok(status) => Diagnostic::ok(status),
        Err(error) => Diagnostic::error(error.to_string(), suggest_fix(&error)),
    }];
    let transport = &client.transport;
    let is_cleartext = Url::parse(&transport.settings.api_url).is_ok_and(|url| is_remote_cleartext(&url));
    if is_cleartext && !transport.credentials.is_empty() {
        diagnostics
            .push(Diagnostic::error("the Hindsight token or password is sent unencrypted", "use an https:// address"));
    }
    if let Some(reason) = outboxes.list_rejections().pop() {
        let fix = format!("retry with /memory sync, or delete the batch's file in {}", outboxes.directory);
        diagnostics.push(Diagnostic::error(reason, fix));
    }
    diagnostics
}

fn suggest_fix(error: &HindsightError) -> &'static str {
    match error.get_failure() {
        Some(RequestFailure::Unauthorized(_)) => "set HINDSIGHT_API_TOKEN, or hindsight.apiToken",
        Some(RequestFailure::UnsupportedVersion(_)) => "upgrade the server; until then, new turns stay in the outbox",
        _ => "start the server, or correct hindsight.apiUrl or hindsight.bankId",
    }
}

/// Checks the server's version and describes the bank.
async fn fetch_server_status(session: &SessionContext, client: &HindsightClient) -> Result<String, HindsightError> {
    // The memories are counted by a listing, because the server caches its own statistics.
    let requests = try_join(client.check_server_version(), client.list_memories(1));
    let Some(result) = session.with_timeout(STATUS_TIMEOUT, requests).await else {
        return Err(client.transport.create_error(RequestFailure::Timeout(STATUS_TIMEOUT.as_millis())));
    };
    let ((), page) = result?;
    Ok(format!(
        "Hindsight is reachable; {} has {} for this project",
        client.describe_bank(),
        pluralize(page.total_count, "fact")
    ))
}

async fn count_other_server_files(session: &SessionContext, outboxes: &OutboxStore) -> Result<usize, HindsightError> {
    let mut file_count = 0;
    for path in outboxes.list_other_directories().await? {
        file_count += session.request(ListDirectory { path }).await?.iter().filter(|entry| !entry.is_directory).count();
    }
    Ok(file_count)
}
