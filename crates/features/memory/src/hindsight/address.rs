//! The address of a Hindsight server.

use url::{Host, Url};

/// Returns `api_url` without credentials and trailing slashes. This string identifies the server in messages.
///
/// Its hash names the server's outbox directory, so it is deliberately not normalized through [`Url`].
pub(super) fn format_server_address(api_url: &str) -> String {
    let (scheme, remainder) = api_url.split_once("://").unwrap_or(("http", api_url));
    let location = remainder.rsplit_once('@').map_or(remainder, |(_, location)| location);
    format!("{scheme}://{}", location.trim_end_matches('/'))
}

/// Returns whether requests to `url` leave this machine unencrypted.
pub(super) fn is_remote_cleartext(url: &Url) -> bool {
    let is_loopback = match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        None => false,
    };
    url.scheme() == "http" && !is_loopback
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::hash_text;

    #[test]
    fn outbox_directory_names_match_the_released_version() {
        for (api_url, expected) in [
            ("http://localhost:8888", "f204b4c463a0a1b1"),
            ("http://localhost:8888/", "f204b4c463a0a1b1"),
            ("HTTP://Memory.Test:80/a/../b//", "beeeded9452ce4e0"),
            ("https://me:p@ss@memory.test:443/api", "912b677772d757be"),
            ("http://[::1]:8888", "70176072449afa39"),
        ] {
            assert_eq!(hash_text(&format_server_address(api_url)), expected, "{api_url}");
        }
    }

    #[test]
    fn detects_cleartext_in_any_spelling() {
        for (api_url, expected) in [
            ("http://memory.test", true),
            ("HTTP://memory.test", true),
            ("Http://localhost@memory.test:8888", true),
            ("http://localhost.memory.test", true),
            ("http://[2001:db8::1]:8888", true),
            ("HTTPS://memory.test", false),
            ("HTTP://LOCALHOST:8888", false),
            ("http://127.0.0.2", false),
            ("http://[::1]:8888", false),
        ] {
            assert_eq!(is_remote_cleartext(&Url::parse(api_url).unwrap()), expected, "{api_url}");
        }
    }
}
