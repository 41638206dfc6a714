// Writes the initial inputs of each target into corpus/. Most come from the test data.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/paths.ts";
import { parseJsonLines, writeFiles } from "../support/sandbox.ts";

/** Returns the field `name` of each case in the test data file at `path`. */
function readField(path: string, name: string): string[] {
  const text = readFileSync(join(ROOT, "tests", "fixtures", "data", path), "utf8");
  return parseJsonLines(text).map((testCase) => testCase[name]);
}

const call = { type: "toolCall", id: "c", name: "bash", arguments: { command: "ls" } };
const content = [{ type: "text", text: "a\nb" }];
const entries = [
  { type: "message", message: { role: "user", content: "hi" } },
  { type: "message", message: { role: "assistant", content: [call], usage: { input: 9, cost: { input: 0.1 } } } },
  { type: "message", message: { role: "toolResult", toolCallId: "c", content } },
  { type: "context_edit", targetId: "2", replacement: { content } },
  { type: "compaction", summary: "s", firstKeptEntryId: "1", firstKeptEntryIndex: 1 },
].map((entry, index) => ({
  ...entry,
  id: `${index}`,
  parentId: `${index - 1}`,
  timestamp: "2026-01-02T03:04:05.678Z",
}));
const source = Array.from({ length: 40 }, (_, index) => `let value_${index} = compute(${index}, "é");\n`).join("");

const seeds = {
  t2s: readField("t2s-cases.jsonl", "input"),
  shell: readField("rtk/commands.jsonl", "command"),
  transcript: [1, 2, 3].map((version) =>
    [{ type: "session", version, id: "s", cwd: "/" }, ...entries].map((entry) => JSON.stringify(entry)).join("\n"),
  ),
  settings: [0, 2, "\t"].map((indent) =>
    JSON.stringify({ other: [1, {}], t2s: { mode: "off" }, rtk: {}, memory: null }, null, indent),
  ),
  redact: [
    'API_KEY="a1B2c3D4e5F6g7H8" password: hunter2 --token x9Y8z7W6v5',
    "https://me:s3cret@example.com/?token=a1B2c3D4\nAuthorization: Bearer a1B2c3D4e5F6g7H8",
    `ghp_${"a1B2".repeat(9)} sk-${"a1B2".repeat(12)} {"secret": "a1B2c3"}`,
    "-----BEGIN PRIVATE KEY-----\na1B2c3D4\n-----END PRIVATE KEY-----",
  ],
  context: [
    `read a.rs\n${source}\fread a.rs\n${source}x\n\fcat a.rs\n${source}`,
    "cargo test\n\x1b[32mtest a ... ok\x1b[0m\n 10%\r 20%\r\n\v\verror: failed\nCommand exited with code 1",
    "grep -rn x .\nsrc/long/a.rs:1: x\nsrc/long/a.rs:2: x\n\v\v\fecho '[hidden #1: a]' > b\n",
  ],
};

for (const [target, inputs] of Object.entries(seeds)) {
  const files = Object.fromEntries(inputs.map((input, index) => [`seed-${index}`, input]));
  writeFiles(join(import.meta.dirname, "corpus", target), files);
}
