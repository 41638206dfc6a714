// The interface that hides the API differences between hosts. `crates/runtime/src/host.rs` lists their capabilities.
import type * as Agent from "@earendil-works/pi-coding-agent";
import type * as Tui from "@earendil-works/pi-tui";
import type { core } from "../generated/protocol.ts";

export const NOTICE_TYPE = "optimizer-info";

/** Installed copies of the package find each other through this event, so its name must not change. */
export const INSTANCE_DISCOVERY_EVENT = "pi-optimizer:roll-call";

export type EventHandler = (event: never, ctx: Agent.ExtensionContext) => unknown;
export type RemoveEventHandler = () => void;
/** Returns undefined on a host that cannot remove handlers. */
export type AddEventHandler = (eventName: string, handler: EventHandler) => RemoveEventHandler | undefined;

export interface DialogOption {
  label: string;
  description?: string;
}

/** The dialogs of a host that has no terminal components. */
export interface Dialogs {
  /** Returns the index of the selected option, or -1 if the user cancels. */
  selectOption(title: string, options: DialogOption[], initialIndex: number): Promise<number>;
  readLine(title: string, initialText: string): Promise<string | undefined>;
}

export interface HostAdapter {
  readonly name: core.Host;
  readonly pi: Agent.ExtensionAPI;
  /** The host's packages come from the entry file, because a bundle that imports them loads far more slowly. */
  readonly agent: typeof Agent;
  /** Throws on a host without terminal components. Every feature that renders with them is disabled there. */
  readonly tui: typeof Tui;
  /** Whether the host lists commands before a session starts. */
  readonly listsCommandsAtLoad: boolean;
  /** Adds a handler that receives events in Pi's format. */
  readonly on: AddEventHandler;
  /** Returns the directory of the active instance, or registers `packageDirectory` as active and returns undefined. */
  claimActiveInstance(packageDirectory: string): string | undefined;
  appendNotice(ctx: Agent.ExtensionContext, notice: core.JsonValue, render: () => core.NoticeView | undefined): void;
  /** Appends the notices that were buffered while the host could not publish them. */
  flushNotices(): void;
  /** Returns undefined on a host that has terminal components. */
  getDialogs(ctx: Agent.ExtensionContext): Dialogs | undefined;
  getShellCommandPrefix(): string;
  isEscapeKey(data: string): boolean;
}

/** Formats a section of the system prompt as Pi does. */
export function formatPromptSection(name: string, text: string): string {
  return `<${name}>\n${text}\n</${name}>`;
}
