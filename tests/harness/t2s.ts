// The T2S tab.
import type { Wasm } from "../../extension/generated/bindings.js";
import { renderTable } from "../../extension/report/components.ts";
import { formatInteger } from "../../extension/report/format.ts";
import { type Html, html } from "../../extension/report/html.ts";
import { renderBadge, renderPreformatted } from "./controls.ts";
import type { TabContext } from "./module.ts";
import { mountPlayground } from "./playground.ts";

const MAX_LISTED_SPANS = 100;
const PROTECTION_REASONS: Record<string, string> = {
  file: "An attached file",
  fence: "A fenced block",
  "indented-code": "Indented code",
  "inline-code": "Inline code",
  code: "Source, configuration or markup",
  log: "A log or a program's output",
  diff: "A diff",
  table: "A table",
  command: "A command or its argument",
  path: "A path",
  url: "A URL",
  mention: "A mention or an address",
  name: "An identifier or name",
  quote: "Quoted text",
  cluster: "A character with a mark or selector",
  literal: "Text to write, name, show or search for",
  label: "A bracketed label",
  screen: "Pasted screen text",
  project: "A string in the project",
};
const SKIP_REASONS: Record<string, string> = {
  "nothing-traditional": "its prose has no Traditional characters",
  simplified: "it is already Simplified",
  japanese: "it is Japanese",
  korean: "it is Korean",
  "both-scripts": "it compares the two scripts",
  "chinese-requested": "it requests Chinese text or a translation",
  "too-long": "it is too long",
};

function describeProtection(reason: string | null): string | null {
  return reason && (PROTECTION_REASONS[reason] ?? reason);
}

function renderConversion(wasm: Wasm, prompt: string, projectText: string): Html {
  const { pieces: segments, skipped: skipReason } = wasm.t2sExplainInProject(prompt, projectText);
  const convertedText = segments.map(({ converted, protected: reason }) =>
    reason ? html`<mark title="${describeProtection(reason)}">${converted}</mark>` : converted,
  );
  const protectedSpans = segments.filter((segment) => segment.protected);
  const unlistedCount = protectedSpans.length - MAX_LISTED_SPANS;
  const spanTable = renderTable(
    [
      { title: "Protected", renderCell: ({ original }) => html`<mark class="clamped">${original}</mark>` },
      { title: "Reason", renderCell: (segment) => describeProtection(segment.protected) },
    ],
    protectedSpans.slice(0, MAX_LISTED_SPANS),
  );
  const badge = skipReason ? renderBadge("neutral", "unchanged") : renderBadge("success", "converted");
  return html`<h3>What the model receives ${badge}</h3>
    <div lang="${!skipReason && "zh-Hans"}">${renderPreformatted(convertedText, "prose")}</div>
    ${skipReason && html`<p class="hint">Not converted, because ${SKIP_REASONS[skipReason] ?? skipReason}.</p>`}
    ${protectedSpans.length > 0 && spanTable}
    ${unlistedCount > 0 && html`<p class="hint">And ${formatInteger(unlistedCount)} more.</p>`}`;
}

export function mountT2sTab(context: TabContext): void {
  mountPlayground(context, {
    title: "Traditional to Simplified",
    description: "Prose is converted. Code, paths and strings that occur in the project keep their exact characters.",
    fields: [
      { label: "Prompt", rowCount: 9 },
      { label: "Project text (optional; Pi reads your files)", rowCount: 3 },
    ],
    examples: {
      "Code and paths": [
        "請幫我檢查 src/報表/匯出.ts 裡的 `計算總額()`，按鈕顯示「儲存變更」時會當機。\n\n" +
          '```ts\nconst 標題 = "發票總覽";\n```\n\n說明在 https://example.com/文件/匯出 這裡。',
      ],
      "A project string": ["把匯出報表拿掉。其他東西不要動", "<button>匯出報表</button>"],
      "A pasted log": ["這是什麼問題\n2026-03-01 10:22:01 ERROR 資料庫連線失敗"],
      Japanese: ["この関数の動作を確認して、結果を報告してください。"],
    },
    renderOutput: renderConversion,
  });
}
