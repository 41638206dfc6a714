// Wraps the methods of the active editor for the lifetime of one suggestion.
// Installing a custom editor instead would lose the prompt history and conflict with other extensions' editors.
import type { Component, EditorComponent, TUI } from "@earendil-works/pi-tui";
import type { suggest } from "../../generated/protocol.ts";
import type { RuntimeClient } from "../../runtime/client.ts";

const WIDGET_KEY = "optimizer-suggestion";
/** With fewer free columns after the cursor, the suggestion is rendered below the editor. */
const MIN_INLINE_WIDTH = 4;
const INLINE_PADDING = new RegExp(` {${MIN_INLINE_WIDTH + 1},}`);
const BELOW_EDITOR_PREFIX = "↳ ";

export class EditorOverlay {
  readonly #client: RuntimeClient;
  readonly #screen: TUI;
  readonly #editor: EditorComponent;
  /** Empty once the overlay is detached. */
  readonly #methodRestorers: (() => void)[];
  #suggestion: suggest.ShowSuggestion | undefined;

  /** Returns undefined if the prompt editor does not have the focus. */
  static attachToFocusedEditor(client: RuntimeClient): EditorOverlay | undefined {
    const screen = getScreen(client);
    const component = screen && getFocusedComponent(screen);
    if (!screen || !component || !("getText" in component)) return undefined;
    // Pi sets `actionHandlers` only on the prompt editor, but a custom editor may lack the property.
    const isPromptEditor = "actionHandlers" in component || client.ctx.ui.getEditorComponent();
    return isPromptEditor ? new EditorOverlay(client, screen, component as EditorComponent) : undefined;
  }

  private constructor(client: RuntimeClient, screen: TUI, editor: EditorComponent) {
    this.#client = client;
    this.#screen = screen;
    this.#editor = editor;
    const forwardInput = editor.handleInput.bind(editor);
    const renderEditor = editor.render.bind(editor);
    this.#methodRestorers = [
      overrideMethod(editor, "handleInput", (data) => this.#handleInput(data, forwardInput)),
      overrideMethod(editor, "render", (width) => this.#insertGhostText(renderEditor(width), width)),
    ];
  }

  /** Returns whether the editor is focused and empty. */
  isEditorIdle(): boolean {
    return getFocusedComponent(this.#screen) === this.#editor && this.#editor.getText() === "";
  }

  showSuggestion(suggestion: suggest.ShowSuggestion): void {
    this.#suggestion = suggestion;
    if (suggestion.isBelowEditor) {
      const widget: Component = { render: (width) => this.#renderBelowEditor(width), invalidate() {} };
      this.#client.ctx.ui.setWidget(WIDGET_KEY, () => widget, { placement: "belowEditor" });
    }
    this.#screen.requestRender();
  }

  detach(): void {
    const hasWidget = this.#suggestion?.isBelowEditor;
    this.#suggestion = undefined;
    for (const restoreMethod of this.#methodRestorers.splice(0)) restoreMethod();
    if (hasWidget) this.#client.ctx.ui.setWidget(WIDGET_KEY, undefined);
    this.#screen.requestRender();
  }

  #handleInput(data: string, forwardInput: (data: string) => void): void {
    const acceptance = this.#reportKey(this.#editor.getText() === "" ? this.#classifyKey(data) : "text");
    if (acceptance) this.#editor.setText(acceptance.text);
    if (!acceptance || acceptance.shouldSubmit) forwardInput(data);
    if (this.#editor.getText() !== "") this.#reportKey("text");
  }

  #reportKey(key: suggest.Key): suggest.Acceptance | undefined {
    return this.#methodRestorers.length > 0 ? this.#client.callHookSync("suggest.key", key) : undefined;
  }

  #classifyKey(data: string): suggest.Key {
    const { getKeybindings, isKeyRelease, matchesKey } = this.#client.host.tui;
    if (isKeyRelease(data)) return "other";
    // The editor checks these newline sequences before its submit key, which a line feed also matches.
    if (getKeybindings().matches(data, "tui.input.newLine") || data === "\n" || data === "\x1b\r") return "text";
    if (getKeybindings().matches(data, "tui.input.submit")) return "enter";
    if (matchesKey(data, "backspace") || matchesKey(data, "delete") || matchesKey(data, "ctrl+c")) return "erase";
    return (["right", "tab", "escape"] as const).find((key) => matchesKey(data, key)) ?? "other";
  }

  /** Replaces the padding after the cursor with the suggestion. Wrapped rows repeat the cursor row's borders. */
  #insertGhostText(editorLines: readonly string[], width: number): readonly string[] {
    if (!this.#suggestion || this.#suggestion.isBelowEditor || !this.isEditorIdle()) return editorLines;
    const { CURSOR_MARKER, visibleWidth } = this.#client.host.tui;
    const cursorRow = editorLines.findIndex((line) => line.includes(CURSOR_MARKER));
    const [leftBorder = "", afterMarker = ""] = editorLines[cursorRow]?.split(CURSOR_MARKER) ?? [];
    const padding = INLINE_PADDING.exec(afterMarker);
    if (!padding) return [...editorLines, ...this.#renderBelowEditor(width)];

    const paddingWidth = padding[0].length;
    const cursor = afterMarker.slice(0, padding.index);
    const rightBorder = afterMarker.slice(padding.index + paddingWidth);
    const ghostLines = this.#wrapSuggestion(paddingWidth - 1).map((text, index) => {
      const prefix = index === 0 ? CURSOR_MARKER + cursor : " ".repeat(visibleWidth(cursor));
      return leftBorder + prefix + text + " ".repeat(paddingWidth - visibleWidth(text)) + rightBorder;
    });
    return editorLines.toSpliced(cursorRow, 1, ...ghostLines);
  }

  #renderBelowEditor(width: number): string[] {
    if (width < MIN_INLINE_WIDTH || !this.isEditorIdle()) return [];
    const arrow = this.#client.ctx.ui.theme.fg("dim", BELOW_EDITOR_PREFIX);
    const indent = " ".repeat(BELOW_EDITOR_PREFIX.length);
    return this.#wrapSuggestion(width - indent.length).map((line, index) => (index === 0 ? arrow : indent) + line);
  }

