// The simulated providers: request format, prompt cache, reasoning binding and prices.
import type { Json } from "../../../tests/support/sandbox.ts";
import { type Block, parseAnthropicRequest, parseResponsesRequest, parseSignature } from "./blocks.ts";
import { createAnthropicCache, createOpenAiCache, createPrefixCache, type PromptCache } from "./prompt-caches.ts";
import { countTokens } from "./tokens.ts";

export interface Provider {
  parseRequest(body: Json): Block[];
  /** Converts a tool call id on the wire to the id in Pi's session. */
  toPiCallId(id: string): string;
  createCache(): PromptCache;
  /** Whether an edit to the prompt invalidates all later reasoning. */
  bindsReasoning: boolean;
  /** The framing overhead of a tool call and of its result, derived from recorded usage. */
  callTokens: number;
  resultTokens: number;
  /** Relative to the price of an uncached input token. */
  prices: { cacheRead: number; cacheWrite: number; output: number };
  /** The model's fields in models.json. */
  model: { id: string; api: string; reasoning: boolean; compat?: object };
}

/** The framing overhead of a text block. */
const TEXT_BLOCK_TOKENS = 4;

const RESPONSES_API = {
  parseRequest: parseResponsesRequest,
  toPiCallId: (id: string): string => `${id}|fc_${id}`,
  callTokens: 20,
  resultTokens: 10,
};

/** `claude` and `gpt` are Pi's default models of those providers. `prefix` represents GLM, Kimi, older GPT and vLLM. */
export const PROVIDERS = {
  claude: {
    parseRequest: parseAnthropicRequest,
    toPiCallId: (id) => id,
    callTokens: 55,
    resultTokens: 25,
    createCache: createAnthropicCache,
    bindsReasoning: true,
    prices: { cacheRead: 0.05, cacheWrite: 1.25, output: 5 },
    model: {
      id: "claude-opus-5-5",
      api: "anthropic-messages",
      reasoning: true,
      compat: { supportsMidConvoEffort: true },
    },
  },
  gpt: {
    ...RESPONSES_API,
    createCache: createOpenAiCache,
    bindsReasoning: true,
    prices: { cacheRead: 0.05, cacheWrite: 1.25, output: 5 },
    model: {
      id: "gpt-6.2-sol",
      api: "openai-responses",
      reasoning: true,
      compat: { supportsMidConvoEffort: true, supportsExplicitPromptCacheMode: true },
    },
  },
  prefix: {
    ...RESPONSES_API,
    createCache: createPrefixCache,
    bindsReasoning: false,
    prices: { cacheRead: 0.1, cacheWrite: 1, output: 5 },
    model: { id: "open-model", api: "openai-responses", reasoning: true },
  },
} satisfies Record<string, Provider>;

export type ProviderName = keyof typeof PROVIDERS;

/** Returns the tokens that `provider` bills for `block`, including its framing. */
export function countBlockTokens(block: Block, provider: Provider): number {
  switch (block.kind) {
    case "reasoning":
      return parseSignature(block.id).tokenCount;
    case "call":
      return countTokens(block.text) + provider.callTokens;
    case "result":
      return countTokens(block.text) + provider.resultTokens;
    default:
      return countTokens(block.text) + TEXT_BLOCK_TOKENS;
  }
}
