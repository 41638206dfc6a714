// Contributes to SuPi's settings menu, context overview and debug log, without importing SuPi.
import type { core } from "../generated/protocol.ts";
import type { RuntimeClient } from "../runtime/client.ts";
import type { HandlersFor } from "../runtime/effect-dispatcher.ts";
import { ignoreErrors } from "../runtime/errors.ts";
import { unwrapResult } from "./result.ts";

const MODULE_ID = "pi-optimizer";
const CONTEXT_REGISTRY = Symbol.for("@mrclrchtr/supi-core/context-provider-registry");
const DEBUG_REGISTRY = Symbol.for("@mrclrchtr/supi-core/debug-registry");
/** In order of increasing severity. SuPi saves only the events at `persistLevel` or above. */
const DEBUG_LEVELS = ["debug", "info", "warning", "error"];

type DebugListener = (event: object) => void;

interface DebugRegistry {
  config: { enabled: boolean; maxEvents: number; persistLevel?: string };
  events: object[];
  nextId: number;
  listeners?: Set<DebugListener>;
  persistenceSinks?: Set<DebugListener>;
}

interface SupiChange {
  scope: string;
  fieldKey: string;
  action: { value?: string };
}

const globals = globalThis as { [CONTEXT_REGISTRY]?: Map<string, object>; [DEBUG_REGISTRY]?: DebugRegistry };

export function registerSupi(client: RuntimeClient): HandlersFor<"IsDebugLogEnabled" | "EmitDebugEvent"> {
  const disposers: (() => void)[] = [];
  client.on("session_start", () => {
    disposers.push(registerSettingsModule(client), registerContextProvider(client));
  });
  client.on("session_shutdown", () => {
    for (const dispose of disposers.splice(0)) dispose();
  });
  return {
    IsDebugLogEnabled: () => globals[DEBUG_REGISTRY]?.config.enabled === true,
    EmitDebugEvent: (event) => recordDebugEvent(event, client.ctx.cwd),
  };
}

function registerSettingsModule(client: RuntimeClient): () => void {
  const module = {
    id: MODULE_ID,
    label: MODULE_ID,
    read: async () => ({ rows: (await client.callHook("supi.listRows", null)) ?? [] }),
    async apply({ scope, fieldKey: id, action }: SupiChange): Promise<object> {
      unwrapResult(await client.callHook("supi.applyChange", { scope, id, input: action.value ?? null }));
      return {};
    },
  };
  return client.pi.events.on("supi:settings:collect", (collector) =>
    (collector as { add(module: object): void }).add(module),
  );
}

function registerContextProvider(client: RuntimeClient): () => void {
  const getData = (): object | null => client.callHookSync("supi.listMetrics", null) ?? null;
  globals[CONTEXT_REGISTRY] ??= new Map();
  globals[CONTEXT_REGISTRY].set(MODULE_ID, { id: MODULE_ID, label: MODULE_ID, getData });
  return () => globals[CONTEXT_REGISTRY]?.delete(MODULE_ID);
}

function recordDebugEvent(fields: core.EmitDebugEvent, cwd: string): void {
  const registry = globals[DEBUG_REGISTRY];
  if (!registry) return;
  const event = { id: registry.nextId++, timestamp: Date.now(), cwd, ...fields };
  registry.events.push(event);
  registry.events.splice(0, registry.events.length - registry.config.maxEvents);
  for (const listener of registry.listeners ?? []) ignoreErrors(() => listener(event));
  if (DEBUG_LEVELS.indexOf(event.level) < DEBUG_LEVELS.indexOf(registry.config.persistLevel ?? "debug")) return;
  for (const sink of registry.persistenceSinks ?? []) ignoreErrors(() => sink(event));
}
