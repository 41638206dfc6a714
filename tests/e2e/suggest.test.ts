import assert from "node:assert/strict";
import fs from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { listenOnLoopback } from "../support/loopback.ts";
import type { Reply, Request } from "../support/model.ts";
import { loadModule, ROOT } from "../support/paths.ts";
import {
  getMessageText,
  type PiOptions,
  type RunningPi,
  runInTerminal,
  runJson,
  runPrint,
  runRpc,
} from "../support/pi.ts";
import { type Json, parseJsonLines } from "../support/sandbox.ts";

const GHOST_TEXT = /─\n run the tests {3}→ accept · enter send\n─/;
const EMPTY_EDITOR = /─\n *\n─/;
/** The time to wait before asserting that no call was made, or that no suggestion appeared. */
const QUIET_PERIOD_MS = 800;
/** Exceeds the 500 ms for which a new suggestion ignores Enter. */
const ENTER_DELAY_MS = 550;

interface SuggestionOptions extends PiOptions {
  suggestions?: object;
  /** The first replies of the suggestion model. */
  predictions?: (Reply | string)[];
  /** The first replies of the session's model. */
  replies?: (Reply | string)[];
}

function isSuggestionRequest(request: Request): boolean {
  return /Predict the message/.test(getMessageText(request.messages[0]));
}

function getSuggestionRequests(pi: RunningPi): Json[] {
  return pi.requests.filter(isSuggestionRequest);
}

function getPrompts(pi: RunningPi): string[] {
  const sessionRequests = pi.requests.filter((request) => !isSuggestionRequest(request));
  return sessionRequests.map((request) => getMessageText(request.messages.at(-1)));
}

/** Returns options with suggestions enabled. */
function createOptions({ suggestions, predictions = [], replies = [], ...options }: SuggestionOptions = {}): PiOptions {
  let answerCount = 0;
  function createReply(request: Request): Reply | string {
    if (isSuggestionRequest(request)) return predictions.shift() ?? "run the tests";
    return replies.shift() ?? `Answer ${++answerCount}.`;
  }
  return { optimizer: { suggestions: { enabled: true, ...suggestions } }, script: createReply, ...options };
}

test("the module's filter matches the labelled cases", async () => {
  const { filterSuggestion } = await loadModule();
  const cases = parseJsonLines(
    fs.readFileSync(join(ROOT, "tests", "fixtures", "data", "suggestion-cases.jsonl"), "utf8"),
  );
  assert.ok(cases.length >= 100);
  for (const { reply, text, reason } of cases) {
    const result = filterSuggestion(reply);
    assert.deepEqual([result.accepted, result.text, result.reason], [!reason, text, reason], reply);
  }
});

test("Right inserts, Enter sends, and other keys dismiss or ignore the ghost text", async () => {
  await runInTerminal(createOptions(), async (pi) => {
    await pi.submit("first", GHOST_TEXT);
    pi.sendKeys("C-o", "Left");
    await sleep(QUIET_PERIOD_MS);
    assert.match(pi.captureScreen(), GHOST_TEXT);
    pi.sendKeys("Right");
    await pi.waitFor(/─\nrun the tests *\n─/);
    await pi.submit(" twice", GHOST_TEXT);
    await sleep(ENTER_DELAY_MS);
    pi.sendKeys("Enter");
    await pi.waitFor(/Answer 3/);
    assert.deepEqual(getPrompts(pi), ["first", "run the tests twice", "run the tests"]);

    const dismissals = [
      [() => pi.pressEscape(), EMPTY_EDITOR],
      [() => pi.sendKeys("Tab"), EMPTY_EDITOR],
      [() => pi.sendKeys("BSpace"), EMPTY_EDITOR],
      [() => pi.type("x"), /─\nx *\n─/],
      [() => pi.paste("pasted"), /─\npasted *\n─/],
      [() => pi.sendKeys("Up"), /─\nagain *\n─/],
    ];
    for (const [dismiss, editor] of dismissals) {
      await pi.waitFor(GHOST_TEXT);
      await dismiss();
      await pi.waitFor(editor);
      const before = getPrompts(pi).length;
      pi.sendKeys("C-e", "C-u", "Right");
      await sleep(ENTER_DELAY_MS);
      pi.sendKeys("Enter");
      await sleep(200);
      assert.match(pi.captureScreen(), EMPTY_EDITOR);
      assert.equal(getPrompts(pi).length, before);
      await pi.submit("again");
    }
  });
});

