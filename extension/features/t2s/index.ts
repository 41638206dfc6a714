// Passes typed prompts to the T2S feature.
import type { t2s } from "../../generated/protocol.ts";
import type { RuntimeClient } from "../../runtime/client.ts";
import type { EffectHandlers } from "../../runtime/effect-dispatcher.ts";
import { projectEffectHandlers } from "./project-files.ts";

export function registerT2s(client: RuntimeClient): EffectHandlers<t2s.Effects> {
  client.on("input", async ({ text, source }) => {
    const converted = await client.callHook("t2s.input", { text, source });
    return converted === undefined ? undefined : { action: "transform", text: converted };
  });
  client.subscribe("t2s.runEnd", (on) => on("agent_end", () => void client.callHook("t2s.runEnd", null)));
  return projectEffectHandlers;
}
