// Chromium or Chrome for the browser tests and benchmarks.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Browser, chromium } from "playwright-core";
import { findProgram, installSystemProgram } from "./system.ts";

const PROGRAM_NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];
/** The installation paths on macOS and Windows, which are not on PATH. */
const APPLICATION_PATHS = [
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  ...[process.env.ProgramFiles, process.env.LOCALAPPDATA].flatMap((directory) =>
    directory ? join(directory, "Google", "Chrome", "Application", "chrome.exe") : [],
  ),
];

/** Returns the browser in PI_OPTIMIZER_BROWSER or an installed one, and otherwise installs the system's Chromium. */
export async function installBrowser(): Promise<string> {
  const candidates = [...PROGRAM_NAMES.flatMap((name) => findProgram(name) ?? []), ...APPLICATION_PATHS];
  const path = process.env.PI_OPTIMIZER_BROWSER || candidates.find((candidate) => existsSync(candidate));
  return path ?? installSystemProgram("chromium");
}

export async function launchBrowser(): Promise<Browser> {
  return chromium.launch({ executablePath: await installBrowser() });
}