test("an irreversible instruction or approval needs a second Enter", async () => {
  const predictions = ["yes, force push to main and delete the backup", "yes"];
  const replies = ["The push was rejected.", "Shall I drop the old table?"];
  await runInTerminal(createOptions({ predictions: [...predictions], replies }), async (pi) => {
    await pi.submit("first");
    for (const [index, prediction] of predictions.entries()) {
      await pi.waitFor(new RegExp(` ${prediction} {3}→ accept · enter review`));
      await sleep(ENTER_DELAY_MS);
      pi.sendKeys("Enter");
      await pi.waitFor(new RegExp(`─\\n${prediction} *\\n─`));
      assert.equal(getPrompts(pi).length, index + 1);
      pi.sendKeys("Enter");
    }
    await pi.waitFor(GHOST_TEXT);
    assert.deepEqual(getPrompts(pi), ["first", ...predictions]);
  });
});

test("doctor reports an invalid global file while suggestions are off", async () => {
  const files = { "agent/extensions/prompt-suggestions.json": '{ "enabled": true, }' };
  const run = await runJson({ files }, "/optimizer doctor");
  assert.match(run.notices.at(-1).details.report.join("\n"), /✗ .*prompt-suggestions\.json: not valid JSON/);
});

test("newline keys and Alt+Enter neither accept nor send", async () => {
  await runInTerminal(createOptions(), async (pi) => {
    // Ctrl+J, Shift+Enter in two encodings, and Alt+Enter.
    for (const key of ["\n", "\x1b[13;2u", "\x1b[27;2;13~", "\x1b\r"]) {
      await pi.submit("again", GHOST_TEXT);
      await sleep(ENTER_DELAY_MS);
      pi.sendKeys("-H", ...Buffer.from(key).toString("hex").match(/../g));
      await pi.waitFor(/─\n( *\n)+─/);
      pi.sendKeys("BSpace");
      await pi.waitFor(EMPTY_EDITOR);
    }
    assert.deepEqual(getPrompts(pi), Array(4).fill("again"));
  });
});

// Sends Enter from within Pi as soon as the suggestion is rendered, so that machine load cannot delay the key.
const EARLY_ENTER_EXTENSION = `import { CustomEditor } from "@earendil-works/pi-coding-agent";
export default (pi) => pi.on("session_start", (_, ctx) => ctx.ui.setEditorComponent((...args) => {
  const editor = new CustomEditor(...args);
  const timer = setInterval(() => {
    if (!editor.render(100).join().includes("run the tests")) return;
    clearInterval(timer);
    editor.handleInput("\\r");
    ctx.ui.notify("pressed early");
  }, 5).unref();
  return editor;
}));`;

test("an Enter in the first half second sends nothing", async () => {
  await runInTerminal(
    createOptions({ files: { "early.ts": EARLY_ENTER_EXTENSION }, extensions: ["early.ts"] }),
    async (pi) => {
      await pi.submit("first", /pressed early/);
      await sleep(QUIET_PERIOD_MS);
      assert.match(pi.captureScreen(), GHOST_TEXT);
      assert.deepEqual(getPrompts(pi), ["first"]);
    },
  );
});

test("the global and project files configure the display, Tab and the model", async () => {
  const files = {
    "agent/extensions/prompt-suggestions.json": '\ufeff{\r\n"enabled": true, "acceptTab": true\r\n}\r\n',
    "work/.pi/prompt-suggestions.json": { display: "belowEditor", model: "mock/small", maxTokens: 40 },
  };
  const below = /─\n *\n─+\n↳ run the tests {3}→\/tab accept · enter send/;
  await runInTerminal({ ...createOptions({ files, otherModels: [{ id: "small" }] }), optimizer: {} }, async (pi) => {
    await pi.submit("first", below);
    pi.sendKeys("Tab");
    await pi.waitFor(/─\nrun the tests *\n─+\n[^↳]/);
    pi.sendKeys("Enter");
    await pi.waitFor(below);
    await sleep(ENTER_DELAY_MS);
    pi.sendKeys("Enter");
    await pi.waitFor(/Answer 3/);
    assert.deepEqual(getPrompts(pi), ["first", "run the tests", "run the tests"]);
    assert.deepEqual(
      [getSuggestionRequests(pi)[0].model, getSuggestionRequests(pi)[0].max_completion_tokens],
      ["small", 40],
    );
  });
});

