//! Builds the system prompt section for each run, and records it.

use crate::levels::{create_caveman_prompt, create_ponytail_prompt};
use runtime::{EffectError, Feature, FeatureResult, Metric, Notice, PromptPart, SessionContext, async_trait};
use serde::Serialize;
use std::cell::RefCell;
use std::rc::Rc;
use ts_rs::TS;

const SECTION_NAME: &str = "pi-optimizer";

/// The prompt modes of one session.
pub struct PromptModesFeature {
    session: SessionContext,
    /// The section's text in the latest notice that stores it, or `None` until the branch has been read.
    recorded_text: RefCell<Option<String>>,
}

#[derive(Serialize, TS)]
struct PromptSection {
    name: &'static str,
    text: String,
}

#[derive(Serialize)]
struct InjectionDetails<'a> {
    prompt: &'a str,
}

runtime::protocol! {
    feature PromptModesFeature as "promptModes";
    hooks { "promptModes.buildSection": () => Option<PromptSection> = build_section; }
    effects {}
}

impl PromptModesFeature {
    /// Creates the feature for `session`.
    pub fn new(session: SessionContext) -> Self {
        Self { session, recorded_text: RefCell::default() }
    }

    async fn build_section(&self, (): ()) -> Result<Option<PromptSection>, EffectError> {
        let parts = self.session.collect_prompt_parts();
        if parts.is_empty() {
            return Ok(None);
        }
        let (names, texts): (Vec<_>, Vec<_>) = parts.into_iter().map(|part| (part.name, part.text)).unzip();
        let text = texts.join("\n\n");
        self.record_injection(&names.join(", "), &text).await?;
        Ok(Some(PromptSection { name: SECTION_NAME, text }))
    }

    /// Appends a notice, which stores `text` only if it differs from the previously stored text.
    async fn record_injection(&self, names: &str, text: &str) -> Result<(), EffectError> {
        let previous_text = match self.recorded_text.replace(Some(text.into())) {
            Some(previous_text) => Some(previous_text),
            None => self.session.read_notice_details("prompt").await?.pop(),
        };
        self.session.notify(if previous_text.as_deref() == Some(text) {
            Notice::info(format!("prompt: {names} (same text as before)")).mark_repeat()
        } else {
            Notice::info(format!("prompt: {names}")).with_details(InjectionDetails { prompt: text })
        });
        Ok(())
    }
}

#[async_trait(?Send)]
impl Feature for PromptModesFeature {
    async fn restore(self: Rc<Self>) -> FeatureResult {
        self.recorded_text.take();
        Ok(())
    }

    fn prompt_parts(&self) -> Vec<PromptPart> {
        let settings = self.session.settings();
        let prompts = [create_caveman_prompt(settings.caveman.level), create_ponytail_prompt(settings.ponytail.level)];
        let mut parts = Vec::new();
        for prompt in prompts.into_iter().flatten() {
            parts.push(PromptPart { name: format!("{} {}", prompt.mode, prompt.level), text: prompt.text });
        }
        parts
    }

    /// Reports only the cost, because the output that a mode avoids cannot be observed.
    fn metrics(&self) -> Vec<Metric> {
        let token_count: usize = self.prompt_parts().iter().map(|part| transcript::estimate_tokens(&part.text)).sum();
        if token_count == 0 {
            return Vec::new();
        }
        vec![Metric::new("cost", format!("{} in each request", text::pluralize(token_count, "token")))]
    }
}
