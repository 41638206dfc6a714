// Connects the savings feature to Pi's model catalog, progress widget and keyboard, and renders the report.
import { readFile } from "node:fs/promises";
import type { savings } from "../../generated/protocol.ts";
import { renderReportDocument } from "../../report/document.ts";
import type { RuntimeClient } from "../../runtime/client.ts";
import type { EffectHandlers } from "../../runtime/effect-dispatcher.ts";

const PROGRESS_WIDGET_KEY = "optimizer-savings";

function waitForEscape(client: RuntimeClient, signal: AbortSignal): Promise<void> {
  const { promise, resolve } = Promise.withResolvers<void>();
  const unsubscribe = client.ctx.ui.onTerminalInput((data) => {
    if (!client.host.isEscapeKey(data)) return undefined;
    unsubscribe();
    resolve();
    return { consume: true };
  });
  signal.addEventListener("abort", unsubscribe);
  return promise;
}

export function registerSavings(client: RuntimeClient): EffectHandlers<savings.Effects> {
  let isProgressVisible = false;
  const setProgress = (text: string | null): void => {
    if (text || isProgressVisible) client.ctx.ui.setWidget(PROGRESS_WIDGET_KEY, text ? [text] : undefined);
    isProgressVisible = text !== null;
  };
  client.onStop(() => setProgress(null));

  return {
    // The headers can contain credentials.
    ReadCatalogModel: ({ provider, id }) =>
      JSON.parse(JSON.stringify({ ...client.ctx.modelRegistry.find(provider, id), headers: undefined })),
    SetReplayProgress: ({ text }) => setProgress(text),
    WaitForEscape: (_, signal) => waitForEscape(client, signal),
    async RenderReport({ report }) {
      const template = await readFile(new URL("report.html", import.meta.url), "utf8");
      return renderReportDocument(template, report);
    },
  };
}
