//! HTTP requests.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Sends one request. A redirect is returned, not followed, because its target was not configured by the user.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SendHttpRequest {
    /// The HTTP method.
    pub method: &'static str,
    /// The URL. Credentials in it are sent as Basic authentication, unless `bearer_token` is set.
    pub url: String,
    /// The bearer token.
    pub bearer_token: Option<String>,
    /// The JSON body.
    pub body: Option<String>,
}

/// The response to [`SendHttpRequest`].
#[derive(Debug, Deserialize, TS)]
pub struct HttpResponse {
    /// The status code.
    pub status: u16,
    /// The body, of at most 16 MB.
    pub body: String,
}
