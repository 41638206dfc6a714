//! The arguments of the `retain` tool.

use crate::fact::MAX_FACT_BYTES;
use redact::Redactor;
use schemars::JsonSchema;
use serde::Deserialize;
use text::single_line;

const MAX_ITEMS: usize = 100;

// A doc comment on these types would become a description in the schema, which every request pays for.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct RetainArguments {
    items: Vec<RetainItem>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct RetainItem {
    pub content: String,
    /// Where or when it applies
    pub context: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum RetainError {
    #[error("Nothing was saved: items must have from 1 to {MAX_ITEMS} entries.")]
    InvalidItemCount,
    #[error("Nothing was saved: item {item_number} has no content.")]
    EmptyItem { item_number: usize },
    #[error("Nothing was saved: item {item_number} is over {MAX_FACT_BYTES} bytes. Split it into facts.")]
    ItemTooLong { item_number: usize },
}

impl RetainArguments {
    /// Validates the items and returns them redacted, with each field on one line.
    pub(crate) fn sanitize_items(&self, redactor: &Redactor) -> Result<Vec<RetainItem>, RetainError> {
        if !(1..=MAX_ITEMS).contains(&self.items.len()) {
            return Err(RetainError::InvalidItemCount);
        }
        let items: Vec<_> = self.items.iter().map(|item| item.redact_secrets(redactor)).collect();
        for (item, item_number) in items.iter().zip(1..) {
            if !item.content.contains(char::is_alphanumeric) {
                return Err(RetainError::EmptyItem { item_number });
            }
            if item.count_bytes() > MAX_FACT_BYTES {
                return Err(RetainError::ItemTooLong { item_number });
            }
        }
        Ok(items)
    }
}

impl RetainItem {
    fn redact_secrets(&self, redactor: &Redactor) -> Self {
        let content = single_line(&redactor.redact(&self.content));
        let context = single_line(&redactor.redact(self.context.as_deref().unwrap_or_default()));
        if context.is_empty() {
            return Self { content, context: None };
        }
        // The context may be what identifies the content as a secret, as in `x7Kq2mPz [database password]`.
        let line = format!("{content}\t{context}");
        let line = redactor.redact(&line);
        match line.split_once('\t') {
            Some((content, context)) => Self { content: content.into(), context: Some(context.into()) },
            None => Self { content: line.into_owned(), context: None },
        }
    }

    pub(crate) fn count_bytes(&self) -> usize {
        self.content.len() + self.context.as_ref().map_or(0, String::len)
    }

    /// Formats the item as the text of a fact: `content [context]`.
    pub(crate) fn format_fact_text(&self) -> String {
        match &self.context {
            Some(context) => format!("{} [{context}]", self.content),
            None => self.content.clone(),
        }
    }
}
