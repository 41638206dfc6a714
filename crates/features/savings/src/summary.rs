//! Formats a report for a terminal of 80 columns.

use crate::replay_task::ReplayResult;
use replay::{CostBasis, CostSummary, PerScenario, SavingsReport, Scenario};
use runtime::Bar;
use settings::ContextLevel;
use text::{format_token_count, format_usd, pluralize};

const MAX_BAR_COLUMNS: f64 = 28.0;
const PARTIAL_BLOCKS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
/// A smaller fraction is displayed as 0.0%.
const MIN_VISIBLE_FRACTION: f64 = 0.0005;
const MAX_LISTED_ACTIONS: usize = 3;
const MAX_LISTED_ISSUES: usize = 10;

/// The text of a command's reply.
#[derive(Default)]
pub(crate) struct Summary {
    pub headline: String,
    pub lines: Vec<String>,
    pub bars: Vec<Bar>,
}

impl Summary {
    /// Returns the whole reply as one text, with each bar after its line.
    pub(crate) fn to_text(&self) -> String {
        let mut lines = self.lines.clone();
        for bar in &self.bars {
            lines[bar.line_index] += &format!("  {}", bar.text);
        }
        lines.insert(0, self.headline.clone());
        lines.iter().map(|line| text::escape_control_characters(line)).collect::<Vec<_>>().join("\n")
    }
}

/// Formats `result`. `level` is the current `context.level`.
pub(crate) fn format_summary(result: &ReplayResult, level: ContextLevel) -> Summary {
    let report = &result.report;
    let sessions = pluralize(report.session_count, "session");
    let requests = pluralize(report.bill.requests, "request");
    let headline = format!("savings in {}: {sessions}, {requests}", result.scope.get_label());
    let mut summary = Summary { headline, lines: vec![format_total(report), String::new()], bars: Vec::new() };
    append_chart(&mut summary, report);
    let sections = [
        format_cache_misses(report),
        [format_actual_savings(report), format_estimates(report)].concat(),
        [format_caveats(report), format_issues(result)].concat(),
        format_actions(report, level),
    ];
    for section in sections.into_iter().filter(|section| !section.is_empty()) {
        summary.lines.push(String::new());
        summary.lines.extend(section);
    }
    summary
}

/// Returns a line for each of the first files with an issue, and the number of the others.
pub(crate) fn format_issues(result: &ReplayResult) -> Vec<String> {
    let mut lines = result.format_file_issues();
    if lines.len() > MAX_LISTED_ISSUES {
        let omitted_count = lines.len() - MAX_LISTED_ISSUES;
        lines.truncate(MAX_LISTED_ISSUES);
        lines.push(format!("{} had similar issues.", pluralize(omitted_count, "more file")));
    }
    lines
}

fn select_costs(basis: CostBasis, bill: &CostSummary) -> PerScenario {
    basis.select_value(bill.usd, bill.cost)
}

fn format_percent(fraction: f64) -> String {
    let fraction = if fraction.abs() < MIN_VISIBLE_FRACTION { 0.0 } else { fraction };
    format!("{:.1}%", 100.0 * fraction)
}

/// Formats the magnitude of `amount` as a percentage of `total`, followed by the amount if it is in USD.
fn format_share(basis: CostBasis, amount: f64, total: f64) -> String {
    let percent = format_percent(if total > 0.0 { amount.abs() / total } else { 0.0 });
    basis.select_value(format!("{percent} ({})", format_usd(amount.abs())), percent)
}

/// Formats a change in cost, such as `would save an estimated 5.0% ($1.00)`.
fn format_prediction(basis: CostBasis, saving: f64, total: f64) -> String {
    let share = format_share(basis, saving, total);
    if saving < 0.0 {
        format!("would cost an estimated {share} more")
    } else {
        format!("would save an estimated {share}")
    }
}

fn format_total(SavingsReport { bill, basis, .. }: &SavingsReport) -> String {
    let qualifier = if bill.list_priced_requests > 0 { "about " } else { "" };
    let start =
        basis.select_value(format!("Spent {qualifier}{} and sent", format_usd(bill.usd.recorded)), "Sent".into());
    format!("{start} {} prompt tokens. Estimated cost by kind:", format_token_count(bill.tokens.recorded as u64))
}

/// Formats the percentage and amount columns of a table row.
fn format_columns(report: &SavingsReport, amount: f64) -> String {
    let total = select_costs(report.basis, &report.bill).recorded;
    let width = format_usd(total).len().max("$0.0001".len()) + 2;
    let usd = report.basis.select_value(format!("{:>width$}", format_usd(amount)), String::new());
    format!("{:>7}{usd}", format_percent(amount / total))
}

