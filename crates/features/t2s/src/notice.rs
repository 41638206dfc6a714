//! Describes the conversion of a prompt to the user.

use runtime::Notice;
use serde::Serialize;
use text::{pluralize, truncate_first_line};

use crate::plan::{Explanation, MAX_PROMPT_BYTES, Segment};
use crate::reason::{ProtectionReason, SkipReason};

const MAX_KEPT_ITEM_COUNT: usize = 20;
const MAX_EXCERPT_BYTES: usize = 90;

#[derive(Serialize)]
struct ConversionDetails {
    original: String,
    converted: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    kept: Vec<String>,
}

/// Returns the notice for a prompt that is sent unmodified for `reason`.
pub(crate) fn create_unmodified_notice(reason: impl std::fmt::Display) -> Notice {
    Notice::info(format!("t2s: sent as typed, because {reason}"))
}

/// Returns the notice for `explanation`, or `None` if the prompt has no Traditional Chinese prose.
pub(crate) fn create_notice(explanation: &Explanation) -> Option<Notice> {
    match explanation.skipped {
        None => create_conversion_notice(&explanation.segments),
        Some(SkipReason::ChineseRequested) => {
            Some(create_unmodified_notice("the prompt asks for Chinese text or a translation"))
        }
        Some(SkipReason::BothScripts) => Some(create_unmodified_notice("the prompt compares character variants")),
        Some(SkipReason::TooLong) => Some(Notice::warning(format!(
            "t2s: the prompt is over {} MiB, so it was sent as typed",
            MAX_PROMPT_BYTES >> 20
        ))),
        Some(SkipReason::NothingTraditional | SkipReason::Simplified | SkipReason::Japanese | SkipReason::Korean) => {
            None
        }
    }
}

fn create_conversion_notice(segments: &[Segment]) -> Option<Notice> {
    let original: String = segments.iter().map(|segment| segment.original.as_str()).collect();
    let converted: String = segments.iter().map(|segment| segment.converted.as_str()).collect();
    let changed_count = original.chars().zip(converted.chars()).filter(|(source, target)| source != target).count();

    // Literals are listed before syntax, because users expect code and quotations to be kept.
    let (syntax, literals): (Vec<_>, Vec<_>) =
        segments.iter().partition(|segment| matches!(segment.protected, Some(ProtectionReason::Syntax(_))));
    let literals: Vec<String> = literals.into_iter().filter_map(format_kept_segment).collect();
    let mut summary = match changed_count {
        0 if literals.is_empty() => return None,
        0 => "t2s: sent as typed".to_owned(),
        _ => format!("t2s: {} converted to Simplified", pluralize(changed_count, "character")),
    };
    match literals.as_slice() {
        [] => {}
        [only] => summary += &format!("; kept {only}"),
        [first, rest @ ..] => summary += &format!("; kept {first} and {} more", rest.len()),
    }
    let kept = literals.into_iter().chain(syntax.into_iter().filter_map(format_kept_segment));
    let details = ConversionDetails { original, converted, kept: kept.take(MAX_KEPT_ITEM_COUNT).collect() };
    Some(Notice::info(summary).with_details(details))
}

/// Formats `segment` and its reason, if it is protected and conversion would have changed it.
fn format_kept_segment(segment: &Segment) -> Option<String> {
    let reason = segment.protected?;
    if matches!(reason, ProtectionReason::Syntax(_)) && chinese::to_simplified(&segment.original) == segment.original {
        return None;
    }
    Some(format!("{} ({})", truncate_first_line(segment.original.trim(), MAX_EXCERPT_BYTES), describe_reason(reason)))
}

fn describe_reason(reason: ProtectionReason) -> &'static str {
    use prose::Reason;
    match reason {
        ProtectionReason::Literal => "text to write, name, show or search for",
        ProtectionReason::Label => "label",
        ProtectionReason::Screen => "pasted text",
        ProtectionReason::Project => "found in the project",
        ProtectionReason::ToolResult => "found in a tool result",
        ProtectionReason::Syntax(reason) => match reason {
            Reason::File => "attached file",
            Reason::Fence | Reason::IndentedCode | Reason::InlineCode | Reason::Code => "code",
            Reason::Log => "program output",
            Reason::Diff => "diff",
            Reason::Table => "table",
            Reason::Command => "command",
            Reason::Path => "path",
            Reason::Url => "URL",
            Reason::Mention => "mention",
            Reason::Name => "name",
            Reason::Quote => "quotation",
            Reason::Cluster => "character variant",
        },
    }
}
