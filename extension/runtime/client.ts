// The TypeScript client of the Rust runtime. It catches every failure, so that none reaches Pi.
import type { ExtensionAPI, ExtensionContext, ToolDefinition } from "@earendil-works/pi-coding-agent";
import type { core, Hooks, Subscriptions } from "../generated/protocol.ts";
import type { AddEventHandler, EventHandler, HostAdapter } from "../hosts/adapter.ts";
import { EffectDispatcher, type EffectHandlers, type HookCallback } from "./effect-dispatcher.ts";
import { getErrorMessage, ignoreErrors } from "./errors.ts";
import { readSessionInfo } from "./session-info.ts";
import { Subscription } from "./subscription.ts";
import { loadModule } from "./wasm-loader.ts";

export type On = ExtensionAPI["on"];

/** Undefined represents Rust's `None`, and also a failure, which a notice has already reported. */
type HookOutput<Hook extends keyof Hooks> = NonNullable<Hooks[Hook]["output"]> | undefined;

/** The effects that the client performs itself. */
type ClientEffect = "SetSubscription" | "SaveCheckpoint" | "LoadCheckpoint";

export class RuntimeClient {
  readonly host: HostAdapter;
  readonly pi: ExtensionAPI;
  /** The context of Pi's latest event. It is set from the start of the session. */
  ctx!: ExtensionContext;
  /** Custom renderers, by tool name. */
  readonly toolRenderers: Record<string, Pick<ToolDefinition, "renderCall" | "renderResult">> = {};
  /** The names of the slash commands that this package has registered. */
  readonly ownCommands = new Set<string>();
  /** Set when another copy of the package serves the session. No event handler runs after that. */
  isInactive = false;
  readonly #subscriptions = new Map<string, Subscription>();
  readonly #checkpoints = new Map<string, core.JsonValue>();
  readonly #stopListeners: (() => void)[] = [];
  #effectHandlers!: EffectHandlers;
  #dispatcher: EffectDispatcher | undefined;
  /** Defined while an instance is starting or running. */
  #startup: Promise<unknown> | undefined;
  #isSessionOpen = false;
  #lastFailure: string | undefined;

  constructor(host: HostAdapter) {
    this.host = host;
    this.pi = host.pi;
  }

  /** Like `pi.on`, except that an exception in `handler` becomes a notice and an undefined result. */
  readonly on = ((eventName: string, handler: EventHandler) =>
    this.host.on(eventName, async (event, ctx) => {
      this.ctx = ctx;
      try {
        return this.isInactive ? undefined : await handler(event, ctx);
      } catch (error) {
        this.#reportFailure(error);
        return undefined;
      }
    })) as On;

  /** Declares the handlers that `SessionContext::set_subscription` registers and removes. */
  subscribe(name: keyof Subscriptions, register: (on: On) => void): void {
    this.#subscriptions.set(name, new Subscription(this.on as AddEventHandler, (on) => register(on as On)));
  }

  setEffectHandlers(handlers: Omit<EffectHandlers, ClientEffect>): void {
    this.#effectHandlers = {
      ...handlers,
      SetSubscription: ({ name, isEnabled }) => this.#subscriptions.get(name)?.setEnabled(isEnabled),
      SaveCheckpoint: ({ key, value }) => void this.#checkpoints.set(key, value),
      LoadCheckpoint: ({ key }) => this.#checkpoints.get(key) ?? null,
    };
  }

  /** Runs `listener` whenever Rust's state is discarded: at shutdown and after a trap. */
  onStop(listener: () => void): void {
    this.#stopListeners.push(listener);
  }

  /** Calls `hook`, restarting the module first if it has trapped. Aborting `signal` cancels the hook's task. */
  async callHook<Hook extends keyof Hooks>(
    hook: Hook,
    input: Hooks[Hook]["input"],
    signal?: AbortSignal,
  ): Promise<HookOutput<Hook>> {
    if (this.#isSessionOpen) await this.#startInstance();
    if (!this.#startup) return undefined;
    const output = await new Promise((resolve) => this.#dispatchHook(hook, () => input, resolve, signal));
    if (this.#startup !== undefined) this.#lastFailure = undefined;
    return output as HookOutput<Hook>;
  }

  /** For key handlers and renderers. Returns undefined if `hook` does not complete synchronously. */
  callHookSync<Hook extends keyof Hooks>(hook: Hook, input: Hooks[Hook]["input"]): HookOutput<Hook> {
    let result: unknown;
    const storeResult = (output: unknown): void => {
      result = output;
    };
    this.#dispatchHook(hook, () => input, storeResult);
    return result as HookOutput<Hook>;
  }

  appendNotice(notice: core.JsonValue): void {
    this.host.appendNotice(this.ctx, notice, () => this.callHookSync("notice.render", notice));
  }

  /** Returns false if the module could not be started. */
  async openSession(): Promise<boolean> {
    this.#isSessionOpen = true;
    await this.#startInstance();
    return this.#startup !== undefined;
  }

  async closeSession(): Promise<void> {
    this.#isSessionOpen = false;
    await this.callHook("session.shutdown", null);
    this.#stopInstance();
    this.#checkpoints.clear();
  }

  /** Serves both the first start and the recovery from a trap. */
  #startInstance(): Promise<unknown> {
    if (this.#startup) return this.#startup;
    const { promise, resolve } = Promise.withResolvers();
    this.#startup = promise;
    this.#dispatchHook("session.start", () => readSessionInfo(this.host, this.ctx, this.ownCommands), resolve);
    return promise;
  }

  #dispatchHook(hook: keyof Hooks, createInput: () => unknown, callback: HookCallback, signal?: AbortSignal): void {
    const handleFailure = (error: unknown): void => {
      this.#stopInstance();
      this.#reportFailure(error);
    };
    try {
      this.#dispatcher ??= new EffectDispatcher(loadModule(), this.#effectHandlers, handleFailure);
      this.#dispatcher.callHook(hook, createInput(), callback, signal);
    } catch (error) {
      handleFailure(error);
      callback(undefined);
    }
  }

  #stopInstance(): void {
    this.#dispatcher?.stop();
    this.#dispatcher = undefined;
    this.#startup = undefined;
    for (const listener of this.#stopListeners) ignoreErrors(listener);
  }

  /** Consecutive failures with the same message produce one notice. */
  #reportFailure(error: unknown): void {
    const message = getErrorMessage(error);
    if (message === this.#lastFailure) return;
    this.#lastFailure = message;
    const summary = `internal error, so Pi continued without the optimizer: ${message}`;
    ignoreErrors(() => this.appendNotice({ summary, warning: true }));
  }
}