fn append_chart(summary: &mut Summary, report: &SavingsReport) {
    let total = select_costs(report.basis, &report.bill).recorded;
    let mut rows: Vec<(&str, f64)> =
        report.kinds.iter().map(|kind| (kind.kind, report.basis.select_value(kind.usd, kind.cost).recorded)).collect();
    rows.retain(|(_, amount)| amount / total >= MIN_VISIBLE_FRACTION);
    rows.sort_by(|(_, left), (_, right)| right.total_cmp(left));
    let largest_amount = rows.first().map_or(0.0, |(_, amount)| *amount);
    for (label, amount) in rows {
        let eighth_count = ((8.0 * MAX_BAR_COLUMNS * (amount / largest_amount)) as usize).max(1);
        let text = "█".repeat(eighth_count / 8) + PARTIAL_BLOCKS[eighth_count % 8];
        summary.bars.push(Bar { line_index: summary.lines.len(), text });
        summary.lines.push(format!("{label:<20}{}", format_columns(report, amount)));
    }
}

fn format_cache_misses(report: &SavingsReport) -> Vec<String> {
    let mut lines = Vec::new();
    for misses in &report.cache_misses {
        let columns = format_columns(report, report.basis.select_value(misses.usd, misses.cost));
        lines.push(format!("{:<30}{columns}  {}", misses.label, pluralize(misses.count, "request")));
    }
    if !lines.is_empty() {
        lines.insert(0, "Cache misses by cause:".into());
    }
    lines
}

fn format_actual_savings(report: &SavingsReport) -> Vec<String> {
    let Some(actual) = &report.actual else { return vec!["Already saved by the context engine: nothing".into()] };
    let bill = &actual.bill;
    let basis = if bill.priced_requests > 0 { report.basis } else { CostBasis::Cost };
    let costs = select_costs(basis, bill);
    let saving = costs.off - costs.recorded;
    let label = if saving < 0.0 { "Added by the context engine" } else { "Already saved by the context engine" };
    let expand_count = bill.expands.recorded as usize;
    vec![
        format!("{label}: an estimated {}", format_share(basis, saving, costs.off)),
        format!("  of the {} in which it was active.", pluralize(actual.session_count, "session")),
        format!(
            "  In {} the model made {} and {}.",
            pluralize(bill.requests, "request"),
            pluralize(expand_count, "expand call"),
            pluralize(actual.repeated_calls, "repeated read"),
        ),
    ]
}

fn format_estimates(report: &SavingsReport) -> Vec<String> {
    let costs = select_costs(report.basis, &report.bill);
    let mut lines = Vec::new();
    if report.actual.is_some() {
        lines.push("Compared with the engine off in every session, including that saving:".into());
    }
    for (name, scenario) in [("lean", Scenario::Lean), ("deep", Scenario::Deep)] {
        let mut line = format!("{name} {}", format_prediction(report.basis, costs.off - costs[scenario], costs.off));
        if report.session_count > 1 {
            line += &format!("; the median session saves {}", format_percent(report.median[scenario]));
        }
        lines.push(line);
    }
    if let Some(cache) = &report.one_hour_cache {
        let saving = report.basis.select_value(cache.saved_usd, cache.saved_cost);
        lines.push(format!("The one-hour cache {}", format_prediction(report.basis, saving, costs.recorded)));
    }
    lines
}

fn format_caveats(SavingsReport { bill, basis, .. }: &SavingsReport) -> Vec<String> {
    let mut lines = vec![
        "Estimates come from replay, net of cache rewrites and expands.".to_owned(),
        "The effect on the model's answers is not measured.".to_owned(),
    ];
    if bill.list_priced_requests > 0 && *basis == CostBasis::Usd {
        let requests = pluralize(bill.list_priced_requests, "request");
        lines.push(format!("No cost was recorded for {requests}, so list prices are used."));
    }
    if bill.priced_requests < bill.requests {
        let requests = pluralize(bill.requests - bill.priced_requests, "request");
        let treatment = basis.select_value("left out of the totals", "weighted at typical prices");
        lines.push(format!("No price is known for {requests}: {treatment}."));
    }
    lines
}

fn format_actions(report: &SavingsReport, level: ContextLevel) -> Vec<String> {
    let mut lines = vec!["For a page to keep or share: /optimizer report".to_owned()];
    match level {
        ContextLevel::Off => {}
        ContextLevel::Lean => lines.push("lean is on.".into()),
        ContextLevel::Deep => lines.push("deep is on.".into()),
    }
    lines.push(match report.actions.len() {
        0 => "No further change would have saved 1% of this cost.".into(),
        1 => "What would save most:".into(),
        _ => "What would save most (the amounts overlap):".into(),
    });
    let total = select_costs(report.basis, &report.bill).recorded;
    for (index, action) in report.actions.iter().take(MAX_LISTED_ACTIONS).enumerate() {
        let qualifier = if action.is_upper_bound { "up to " } else { "" };
        let share = format_share(report.basis, report.basis.select_value(action.saved_usd, action.saved_cost), total);
        lines.push(format!("{}. {}, {qualifier}{share}: {}", index + 1, action.title, action.command));
    }
    lines
}