  /** Returns the suggestion and its key hint. The text is never truncated, because Enter sends all of it. */
  #wrapSuggestion(width: number): string[] {
    if (!this.#suggestion) return [];
    const { text, acceptsTab, requiresReview } = this.#suggestion;
    const { agent, tui } = this.#client.host;
    const { theme } = this.#client.ctx.ui;
    const lines = tui.wrapTextWithAnsi(text, width).map((line) => theme.fg("muted", line));

    const acceptHint = `${acceptsTab ? "→/tab" : "→"} accept`;
    const submitHint = `${agent.keyText("tui.input.submit")} ${requiresReview ? "review" : "send"}`;
    const hint = theme.fg("dim", theme.italic(`${acceptHint} · ${submitHint}`));
    const lastLineWithHint = `${lines.at(-1)}   ${hint}`;
    if (tui.visibleWidth(lastLineWithHint) <= width) return lines.with(-1, lastLineWithHint);
    return [...lines, tui.truncateToWidth(hint, width, theme.fg("dim", "…"))];
  }
}

/** Pi passes its `TUI` only to component factories, so this registers a temporary widget. */
function getScreen(client: RuntimeClient): TUI | undefined {
  let screen: TUI | undefined;
  client.ctx.ui.setWidget(WIDGET_KEY, (tui) => {
    screen = tui;
    return new client.host.tui.Container();
  });
  client.ctx.ui.setWidget(WIDGET_KEY, undefined);
  return screen;
}

function getFocusedComponent(screen: TUI): Component | null {
  return (screen as TUI & { getFocusedComponent(): Component | null }).getFocusedComponent();
}

/** Sets `target[name]` to `method`. The returned function restores the original, unless `method` was replaced since. */
function overrideMethod<T extends object, Name extends keyof T>(target: T, name: Name, method: T[Name]): () => void {
  const wasOwnProperty = Object.hasOwn(target, name);
  const original = target[name];
  target[name] = method;
  return () => {
    if (target[name] !== method) return;
    if (wasOwnProperty) target[name] = original;
    else delete target[name];
  };
}
