//! Combines the results of individual files into a report.

use crate::actions::recommend_actions;
use crate::report::{ActualSavings, CostBasis, FileIssue, FileIssueKind, SavingsReport};
use crate::scenario::{PerScenario, Scenario};
use crate::session_replay::SessionResult;
use crate::totals::Totals;
use text::pluralize;

/// The number of sessions that a shareable report lists, which bounds its size.
const MAX_LISTED_SESSIONS: usize = 30;
/// Amounts in USD represent the bill only if they cover at least this fraction of its cost.
const MIN_PRICED_FRACTION: f64 = 0.5;

/// What the parser reported about one file.
#[derive(Clone, Copy)]
pub(crate) struct ParseSummary {
    pub skipped_line_count: usize,
    pub is_truncated: bool,
}

/// The results of all files so far.
#[derive(Default)]
pub(crate) struct Aggregator {
    report: SavingsReport,
    totals: Totals,
    /// The cost of each session, for the median.
    session_costs: Vec<PerScenario>,
}

impl Aggregator {
    pub(crate) fn add_rejected_file(&mut self, file_index: usize, cause: &str) {
        self.report.refused_files += 1;
        let message = format!("cannot be read as a Pi session: {cause}");
        self.report.file_issues.push(FileIssue { number: file_index, kind: FileIssueKind::Rejected, message });
    }

    pub(crate) fn add_session(&mut self, result: SessionResult, parse: ParseSummary, lists_all_sessions: bool) {
        let report = &mut self.report;
        report.skipped_lines += parse.skipped_line_count;
        report.file_issues.extend(find_file_issue(&result, parse));
        self.totals += &result.totals;
        let session = result.report;
        if session.bill.requests == 0 {
            return;
        }
        report.session_count += 1;
        report.last_ms = report.last_ms.max(result.ended_at.as_millisecond());
        if session.started_ms > 0 && (report.first_ms == 0 || session.started_ms < report.first_ms) {
            report.first_ms = session.started_ms;
        }
        if result.had_engine_enabled {
            let actual: &mut ActualSavings = report.actual.get_or_insert_default();
            actual.session_count += 1;
            actual.bill += &session.bill;
            actual.repeated_calls += result.totals.repeated_call_count;
        }
        self.session_costs.push(session.bill.cost);
        let rank = report.sessions.partition_point(|other| other.bill.cost.recorded >= session.bill.cost.recorded);
        report.sessions.insert(rank, session);
        if !lists_all_sessions {
            report.sessions.truncate(MAX_LISTED_SESSIONS);
        }
    }

    pub(crate) fn create_report(&self) -> SavingsReport {
        let Totals { bill, one_hour_cache, .. } = &self.totals;
        let is_mostly_priced = bill.usd.recorded > 0.0 && bill.usd.recorded >= bill.cost.recorded * MIN_PRICED_FRACTION;
        let mut report = SavingsReport {
            bill: bill.clone(),
            basis: if is_mostly_priced { CostBasis::Usd } else { CostBasis::Cost },
            kinds: self.totals.list_categories(),
            cache_misses: self.totals.list_cache_misses(),
            one_hour_cache: (one_hour_cache.requests > 0).then(|| one_hour_cache.clone()),
            ..self.report.clone()
        };
        for scenario in Scenario::ALL {
            report.median[scenario] = self.calculate_median_saving(scenario);
        }
        report.actions = recommend_actions(&report);
        report
    }

    fn calculate_median_saving(&self, scenario: Scenario) -> f64 {
        let mut fractions: Vec<f64> = self.session_costs.iter().map(|cost| cost.get_saved_fraction(scenario)).collect();
        fractions.sort_by(f64::total_cmp);
        match fractions.len() {
            0 => 0.0,
            count => fractions[count / 2].midpoint(fractions[(count - 1) / 2]),
        }
    }
}

fn find_file_issue(result: &SessionResult, parse: ParseSummary) -> Option<FileIssue> {
    let request_count = result.report.bill.requests;
    let duplicate_count = result.duplicate_request_count;
    let read_requests = pluralize(request_count + duplicate_count, "request");
    let (kind, message) = if request_count == 0 && duplicate_count > 0 {
        (FileIssueKind::Duplicate, format!("duplicates another file; read {read_requests}, all counted before"))
    } else if parse.is_truncated {
        (FileIssueKind::Truncated, format!("is truncated; read {read_requests} before its incomplete last line"))
    } else if parse.skipped_line_count > 0 {
        let skipped_lines = pluralize(parse.skipped_line_count, "malformed or unknown line");
        (FileIssueKind::SkippedLines, format!("has {skipped_lines}; read {read_requests} from the others"))
    } else if request_count == 0 {
        (FileIssueKind::NoRequests, "contains no requests".to_owned())
    } else {
        return None;
    };
    Some(FileIssue { number: result.report.number, kind, message })
}
