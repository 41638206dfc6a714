// Adds the package's section to the system prompt.
import type { BuildSystemPromptOptions } from "@earendil-works/pi-coding-agent";
import type { promptModes } from "../../generated/protocol.ts";
import { formatPromptSection } from "../../hosts/adapter.ts";
import type { RuntimeClient } from "../../runtime/client.ts";

export function registerPromptModes(client: RuntimeClient): void {
  let currentRun: { options: BuildSystemPromptOptions; section: promptModes.PromptSection } | undefined;

  client.on("before_agent_start", async ({ systemPromptOptions: options }) => {
    const section = await client.callHook("promptModes.buildSection", null);
    currentRun = section && { options, section };
    if (section) options.sections[section.name] = section.text;
  });

  // Pi drops all sections if any extension replaces the prompt, which is known only after every handler has run.
  client.on("agent_start", () => {
    if (!currentRun) return;
    const { options, section } = currentRun;
    const replacement = options.forceSystemPrompt;
    if (replacement !== undefined && !replacement.includes(section.text))
      options.forceSystemPrompt = `${replacement}\n\n${formatPromptSection(section.name, section.text)}`;
  });
}
