// Renders the widget, the tool's row and the reminder.
import { stripVTControlCharacters } from "node:util";
import type { Component } from "@earendil-works/pi-tui";
import type { todo } from "../../generated/protocol.ts";
import type { RuntimeClient } from "../../runtime/client.ts";
import { joinTextBlocks } from "../../runtime/message-text.ts";

const WIDGET_KEY = "optimizer-todo";

export function renderWidget(client: RuntimeClient, lines: todo.WidgetLine[]): void {
  const { ui } = client.ctx;
  const widget = createTruncatedLines(client, () => lines.map(({ color, text }) => ` ${ui.theme.fg(color, text)}`));
  ui.setWidget(WIDGET_KEY, lines.length > 0 ? () => widget : undefined);
}

export function registerRenderers(client: RuntimeClient): void {
  client.toolRenderers.todo = {
    renderCall(input, theme) {
      const summary = client.callHookSync("todo.formatCall", (input ?? null) as todo.JsonValue) ?? "";
      const line = `${theme.fg("toolTitle", theme.bold("todo"))} ${theme.fg("muted", summary)}`;
      return createTruncatedLines(client, () => [line]);
    },
    // The widget displays the list, so a collapsed result is empty unless it is an error.
    renderResult({ content }, { expanded }, theme, { isError }) {
      const fullText = stripVTControlCharacters(joinTextBlocks(content));
      const collapsedText = isError ? extractErrorCause(fullText) : "";
      const text = expanded ? fullText : collapsedText;
      return new client.host.tui.Text(text && theme.fg(isError ? "error" : "toolOutput", text), 0, 0);
    },
  };

  // Returning undefined selects Pi's default renderer, which displays the full message.
  client.pi.registerMessageRenderer<todo.MessageDetails>("todo-reminder", ({ details }, { expanded }, theme) => {
    if (expanded || !details) return undefined;
    return createTruncatedLines(client, () => [` ${theme.fg("dim", details.summary)}`]);
  });
}

/** Returns the first line of `errorText`, joined with the second if it ends in a colon, as Pi's validation errors do. */
function extractErrorCause(errorText: string): string {
  const [firstLine = ""] = errorText.replace(/:\n\s*/, ": ").split("\n");
  return firstLine;
}

function createTruncatedLines(client: RuntimeClient, getLines: () => string[]): Component {
  return {
    render: (width) => getLines().map((line) => client.host.tui.truncateToWidth(line, width, "…")),
    invalidate() {},
  };
}
