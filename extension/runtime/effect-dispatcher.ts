// Drives one instance of the module: sends it events, performs the effects that it requests, and reports their results.
import type { Wasm } from "../generated/bindings.js";
import type { Effects, HostMessage } from "../generated/protocol.ts";
import { getErrorCode, getErrorMessage } from "./errors.ts";

/** `signal` aborts when no task awaits the effect any longer. An exception becomes the effect's error. */
type EffectHandler<Effect> = Effect extends { input: infer Input; output: infer Output }
  ? (input: Input, signal: AbortSignal) => [Output] extends [null] ? unknown : Output | Promise<Output>
  : never;

/** One handler for each effect in `Table`, which is a generated `Effects` interface. */
export type EffectHandlers<Table = Effects> = { [Name in keyof Table]: EffectHandler<Table[Name]> };

/** The handlers of the effects in `Names`. */
export type HandlersFor<Names extends keyof Effects> = Pick<EffectHandlers, Names>;

export type HookCallback = (output: unknown) => void;

/** A call into the module. */
type ModuleCall = () => HostMessage[];

export class EffectDispatcher {
  readonly #wasm: Wasm;
  readonly #handlers: EffectHandlers;
  readonly #onTrap: (error: unknown) => void;
  readonly #pendingHooks = new Map<number, HookCallback>();
  readonly #pendingEffects = new Map<number, AbortController>();
  #lastCallId = 0;
  #isStopped = false;

  constructor(wasm: Wasm, handlers: EffectHandlers, onTrap: (error: unknown) => void) {
    this.#wasm = wasm;
    this.#handlers = handlers;
    this.#onTrap = onTrap;
  }

  /**
   * Starts `hook`. `callback` runs exactly once: synchronously if the hook awaits nothing asynchronous, and with
   * undefined if the hook fails or `signal` cancels it.
   */
  callHook(hook: string, input: unknown, callback: HookCallback, signal?: AbortSignal): void {
    if (this.#isStopped || signal?.aborted) {
      callback(undefined);
      return;
    }
    const id = ++this.#lastCallId;
    const cancel = (): void => this.#runCalls(() => this.#wasm.cancelHook(id, Date.now()));
    signal?.addEventListener("abort", cancel);
    this.#pendingHooks.set(id, (output) => {
      signal?.removeEventListener("abort", cancel);
      callback(output);
    });
    this.#runCalls(() => this.#wasm.callHook(id, hook, input, Date.now()));
  }

  /** Aborts all effects, and completes all hooks with undefined. */
  stop(): void {
    this.#isStopped = true;
    for (const controller of this.#pendingEffects.values()) controller.abort();
    for (const callback of this.#pendingHooks.values()) callback(undefined);
    this.#pendingEffects.clear();
    this.#pendingHooks.clear();
  }

  /** Synchronous results are queued instead of recursing, so that a long task cannot overflow the stack. */
  #runCalls(firstCall: ModuleCall): void {
    const queue = [firstCall];
    for (let call = queue.shift(); call && !this.#isStopped; call = queue.shift()) {
      for (const message of this.#invokeModule(call)) {
        if (this.#isStopped) return;
        if (message.kind === "effectRequest") {
          const resultCall = this.#performEffect(message);
          if (resultCall) queue.push(resultCall);
        } else if (message.kind === "effectCancel") {
          takeValue(this.#pendingEffects, message.id)?.abort();
        } else {
          takeValue(this.#pendingHooks, message.id)?.(message.output ?? undefined);
        }
      }
    }
  }

  #invokeModule(call: ModuleCall): HostMessage[] {
    try {
      return call();
    } catch (error) {
      this.stop();
      this.#onTrap(error);
      return [];
    }
  }

  /** Returns the call that reports the result, if it is available synchronously and a task awaits it. */
  #performEffect({ id, name, input }: HostMessage & { kind: "effectRequest" }): ModuleCall | undefined {
    const handler = this.#handlers[name as keyof Effects] as (input: unknown, signal: AbortSignal) => unknown;
    const controller = new AbortController();
    let output: unknown;
    try {
      output = handler(input, controller.signal);
    } catch (error) {
      return id === null ? undefined : () => this.#rejectEffect(id, error);
    }
    if (!(output instanceof Promise)) return id === null ? undefined : () => this.#resolveEffect(id, output);
    if (id === null) output.catch(() => {});
    else void this.#awaitEffect(id, output, controller);
    return undefined;
  }

  async #awaitEffect(id: number, promise: Promise<unknown>, controller: AbortController): Promise<void> {
    this.#pendingEffects.set(id, controller);
    let resultCall: ModuleCall;
    try {
      const output = await promise;
      resultCall = () => this.#resolveEffect(id, output);
    } catch (error) {
      resultCall = () => this.#rejectEffect(id, error);
    }
    if (this.#pendingEffects.delete(id)) this.#runCalls(resultCall);
  }

  #resolveEffect(id: number, output: unknown): HostMessage[] {
    return this.#wasm.resolveEffect(id, output, Date.now());
  }

  #rejectEffect(id: number, error: unknown): HostMessage[] {
    return this.#wasm.rejectEffect(id, { code: getErrorCode(error), message: getErrorMessage(error) }, Date.now());
  }
}

function takeValue<Value>(map: Map<number, Value>, key: number): Value | undefined {
  const value = map.get(key);
  map.delete(key);
  return value;
}