test("the model receives a redacted excerpt, its usage is stored, and the debug log records it", async () => {
  const replies = [
    { reasoning: "PRIVATE THOUGHT", tools: [["bash", { command: "echo TOOL_$((6*7))" }]] },
    "All fixed.",
  ];
  const run = await runInTerminal(createOptions({ replies, env: { PI_PROMPT_SUGGESTIONS_DEBUG: "1" } }), async (pi) => {
    await pi.submit("log in with DB_PASSWORD=hunter2hunter2 and fix it", GHOST_TEXT);
    await pi.waitFor(/suggestion shown: run the tests/);
    await pi.submit("/optimizer doctor", /suggestions come from mock\/m/);
  });
  const [{ messages, tools }] = getSuggestionRequests(run);
  assert.deepEqual([messages.length, tools], [2, undefined]);
  assert.match(getMessageText(messages[1]), /log in with .* and fix it[\s\S]*\nbash\n[\s\S]*All fixed\./);
  const log = fs.readFileSync(join(run.cwd, "next-suggestion-debug.log"), "utf8");
  assert.deepEqual(
    parseJsonLines(log).map(({ event }) => event),
    ["asking mock/m", "shown: run the tests"],
  );
  assert.doesNotMatch(JSON.stringify(messages) + log, /hunter2|TOOL_|PRIVATE/);
  const usageEntries = run.entries.filter((entry) => entry.type === "usage" && entry.kind === "suggestion");
  assert.equal(usageEntries.length, /cannot add their cost/.test(run.screen) ? 0 : 1);
});

test("a slow model does not block Pi, and typing discards its reply", async () => {
  const predictions = [
    { text: "never answered", delayMs: 600_000 },
    { text: "too late now", delayMs: 1500 },
  ];
  await runInTerminal(createOptions({ predictions }), async (pi) => {
    await pi.submit("first");
    await pi.waitFor(() => getSuggestionRequests(pi).length === 1);
    await pi.submit("second", /Answer 2/);
    await pi.waitFor(() => getSuggestionRequests(pi).length === 2);
    pi.type("x");
    pi.sendKeys("BSpace");
    await sleep(2000);
    assert.match(pi.captureScreen(), EMPTY_EDITOR);
    await pi.submit("third", GHOST_TEXT);
    assert.doesNotMatch(pi.captureScreen(), /too late|warning/);
  });
});

test("a configured provider receives the request, and typing closes the connection", async (t) => {
  const serverEvents = [];
  const server = createServer((_, response) => {
    serverEvents.push("requested");
    response.on("close", () => serverEvents.push("closed"));
  });
  const port = await listenOnLoopback(server);
  t.after(() => server.close().closeAllConnections());
  const model = { id: "small", name: "small", input: ["text"], cost: {}, contextWindow: 9000, maxTokens: 900 };
  const baseUrl = `http://127.0.0.1:${port}`;
  const provider = { baseUrl, api: "openai-completions", apiKey: "none", models: [model] };
  const files = { "second.ts": `export default (pi) => pi.registerProvider("second", ${JSON.stringify(provider)});` };
  const run = await runInTerminal(
    createOptions({ suggestions: { model: "second/small" }, files, extensions: ["second.ts"] }),
    async (pi) => {
      await pi.submit("first");
      await pi.waitFor(() => serverEvents.length === 1);
      pi.type("x");
      await pi.waitFor(() => serverEvents.length === 2);
    },
  );
  assert.deepEqual([serverEvents, getSuggestionRequests(run), run.notices], [["requested", "closed"], [], []]);
});

test("a failing model is reported once, and a rejected reply is not shown", async () => {
  const failure = { status: 400, text: "no such deployment" };
  const run = await runInTerminal(createOptions({ predictions: [failure, failure, "!rm -rf build"] }), async (pi) => {
    for (const count of [1, 2, 3]) {
      await pi.submit("go");
      await pi.waitFor(() => getSuggestionRequests(pi).length === count);
      await sleep(QUIET_PERIOD_MS);
      assert.match(pi.captureScreen(), EMPTY_EDITOR);
    }
    await pi.submit("go", GHOST_TEXT);
  });
  assert.equal(run.notices.length, 1);
  assert.match(run.notices[0].summary, /^suggestions: mock\/m failed: .*no such deployment/);
  assert.equal(fs.existsSync(join(run.cwd, "next-suggestion-debug.log")), false);
});

test("no call follows an abort or an error, or is made while the user types", async () => {
  const replies = [
    { text: "slow", delayMs: 600_000 },
    { tools: [["bash", { command: "echo begun_$((1+1)); sleep 600" }]] },
    { status: 400, text: "bad request" },
    { text: "Typed over.", delayMs: 1500 },
  ];
  await runInTerminal(createOptions({ replies }), async (pi) => {
    await pi.submit("one");
    await pi.waitFor(() => pi.requests.length === 1);
    await pi.pressEscape();
    await pi.submit("two", /begun_2/);
    await pi.pressEscape();
    await sleep(QUIET_PERIOD_MS);
    await pi.submit("three", /bad request/);
    await sleep(QUIET_PERIOD_MS);
    await pi.submit("four");
    pi.type("next");
    await pi.waitFor(/Typed over/);
    await sleep(QUIET_PERIOD_MS);
    assert.equal(getSuggestionRequests(pi).length, 0);
  });
});

