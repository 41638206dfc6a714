// Forwards the session's lifecycle to Rust: start, moves in the tree, and shutdown.
import type { RuntimeClient } from "./client.ts";
import { SETTINGS_FLAG } from "./session-info.ts";
import { PACKAGE_DIRECTORY, precompileModule } from "./wasm-loader.ts";

const STARTUP_FAILURE = "pi-optimizer could not start its module, so Pi runs without it. Install the package again.";
const FLAG_OWNER = Symbol.for("pi-optimizer:flag-owner");

export function registerSession(client: RuntimeClient): void {
  const { host } = client;
  const compilation = precompileModule();
  registerSettingsFlag(client);
  client.on("session_start", async () => {
    const activeDirectory = host.claimActiveInstance(PACKAGE_DIRECTORY);
    if (activeDirectory) {
      deactivateDuplicate(client, activeDirectory);
      return;
    }
    await compilation;
    if (!(await client.openSession())) reportStartupFailure(client);
  });
  client.on("session_tree", () => client.callHook("session.restore", null));
  client.on("session_shutdown", () => client.closeSession());
}

/** Registers the commands before any session starts, if the host lists them at that point. */
export function registerCommandsAtLoad(client: RuntimeClient): void {
  const { host } = client;
  if (host.listsCommandsAtLoad && !host.claimActiveInstance(PACKAGE_DIRECTORY))
    client.callHookSync("session.load", host.name);
}

/** Only the first copy of the package registers the flag, because Pi refuses to start if two extensions do. */
function registerSettingsFlag(client: RuntimeClient): void {
  const globals = globalThis as { [FLAG_OWNER]?: string };
  globals[FLAG_OWNER] ??= PACKAGE_DIRECTORY;
  if (globals[FLAG_OWNER] !== PACKAGE_DIRECTORY) return;
  const description = 'Settings of pi-optimizer for this run, such as "context=deep,todo=off"';
  client.pi.registerFlag(SETTINGS_FLAG, { type: "string", description });
}

function deactivateDuplicate(client: RuntimeClient, activeDirectory: string): void {
  client.isInactive = true;
  const summary = `pi-optimizer is loaded twice: the copy in ${activeDirectory} runs, and the one in ${PACKAGE_DIRECTORY} is idle`;
  client.appendNotice({ summary, warning: true });
}

function reportStartupFailure(client: RuntimeClient): void {
  const showFailure = async (): Promise<void> => client.ctx.ui.notify(STARTUP_FAILURE, "warning");
  void showFailure();
  // Without a command, Pi would send `/optimizer` to the model as a prompt.
  client.ownCommands.add("optimizer");
  client.pi.registerCommand("optimizer", { handler: showFailure });
}
