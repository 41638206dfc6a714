//! Sends JSON requests to a Hindsight server, and keeps its credentials out of every text.

use super::address::format_server_address;
use super::api::ErrorResponse;
use super::error::{HindsightError, MAX_BANK_ID_BYTES, RequestFailure};
use percent_encoding::percent_decode_str;
use runtime::effects::{HttpResponse, SendHttpRequest};
use runtime::{Notice, SessionContext};
use serde::Serialize;
use serde::de::DeserializeOwned;
use settings::schema::HindsightSettings;
use std::time::Duration;
use text::{single_line, truncate_middle};
use url::Url;

/// A shorter credential could be an ordinary word, so it is redacted only from error messages.
const MIN_CREDENTIAL_BYTES: usize = 8;
const MAX_ERROR_BYTES: usize = 300;

pub(super) struct Request {
    method: &'static str,
    url: Url,
    body: Option<String>,
    pub timeout: Duration,
}

impl Request {
    pub(super) fn with_body(self, body: &impl Serialize) -> Self {
        Self { body: Some(serde_json::to_string(body).expect("request bodies have string keys")), ..self }
    }

    pub(super) fn with_query(mut self, name: &str, value: impl ToString) -> Self {
        self.url.query_pairs_mut().append_pair(name, &value.to_string());
        self
    }
}

pub(super) struct Transport {
    session: SessionContext,
    /// A copy, so that data for this server never follows a later change of `hindsight.apiUrl`.
    pub settings: HindsightSettings,
    /// The server's URL without credentials.
    pub address: String,
    /// The token, and the password in the URL in encoded and decoded form.
    pub credentials: Vec<String>,
}

impl Transport {
    pub(super) fn new(session: SessionContext, settings: HindsightSettings) -> Self {
        let mut credentials = vec![settings.api_token.clone()];
        if let Ok(url) = Url::parse(&settings.api_url)
            && let Some(password) = url.password()
        {
            credentials.extend([password.into(), percent_decode_str(password).decode_utf8_lossy().into_owned()]);
        }
        credentials.retain(|credential| !credential.is_empty());
        Self { session, address: format_server_address(&settings.api_url), settings, credentials }
    }

    /// Returns `text` without this server's credentials and without any secret that the session's redactor finds.
    pub(super) fn redact_secrets(&self, text: &str) -> String {
        self.redact_with_credentials(text, MIN_CREDENTIAL_BYTES)
    }

    /// Returns an error `message` redacted, on one line and truncated.
    pub(super) fn sanitize_error(&self, message: &str) -> String {
        truncate_middle(&single_line(&self.redact_with_credentials(message, 0)), MAX_ERROR_BYTES).into_owned()
    }

    fn redact_with_credentials(&self, text: &str, min_credential_bytes: usize) -> String {
        let mut text = text.to_owned();
        for credential in self.credentials.iter().filter(|credential| credential.len() >= min_credential_bytes) {
            text = text.replace(credential, redact::MARK);
        }
        self.session.redactor().redact(&text).into_owned()
    }

    pub(super) fn create_error(&self, failure: RequestFailure) -> HindsightError {
        HindsightError::Request { address: self.address.clone(), failure }
    }

    /// Creates a request for the path `segments` below `hindsight.apiUrl`.
    pub(super) fn create_request(&self, method: &'static str, segments: &[&str]) -> Result<Request, HindsightError> {
        // URL parsing drops dot segments and some control characters, so the request would address another resource.
        let is_invalid = |segment: &&&str| segment.trim_matches('.').is_empty() || segment.contains(char::is_control);
        if let Some(segment) = segments.iter().find(is_invalid) {
            return Err(HindsightError::InvalidId(self.sanitize_error(segment)));
        }
        let mut url =
            Url::parse(self.settings.api_url.trim_end_matches('/')).map_err(|_| HindsightError::InvalidUrl)?;
        url.path_segments_mut().map_err(|()| HindsightError::InvalidUrl)?.pop_if_empty().extend(segments);
        Ok(Request { method, url, body: None, timeout: self.settings.request_timeout })
    }

    /// Creates a request for the path `segments` below the bank `bank_id`.
    pub(super) fn create_bank_request(
        &self,
        method: &'static str,
        bank_id: &str,
        segments: &[&str],
    ) -> Result<Request, HindsightError> {
        if bank_id.len() > MAX_BANK_ID_BYTES || bank_id.contains('/') {
            return Err(HindsightError::InvalidBankId(bank_id.into()));
        }
        self.create_request(method, &[&["v1", "default", "banks", bank_id], segments].concat())
    }

    /// Sends `request` and parses the response. The caller redacts any text that it takes from the response.
    pub(super) async fn send_request<T: DeserializeOwned>(&self, request: Request) -> Result<T, HindsightError> {
        let Request { method, url, body, timeout } = request;
        let bearer_token = Some(self.settings.api_token.clone()).filter(|token| !token.is_empty());
        let started_at = self.session.now();
        let response = self.session.request(SendHttpRequest { method, url: url.to_string(), bearer_token, body });
        let result = match self.session.with_timeout(timeout, response).await {
            Some(Ok(response)) => Ok(response),
            Some(Err(error)) => Err(RequestFailure::Unreachable(self.sanitize_error(&error.message))),
            None => Err(RequestFailure::Timeout(timeout.as_millis())),
        };
        if self.settings.debug {
            let outcome = result.as_ref().map_or("failed".into(), |response| format!("returned {}", response.status));
            let elapsed_ms = self.session.now().duration_since(started_at).as_millis();
            self.session
                .notify(Notice::info(format!("hindsight: {outcome} in {elapsed_ms} ms: {method} {}", url.path())));
        }
        result.and_then(|response| self.parse_response(&response)).map_err(|failure| self.create_error(failure))
    }

    /// Like [`Transport::send_request`], but returns `None` if the bank does not exist, as before the first retain.
    pub(super) async fn query_bank<T: DeserializeOwned>(&self, request: Request) -> Result<Option<T>, HindsightError> {
        match self.send_request(request).await {
            Err(HindsightError::Request { failure: RequestFailure::BankNotFound, .. }) => Ok(None),
            result => result.map(Some),
        }
    }

    fn parse_response<T: DeserializeOwned>(&self, response: &HttpResponse) -> Result<T, RequestFailure> {
        match response.status {
            200..=299 => serde_json::from_str(&response.body)
                .map_err(|error| RequestFailure::InvalidResponse(self.sanitize_error(&error.to_string()))),
            status @ 300..=399 => Err(RequestFailure::Redirected(status)),
            status @ (401 | 403) => Err(RequestFailure::Unauthorized(status)),
            status => {
                let detail = serde_json::from_str(&response.body).map_or_default(ErrorResponse::into_message);
                // Only this text distinguishes a missing bank from a wrong URL; Hindsight has no error codes.
                if status == 404 && detail.starts_with("Bank") {
                    return Err(RequestFailure::BankNotFound);
                }
                Err(RequestFailure::Status { status, detail: self.sanitize_error(&detail) })
            }
        }
    }
}
