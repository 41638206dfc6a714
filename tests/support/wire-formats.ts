// The scripted model's streaming formats: Chat Completions, Anthropic Messages, OpenAI Responses and Gemini.

/** Token counts of one request. `input`, `cacheRead` and `cacheWrite` are disjoint; `output` includes `reasoning`. */
export interface TokenUsage {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
  reasoning: number;
}

export type ToolCall = [name: string, args: object, id?: string];

export interface Reply {
  text?: string;
  tools?: ToolCall[];
  /** Chat Completions only: the reasoning text. */
  reasoning?: string;
  /** Anthropic Messages and Responses only. Defaults to a block numbered after the request; `null` sends none. */
  signedReasoning?: { text?: string; signature: string } | null;
  /** Anthropic Messages and Responses only: reports that reasoning was dropped because its prefix changed. */
  isReasoningDropped?: boolean;
  /** Replaces the token counts that the model estimates from the size of the request. */
  tokenUsage?: TokenUsage;
  /** Chat Completions only: fields that are merged into the raw `usage` object. */
  usage?: object;
  delayMs?: number;
  /** An HTTP error status. `text` is then the error message. */
  status?: number;
}

/** What a response contains besides the reply. */
export interface ResponseContext {
  model: string;
  requestIndex: number;
  tokenUsage: TokenUsage;
}

function formatEvents(events: { type: string; [field: string]: unknown }[]): string {
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
}

function listToolCalls({ tools = [] }: Reply, requestIndex: number): { id: string; name: string; json: string }[] {
  return tools.map(([name, args, id], index) => ({
    id: id ?? `call_${requestIndex}_${index}`,
    name,
    json: JSON.stringify(args),
  }));
}

function getSignedReasoning({ signedReasoning }: Reply, requestIndex: number): Reply["signedReasoning"] {
  if (signedReasoning !== undefined) return signedReasoning;
  return { text: `thought ${requestIndex}`, signature: `signature-${requestIndex}` };
}

function countPromptTokens({ input, cacheRead, cacheWrite }: TokenUsage): number {
  return input + cacheRead + cacheWrite;
}

