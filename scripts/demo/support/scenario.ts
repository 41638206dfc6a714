// Runs one demo scenario in Pi's terminal UI and prints its screens.
import { styleText } from "node:util";
import { type PiOptions, type RunningPi, runInTerminal } from "../../../tests/support/pi.ts";
import type { Terminal } from "../../../tests/support/terminal.ts";

export interface DemoScenario {
  title: string;
  /** Returns Pi's options. It may also install tools and create files. */
  createOptions(): PiOptions | Promise<PiOptions>;
  /** Drives Pi. `printScreen` prints `caption` and the current screen. */
  run(pi: Terminal & RunningPi, printScreen: (caption: string) => void): Promise<void>;
}

function printScreen(terminal: Terminal, caption: string): void {
  const screen = process.stdout.isTTY ? `${terminal.captureScreen({ colors: true })}\x1b[0m` : terminal.captureScreen();
  console.log(`\n${styleText("bold", caption)}\n${screen.replace(/\n(\s*\n){2,}/g, "\n\n").trimEnd()}`);
}

export async function runScenario(scenario: DemoScenario): Promise<void> {
  console.log(`\n${styleText(["bold", "underline"], scenario.title)}`);
  const options = await scenario.createOptions();
  const size = { width: Math.min(process.stdout.columns ?? 100, 110), height: 70 };
  const settings = { quietStartup: true, ...options.settings };
  await runInTerminal({ ...size, ...options, settings }, (pi) =>
    scenario.run(pi, (caption) => printScreen(pi, caption)),
  );
}
