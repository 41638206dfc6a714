//! Bills each recorded request in every scenario.

use super::{BilledEntry, SessionReplay};
use crate::attribution::{AttributionInput, attribute_cost};
use crate::calibration::{CalibratedUsage, HeadDifference};
use crate::category::{CostCategory, PerCategory};
use crate::context_window::PromptSize;
use crate::measured_entry::{MeasuredEntry, list_call_ids};
use crate::scenario::Scenario;
use context_engine::{EXPAND, RequestContext, TOOL_TOKENS};
use jiff::Timestamp;
use providers::{CacheMiss, Profile};
use std::rc::Rc;
use std::time::Duration;
use transcript::{Message, Role, Usage, UsageBreakdown};

/// Pi's default `compaction.reserveTokens`.
const RESERVE_TOKENS: usize = 16_384;

/// One recorded request, as every scenario sees it.
#[derive(Clone, Copy)]
struct Request<'a> {
    billed: BilledEntry<'a>,
    started_at: Timestamp,
    profile: Profile,
    is_new_model: bool,
    has_cache: bool,
    bills_writes: bool,
}

/// A request in one scenario, before it is priced.
struct PreparedRequest {
    size: PromptSize,
    breakpoints: Vec<usize>,
}

impl SessionReplay {
    /// Replays the request that produced `response`. It is not in the baseline if it only calls the engine's `expand`.
    pub(super) fn replay_request(&mut self, billed: BilledEntry, response: &Message, is_in_baseline: bool) {
        let request = self.describe_request(billed, response.started_at.unwrap_or(self.state.latest_timestamp));
        let calibration = self.replay_recorded_request(&request, response);
        if is_in_baseline {
            // The levels compare their context with the baseline's before it contains this response.
            for scenario in [Scenario::Deep, Scenario::Lean, Scenario::Off] {
                self.simulate_request(scenario, request, response, calibration);
            }
        }
        self.state.is_in_run = !response.is_failed() && response.calls().next().is_some();
        self.state.model_index = Some(billed.model_index);
        self.state.cache_used_at = request.started_at;
        if !response.is_failed() {
            self.state.calibrator.complete_request(calibration.recorded);
        }
        self.result.report.model.clone_from(&response.model);
    }

    /// Bills a cache refresh, which repeats each scenario's previous request.
    pub(super) fn replay_refresh(&mut self, billed: BilledEntry) {
        let request = self.describe_request(billed, billed.measured.entry.timestamp);
        self.state.cache_used_at = request.started_at;
        let recorded_size = self.simulators[Scenario::Recorded as usize].window.get_refresh_size();
        let mut calibrator = self.state.calibrator;
        let calibration = calibrator.calibrate_request(billed.usage.tokens, &recorded_size, true);
        for scenario in Scenario::ALL {
            let size = self.simulators[scenario as usize].window.get_refresh_size();
            let tokens = calibration.predict_tokens(&size, self.get_head_difference(scenario), request.bills_writes);
            let usage = self.price_tokens(&request, tokens);
            let head_difference = self.get_head_difference(scenario).tokens;
            let output = PerCategory::default();
            let input = AttributionInput {
                usage: &usage,
                calibration: &calibration,
                size: &size,
                head_difference,
                output,
                miss: None,
            };
            self.record_cost(scenario, billed, attribute_cost(&input), tokens.prompt());
        }
        if can_enable_one_hour_cache(&request.profile) && !billed.is_duplicate {
            let usage = self.price_tokens(&request, billed.usage.tokens);
            let outcome = self.state.one_hour_cache.simulate_refresh(usage, request.started_at);
            self.result.totals.record_one_hour_outcome(outcome, billed.is_priced);
        }
    }

