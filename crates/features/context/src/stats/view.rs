//! Formats a [`StatsReport`] for display. The terminal lays out a [`StatsView`]; other modes receive plain lines.

use super::report::{CacheState, FeatureMetric, Item, MissRecord, StatsReport};
use context_engine::{ContextCategory, ItemState};
use providers::CacheMissCause;
use serde::{Deserialize, Serialize};
use text::{escape_control_characters, format_token_count, format_usd, pluralize};
use ts_rs::TS;

const FIELD_LABEL_WIDTH: usize = 14;
const LEGEND_LABEL_WIDTH: usize = 18;

/// The display text of a report. Every string is safe to print in a terminal.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(super) struct StatsView {
    pub headline: String,
    /// The parts of the window, in order.
    segments: Vec<Segment>,
    fields: Vec<Field>,
    lists: Vec<List>,
}

#[derive(Serialize, TS)]
struct Segment {
    kind: SegmentKind,
    label: String,
    amount: String,
    tokens: usize,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
enum SegmentKind {
    Free,
    /// The end of the window, above the compaction point.
    Reserve,
    #[serde(untagged)]
    Used(ContextCategory),
}

#[derive(Serialize, TS)]
struct Field {
    label: String,
    text: String,
}

/// Identifies one of the browsable lists.
#[derive(Clone, Copy, Default, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(super) enum ListKind {
    #[default]
    Largest,
    Hidden,
    Misses,
}

#[derive(Serialize, TS)]
struct List {
    kind: ListKind,
    title: &'static str,
    rows: Vec<Row>,
}

#[derive(Serialize, TS)]
struct Row {
    amount: String,
    text: String,
    note: String,
}

impl StatsView {
    pub(super) fn new(report: &StatsReport) -> Self {
        let largest_rows = report.largest_items.iter().map(|item| format_item(item, item.tokens)).collect();
        let hidden_rows = report.hidden_items.iter().map(|item| format_item(item, item.hidden_tokens)).collect();
        let miss_rows = report.cache.misses.iter().rev().map(format_miss).collect();
        Self {
            headline: format_headline(report),
            segments: create_segments(report),
            fields: create_fields(report),
            lists: vec![
                List { kind: ListKind::Largest, title: "Largest", rows: largest_rows },
                List { kind: ListKind::Hidden, title: "Hidden", rows: hidden_rows },
                List { kind: ListKind::Misses, title: "Cache misses", rows: miss_rows },
            ],
        }
    }

    /// Formats everything but the headline as plain lines.
    pub(super) fn format_lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for Segment { label, amount, .. } in &self.segments {
            lines.push(format!("{label:<LEGEND_LABEL_WIDTH$}{amount:>7}"));
        }
        lines.push(String::new());
        for Field { label, text } in &self.fields {
            lines.push(format!("{label:<FIELD_LABEL_WIDTH$}{text}"));
        }
        for list in self.lists.iter().filter(|list| !list.rows.is_empty()) {
            lines.extend([String::new(), list.title.into()]);
            for Row { amount, text, note } in &list.rows {
                lines.push(format!("{amount:>7}  {text}  {note}").trim_end().into());
            }
        }
        lines
    }
}

fn format_tokens(tokens: usize) -> String {
    format_token_count(tokens as u64)
}

fn format_duration(seconds: u64) -> String {
    match seconds {
        0..60 => format!("{seconds} s"),
        60..7200 => format!("{} min", (seconds + 30) / 60),
        7200..172_800 => format!("{} h", (seconds + 1800) / 3600),
        _ => format!("{} days", seconds / 86_400),
    }
}

fn format_headline(report: &StatsReport) -> String {
    let used = format_tokens(report.used_tokens);
    let mut parts = vec![match report.window_tokens {
        Some(window) => {
            let percent = 100.0 * report.used_tokens as f64 / window as f64;
            format!("{used} of {} tokens ({percent:.0}%)", format_tokens(window))
        }
        None => format!("{used} tokens"),
    }];
    parts.push(
        report.reported_tokens.map_or("estimated".into(), |tokens| format!("last request {}", format_tokens(tokens))),
    );
    parts.extend(report.compaction_tokens.map(|tokens| format!("compacts at {}", format_tokens(tokens))));
    parts.join(" · ")
}

