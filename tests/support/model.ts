// A scripted model on loopback. The request's path selects one of the formats in wire-formats.ts.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { listenOnLoopback } from "./loopback.ts";
import { formatStream, type Reply, type TokenUsage } from "./wire-formats.ts";

export type { Reply };

export interface Message {
  role: string;
  content?: string | { text?: string }[] | null;
  tool_call_id?: string;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
}

export interface Request {
  model: string;
  messages: Message[];
  tools?: { function: { name: string } }[];
}

/** A string is a text reply, and undefined is the text "ok". */
type ScriptedReply = Reply | string | undefined;
/** The reply to each request, by index. */
export type Script = ScriptedReply[] | ((request: Request, index: number) => ScriptedReply | Promise<ScriptedReply>);

export interface Model {
  url: string;
  requests: Request[];
  close(): void;
}

const CHARACTERS_PER_TOKEN = 4;

/** Returns the concatenated text blocks of `message`. */
export function getMessageText(message: Message | undefined): string {
  const content = message?.content ?? [];
  return typeof content === "string" ? content : content.map((block) => block.text ?? "").join("");
}

async function getReply(script: Script, request: Request, index: number): Promise<Reply> {
  const reply = (typeof script === "function" ? await script(request, index) : script[index]) ?? "ok";
  return typeof reply === "string" ? { text: reply } : reply;
}

/** A prompt that is at least as large as the previous one is assumed to extend it, and so to hit the cache. */
function estimateUsage(promptTokens: number, previousPromptTokens: number): TokenUsage {
  const cacheRead = promptTokens >= previousPromptTokens ? previousPromptTokens : 0;
  return { input: promptTokens - cacheRead, cacheRead, cacheWrite: 0, output: 10, reasoning: 0 };
}

/** Starts a model that follows `script`. Long runs set `recordRequests` to false to bound their memory use. */
export async function startModel(script: Script = [], recordRequests = true): Promise<Model> {
  const requests: Request[] = [];
  let requestCount = 0;
  let previousPromptTokens = 0;
  const server = createServer(async (incoming, response) => {
    const request = (await json(incoming).catch(() => undefined)) as Request | undefined;
    if (!request) return response.writeHead(404).end();
    const index = requestCount++;
    if (recordRequests) requests.push(request);

    const promptTokens = Math.ceil(JSON.stringify(request).length / CHARACTERS_PER_TOKEN);
    const estimatedUsage = estimateUsage(promptTokens, previousPromptTokens);
    previousPromptTokens = promptTokens;

    const reply = await getReply(script, request, index);
    if (reply.delayMs) await sleep(reply.delayMs, null, { ref: false });
    if (reply.status) {
      const error = { message: reply.text ?? "scripted failure" };
      return response.writeHead(reply.status).end(JSON.stringify({ error }));
    }
    const context = { model: request.model, requestIndex: index, tokenUsage: reply.tokenUsage ?? estimatedUsage };
    response.writeHead(200, { "content-type": "text/event-stream" });
    return response.end(formatStream(incoming.url ?? "", reply, context));
  });
  const port = await listenOnLoopback(server);
  return { url: `http://127.0.0.1:${port}/v1`, requests, close: () => server.close().closeAllConnections() };
}
