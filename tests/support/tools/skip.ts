// Skips the tests that need a tool which cannot be installed.
import { basename } from "node:path";
import { getTestContext, test } from "node:test";

/**
 * Returns the result of `install`. If it throws, skips the current test with a reason that names `toolName`; at the top
 * level of a test file, skips the rest of the file. In CI and outside the test runner, the failure is an error.
 */
export async function installOrSkip<T>(toolName: string, install: () => Promise<T>): Promise<T> {
  try {
    return await install();
  } catch (cause) {
    const reason = `${toolName} is unavailable: ${(cause as Error).message}`;
    const error = new Error(reason, { cause });
    if (process.env.CI || !process.env.NODE_TEST_CONTEXT) throw error;

    const context = getTestContext();
    if (context && "skip" in context) {
      context.skip(reason);
      throw error;
    }
    await test(basename(process.argv[1] ?? toolName), { skip: reason });
    // The module's evaluation never resumes, which Node reports as a failure unless the process exits explicitly.
    process.once("beforeExit", () => setImmediate(() => process.exit()));
    return new Promise(() => {});
  }
}
