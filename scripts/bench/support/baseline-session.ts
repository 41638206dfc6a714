// Writes the session file that bare Pi would save in the wire-level benchmark, so that replay has the same assumptions.
import type { Json } from "../../../tests/support/sandbox.ts";
import type { Provider } from "../context/providers.ts";
import { CACHE_LIFETIME_SECONDS, type RecordedReply, type Segment } from "../context/recording.ts";
import { countTokens, flattenValue, sumBy } from "../context/tokens.ts";

const PROVIDER_ID = "benchmark";
/** The approximate size of Pi's system prompt with the benchmark's minimal tool definitions. */
const HEAD_TOKENS = 750;
const TEXT_FRAMING_TOKENS = 4;

/** Increases across all sessions, so that replay does not take equal replies for a fork's copies. */
let clockMs = Date.UTC(2026, 0);

/** Returns the catalog entry of the model in the sessions that `formatBaselineSession` writes for `provider`. */
export function createCatalogModel({ model, prices }: Provider): object {
  const promptCache = { short: CACHE_LIFETIME_SECONDS };
  return { ...model, provider: PROVIDER_ID, promptCache, cost: { input: 1, ...prices } };
}

function createContent({ text, calls, reasoningTokens }: RecordedReply): Json[] {
  return [
    ...(reasoningTokens > 0 ? [{ type: "thinking", thinking: "" }] : []),
    ...(text ? [{ type: "text", text }] : []),
    ...calls.map(({ id, name, args }) => ({ type: "toolCall", id, name, arguments: args })),
  ];
}

function countOutputTokens({ text = "", calls, reasoningTokens }: RecordedReply, provider: Provider): number {
  const callTokens = sumBy(calls, ({ name, args }) => countTokens(`${name}\n${flattenValue(args)}`));
  return reasoningTokens + countTokens(text) + callTokens + calls.length * provider.callTokens;
}

/** Returns the text of a session in which each request reads the previous one from the cache, unless that expired. */
export function formatBaselineSession({ replies, extraHeadTokens }: Segment, provider: Provider): string {
  const lines: Json[] = [{ type: "session" }];
  const addMessage = (message: Json): void => {
    clockMs += 1;
    lines.push({ type: "message", timestamp: clockMs, message });
  };
  let promptTokens = HEAD_TOKENS + extraHeadTokens;
  let cachedTokens = 0;
  for (const reply of replies) {
    clockMs += reply.coldPauseMs;
    if (reply.prompt) {
      addMessage({ role: "user", content: reply.prompt });
      promptTokens += countTokens(reply.prompt) + TEXT_FRAMING_TOKENS;
    }
    const cacheRead = reply.coldPauseMs > 0 ? 0 : cachedTokens;
    const output = countOutputTokens(reply, provider);
    const usage = { cacheRead, cacheWrite: promptTokens - cacheRead, output, reasoning: reply.reasoningTokens };
    const { id: model, api } = provider.model;
    addMessage({ role: "assistant", provider: PROVIDER_ID, model, api, content: createContent(reply), usage });
    cachedTokens = promptTokens;
    promptTokens += output + (reply.text ? TEXT_FRAMING_TOKENS : 0);
    for (const { id, name, result } of reply.calls) {
      addMessage({ role: "toolResult", toolCallId: id, toolName: name, content: result.text, isError: result.isError });
      promptTokens += countTokens(result.text) + provider.resultTokens;
    }
  }
  return lines.map((line) => JSON.stringify(line)).join("\n");
}
