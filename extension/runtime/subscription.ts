// A group of Pi event handlers that is registered only while Rust enables it.
import type { AddEventHandler, RemoveEventHandler } from "../hosts/adapter.ts";

export class Subscription {
  readonly #addHandler: AddEventHandler;
  readonly #register: (on: AddEventHandler) => void;
  #removers: (RemoveEventHandler | undefined)[] = [];
  #isEnabled = false;
  #isRegistered = false;

  /** `register` adds the group's handlers, and runs again each time that they must be added. */
  constructor(addHandler: AddEventHandler, register: (on: AddEventHandler) => void) {
    this.#addHandler = addHandler;
    this.#register = register;
  }

  setEnabled(isEnabled: boolean): void {
    this.#isEnabled = isEnabled;
    if (isEnabled && !this.#isRegistered) this.#registerHandlers();
    else if (!isEnabled) this.#removeHandlers();
  }

  #registerHandlers(): void {
    this.#isRegistered = true;
    this.#register((eventName, handler) => {
      const remove = this.#addHandler(eventName, (event, ctx) => (this.#isEnabled ? handler(event, ctx) : undefined));
      this.#removers.push(remove);
      return remove;
    });
  }

  /** On a host that cannot remove handlers, they stay registered and return immediately. */
  #removeHandlers(): void {
    if (this.#removers.some((remove) => typeof remove !== "function")) return;
    for (const remove of this.#removers) remove?.();
    this.#removers = [];
    this.#isRegistered = false;
  }
}
