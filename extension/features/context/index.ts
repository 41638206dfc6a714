// Connects the context feature to Pi.
import type { context } from "../../generated/protocol.ts";
import type { RuntimeClient } from "../../runtime/client.ts";
import type { EffectHandlers } from "../../runtime/effect-dispatcher.ts";
import { createContextEffects } from "./edits.ts";
import { registerEviction } from "./eviction.ts";
import { registerToolHandlers } from "./results.ts";
import { createStatsHandlers } from "./stats/index.ts";

export function registerContext(client: RuntimeClient): EffectHandlers<context.Effects> {
  client.subscribe("context.tools", (on) => registerToolHandlers(client, on));
  registerEviction(client);
  return { ...createContextEffects(client), ...createStatsHandlers(client) };
}
