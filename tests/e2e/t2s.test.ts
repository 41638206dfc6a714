import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { loadModule, ROOT } from "../support/paths.ts";
import { getMessageText, runInTerminal, runJson, runPrint, runRpc } from "../support/pi.ts";
import { createTempDirectory, writeFiles } from "../support/sandbox.ts";
import { installOpenCc } from "../support/tools/opencc.ts";

const MAX_ATTEMPT_COUNT = 20;

const getUserTexts = (request): string[] =>
  request.messages.filter((message) => message.role === "user").map(getMessageText);
const getT2sNotices = (run) => run.notices.filter((notice) => notice.summary.startsWith("t2s:"));

/** Numbers each reply, so that a test can wait for a specific one. */
function createNumberedScript(): () => string {
  let replyCount = 0;
  return () => `Reply ${++replyCount}.`;
}

/** Submits `prompt` and returns the text that the model receives. */
async function submitPrompt(pi, prompt: string): Promise<string | undefined> {
  const replyPattern = new RegExp(`Reply ${pi.requests.length + 1}\\.`);
  pi.paste(prompt);
  await pi.submit("", replyPattern);
  return getUserTexts(pi.requests.at(-1)).at(-1);
}

/** Like `submitPrompt`, but retries while the prompt is unmodified, because indexing may time out under load. */
async function submitUntilConverted(pi, prompt: string): Promise<string | undefined> {
  for (let attempt = 0; attempt < MAX_ATTEMPT_COUNT; attempt++) {
    const received = await submitPrompt(pi, prompt);
    if (received !== prompt) return received;
  }
  assert.fail(`the prompt was not converted in ${MAX_ATTEMPT_COUNT} attempts:\n${pi.captureScreen()}`);
}

function runGit(cwd: string, ...args: string[]): void {
  const env = { PATH: process.env.PATH, HOME: cwd };
  execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
    cwd,
    env,
    stdio: "pipe",
  });
}

test("converts a prompt typed in the terminal, and records the original in a notice", async () => {
  const original = "請把 docs/說明.md 裡的「設定」改掉";
  const converted = "请把 docs/說明.md 里的「設定」改掉";
  const run = await runInTerminal({ script: createNumberedScript() }, async (pi) => {
    assert.equal(await submitUntilConverted(pi, original), converted);
    assert.match(pi.captureScreen(), /t2s: 2 characters converted to Simplified/);
    pi.sendKeys("C-o");
    await pi.waitFor(new RegExp(`original: ${original}`));
    assert.equal(
      await submitUntilConverted(pi, '為什麼失敗\nconst 標題 = "訂單";\n```\n// 註解\n```\n請說明'),
      '为什么失败\nconst 標題 = "訂單";\n```\n// 註解\n```\n请说明',
    );
    assert.equal(await submitPrompt(pi, "設計を確認してください"), "設計を確認してください");
    await pi.submit("/optimizer t2s off", /set to off/);
    assert.equal(await submitPrompt(pi, "請再說一次"), "請再說一次");
  });
  const conversions = getT2sNotices(run).filter((notice) => notice.details);
  assert.equal(conversions.length, 2);
  assert.deepEqual(conversions[0].details, {
    original,
    converted,
    kept: ["docs/說明.md (path)", "「設定」 (quotation)"],
  });
  assert.ok(!JSON.stringify(run.requests).includes("converted to Simplified"));
});

test("keeps the strings of files, paths and git refs, and follows changes", async () => {
  const dir = createTempDirectory();
  const cwd = join(dir, "work");
  writeFiles(cwd, {
    ".gitignore": "dist/\n",
    "src/Toolbar.tsx": "<button>匯出報表</button>",
    "messages.properties": "title=\\u8a02\\u55ae\\u7e3d\\u89bd",
    "會議記錄/a.md": "notes",
    "dist/bundle.js": "'舊版畫面'",
    "scratch.txt": "'暫時資料'",
  });
  symlinkSync(".", join(cwd, "loop"));
  runGit(cwd, "init", "--initial-branch=main");
  runGit(cwd, "commit", "--allow-empty", "--message=Initial commit");
  runGit(cwd, "branch", "會員登入");
  runGit(cwd, "pack-refs", "--all");
  writeFiles(cwd, { ".git/info/exclude": "scratch.txt\n" });

  const prompt = "檢查匯出報表，檢查訂單總覽，檢查會議記錄，檢查會員登入，檢查舊版畫面，檢查暫時資料";
  await runInTerminal({ dir, script: createNumberedScript() }, async (pi) => {
    assert.equal(
      await submitUntilConverted(pi, prompt),
      "检查匯出報表，检查訂單總覽，检查會議記錄，检查會員登入，检查旧版画面，检查暂时资料",
    );
    assert.match(pi.captureScreen(), /kept 匯出報表 \(found in the project\)/);
    writeFiles(cwd, { "src/Toolbar.tsx": "<button>舊版畫面</button>" });
    assert.equal(await submitUntilConverted(pi, "檢查匯出報表，檢查舊版畫面"), "检查汇出报表，检查舊版畫面");
  });
});

