//! rtk's version.

use semver::Version;

/// The oldest supported rtk. Earlier versions invert `grep -v`, report different files as identical, and return the
/// wrong commit for `git log -1`.
pub(crate) static MIN_VERSION: Version = Version::new(0, 52, 0);

/// Parses the output of `rtk --version`. A prerelease counts as its release.
pub(crate) fn parse_version(output: &str) -> Option<Version> {
    let mut words = output.split_ascii_whitespace().take(3);
    let version = words.find_map(|word| Version::parse(word.trim_start_matches('v')).ok())?;
    Some(Version::new(version.major, version.minor, version.patch))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_releases_and_prereleases() {
        assert_eq!(parse_version("rtk 0.28.2\r\n"), Some(Version::new(0, 28, 2)));
        assert_eq!(parse_version("rtk v1.2.0-dev.4 (abc)"), Some(Version::new(1, 2, 0)));
        assert_eq!(parse_version("rtk dev"), None);
    }
}
