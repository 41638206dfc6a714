// Forwards the events of the batch lifecycle to Rust.
//
// A `turn_end` or `agent_before_settle` handler makes Pi rebuild the context, which stops idle cache warming. Neither
// is registered except for the retry of a refused request.
import type { context } from "../../generated/protocol.ts";
import type { On, RuntimeClient } from "../../runtime/client.ts";
import { addBreakpoints } from "./breakpoints.ts";
import { applySummaryEdits } from "./compaction.ts";

/** Sends the failed request again, without its error message, when the current run settles. */
function scheduleRetry(client: RuntimeClient): void {
  const removeRetryHandler = client.on("agent_before_settle", ({ entries, outcome, context: { contextEntries } }) => {
    removeRetryHandler?.();
    const failed = contextEntries.findLast(({ messages }) => messages.some(({ role }) => role === "assistant"));
    if (outcome !== "error" || !failed) return undefined;
    const removal = { type: "context_edit", targetId: failed.sourceEntry.id, replacement: null } as const;
    return { entries: [...entries, removal], continue: true };
  });
  // An aborted run settles without the boundary event.
  const removeCleanupHandler = client.on("agent_settled", () => {
    removeRetryHandler?.();
    removeCleanupHandler?.();
  });
}

export function registerEviction(client: RuntimeClient): void {
  let isFirstOfRun = false;
  let breakpointPlan: context.BreakpointPlan | undefined;

  client.subscribe("context.eviction", (on: On) => {
    on("before_agent_start", () => {
      isFirstOfRun = true;
    });
    on("turn_start", async () => {
      breakpointPlan = await client.callHook("context.turnStart", { isFirstOfRun });
      isFirstOfRun = false;
    });
    on("before_provider_request", ({ payload }) => {
      if (breakpointPlan) addBreakpoints(payload, breakpointPlan);
    });
    on("agent_end", async ({ messages }) => {
      const response = messages.findLast((message) => message.role === "assistant");
      if (response?.stopReason !== "error") return;
      if (await client.callHook("context.requestFailed", response.errorMessage ?? "")) scheduleRetry(client);
    });
    on("session_before_compact", async ({ reason, preparation }, ctx) => {
      const { firstKeptEntryId } = preparation;
      const decision = await client.callHook("context.compaction", { reason, firstKeptEntryId });
      if (decision?.type === "cancel") return { cancel: true };
      if (decision?.edits.length) applySummaryEdits(preparation, decision.edits, ctx);
      return undefined;
    });
  });
}
