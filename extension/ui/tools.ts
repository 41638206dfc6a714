// Registers the model's tools with Pi. Rust defines and runs them.
import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import type { core } from "../generated/protocol.ts";
import type { RuntimeClient } from "../runtime/client.ts";
import type { HandlersFor } from "../runtime/effect-dispatcher.ts";
import { getOrigin } from "../runtime/session-info.ts";

export function createToolHandlers(client: RuntimeClient): HandlersFor<"FindToolOwner" | "SetTool"> {
  const { pi } = client;
  const ownTools = new Set<string>();
  return {
    FindToolOwner({ name }) {
      const tool = ownTools.has(name) ? undefined : pi.getAllTools().find((candidate) => candidate.name === name);
      return tool ? getOrigin(tool.sourceInfo) : null;
    },
    SetTool(tool) {
      if (!ownTools.has(tool.name)) pi.registerTool(createToolDefinition(client, tool));
      ownTools.add(tool.name);
      const activeTools = pi.getActiveTools();
      if (activeTools.includes(tool.name) === tool.isEnabled) return;
      pi.setActiveTools(
        tool.isEnabled ? [...activeTools, tool.name] : activeTools.filter((name) => name !== tool.name),
      );
    },
  };
}

function createToolDefinition(client: RuntimeClient, { name, description, parameters }: core.SetTool): ToolDefinition {
  return {
    name,
    label: name,
    description,
    parameters: parameters as ToolDefinition["parameters"],
    ...client.toolRenderers[name],
    async execute(id, input, signal, _onUpdate, ctx) {
      client.ctx = ctx;
      const output = await client.callHook("tool.run", { name, id, arguments: input }, signal);
      if (!output) throw new Error(signal?.aborted ? "Aborted" : `${name} failed with an internal error; try it again`);
      if (output.isError) throw new Error(output.text);
      const images = output.images.map((image) => ({ type: "image" as const, ...image }));
      return { content: [{ type: "text", text: output.text }, ...images], details: output.details };
    },
  };
}