function formatAnthropicStream(reply: Reply, { model, requestIndex, tokenUsage }: ResponseContext): string {
  const blocks: { start: object; deltas: object[] }[] = [];
  const reasoning = getSignedReasoning(reply, requestIndex);
  if (reasoning) {
    const deltas: object[] = reasoning.text ? [{ type: "thinking_delta", thinking: reasoning.text }] : [];
    deltas.push({ type: "signature_delta", signature: reasoning.signature });
    blocks.push({ start: { type: "thinking", thinking: "" }, deltas });
  }
  if (reply.text) {
    blocks.push({ start: { type: "text", text: "" }, deltas: [{ type: "text_delta", text: reply.text }] });
  }
  for (const { id, name, json } of listToolCalls(reply, requestIndex)) {
    const deltas = [{ type: "input_json_delta", partial_json: json }];
    blocks.push({ start: { type: "tool_use", id, name, input: {} }, deltas });
  }

  const usage = {
    input_tokens: tokenUsage.input,
    cache_creation_input_tokens: tokenUsage.cacheWrite,
    cache_read_input_tokens: tokenUsage.cacheRead,
    output_tokens: tokenUsage.output,
    output_tokens_details: { thinking_tokens: tokenUsage.reasoning },
  };
  const transformation = { type: "thinking_dropped", reason: "prefix_binding_mismatch" };
  const input_transformations = reply.isReasoningDropped ? [transformation] : undefined;
  const message = { id: `msg_${requestIndex}`, role: "assistant", model, content: [], usage, input_transformations };
  return formatEvents([
    { type: "message_start", message },
    ...blocks.flatMap(({ start, deltas }, index) => [
      { type: "content_block_start", index, content_block: start },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason: reply.tools?.length ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ]);
}

function formatResponsesStream(reply: Reply, { requestIndex, tokenUsage }: ResponseContext): string {
  const output: object[] = [];
  const reasoning = getSignedReasoning(reply, requestIndex);
  if (reasoning) {
    output.push({ type: "reasoning", id: `rs_${requestIndex}`, summary: [], encrypted_content: reasoning.signature });
  }
  if (reply.text) {
    const content = [{ type: "output_text", text: reply.text, annotations: [] }];
    output.push({ type: "message", id: `msg_${requestIndex}`, role: "assistant", status: "completed", content });
  }
  for (const { id, name, json } of listToolCalls(reply, requestIndex)) {
    output.push({ type: "function_call", id: `fc_${id}`, call_id: id, name, arguments: json, status: "completed" });
  }

  const usage = {
    input_tokens: countPromptTokens(tokenUsage),
    input_tokens_details: { cached_tokens: tokenUsage.cacheRead },
    output_tokens: tokenUsage.output,
    output_tokens_details: { reasoning_tokens: tokenUsage.reasoning },
  };
  const transformation = { type: "reasoning", action: "removed", reason: "prefix_mismatch" };
  const input_transformations = reply.isReasoningDropped ? [transformation] : undefined;
  const id = `resp_${requestIndex}`;
  return formatEvents([
    { type: "response.created", response: { id } },
    ...output.flatMap((item, index) => [
      { type: "response.output_item.added", output_index: index, item },
      { type: "response.output_item.done", output_index: index, item },
    ]),
    { type: "response.completed", response: { id, status: "completed", output, usage, input_transformations } },
  ]);
}

function formatCompletionsStream(reply: Reply, { requestIndex, tokenUsage }: ResponseContext): string {
  const calls = listToolCalls(reply, requestIndex).map(({ id, name, json }, index) => ({
    index,
    id,
    type: "function",
    function: { name, arguments: json },
  }));
  const delta = {
    role: "assistant",
    reasoning_content: reply.reasoning,
    content: reply.text,
    tool_calls: calls.length ? calls : undefined,
  };
  const usage = {
    prompt_tokens: countPromptTokens(tokenUsage),
    prompt_tokens_details: { cached_tokens: tokenUsage.cacheRead },
    completion_tokens: tokenUsage.output,
    ...reply.usage,
  };
  const chunks = [
    { choices: [{ index: 0, delta }] },
    { choices: [{ index: 0, delta: {}, finish_reason: calls.length ? "tool_calls" : "stop" }], usage },
  ];
  return `${chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join("")}data: [DONE]\n\n`;
}

function formatGeminiStream(reply: Reply, { requestIndex, tokenUsage }: ResponseContext): string {
  const parts: object[] = reply.text ? [{ text: reply.text }] : [];
  for (const [index, { id, name, json }] of listToolCalls(reply, requestIndex).entries()) {
    // Gemini signs only the first call of a response, in Base64.
    const thoughtSignature = index === 0 ? btoa(`signature-${requestIndex}`) : undefined;
    parts.push({ functionCall: { id, name, args: JSON.parse(json) }, thoughtSignature });
  }
  const usageMetadata = {
    promptTokenCount: countPromptTokens(tokenUsage),
    cachedContentTokenCount: tokenUsage.cacheRead,
    candidatesTokenCount: tokenUsage.output,
  };
  const candidates = [{ content: { role: "model", parts }, finishReason: "STOP" }];
  return `data: ${JSON.stringify({ candidates, usageMetadata })}\n\n`;
}

/** Formats `reply` as the event stream of the API that serves `path`. */
export function formatStream(path: string, reply: Reply, context: ResponseContext): string {
  if (path.includes("/messages")) return formatAnthropicStream(reply, context);
  if (path.includes("/responses")) return formatResponsesStream(reply, context);
  if (path.includes(":streamGenerateContent")) return formatGeminiStream(reply, context);
  return formatCompletionsStream(reply, context);
}
