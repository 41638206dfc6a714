//! The prices and cache behavior of the models in one session.

use providers::{Model, Prices};
use transcript::{Entry, EntryKind, Role, Usage, UsageBreakdown};

/// The usage of an entry, with the model that it was billed by. A summary has an empty provider and model.
pub(crate) struct BilledUsage<'a> {
    pub provider: &'a str,
    pub model: &'a str,
    pub api: &'a str,
    pub usage: &'a Usage,
}

/// Returns the usage of `entry` if it has any, or if it is a successful response, whose usage can be estimated.
pub(crate) fn get_billed_usage(entry: &Entry) -> Option<BilledUsage<'_>> {
    let billed = match &entry.kind {
        EntryKind::Message(message) => {
            BilledUsage { provider: &message.provider, model: &message.model, api: &message.api, usage: &message.usage }
        }
        EntryKind::Usage { provider, model, usage, .. } => BilledUsage { provider, model, api: "", usage },
        EntryKind::Compaction { usage, .. } => BilledUsage { provider: "", model: "", api: "", usage },
        _ => return None,
    };
    let is_response = entry.message().is_some_and(|message| message.role == Role::Assistant && !message.is_failed());
    (is_response || billed.usage.tokens.total() + billed.usage.usd.total() > 0.0).then_some(billed)
}

/// One model as the session's recorded usage describes it.
pub(crate) struct ModelPricing {
    /// The catalog entry. Recorded prices replace the catalog's, which may have changed since the session.
    pub model: Model,
    /// `model` with typical prices, if it has none. They weight its requests and are never shown as money.
    fallback_model: Option<Model>,
    pub reports_cache_reads: bool,
    pub reports_cache_writes: bool,
}

impl ModelPricing {
    pub(crate) fn is_priced(&self) -> bool {
        self.fallback_model.is_none()
    }

    /// Returns the model whose prices are used for billing.
    pub(crate) fn get_billing_model(&self) -> &Model {
        self.fallback_model.as_ref().unwrap_or(&self.model)
    }

    /// Returns `usage` with its cost calculated from its token counts.
    pub(crate) fn calculate_cost(&self, usage: Usage) -> Usage {
        Usage { usd: self.get_billing_model().cost.calculate_cost(usage.tokens, usage.cache_write_1h), ..usage }
    }
}

/// The pricing of every model in a session.
pub(crate) struct PricingTable {
    pub models: Vec<ModelPricing>,
}

impl PricingTable {
    pub(crate) fn new(entries: &[Entry], catalog: &[Model]) -> Self {
        let mut table = Self { models: Vec::new() };
        // In reverse order, so that each price starts at the earliest value that was recorded for it.
        for billed in entries.iter().rev().filter_map(get_billed_usage) {
            if table.find_index(&billed).is_none() {
                let model = find_model(catalog, billed.provider, billed.model).cloned().unwrap_or_else(|| Model {
                    provider: billed.provider.into(),
                    id: billed.model.into(),
                    ..Model::default()
                });
                let pricing = ModelPricing {
                    model,
                    fallback_model: None,
                    reports_cache_reads: false,
                    reports_cache_writes: false,
                };
                table.models.push(pricing);
            }
            table.record_usage(&billed);
        }
        for pricing in table.models.iter_mut().filter(|pricing| !pricing.model.cost.is_known()) {
            let cost = Prices { base: UsageBreakdown::TYPICAL_PRICES, tiers: Vec::new() };
            pricing.fallback_model = Some(Model { cost, ..pricing.model.clone() });
        }
        table
    }

    /// Updates the prices of the model that billed an entry of the session, and returns that model's index.
    pub(crate) fn record_usage(&mut self, billed: &BilledUsage) -> usize {
        let index = self.find_index(billed).expect("`new` adds the model of every entry");
        let pricing = &mut self.models[index];
        pricing.model.cost.update_from_usage(billed.usage);
        pricing.reports_cache_reads |= billed.usage.tokens.cache_read > 0.0;
        pricing.reports_cache_writes |= billed.usage.tokens.cache_write > 0.0;
        if pricing.model.api.is_empty() {
            pricing.model.api = billed.api.into();
        }
        index
    }

    fn find_index(&self, billed: &BilledUsage) -> Option<usize> {
        self.models
            .iter()
            .position(|pricing| pricing.model.provider == billed.provider && pricing.model.id == billed.model)
    }
}

/// Returns the entry of `catalog` with the given `provider` and `id`.
pub(crate) fn find_model<'a>(catalog: &'a [Model], provider: &str, id: &str) -> Option<&'a Model> {
    catalog.iter().find(|model| model.provider == provider && model.id == id)
}
