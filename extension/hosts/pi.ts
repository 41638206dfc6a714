// The adapter for Pi 1.x and 0.99.
import type * as Agent from "@earendil-works/pi-coding-agent";
import type * as Tui from "@earendil-works/pi-tui";
import type { core } from "../generated/protocol.ts";
import { type AddEventHandler, type HostAdapter, INSTANCE_DISCOVERY_EVENT, NOTICE_TYPE } from "./adapter.ts";

export class PiAdapter implements HostAdapter {
  readonly name = "pi";
  readonly listsCommandsAtLoad = false;
  readonly pi: Agent.ExtensionAPI;
  readonly agent: typeof Agent;
  readonly tui: typeof Tui;
  readonly on: AddEventHandler;
  /** Pi 0.99 publishes no entry during startup, so in JSON and RPC mode notices wait here for the first input. */
  #bufferedNotices: core.JsonValue[] | undefined;
  #isActiveInstance = false;

  constructor(pi: Agent.ExtensionAPI, agent: typeof Agent, tui: typeof Tui) {
    this.pi = pi;
    this.agent = agent;
    this.tui = tui;
    this.on = pi.on.bind(pi) as AddEventHandler;
    if (agent.VERSION.startsWith("0.")) {
      this.#bufferedNotices = [];
      pi.on("input", () => this.flushNotices());
      pi.on("user_bash", () => this.flushNotices());
    }
  }

  claimActiveInstance(packageDirectory: string): string | undefined {
    if (this.#isActiveInstance) return undefined;
    const directories: string[] = [];
    this.pi.events.emit(INSTANCE_DISCOVERY_EVENT, directories);
    if (directories.length > 0) return directories[0];
    this.#isActiveInstance = true;
    const unsubscribe = this.pi.events.on(INSTANCE_DISCOVERY_EVENT, (list) => {
      (list as string[]).push(packageDirectory);
    });
    this.pi.on("session_shutdown", () => unsubscribe());
    return undefined;
  }

  appendNotice(ctx: Agent.ExtensionContext, notice: core.JsonValue): void {
    if (this.#bufferedNotices && (ctx.mode === "json" || ctx.mode === "rpc")) this.#bufferedNotices.push(notice);
    else this.pi.appendEntry(NOTICE_TYPE, notice);
  }

  flushNotices(): void {
    for (const notice of this.#bufferedNotices ?? []) this.pi.appendEntry(NOTICE_TYPE, notice);
    this.#bufferedNotices = undefined;
  }

  getDialogs(): undefined {
    return undefined;
  }

  getShellCommandPrefix(): string {
    return this.pi.getSettings().shellCommandPrefix ?? "";
  }

  isEscapeKey(data: string): boolean {
    return this.tui.matchesKey(data, "escape");
  }
}
