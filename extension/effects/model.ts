// Model lookups, and model calls with Pi's credentials.
import type { ExtensionContext, ModelRegistry } from "@earendil-works/pi-coding-agent";
import type { core } from "../generated/protocol.ts";
import type { RuntimeClient } from "../runtime/client.ts";
import type { HandlersFor } from "../runtime/effect-dispatcher.ts";

type Model = NonNullable<ExtensionContext["model"]>;

export function createModelHandlers(client: RuntimeClient): HandlersFor<"FindModel" | "ListModels" | "CallModel"> {
  return {
    FindModel({ name }) {
      const { modelRegistry } = client.ctx;
      const model = name === null ? client.ctx.model : findModel(modelRegistry, name);
      return model ? describeModel(modelRegistry, model) : null;
    },
    ListModels() {
      const { modelRegistry } = client.ctx;
      return modelRegistry.getAvailable().map((model) => describeModel(modelRegistry, model));
    },
    CallModel: (request, signal) => callModel(client, request, signal),
  };
}

/** Looks up `provider/modelId`. The id may contain slashes. */
function findModel(registry: ModelRegistry, name: string): Model | undefined {
  const [provider = "", ...idSegments] = name.split("/");
  return registry.find(provider, idSegments.join("/"));
}

function describeModel(registry: ModelRegistry, model: Model): core.ModelInfo {
  const { provider, id, contextWindow } = model;
  return { provider, id, contextWindow: contextWindow ?? 0, isSignedIn: registry.hasConfiguredAuth(model) };
}

async function callModel(
  client: RuntimeClient,
  request: core.CallModel,
  signal: AbortSignal,
): Promise<core.ModelResponse> {
  const { provider, id, systemPrompt, userMessage, maxTokens, usageKind } = request;
  const { modelRegistry } = client.ctx;
  const model = modelRegistry.find(provider, id);
  if (!model) throw new Error(`there is no model ${provider}/${id}`);
  const messages = [{ role: "user" as const, content: userMessage, timestamp: Date.now() }];
  const stream = modelRegistry.streamSimple(model, { systemPrompt, messages }, { maxTokens, signal });
  const { content, usage, stopReason, errorMessage } = await stream.result();
  // Pi added `appendUsage` in 1.8.
  if (usage.totalTokens > 0) client.pi.appendUsage?.({ kind: usageKind, provider, model: id, usage });
  return {
    text: content.map((block) => (block.type === "text" ? block.text : "")).join(""),
    error: stopReason === "error" || stopReason === "aborted" ? (errorMessage ?? stopReason) : null,
    isTruncated: stopReason === "length",
    tokenCount: usage.totalTokens,
    costUsd: usage.cost.total,
  };
}
