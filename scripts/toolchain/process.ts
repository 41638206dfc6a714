// Runs programs in the repository root, with the executables of the npm dependencies on PATH.
import { execFileSync, spawnSync } from "node:child_process";
import { delimiter, join } from "node:path";
import { ROOT } from "../../tests/support/paths.ts";

const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;

export function prependToPath(directory: string): void {
  process.env.PATH = `${directory}${delimiter}${process.env.PATH}`;
}

/** Runs `program` with inherited standard streams and the additional variables `env`. Throws if it fails. */
export function runProgram(program: string, args: string[], env: Record<string, string> = {}): void {
  const { status, error } = spawnSync(program, args, { cwd: ROOT, stdio: "inherit", env: { ...process.env, ...env } });
  if (status !== 0)
    throw error ?? new Error(`\`${program} ${args.slice(0, 3).join(" ")}\` exited with status ${status}.`);
}

/** Runs `program` and returns its standard output. Throws if it fails. */
export function captureOutput(program: string, args: string[]): string {
  return execFileSync(program, args, { cwd: ROOT, encoding: "utf8", stdio: "pipe", maxBuffer: MAX_OUTPUT_BYTES });
}

prependToPath(join(ROOT, "node_modules", ".bin"));

// Scripts print only the message of an error. Set DEBUG for the stack trace.
process.on("uncaughtException", (error) => {
  console.error(process.env.DEBUG ? error : error.message);
  process.exit(1);
});
