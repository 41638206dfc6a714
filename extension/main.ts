// The entry point of the bundle: attaches every part of the extension to the host.
import { createBranchHandlers } from "./effects/branch.ts";
import { createFileHandlers } from "./effects/files.ts";
import { sendHttpRequest } from "./effects/http.ts";
import { createModelHandlers } from "./effects/model.ts";
import { sleep, spawnProcess } from "./effects/process.ts";
import { createUiHandlers } from "./effects/ui.ts";
import { registerContext } from "./features/context/index.ts";
import { registerMemory } from "./features/memory/index.ts";
import { registerPromptModes } from "./features/prompt-modes/index.ts";
import { registerRtk } from "./features/rtk/index.ts";
import { registerSavings } from "./features/savings/index.ts";
import { registerSuggest } from "./features/suggest/index.ts";
import { registerT2s } from "./features/t2s/index.ts";
import { registerTodo } from "./features/todo/index.ts";
import type { HostAdapter } from "./hosts/adapter.ts";
import { registerPiSettings } from "./integrations/pi-settings.ts";
import { registerSupi } from "./integrations/supi.ts";
import { RuntimeClient } from "./runtime/client.ts";
import { registerCommandsAtLoad, registerSession } from "./runtime/session.ts";
import { registerToolResults } from "./runtime/tool-results.ts";
import { createCommandHandlers } from "./ui/commands.ts";
import { createMenuHandlers } from "./ui/menu.ts";
import { registerNotices } from "./ui/notices.ts";
import { createToolHandlers } from "./ui/tools.ts";

export { OhMyPiAdapter } from "./hosts/oh-my-pi.ts";
export { PiAdapter } from "./hosts/pi.ts";
export { loadModule } from "./runtime/wasm-loader.ts";

export function activate(host: HostAdapter): void {
  const client = new RuntimeClient(host);
  registerSession(client);
  registerToolResults(client);
  registerPiSettings(client);
  registerPromptModes(client);
  client.setEffectHandlers({
    SpawnProcess: spawnProcess,
    Sleep: sleep,
    SendHttpRequest: sendHttpRequest,
    ...createBranchHandlers(client),
    ...createFileHandlers(client),
    ...createModelHandlers(client),
    ...createUiHandlers(client),
    ...createCommandHandlers(client),
    ...createMenuHandlers(client),
    ...createToolHandlers(client),
    ...registerNotices(client),
    ...registerSupi(client),
    ...registerT2s(client),
    ...registerRtk(client),
    ...registerContext(client),
    ...registerSavings(client),
    ...registerSuggest(client),
    ...registerTodo(client),
    ...registerMemory(client),
  });
  registerCommandsAtLoad(client);
}
