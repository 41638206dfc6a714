// Runs end-to-end test files with Node's test runner.
import { runProgram } from "./process.ts";

const REPORTER = import.meta.resolve("./test-reporter.ts");

/** Passes `args` to `node --test`. If they name no file, runs all of tests/e2e/ except the Hindsight tests. */
export function runNodeTests(args: string[], env: Record<string, string> = {}): void {
  const defaultFiles = args.some((arg) => arg.endsWith(".ts")) ? [] : ["tests/e2e/*.test.ts"];
  const runnerArgs = ["--test", `--test-reporter=${REPORTER}`, "--test-concurrency=2"];
  runProgram(process.execPath, [...runnerArgs, ...args, ...defaultFiles], env);
}
