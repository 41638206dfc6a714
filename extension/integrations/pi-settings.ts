// Contributes a provider to the menu of pi-settings, without importing it.
import type { integrations } from "../generated/protocol.ts";
import type { RuntimeClient } from "../runtime/client.ts";
import { ignoreErrors } from "../runtime/errors.ts";
import { unwrapResult } from "./result.ts";

const PROVIDER_ID = "pi-optimizer";
const REGISTRIES = Symbol.for("@hheei/pi-ext-core/settings-registries");

interface Registry {
  register(provider: object): () => void;
}

type RegistryMap = WeakMap<object, Registry>;

export function registerPiSettings(client: RuntimeClient): void {
  const disposers: (() => void)[] = [];
  client.on("session_start", () => {
    const knownRegistries = new WeakSet<Registry>();
    function addProvider(registry: Registry): void {
      if (knownRegistries.has(registry)) return;
      knownRegistries.add(registry);
      disposers.push(registry.register(createProvider(client)));
    }
    // This is private API of pi-settings, so a failure must affect neither package.
    ignoreErrors(() => disposers.push(observeRegistries((registry) => ignoreErrors(() => addProvider(registry)))));
  });
  client.on("session_shutdown", () => {
    for (const dispose of disposers.splice(0)) ignoreErrors(dispose);
  });
}

/**
 * Calls `listener` whenever pi-settings stores or looks up its registry, and returns a function that stops doing so.
 * pi-settings may create the registry only as its page opens, emits no event for that, and uses a private key.
 */
function observeRegistries(listener: (registry: Registry) => void): () => void {
  const globals = globalThis as { [REGISTRIES]?: RegistryMap };
  globals[REGISTRIES] ??= new WeakMap();
  const registries = globals[REGISTRIES];
  const { get, set } = registries;
  registries.get = (key) => {
    const registry = get.call(registries, key);
    if (registry) listener(registry);
    return registry;
  };
  registries.set = (key, registry) => {
    listener(registry);
    return set.call(registries, key, registry);
  };
  return () => void Object.assign(registries, { get, set });
}

function createProvider(client: RuntimeClient): object {
  const groups = client.callHookSync("piSettings.listGroups", null) ?? [];
  return {
    id: PROVIDER_ID,
    title: PROVIDER_ID,
    groups: groups.map((group) => ({
      ...group,
      fields: group.fields.map((field) => addParser(client, group.id, field)),
    })),
    storage: {
      load: () => client.callHook("piSettings.loadState", null),
      async save(state: integrations.JsonValue): Promise<void> {
        unwrapResult(await client.callHook("piSettings.saveState", state));
      },
    },
  };
}

function addParser(client: RuntimeClient, groupId: string, field: integrations.SettingsField): object {
  const id = `${groupId}.${field.id}`;
  const parse = (text: string): unknown =>
    unwrapResult(client.callHookSync("piSettings.parseField", { id, text })).value;
  return { ...field, parse };
}
