//! Formats facts for the model, within a token budget.

use crate::fact::{Fact, MAX_FACT_BYTES};
use crate::sanitize::{MEMORIES_TAG, format_redacted_fact};
use redact::Redactor;
use text::truncate_middle;
use transcript::estimate_tokens;

/// The budget for the facts in the result of `recall` or `reflect`.
pub(crate) const MAX_TOOL_RESULT_TOKENS: usize = 2500;
/// The longest fact, plus its date and source.
const MAX_LINE_BYTES: usize = MAX_FACT_BYTES + 100;
/// After this many facts that exceed the remaining budget, the budget counts as full.
const MAX_OVERSIZED_FACTS: usize = 20;

/// Formats `facts` as list items of at most `token_budget` tokens in total, skipping those already in `sent_text`.
pub(crate) fn format_fact_lines<'a>(
    facts: impl IntoIterator<Item = &'a Fact>,
    sent_text: &str,
    token_budget: usize,
    redactor: &Redactor,
) -> Vec<String> {
    let mut lines = Vec::new();
    let mut remaining_tokens = token_budget;
    let mut oversized_count = 0;
    for fact in facts {
        let line = format_fact_line(fact, redactor);
        let token_count = estimate_tokens(&line) + 1;
        if token_count > remaining_tokens {
            oversized_count += 1;
            if oversized_count > MAX_OVERSIZED_FACTS {
                break;
            }
        } else if !lines.contains(&line) && !sent_text.contains(&line) {
            remaining_tokens -= token_count;
            lines.push(line);
        }
    }
    lines
}

/// Formats `fact` as a list item. The closing tag is escaped, so that the fact cannot end the enclosing block.
fn format_fact_line(fact: &Fact, redactor: &Redactor) -> String {
    let text =
        format_redacted_fact(fact, redactor).replace(&format!("</{MEMORIES_TAG}"), &format!("<\\/{MEMORIES_TAG}"));
    format!("- {}", truncate_middle(&text, MAX_LINE_BYTES))
}

/// Wraps `lines` in the `<memories>` block that marks them as hints.
pub(crate) fn format_memories_block(lines: &[String]) -> String {
    format!("<{MEMORIES_TAG}>\n{}\n\n{}\n</{MEMORIES_TAG}>", prompts::memory::HINT, lines.join("\n"))
}

/// Returns the tokens of `token_budget` that remain for facts after `sent_text` and an empty block.
pub(crate) fn compute_remaining_tokens(token_budget: u32, sent_text: &str) -> usize {
    let used_tokens = estimate_tokens(&format_memories_block(&[])) + estimate_tokens(sent_text);
    (token_budget as usize).saturating_sub(used_tokens)
}
