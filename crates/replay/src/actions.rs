//! Selects the changes that would have reduced the recorded cost.

use crate::report::{Action, ActionKind, SavingsReport};
use crate::scenario::Scenario;
use providers::CacheMissCause;

/// A saving below this fraction of the recorded cost is within the error of the estimate.
const MIN_SAVED_FRACTION: f64 = 0.01;

/// Returns the actions that `report` supports, largest saving first.
pub(crate) fn recommend_actions(report: &SavingsReport) -> Vec<Action> {
    let bill = &report.bill;
    let create_level_action = |kind, scenario: Scenario, title, command| Action {
        kind,
        title,
        command,
        saved_cost: bill.cost.recorded - bill.cost[scenario],
        saved_usd: bill.usd.recorded - bill.usd[scenario],
        is_upper_bound: false,
    };
    let mut actions = vec![
        create_level_action(ActionKind::EnableDeep, Scenario::Deep, "Evict old steps", "/optimizer context deep"),
        create_level_action(ActionKind::EnableLean, Scenario::Lean, "Compress new results", "/optimizer context lean"),
    ];
    actions.extend(report.one_hour_cache.iter().map(|summary| Action {
        kind: ActionKind::EnableOneHourCache,
        title: "Use the one-hour cache",
        command: "PI_CACHE_RETENTION=long pi",
        saved_cost: summary.saved_cost,
        saved_usd: summary.saved_usd,
        is_upper_bound: false,
    }));
    let model_switches = report.cache_misses.iter().find(|misses| misses.cause == CacheMissCause::ModelSwitch);
    actions.extend(model_switches.map(|misses| Action {
        kind: ActionKind::AvoidModelSwitches,
        title: "Switch models between sessions",
        command: "/new",
        saved_cost: misses.cost,
        saved_usd: misses.usd,
        is_upper_bound: true,
    }));

    let get_saving = |action: &Action| report.basis.select_value(action.saved_usd, action.saved_cost);
    let min_saving = report.basis.select_value(bill.usd, bill.cost).recorded * MIN_SAVED_FRACTION;
    actions.retain(|action| get_saving(action) > min_saving);
    actions.sort_by(|left, right| get_saving(right).total_cmp(&get_saving(left)));
    actions
}
