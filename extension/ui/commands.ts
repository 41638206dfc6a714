// Slash commands. Rust defines them and parses their arguments.
import type { RuntimeClient } from "../runtime/client.ts";
import type { HandlersFor } from "../runtime/effect-dispatcher.ts";

export function createCommandHandlers(client: RuntimeClient): HandlersFor<"RegisterCommand"> {
  return {
    RegisterCommand({ name: command, description }) {
      client.ownCommands.add(command);
      client.pi.registerCommand(command, {
        description,
        getArgumentCompletions: (text) => client.callHookSync("command.complete", { command, arguments: text }) ?? null,
        async handler(text, ctx) {
          client.ctx = ctx;
          client.host.flushNotices();
          await client.callHook("command.run", { command, arguments: text });
        },
      });
    },
  };
}
