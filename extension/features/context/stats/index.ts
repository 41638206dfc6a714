// The effects of `/optimizer stats`.
import type { context } from "../../../generated/protocol.ts";
import type { RuntimeClient } from "../../../runtime/client.ts";
import type { HandlersFor } from "../../../runtime/effect-dispatcher.ts";
import { Pager } from "./pager.ts";
import { StatsScreen } from "./screen.ts";

export function createStatsHandlers(client: RuntimeClient): HandlersFor<"ReadPromptHead" | "ShowStats" | "ShowPager"> {
  return {
    ReadPromptHead() {
      const activeNames = new Set(client.pi.getActiveTools());
      const activeTools = client.pi.getAllTools().filter((tool) => activeNames.has(tool.name));
      const tools = activeTools.map(({ name, description, parameters, namespace, sourceInfo }) => ({
        definition: { name, description, parameters },
        namespace: namespace?.name ?? null,
        sourcePath: sourceInfo.path,
      }));
      const isCompactionEnabled = client.pi.getSettings().compaction?.enabled ?? true;
      return { systemPrompt: client.ctx.getSystemPrompt(), tools, isCompactionEnabled };
    },
    ShowStats: (request) =>
      client.ctx.ui.custom<context.StatsSelection | null>(
        (screen, theme, keybindings, done) =>
          new StatsScreen({ tui: client.host.tui, screen, theme, keybindings }, request, done),
      ),
    ShowPager: ({ lines }) =>
      client.ctx.ui.custom<null>(
        (screen, theme, keybindings, done) =>
          new Pager({ tui: client.host.tui, screen, theme, keybindings }, lines, () => done(null)),
      ),
  };
}