test("outside git, honors ignore files and keeps the strings of tool results", async () => {
  const files = { "work/.gitignore": "*.log\n", "work/app.log": "庫存盤點\n", "work/menu.js": "'優惠券'" };
  const prompt = "檢查庫存盤點，檢查優惠券";
  await runInTerminal({ files, script: createNumberedScript() }, async (pi) => {
    assert.equal(await submitUntilConverted(pi, prompt), "检查库存盘点，检查優惠券");
    await pi.submit("!cat app.log && echo exit=$?", /exit=0/);
    await pi.waitFor(() => !pi.captureScreen().includes("Running"));
    assert.equal(await submitUntilConverted(pi, prompt), "检查庫存盤點，检查優惠券");
  });
});

test("converts a template's arguments but not its name or body", async () => {
  const files = { "agent/prompts/審查.md": "請審查這個變更：$@" };
  await runInTerminal({ files, script: createNumberedScript() }, async (pi) => {
    await submitUntilConverted(pi, "請繼續");
    assert.equal(await submitPrompt(pi, "/審查 錯誤處理"), "請審查這個變更：错误处理");
  });
});

test("converts a message that is typed while the model is responding", async () => {
  const nextReply = createNumberedScript();
  const getReply = (request) => ({ text: nextReply(), delayMs: getUserTexts(request).at(-1) === "wait" ? 2000 : 0 });
  await runInTerminal({ script: getReply }, async (pi) => {
    await submitUntilConverted(pi, "請繼續");
    const requestCount = pi.requests.length;
    await pi.submit("wait");
    await pi.waitFor(() => pi.requests.length > requestCount);
    assert.equal(await submitPrompt(pi, "還有測試"), "还有测试");
  });
});

test("does not convert the contents of an @file, in the terminal or in print mode", async () => {
  const options = { files: { "work/notes.txt": "這是檔案的內容，請勿改動。\n" }, script: ["Done."] };
  const terminalRun = await runInTerminal({ ...options, args: ["@notes.txt", "請總結"] }, (pi) => pi.waitFor(/Done\./));
  for (const run of [terminalRun, await runPrint(options, "@notes.txt", "請總結")])
    assert.match(getUserTexts(run.requests[0]).join(), /這是檔案的內容，請勿改動。/);
});

test("does not convert prompts from RPC, print mode, JSON mode or other extensions", async () => {
  const prompt = "請檢查這個專案";
  const sender = `export default (pi) => pi.registerCommand("say", { handler: async () => pi.sendUserMessage("${prompt}") });`;
  const runs = [
    await runRpc({}, (pi) => pi.prompt(prompt)),
    await runPrint({}, prompt),
    await runJson({}, prompt),
    await runInTerminal({ files: { "say.ts": sender }, extensions: ["say.ts"], script: ["Done."] }, (pi) =>
      pi.submit("/say", /Done\./),
    ),
  ];
  for (const run of runs) {
    assert.deepEqual(getUserTexts(run.requests[0]), [prompt]);
    assert.deepEqual(getT2sNotices(run), []);
  }
});

test("the JavaScript exports return the expected results", async () => {
  const { t2sConvert, t2sConvertBare, t2sExplain, t2sExplainInProject } = await loadModule();
  const lines = readFileSync(join(ROOT, "tests", "fixtures", "data", "t2s-cases.jsonl"), "utf8").trimEnd();
  for (const { input, expected, why } of lines.split("\n").map((line) => JSON.parse(line)))
    assert.equal(t2sConvert(input) ?? input, expected, why);
  assert.equal(t2sConvertBare("`說明`"), "`说明`");
  assert.deepEqual(t2sExplain("請看`說明`"), {
    pieces: [
      { original: "請看", converted: "请看", protected: null },
      { original: "`說明`", converted: "`說明`", protected: "inline-code" },
    ],
    skipped: null,
  });
  assert.equal(t2sExplain("設計を確認").skipped, "japanese");
  assert.deepEqual(t2sExplainInProject("請看說明", "<a>說明</a>").pieces, [
    { original: "請看", converted: "请看", protected: null },
    { original: "說明", converted: "說明", protected: "project" },
  ]);
});

test("the committed tables match the generator's output", async () => {
  await installOpenCc();
  assert.doesNotThrow(() => execFileSync(process.execPath, [join(ROOT, "scripts", "t2s-tables.ts"), "--check"]));
});
