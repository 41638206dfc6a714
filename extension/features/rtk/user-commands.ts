// Runs a rewritten `!command`. Pi has no way to modify one, so the extension supplies the function that executes it.
import type { BashOperations, UserBashEvent, UserBashEventResult } from "@earendil-works/pi-coding-agent";
import type { RuntimeClient } from "../../runtime/client.ts";

/** Pi retains about this many characters at the end of a `!command`'s output. */
const MAX_OUTPUT_LENGTH = 50_000;

/** Returns undefined if Pi should run the command unmodified. */
export async function rewriteUserCommand(
  client: RuntimeClient,
  { command, cwd, excludeFromContext }: UserBashEvent,
): Promise<UserBashEventResult | undefined> {
  const isExcludedFromContext = Boolean(excludeFromContext);
  const rewrittenCommand = await client.callHook("rtk.userCommand", { command, cwd, isExcludedFromContext });
  if (rewrittenCommand === undefined) return undefined;
  const { createLocalBashOperations, SettingsManager } = client.host.agent;
  const shellPath = SettingsManager.inMemory(client.pi.getSettings()).getShellPath();
  const localOperations = createLocalBashOperations({ shellPath });

  const exec: BashOperations["exec"] = async (prefixedCommand, directory, options) => {
    // Pi has prepended `shellCommandPrefix` to `command`.
    const executedCommand = prefixedCommand.endsWith(command)
      ? prefixedCommand.slice(0, -command.length) + rewrittenCommand
      : prefixedCommand;
    let output = "";
    const onData = (data: Buffer): void => {
      output = (output + data).slice(-MAX_OUTPUT_LENGTH);
      options.onData(data);
    };
    let isError = true;
    try {
      const result = await localOperations.exec(executedCommand, directory, { ...options, onData });
      isError = result.exitCode !== 0;
      return result;
    } finally {
      const isAborted = options.signal?.aborted ?? false;
      const note = await client.callHook("rtk.userCommandResult", { executedCommand, output, isError, isAborted });
      if (note) options.onData(Buffer.from(`\n${note}\n`));
    }
  };
  return { operations: { exec } };
}
