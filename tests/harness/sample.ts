// A synthetic session in Pi's format: an agent adds currencies to a small billing service.

const PRICES = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 };
const SYSTEM_TOKENS = 5200;
const CACHE_LIFETIME_MS = 5 * 60_000;
const MODULE_NAMES = ["invoice", "refund", "payout", "ledger", "discount", "statement", "subscription", "export"];
const VERBS = ["total", "round", "split", "merge", "settle", "format", "validate", "prorate", "reverse", "compare"];
const FIELDS = ["net", "gross", "tax", "fee", "credit", "balance", "deposit"];
const REASONING_TEXT =
  "Amounts are kept in minor units, and the number of those in a major unit depends on the currency: a hundred for " +
  "euros, one for yen, a thousand for dinars. Anything that assumes two decimals is wrong for some customers. Totals " +
  "that are already stored must not change, so only the rounding may move, and each step needs a test that shows it.";

interface SampleOptions {
  /** The number of the service's modules that the agent changes. Each takes nine requests. */
  moduleCount?: number;
  /** An ISO 8601 timestamp. */
  startTime?: string;
  seed?: number;
}

/** Returns a pseudorandom integer in `[0, limit)`. */
type Random = (limit: number) => number;

function capitalize(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1);
}

function estimateTokens(text: string): number {
  return Math.ceil(text.length / 3.2);
}

function formatEntryId(index: number): string {
  return index.toString(16).padStart(8, "0");
}

/** Builds session entries whose usage is consistent with a five-minute prompt cache. */
class SessionBuilder {
  readonly entries: object[] = [];
  #nowMs: number;
  #lastRequestMs = 0;
  #cachedTokens = 0;
  #contextTokens = SYSTEM_TOKENS;

  constructor(startTime: string) {
    this.#nowMs = Date.parse(startTime);
    this.entries.push({ type: "session", version: 3, id: `sample-${this.#nowMs}`, timestamp: startTime });
  }

  addPrompt(text: string, delayMinutes: number): void {
    this.#addMessage({ role: "user", content: [{ type: "text", text }] }, text, delayMinutes * 60);
  }

  addResponse(content: object[], stopReason = "stop"): void {
    const outputText = JSON.stringify(content);
    const cacheRead = this.#nowMs - this.#lastRequestMs < CACHE_LIFETIME_MS ? this.#cachedTokens : 0;
    const tokens = {
      input: 0,
      output: estimateTokens(outputText),
      cacheRead,
      cacheWrite: this.#contextTokens - cacheRead,
    };
    const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 };
    for (const field of ["input", "output", "cacheRead", "cacheWrite"] as const) {
      cost[field] = (tokens[field] * PRICES[field]) / 1e6;
      cost.total += cost[field];
    }
    const usage = { ...tokens, totalTokens: this.#contextTokens + tokens.output, cost };
    this.#cachedTokens = this.#contextTokens;
    this.#lastRequestMs = this.#nowMs;
    const model = { api: "anthropic-messages", provider: "sample", model: "sample-large" };
    this.#addMessage({ role: "assistant", content, ...model, usage, stopReason }, outputText, 9);
  }

  /** Adds a response that calls the tool `name`, and a result with the text `output`. */
  addToolCall(thinking: string, name: string, args: object, output: string, isError = false): void {
    const id = `call_${this.entries.length}`;
    const call = { type: "toolCall", id, name, arguments: args };
    this.addResponse([{ type: "thinking", thinking: `${thinking} ${REASONING_TEXT}` }, call], "toolUse");
    const content = [{ type: "text", text: output }];
    this.#addMessage({ role: "toolResult", toolCallId: id, toolName: name, content, isError }, output, 3);
  }

