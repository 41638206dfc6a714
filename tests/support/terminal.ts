// Runs Pi's terminal UI in a private tmux server.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { PiOptions, Sandbox } from "./sandbox.ts";
import { installSystemProgram } from "./tools/system.ts";
import { waitUntil } from "./wait.ts";

/** Matches the context usage in the footer, which Pi renders last. */
const FOOTER_PATTERN = /%\/\d+(\.\d+)?[kKM]/;
/** A key that follows Escape sooner than this is parsed as an Alt combination. */
const ESCAPE_DELAY_MS = 400;
/** The time that the autocomplete list needs to update after typing. */
const AUTOCOMPLETE_DELAY_MS = 200;

export interface Terminal {
  /** Sends `text` as keystrokes. */
  type(text: string): void;
  /** Sends `text` as a bracketed paste. */
  paste(text: string): void;
  /** Sends keys by their tmux names, such as `Enter`, `Down` or `C-o`. */
  sendKeys(...names: string[]): void;
  pressEscape(): Promise<void>;
  /** Types `text`, presses Enter, and waits until the screen matches `expected`. */
  submit(text: string, expected?: RegExp): Promise<void>;
  /** Returns the visible text, with ANSI escape sequences if `colors` is set. */
  captureScreen(options?: { colors?: boolean }): string;
  /** Waits until the screen matches a pattern, or until a predicate returns a truthy value. */
  waitFor(condition: RegExp | (() => unknown)): Promise<void>;
  /** Runs a tmux command and returns its output. */
  runTmux(...args: string[]): string;
}

/** Escapes a trailing semicolon, which tmux parses as a command separator. */
function escapeTmuxArgument(text: string): string {
  return text.replace(/;$/, "\\;");
}

function createTerminal({ dir, env, timeoutMs }: Sandbox, tmuxPath: string): Terminal {
  const serverArgs = ["-u", "-f", "/dev/null", "-S", join(dir, "tmux")];
  const terminal: Terminal = {
    runTmux: (...args) => execFileSync(tmuxPath, [...serverArgs, ...args], { env, encoding: "utf8" }),
    captureScreen: (options) => terminal.runTmux("capture-pane", "-p", ...(options?.colors ? ["-e"] : [])),
    sendKeys: (...names) => terminal.runTmux("send-keys", ...names),
    type: (text) => terminal.sendKeys("-l", "--", escapeTmuxArgument(text)),
    paste: (text) => terminal.runTmux("set-buffer", "--", escapeTmuxArgument(text), ";", "paste-buffer", "-p"),
    async pressEscape() {
      terminal.sendKeys("Escape");
      await sleep(ESCAPE_DELAY_MS);
    },
    async submit(text, expected) {
      terminal.type(text);
      await sleep(AUTOCOMPLETE_DELAY_MS);
      terminal.sendKeys("Enter");
      if (expected) await terminal.waitFor(expected);
    },
    async waitFor(condition) {
      const predicate = condition instanceof RegExp ? () => condition.test(terminal.captureScreen()) : condition;
      try {
        await waitUntil(predicate, timeoutMs / 2);
      } catch (cause) {
        throw new Error(`Waiting for ${condition} failed. The screen shows:\n${terminal.captureScreen()}`, { cause });
      }
    },
  };
  return terminal;
}

/** Starts Pi in `sandbox`, runs `steps` once it accepts input, and returns the final screen. */
export async function runTerminal(
  sandbox: Sandbox,
  { width = 120, height = 60, readyPattern = FOOTER_PATTERN }: PiOptions,
  steps: (terminal: Terminal) => Promise<void>,
): Promise<string> {
  const terminal = createTerminal(sandbox, await installSystemProgram("tmux"));
  const sizeArgs = ["-x", `${width}`, "-y", `${height}`];
  const optionCommands = ["set", "-g", "remain-on-exit", "on", ";", "set", "-g", "extended-keys", "on", ";"];
  terminal.runTmux(...optionCommands, "new-session", "-d", ...sizeArgs, "-c", sandbox.cwd, ...sandbox.argv);
  try {
    await terminal.waitFor(readyPattern);
    await steps(terminal);
    return terminal.captureScreen();
  } finally {
    terminal.runTmux("kill-server");
  }
}
