// The adapter for oh-my-pi, which converts its events and dialogs to Pi's format.
import type * as Agent from "@earendil-works/pi-coding-agent";
import type { core } from "../generated/protocol.ts";
import {
  type AddEventHandler,
  type DialogOption,
  type Dialogs,
  type EventHandler,
  formatPromptSection,
  type HostAdapter,
  INSTANCE_DISCOVERY_EVENT,
  NOTICE_TYPE,
} from "./adapter.ts";

/** The dialog methods, which take more parameters than Pi's. */
interface OhMyPiUi {
  select(title: string, options: DialogOption[], dialog: { initialIndex: number }): Promise<string | undefined>;
  editor(title: string, text: string, dialog: undefined, editor: { promptStyle: true }): Promise<string | undefined>;
}

/** Unlike Pi, oh-my-pi emits `input` for `/commands`, `!commands` and `$python` too. */
function adaptInputHandler(handler: EventHandler): EventHandler {
  return (event: { text: string }, ctx) => (/^\s*[/!$]/.test(event.text) ? undefined : handler(event as never, ctx));
}

/** In oh-my-pi the system prompt is an array of strings, without named sections. */
function adaptSystemPromptHandler(handler: EventHandler): EventHandler {
  return async (event: { systemPrompt: string[] }, ctx) => {
    const sections: Record<string, string> = {};
    const result = await handler({ ...event, systemPromptOptions: { sections } } as never, ctx);
    const addedSections = Object.entries(sections).map(([name, text]) => formatPromptSection(name, text));
    if (addedSections.length === 0) return result;
    return { ...(result as object), systemPrompt: [...event.systemPrompt, ...addedSections] };
  };
}

export class OhMyPiAdapter implements HostAdapter {
  readonly name = "ohMyPi";
  readonly listsCommandsAtLoad = true;
  readonly pi: Agent.ExtensionAPI;
  readonly agent: typeof Agent;
  readonly isEscapeKey: (data: string) => boolean;
  readonly #addHandler: AddEventHandler;
  readonly #startHandlers: EventHandler[] = [];
  readonly #shutdownHandlers: EventHandler[] = [];
  #isActiveInstance = false;

  constructor(pi: Agent.ExtensionAPI, agent: typeof Agent, isEscapeKey: (data: string) => boolean) {
    this.pi = pi;
    this.agent = agent;
    this.isEscapeKey = isEscapeKey;
    this.#addHandler = pi.on.bind(pi) as AddEventHandler;
    // oh-my-pi reuses one extension for all sessions, whereas Pi shuts one down and starts another.
    for (const eventName of ["session_switch", "session_branch"]) {
      this.#addHandler(eventName, async (event, ctx) => {
        for (const handler of [...this.#shutdownHandlers, ...this.#startHandlers]) await handler(event, ctx);
      });
    }
  }

  get tui(): never {
    throw new Error("oh-my-pi does not provide Pi's terminal components");
  }

  readonly on: AddEventHandler = (eventName, handler) => {
    if (eventName === "input") return this.#addHandler(eventName, adaptInputHandler(handler));
    if (eventName === "before_agent_start") return this.#addHandler(eventName, adaptSystemPromptHandler(handler));
    if (eventName === "session_start") this.#startHandlers.push(handler);
    if (eventName === "session_shutdown") this.#shutdownHandlers.push(handler);
    return this.#addHandler(eventName, handler);
  };

  claimActiveInstance(packageDirectory: string): string | undefined {
    if (this.#isActiveInstance) return undefined;
    const directories: string[] = [];
    this.pi.events.emit(INSTANCE_DISCOVERY_EVENT, directories);
    // The same directory is not a duplicate, because oh-my-pi loads an extension again for each subagent.
    const activeDirectory = directories.find((directory) => directory !== packageDirectory);
    if (activeDirectory) return activeDirectory;
    this.#isActiveInstance = true;
    this.pi.events.on(INSTANCE_DISCOVERY_EVENT, (list) => {
      (list as string[]).push(packageDirectory);
    });
    return undefined;
  }

  /** oh-my-pi saves custom entries but neither renders nor publishes them, so each is also a notification. */
  appendNotice(ctx: Agent.ExtensionContext, notice: core.JsonValue, render: () => core.NoticeView | undefined): void {
    this.pi.appendEntry(NOTICE_TYPE, notice);
    const view = render();
    if (!view) return;
    const text = [view.headline, ...view.report].join("\n");
    if (ctx.hasUI) ctx.ui.notify(text, view.isWarning ? "warning" : "info");
    else process.stderr.write(`${text}\n`);
  }

  flushNotices(): void {}

  getDialogs(ctx: Agent.ExtensionContext): Dialogs {
    const ui = ctx.ui as unknown as OhMyPiUi;
    return {
      async selectOption(title, options, initialIndex) {
        const selectedLabel = await ui.select(title, options, { initialIndex: Math.max(0, initialIndex) });
        return options.findIndex(({ label }) => label === selectedLabel);
      },
      readLine: (title, initialText) => ui.editor(title, initialText, undefined, { promptStyle: true }),
    };
  }

  getShellCommandPrefix(): string {
    return "";
  }
}