  #addMessage(message: object, text: string, delaySeconds: number): void {
    const index = this.entries.length;
    this.#nowMs += delaySeconds * 1000;
    this.#contextTokens += estimateTokens(text) + 8;
    this.entries.push({
      type: "message",
      id: formatEntryId(index),
      parentId: index > 1 ? formatEntryId(index - 1) : null,
      timestamp: new Date(this.#nowMs).toISOString(),
      message: { ...message, timestamp: this.#nowMs },
    });
  }
}

function generateSourceFile(moduleName: string, random: Random): string {
  const functions = VERBS.flatMap((verb) =>
    FIELDS.slice(0, 2 + random(3)).map(
      (field) => `/** Works out the ${field} amount when we ${verb} one ${moduleName}, in minor units. */
export function ${verb}${capitalize(field)}(${moduleName}: ${capitalize(moduleName)}, rate = ${1 + random(24)}): number {
  const ${field}Lines = ${moduleName}.lines.filter((line) => line.${field} > ${random(500)});
  return Math.round(sum(${field}Lines, "${field}") * (1 + rate / ${100 * (1 + random(9))}));
}
`,
    ),
  );
  return [
    `import { sum } from "../money";\nimport type { ${capitalize(moduleName)} } from "./types";\n`,
    ...functions,
  ].join("\n");
}

function generateTestFile(moduleName: string, random: Random): string {
  const cases = VERBS.map(
    (verb) => `test("${verb} keeps the ${moduleName}'s currency", () => {
  const ${moduleName} = make${capitalize(moduleName)}({ currency: "JPY", net: ${random(90_000)} });
  expect(${verb}Net(${moduleName}).currency).toBe("JPY");
});
`,
  );
  return [`import { expect, test } from "vitest";\n`, ...cases].join("\n");
}

function generateTestOutput(moduleName: string, testCount: number, random: Random, hasFailure: boolean): string {
  const lines = Array.from({ length: testCount }, (_, index) => {
    const name = `${VERBS[index % VERBS.length]} ${FIELDS[index % FIELDS.length]}, case ${index + 1}`;
    return ` \x1b[32m✓\x1b[39m test/${moduleName}.test.ts > ${name} \x1b[2m${1 + random(40)}ms\x1b[22m`;
  });
  const failure = [` FAIL test/${moduleName}.test.ts > yen have no cents`, "AssertionError: expected 1250 to be 13"];
  const summary = hasFailure
    ? [...failure, `Tests  1 failed | ${testCount} passed`, "", "Command exited with code 1"]
    : [`Tests  ${testCount} passed`];
  return [...lines, "", ...summary].join("\n");
}

/** Adds the prompt and the nine requests that change the module index `moduleIndex`. */
function addModuleChange(session: SessionBuilder, moduleIndex: number, random: Random): void {
  const suffix = moduleIndex < MODULE_NAMES.length ? "" : moduleIndex;
  const moduleName = `${MODULE_NAMES[moduleIndex % MODULE_NAMES.length]}${suffix}`;
  const path = `src/${moduleName}/amounts.ts`;
  const source = generateSourceFile(moduleName, random);
  const lines = source.split("\n");
  const oldText = lines.find((line) => line.includes("Math.round")) ?? "";
  const newText = oldText.replace("Math.round(", `roundFor(${moduleName}.currency, `);
  const editedSource = source.replace(oldText, newText);
  const matches = lines.flatMap((line, index) => (line.includes("Math.round") ? `${path}:${index + 1}:${line}` : []));
  const search = { command: `grep -rn Math.round src/${moduleName}` };
  const testRun = { command: `npx vitest run ${moduleName}` };
  const testFile = { path: `test/${moduleName}.test.ts`, content: generateTestFile(moduleName, random) };
  const edit = { path, edits: [{ oldText, newText }] };
  const testCount = moduleIndex % 4 === 0 ? 90 + random(30) : 4 + random(12);
  // The long pause lets the prompt cache expire.
  const delayMinutes = moduleIndex % 8 === 5 ? 25 : 2;

  session.addPrompt(`Make the ${moduleName} amounts work in any currency. Yen have no cents.`, delayMinutes);
  session.addToolCall("First find where amounts are rounded.", "bash", search, matches.join("\n"));
  session.addToolCall("All the rounding is in one file. Read it whole before changing it.", "read", { path }, source);
  session.addToolCall(
    "Pin the behaviour down with tests.",
    "write",
    testFile,
    `Successfully wrote to ${testFile.path}`,
  );
  session.addToolCall(
    "These should fail for yen.",
    "bash",
    testRun,
    generateTestOutput(moduleName, testCount, random, true),
    true,
  );
  session.addToolCall("It assumes two decimals. Round by currency.", "edit", edit, `Replaced 1 block in ${path}.`);
  if (moduleIndex % 4 === 1) {
    session.addToolCall("Check the edit in context.", "read", { path }, editedSource);
  } else {
    session.addToolCall(
      "Check the edit in context.",
      "read",
      { path, limit: 12 },
      editedSource.split("\n", 12).join("\n"),
    );
  }
  session.addToolCall("Now the tests again.", "bash", testRun, generateTestOutput(moduleName, 6, random, false));
  session.addToolCall("And the types.", "bash", { command: "npx tsc --noEmit" }, "(no output)");
  const text = `The ${moduleName} amounts now round by their currency's minor unit, so yen stay whole. All tests pass.`;
  session.addResponse([{ type: "text", text }]);
}

/** Returns the contents of a session file. The same options always give the same text. */
export function createSampleSession({
  moduleCount = 8,
  startTime = "2026-03-02T09:00:00.000Z",
  seed = 1,
}: SampleOptions = {}): string {
  let state = seed;
  // The MINSTD generator.
  const random: Random = (limit) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % limit;
  };
  const session = new SessionBuilder(startTime);
  for (let moduleIndex = 0; moduleIndex < moduleCount; moduleIndex++) addModuleChange(session, moduleIndex, random);
  return session.entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");
}