    /// Bills a summary or an extension's request, which costs the same in every scenario.
    pub(super) fn record_fixed_cost(&mut self, billed: BilledEntry) {
        let list_cost = self.pricing.models[billed.model_index].calculate_cost(billed.usage).usd.total();
        let cost = if billed.usage.usd.total() > 0.0 { billed.usage.usd.total() } else { list_cost };
        let is_summary = billed.measured.tokens[CostCategory::Summaries] > 0.0;
        let category = if is_summary { CostCategory::Summaries } else { CostCategory::Extensions };
        for scenario in Scenario::ALL {
            self.record_cost(scenario, billed, PerCategory::from_single(category, cost), billed.usage.tokens.prompt());
        }
    }

    fn describe_request<'a>(&self, billed: BilledEntry<'a>, started_at: Timestamp) -> Request<'a> {
        let pricing = &self.pricing.models[billed.model_index];
        let prices = pricing.get_billing_model().cost.base;
        // Without recorded usage, the prices indicate whether the provider has a cache.
        let is_estimated = billed.usage.tokens.prompt() == 0.0;
        Request {
            billed,
            started_at,
            profile: pricing.model.get_profile(self.state.options),
            is_new_model: self.state.model_index != Some(billed.model_index),
            has_cache: pricing.reports_cache_reads || is_estimated && prices.cache_read > 0.0,
            bills_writes: pricing.reports_cache_writes || is_estimated && prices.cache_write > 0.0,
        }
    }

    /// Bills the request as it was recorded, and returns its calibration.
    fn replay_recorded_request(&mut self, request: &Request, response: &Message) -> CalibratedUsage {
        let billed = request.billed;
        let prepared = self.prepare_request(Scenario::Recorded, request);
        let is_cache_warm = self.is_cache_warm(request);
        let mut tokens = billed.usage.tokens;
        if tokens.prompt() == 0.0 {
            let output = if tokens.output > 0.0 { tokens.output } else { billed.measured.tokens.sum() };
            let estimate = self.state.calibrator.estimate_prompt(&prepared.size, is_cache_warm, request.bills_writes);
            tokens = UsageBreakdown { output, ..estimate };
        }
        let calibration = self.state.calibrator.calibrate_request(tokens, &prepared.size, is_cache_warm);
        if calibration.scale > 0.0 {
            self.measurer.token_scale = calibration.scale;
        }

        let usage = self.price_tokens(request, tokens);
        let previous_repeat_count = self.simulators[Scenario::Recorded as usize].count_repeated_calls();
        let miss = self.send_request(Scenario::Recorded, request, &prepared, &calibration, usage, billed.measured);
        let pricing = &self.pricing.models[billed.model_index];
        let one_hour_outcome = self.state.one_hour_cache.simulate_request(usage, miss, request.started_at, pricing);
        if billed.is_duplicate {
            self.result.duplicate_request_count += 1;
            return calibration;
        }

        let totals = &mut self.result.totals;
        totals.bill.requests += 1;
        totals.bill.priced_requests += usize::from(billed.is_priced);
        totals.bill.list_priced_requests += usize::from(billed.is_priced && billed.usage.usd.total() == 0.0);
        totals.bill.expands.recorded += f64::from(response.calls().any(|(_, tool, _)| tool == EXPAND));
        totals.bill.batches.recorded +=
            f64::from(prepared.size.cached_after_eviction.is_some() && !response.is_failed());
        totals.repeated_call_count +=
            self.simulators[Scenario::Recorded as usize].count_repeated_calls() - previous_repeat_count;
        if let Some(miss) = miss {
            totals.record_cache_miss(miss, billed.is_priced);
        }
        if can_enable_one_hour_cache(&request.profile) && pricing.reports_cache_writes {
            totals.one_hour_cache.requests += 1;
            totals.record_one_hour_outcome(one_hour_outcome, billed.is_priced);
        }
        calibration
    }

    /// Returns whether the cache should have been warm, judging by the time since its last use.
    fn is_cache_warm(&self, request: &Request) -> bool {
        let idle_time =
            Duration::try_from(request.started_at.duration_since(self.state.cache_used_at)).unwrap_or_default();
        let has_hit = request.billed.usage.tokens.cache_read > 0.0;
        let lifetime = if has_hit { request.profile.max_cache_lifetime } else { request.profile.cache_lifetime };
        request.has_cache && !request.is_new_model && idle_time <= lifetime
    }

    /// Bills the request in a simulated scenario, preceded by an `expand` request if `response` needs hidden text.
    fn simulate_request(
        &mut self,
        scenario: Scenario,
        mut request: Request,
        response: &Message,
        mut calibration: CalibratedUsage,
    ) {
        let mut head = self.get_head_difference(scenario);
        let mut has_batch = self.apply_planned_batches(scenario, &request, !self.state.is_in_run);
        let hidden_call_ids = self.find_hidden_sources(scenario, response);
        if !hidden_call_ids.is_empty() {
            calibration = self.simulate_expand(scenario, &request, &hidden_call_ids, calibration);
            head.cached_tokens = 0.0;
            request.is_new_model = false;
            has_batch |= self.apply_planned_batches(scenario, &request, false);
        }
        let prepared = self.prepare_request(scenario, &request);
        let tokens = calibration.predict_tokens(&prepared.size, head, request.bills_writes);
        let usage = self.price_tokens(&request, tokens);
        self.send_request(scenario, &request, &prepared, &calibration, usage, request.billed.measured);

        if !request.billed.is_duplicate {
            let has_expand = !hidden_call_ids.is_empty() || response.calls().any(|(_, tool, _)| tool == EXPAND);
            self.result.totals.bill.expands[scenario] += f64::from(has_expand);
            self.result.totals.bill.batches[scenario] += f64::from(has_batch);
        }
        self.result.report.timeline.push_request(scenario, tokens.prompt(), has_batch);
    }

    /// Bills a request that expands `call_ids`, and returns the calibration for the request that follows it.
    fn simulate_expand(
        &mut self,
        scenario: Scenario,
        request: &Request,
        call_ids: &[String],
        calibration: CalibratedUsage,
    ) -> CalibratedUsage {
        let simulator = &mut self.simulators[scenario as usize];
        let step = simulator.create_expand_step(call_ids, &request.billed.measured.entry, &mut self.measurer);
        let prepared = self.prepare_request(scenario, request);
        let mut tokens =
            calibration.predict_tokens(&prepared.size, self.get_head_difference(scenario), request.bills_writes);
        tokens.output = step.response.tokens.sum() * calibration.scale;
        let usage = Usage { reasoning: 0.0, ..self.price_tokens(request, tokens) };
        self.send_request(scenario, request, &prepared, &calibration, usage, &step.response);
        for result in step.results {
            self.simulators[scenario as usize].append_entry(None, result, &self.measurer);
        }
        calibration.follow_request(tokens.prompt(), &prepared.size, request.has_cache)
    }

    fn apply_planned_batches(&mut self, scenario: Scenario, request: &Request, is_between_runs: bool) -> bool {
        let context = RequestContext {
            model: &self.pricing.models[request.billed.model_index].model,
            options: self.state.options,
            now: request.started_at,
            is_between_runs,
            reserve_tokens: RESERVE_TOKENS,
            budget_tokens: self.settings.budget_tokens,
            protection: &self.settings.protection,
        };
        self.simulators[scenario as usize].apply_planned_batches(&context, &self.measurer)
    }

    /// Returns the ids of the latest calls that contain a reference that `response` needs and `scenario` has hidden.
    fn find_hidden_sources(&self, scenario: Scenario, response: &Message) -> Vec<String> {
        if !scenario.runs_engine() || response.is_failed() {
            return Vec::new();
        }
        let baseline = self.get_slots(Scenario::Off);
        let mut missing = self.measurer.reference_index.find_required(response);
        missing.retain(|&id| baseline.contains_reference(id) && !self.get_slots(scenario).contains_reference(id));
        let mut call_ids: Vec<String> = Vec::new();
        for content in baseline.as_slice().iter().rev().filter_map(|slot| slot.content.as_ref()) {
            if missing.is_empty() {
                break;
            }
            let source = &content.measured;
            let missing_count = missing.len();
            if source.has_role(Role::ToolResult) || source.has_role(Role::Assistant) {
                missing.retain(|id| source.references.binary_search(id).is_err());
            }
            if missing.len() < missing_count {
                call_ids.extend(source.entry.message().into_iter().flat_map(list_call_ids).map(str::to_owned));
            }
        }
        call_ids.sort_unstable();
        call_ids.dedup();
        call_ids
    }

    fn prepare_request(&mut self, scenario: Scenario, request: &Request) -> PreparedRequest {
        let simulator = &mut self.simulators[scenario as usize];
        let breakpoints = request.profile.breakpoint_format.map_or_default(|_| simulator.resolve_breakpoints());
        let size = simulator.window.prepare_request(&request.profile, request.is_new_model, &breakpoints);
        PreparedRequest { size, breakpoints }
    }

    /// Bills a request, appends its `response`, and returns its cache miss.
    fn send_request(
        &mut self,
        scenario: Scenario,
        request: &Request,
        prepared: &PreparedRequest,
        calibration: &CalibratedUsage,
        usage: Usage,
        response: &Rc<MeasuredEntry>,
    ) -> Option<CacheMiss> {
        let billed = request.billed;
        let simulator = &mut self.simulators[scenario as usize];
        simulator.window.slots.record_request();
        if !response.entry.message().is_some_and(Message::is_failed) {
            simulator.window.complete_request(calibration.is_cache_warm(), &prepared.breakpoints);
        }
        let entry_index = Rc::ptr_eq(response, billed.measured).then_some(billed.entry_index);
        let pricing = &self.pricing.models[billed.model_index];
        let miss = simulator.append_response(entry_index, response, usage, pricing, &self.measurer);

        let head_difference = self.get_head_difference(scenario).tokens;
        let input = AttributionInput {
            usage: &usage,
            calibration,
            size: &prepared.size,
            head_difference,
            output: response.tokens,
            miss,
        };
        self.record_cost(scenario, billed, attribute_cost(&input), usage.tokens.prompt());
        miss
    }

    /// Prices `tokens` at the rates and with the cache lifetime of the recorded request.
    fn price_tokens(&self, request: &Request, tokens: UsageBreakdown) -> Usage {
        let recorded = request.billed.usage;
        let pricing = &self.pricing.models[request.billed.model_index];
        let one_hour_fraction = if recorded.tokens.cache_write > 0.0 {
            recorded.cache_write_1h / recorded.tokens.cache_write
        } else {
            f64::from(request.profile.writes_one_hour_cache)
        };
        let usage = pricing.calculate_cost(Usage {
            tokens,
            cache_write_1h: tokens.cache_write * one_hour_fraction,
            ..recorded
        });
        // The recorded cost is authoritative even where the prices do not reproduce it, as with a per-request fee.
        let calculated_cost = pricing.calculate_cost(recorded).usd.total();
        let correction = if recorded.usd.total() > 0.0 && calculated_cost > 0.0 {
            recorded.usd.total() / calculated_cost
        } else {
            1.0
        };
        Usage { usd: usage.usd.scale_by(correction), ..usage }
    }

    /// Returns the size of the `expand` definition in `scenario`, relative to the recorded request.
    fn get_head_difference(&self, scenario: Scenario) -> HeadDifference {
        let tokens = match (scenario, self.state.is_engine_active) {
            (Scenario::Lean | Scenario::Deep, false) => TOOL_TOKENS,
            (Scenario::Off, true) => -TOOL_TOKENS,
            _ => 0.0,
        };
        HeadDifference { tokens, cached_tokens: tokens }
    }

    fn record_cost(&mut self, scenario: Scenario, billed: BilledEntry, cost: PerCategory, prompt_tokens: f64) {
        if !billed.is_duplicate {
            self.result.totals.record_cost(scenario, cost, prompt_tokens, billed.is_priced);
        }
    }
}

fn can_enable_one_hour_cache(profile: &Profile) -> bool {
    profile.supports_one_hour_cache && !profile.writes_one_hour_cache
}
