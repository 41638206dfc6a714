//! Exposes the settings and metrics in the formats of SuPi and pi-settings.

mod pi_settings;
mod shared;
mod supi;

use pi_settings::{FieldInput, ParseResult, SettingsGroup};
use runtime::{Feature, FeatureResult, SessionContext};
use serde_json::Value;
use shared::SaveResult;
use std::collections::BTreeMap;
use supi::{SupiChange, SupiRow};

pub(crate) struct IntegrationsFeature {
    session: SessionContext,
}

runtime::protocol! {
    feature IntegrationsFeature as "integrations";
    hooks {
        "supi.listRows": () => Vec<SupiRow> = list_supi_rows;
        "supi.applyChange": SupiChange => SaveResult = apply_supi_change;
        "supi.listMetrics": () => Option<BTreeMap<String, String>> = list_supi_metrics;
        "piSettings.listGroups": () => Vec<SettingsGroup> = list_groups;
        "piSettings.parseField": FieldInput => ParseResult = parse_field;
        "piSettings.loadState": () => Value = load_state;
        "piSettings.saveState": Value => SaveResult = save_state;
    }
    effects {}
}

impl Feature for IntegrationsFeature {}

impl IntegrationsFeature {
    pub(crate) fn new(session: SessionContext) -> Self {
        Self { session }
    }

    async fn list_supi_rows(&self, (): ()) -> FeatureResult<Vec<SupiRow>> {
        Ok(supi::list_rows(&self.session.settings()))
    }

    async fn apply_supi_change(&self, change: SupiChange) -> FeatureResult<SaveResult> {
        Ok(supi::apply_change(&self.session, change).await.into())
    }

    async fn list_supi_metrics(&self, (): ()) -> FeatureResult<Option<BTreeMap<String, String>>> {
        Ok(supi::list_metrics(&self.session))
    }

    async fn list_groups(&self, (): ()) -> FeatureResult<Vec<SettingsGroup>> {
        Ok(pi_settings::list_groups())
    }

    async fn parse_field(&self, input: FieldInput) -> FeatureResult<ParseResult> {
        Ok(pi_settings::parse_field(&input))
    }

    async fn load_state(&self, (): ()) -> FeatureResult<Value> {
        Ok(self.session.settings().to_json())
    }

    async fn save_state(&self, state: Value) -> FeatureResult<SaveResult> {
        Ok(pi_settings::save_state(&self.session, &state).await.into())
    }
}