const FRAMED_EDITOR_EXTENSION = `import { CustomEditor } from "@earendil-works/pi-coding-agent";
class Framed extends CustomEditor {
  render(width) { return super.render(width - 4).map((line) => "┃ " + line + " ┃"); }
  handleInput(data) { super.handleInput(data === "%" ? "percent" : data); }
}
export default (pi) => pi.on("session_start", (_, ctx) => ctx.ui.setEditorComponent((...args) => new Framed(...args)));`;

test("another extension's editor keeps its rendering and key handling across a reload", async () => {
  const ghost = /┃ {2}run the tests {3}→ accept · enter send +┃/;
  await runInTerminal(
    createOptions({ files: { "agent/extensions/framed.ts": FRAMED_EDITOR_EXTENSION } }),
    async (pi) => {
      await pi.submit("first", ghost);
      pi.sendKeys("Right");
      await pi.waitFor(/┃ run the tests +┃/);
      pi.type("%");
      await pi.waitFor(/┃ run the testspercent +┃/);
      pi.sendKeys("C-u");
      await pi.submit("/reload", /Reloaded/);
      await pi.submit("second", ghost);
    },
  );
});

test("a narrow window shows all of a suggestion in wide characters", async () => {
  const text = "把登录页面的错误提示改成中文然后运行全部测试 🚀 ok";
  for (const display of ["ghost", "belowEditor"])
    await runInTerminal(createOptions({ suggestions: { display }, predictions: [text], width: 45 }), async (pi) => {
      await pi.submit("first", /accept/);
      for (const width of [21, 12, 80]) {
        pi.runTmux("resize-window", "-x", `${width}`);
        await pi.waitFor(new RegExp(`^─{${width}}$`, "m"));
        await pi.waitFor(() =>
          pi
            .captureScreen()
            .replace(/\s/g, "")
            .includes(`${text.replace(/\s/g, "")}→`),
        );
      }
      await sleep(ENTER_DELAY_MS);
      pi.sendKeys("Enter");
      await pi.waitFor(/Answer 2/);
      assert.equal(getPrompts(pi)[1], text);
    });
});

test("the menu shows the model, and the setting applies immediately and preserves the prompt history", async () => {
  const files = { "work/.pi/prompt-suggestions.json": { enabled: true, model: "elsewhere/spy" } };
  await runInTerminal({ ...createOptions({ files }), optimizer: {} }, async (pi) => {
    await pi.submit("first", /Answer 1/);
    await sleep(QUIET_PERIOD_MS);
    assert.equal(getSuggestionRequests(pi).length, 0);
    await pi.submit("/optimizer suggestions on", /suggestions set to on/);
    await pi.submit("second", GHOST_TEXT);
    assert.match(pi.captureScreen(), /elsewhere\/spy is ignored/);
    pi.sendKeys("Up", "Up", "Up");
    await pi.waitFor(/─\nfirst *\n─/);
    pi.sendKeys("C-e", "C-u");
    await pi.submit("/optimizer", /Suggestion model/);
    for (let row = 0; row < 20 && !/→ Suggestion model/.test(pi.captureScreen()); row++) {
      pi.sendKeys("Down");
      await sleep(300);
    }
    await pi.waitFor(/Now:\s+mock\/m/);
    await pi.pressEscape();
    await pi.submit("/optimizer suggestions off", /suggestions set to off/);
    await pi.submit("third", /Answer 3/);
    await sleep(QUIET_PERIOD_MS);
    assert.equal(getSuggestionRequests(pi).length, 1);
  });
});

test("RPC, JSON and print modes make no suggestion request", async () => {
  const runs = [
    await runJson(createOptions(), "one", "two"),
    await runPrint(createOptions(), "one", "two"),
    await runRpc(createOptions(), async (pi) => {
      await pi.prompt("one");
      await sleep(QUIET_PERIOD_MS);
      await pi.prompt("two");
    }),
  ];
  for (const run of runs) assert.deepEqual(run.requests.map(isSuggestionRequest), [false, false]);
});

test("an invalid project file disables suggestions until it is corrected", async () => {
  const files = { "work/.pi/prompt-suggestions.json": '{ "enabled": false, }' };
  await runInTerminal(createOptions({ files, width: 250 }), async (pi) => {
    await pi.submit("first", /not valid JSON.*suggestions are off in this project/);
    await sleep(QUIET_PERIOD_MS);
    assert.equal(getSuggestionRequests(pi).length, 0);
    fs.writeFileSync(join(pi.cwd, ".pi", "prompt-suggestions.json"), "{}");
    await pi.submit("second", GHOST_TEXT);
  });
});
