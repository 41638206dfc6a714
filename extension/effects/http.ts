// HTTP requests.
import type { core } from "../generated/protocol.ts";
import { getErrorCode, getErrorMessage } from "../runtime/errors.ts";

const MAX_RESPONSE_BYTES = 16 << 20;

export async function sendHttpRequest(request: core.SendHttpRequest, signal: AbortSignal): Promise<core.HttpResponse> {
  try {
    const url = new URL(request.url);
    const headers = createHeaders(url, request.bearerToken);
    // fetch rejects a URL that contains credentials.
    url.username = "";
    url.password = "";
    const response = await fetch(url, {
      method: request.method,
      body: request.body,
      headers,
      signal,
      redirect: "manual",
    });
    return { status: response.status, body: await readBody(response) };
  } catch (error) {
    // The message of a network error is only "fetch failed"; the reason is in its cause.
    const cause = (error as Error).cause as Error | undefined;
    const code = getErrorCode(cause);
    throw Object.assign(new Error(cause?.message || code || getErrorMessage(error)), { code });
  }
}

function createHeaders({ username, password }: URL, bearerToken: string | null): Headers {
  const headers = new Headers({ "content-type": "application/json" });
  if (bearerToken) {
    headers.set("authorization", `Bearer ${bearerToken}`);
  } else if (username || password) {
    const credentials = decodeURIComponent(`${username}:${password}`);
    headers.set("authorization", `Basic ${Buffer.from(credentials).toString("base64")}`);
  }
  return headers;
}

async function readBody(response: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let byteCount = 0;
  for await (const chunk of response.body ?? []) {
    chunks.push(chunk);
    byteCount += chunk.length;
    if (byteCount > MAX_RESPONSE_BYTES) throw new Error("the response is larger than 16 MB");
  }
  return Buffer.concat(chunks).toString();
}