fn create_segments(report: &StatsReport) -> Vec<Segment> {
    let create_segment = |kind, label: String, tokens| Segment { kind, label, amount: format_tokens(tokens), tokens };
    let mut segments = Vec::new();
    for (category, tokens) in &report.categories {
        segments.push(create_segment(SegmentKind::Used(*category), category.to_string(), *tokens));
    }
    segments.extend(report.free_tokens.map(|tokens| create_segment(SegmentKind::Free, "Free".into(), tokens)));
    if let Some((window, threshold)) = report.window_tokens.zip(report.compaction_tokens) {
        let tokens = window.saturating_sub(threshold.max(report.used_tokens));
        segments.push(create_segment(SegmentKind::Reserve, "Reserved".into(), tokens));
    }
    segments
}

fn create_fields(report: &StatsReport) -> Vec<Field> {
    let mut fields = Vec::new();
    let mut add_field = |label: &str, text: String| {
        if !text.is_empty() {
            fields.push(Field { label: label.into(), text: escape_control_characters(&text) });
        }
    };
    let tool_groups =
        report.tool_definitions.iter().map(|group| format!("{} {}", group.owner, format_tokens(group.tokens)));
    add_field("Tools", tool_groups.collect::<Vec<_>>().join(" · "));
    add_field("Cache", format_cache(report));
    add_field("Hidden", format_hidden(report));
    if report.hidden.tokens + report.retrievals.expand_count + report.retrievals.repeat_count > 0 {
        let expands = pluralize(report.retrievals.expand_count, "expand call");
        let repeats = pluralize(report.retrievals.repeat_count, "repeated call");
        add_field(
            "Retrieved",
            format!("{expands} and {repeats} in {}", pluralize(report.cache.request_count, "request")),
        );
    }
    for metrics in report.features.chunk_by(|metric, next| metric.feature == next.feature) {
        let label = get_feature_label(metrics[0].feature);
        let values = metrics.iter().map(|FeatureMetric { metric, .. }| {
            if metric.label.eq_ignore_ascii_case(label) {
                metric.value.clone()
            } else {
                format!("{}: {}", metric.label, metric.value)
            }
        });
        add_field(label, values.collect::<Vec<_>>().join(" · "));
    }
    fields
}

fn get_feature_label(feature: &str) -> &str {
    match feature {
        "context" => "Engine",
        "rtk" => "RTK",
        "promptModes" => "Prompt modes",
        "suggest" => "Suggestions",
        "memory" => "Memory",
        other => other,
    }
}

fn format_cache(report: &StatsReport) -> String {
    let state = match report.cache.state {
        CacheState::Unused => return "no request with usage yet".into(),
        CacheState::Absent => "none observed".into(),
        CacheState::Cold { idle_seconds } => format!("cold, last used {} ago", format_duration(idle_seconds)),
        CacheState::Warm { remaining_seconds, is_partial } => {
            let extent = if is_partial { "partly warm" } else { "warm" };
            format!("{extent}, expires within {}", format_duration(remaining_seconds))
        }
    };
    let misses = &report.cache.misses;
    let usd: f64 = misses.iter().map(|miss| miss.usd).sum();
    let cost = if usd > 0.0 { format!(" cost {}", format_usd(usd)) } else { String::new() };
    let noun = if misses.len() == 1 { "miss" } else { "misses" };
    format!("{state} · {} {noun}{cost}", misses.len())
}

fn format_hidden(report: &StatsReport) -> String {
    let hidden = &report.hidden;
    if hidden.tokens == 0 {
        return "nothing".into();
    }
    let compressed = pluralize(hidden.compressed_count, "shortened result");
    format!(
        "{} tokens: {compressed}, {}",
        format_tokens(hidden.tokens),
        pluralize(hidden.evicted_count, "evicted call")
    )
}

fn format_item(item: &Item, tokens: usize) -> Row {
    let mut notes = Vec::new();
    match item.state {
        ItemState::Visible => {}
        ItemState::Compressed => notes.push("shortened".into()),
        ItemState::Evicted => notes.push("evicted".into()),
    }
    notes.extend(item.is_protected.then(|| "protected".into()));
    notes.extend(item.id.map(|id| format!("#{id}")));
    Row { amount: format_tokens(tokens), text: escape_control_characters(&item.label), note: notes.join(" ") }
}

fn format_miss(miss: &MissRecord) -> Row {
    let mut text = miss.cause.label().to_owned();
    if miss.cause == CacheMissCause::Expired {
        text += &format!(" for {}", format_duration(miss.idle_seconds));
    }
    let amount = if miss.usd > 0.0 { format_usd(miss.usd) } else { "-".into() };
    Row { amount, text, note: format!("{} tokens, request {}", format_tokens(miss.tokens), miss.request) }
}
