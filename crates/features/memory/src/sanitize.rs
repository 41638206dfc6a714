//! Removes secrets and injected blocks from text before memory stores, sends or displays it.

use crate::fact::Fact;
use redact::Redactor;

/// The tag of the block in which recalled facts reach the model.
pub(crate) const MEMORIES_TAG: &str = "memories";
/// The tag of the block in which Pi expands a skill into a prompt.
const SKILL_TAG: &str = "skill";

/// Returns a message's `text` without secrets, recalled facts and skill bodies.
pub(crate) fn sanitize_message(text: &str, redactor: &Redactor) -> String {
    redactor.redact(remove_injected_blocks(text).trim()).into_owned()
}

/// Returns a message's `text` without recalled facts and skill bodies.
pub(crate) fn remove_injected_blocks(text: &str) -> String {
    remove_blocks(&remove_blocks(text, MEMORIES_TAG), SKILL_TAG)
}

/// Formats `fact` with its provenance and without secrets, which a hand edit or a server may have added.
pub(crate) fn format_redacted_fact(fact: &Fact, redactor: &Redactor) -> String {
    // On one line with a fact that mentions a password, the session id in the source would resemble a secret.
    let text = redactor.redact(&fact.text).into_owned();
    let source = redactor.redact(&fact.source).into_owned();
    Fact { text, source, date: fact.date.clone(), ..Fact::default() }.format_with_provenance()
}

/// Removes each block that opens with `<tag` at the start of a line and closes with `</tag>`.
fn remove_blocks(text: &str, tag: &str) -> String {
    let opening_tag = format!("<{tag}");
    let closing_tag = format!("</{tag}>");
    let mut output = String::new();
    let mut remaining = text;
    while let Some((before, after_opening)) = remaining.split_once(&opening_tag) {
        output.push_str(before);
        remaining = after_opening;
        let is_line_start = output.is_empty() || output.ends_with('\n');
        if !is_line_start || !after_opening.starts_with([' ', '>']) {
            output.push_str(&opening_tag);
        } else if let Some((_, after_closing)) = after_opening.split_once(&closing_tag) {
            remaining = after_closing;
        } else {
            output.push_str(&opening_tag);
            break;
        }
    }
    output + remaining
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn removes_only_complete_blocks_at_the_start_of_a_line() {
        for (text, expected) in [
            ("<memories>\n- a\n</memories>\nhello", "hello"),
            ("<skill name=\"x\">body</skill>\nrun it", "run it"),
            ("the <skill>tag</skill>", "the <skill>tag</skill>"),
            ("<skills>a</skill>", "<skills>a</skill>"),
            ("<memories>unclosed", "<memories>unclosed"),
        ] {
            assert_eq!(sanitize_message(text, &Redactor::default()), expected);
        }
    }
}
