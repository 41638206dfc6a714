//! The checks of the rtk binary for `/optimizer doctor`.

use runtime::Diagnostic;
use settings::RtkScope;
use settings::schema::RtkSettings;

use crate::client::{Binary, RtkClient, UPGRADE_HINT};
use crate::policy::RULES;

/// Reports whether rtk is installed, recent enough and responding. A missing rtk is an error only if it is configured.
pub(crate) async fn diagnose_binary(client: &RtkClient, settings: &RtkSettings) -> Vec<Diagnostic> {
    let is_configured = settings.enabled || !settings.path.is_empty();
    let mut diagnostics = vec![match client.find_binary().await {
        Ok(binary) if is_configured => diagnose_version(&binary, settings.scope),
        Ok(binary) => Diagnostic::ok(binary.to_string()),
        Err(error) if is_configured => Diagnostic::error(error.to_string(), error.format_fix()),
        Err(error) => Diagnostic::ok(format!("{error}, but RTK rewriting is off")),
    }];
    if settings.enabled
        && let Err(error) = client.check_health()
    {
        diagnostics.push(Diagnostic::error(error.to_string(), error.format_fix()));
    }
    diagnostics
}

fn diagnose_version(binary: &Binary, scope: RtkScope) -> Diagnostic {
    let unsupported_rules: Vec<_> = RULES
        .iter()
        .filter(|rule| scope == RtkScope::Wide || rule.scope == RtkScope::Safe)
        .filter(|rule| binary.version.as_ref().is_some_and(|version| version < rule.min_version))
        .collect();
    let Some(required_version) = unsupported_rules.iter().map(|rule| rule.min_version).max() else {
        return Diagnostic::ok(binary.to_string());
    };
    let names: Vec<_> = unsupported_rules.iter().map(|rule| rule.name).collect();
    Diagnostic::error(
        format!("{binary} is too old for these rules, whose commands run unmodified: {}", names.join(", ")),
        format!("{required_version} or later is required; {UPGRADE_HINT}"),
    )
}
