// The settings menu of `/optimizer`, built on Pi's list components.
import type { Theme } from "@earendil-works/pi-coding-agent";
import type { Component, SettingItem, TUI } from "@earendil-works/pi-tui";
import type { controls } from "../generated/protocol.ts";
import type { RuntimeClient } from "../runtime/client.ts";
import type { HandlersFor } from "../runtime/effect-dispatcher.ts";
import { runDialogMenu } from "./dialog-menu.ts";
import { createPicker, createTextField, stackComponents } from "./menu-editors.ts";

export function createMenuHandlers(client: RuntimeClient): HandlersFor<"OpenMenu"> {
  return {
    OpenMenu({ rows }) {
      const dialogs = client.host.getDialogs(client.ctx);
      if (dialogs) return runDialogMenu(client, dialogs, rows);
      return client.ctx.ui.custom<null>((screen, theme, _keybindings, done) =>
        new SettingsMenu(client, screen, rows).createComponent(theme, () => done(null)),
      );
    },
  };
}

class SettingsMenu {
  readonly #client: RuntimeClient;
  readonly #screen: TUI;
  readonly #items: SettingItem[];
  #rows: controls.MenuRow[];
  /** Saves run one at a time, so that rapid key presses apply in order. */
  #lastSave = Promise.resolve();

  constructor(client: RuntimeClient, screen: TUI, rows: controls.MenuRow[]) {
    this.#client = client;
    this.#screen = screen;
    this.#rows = rows;
    this.#items = rows.map((row) => this.#createItem(row));
  }

  createComponent(theme: Theme, close: () => void): Component {
    const { agent, tui } = this.#client.host;
    const list = new tui.SettingsList(
      this.#items,
      this.#items.length,
      agent.getSettingsListTheme(),
      (id, value) => this.#enqueueSave(id, value),
      () => void this.#lastSave.then(close),
    );
    const createBorder = (): Component => new agent.DynamicBorder((line) => theme.fg("border", line));
    const title = theme.fg("accent", theme.bold("pi-optimizer")) + theme.fg("dim", " · each choice is saved globally");
    return stackComponents(
      tui,
      [createBorder(), new tui.Text(title, 1, 0), new tui.Spacer(1), list, createBorder()],
      list,
    );
  }

  #createItem(row: controls.MenuRow): SettingItem {
    const { host } = this.#client;
    const { id, label, description, displayValue: currentValue, editor } = row;
    const item: SettingItem = { id, label, description, currentValue };
    if (editor.kind === "toggle") item.values = [editor.value];
    else if (editor.kind === "select") item.submenu = (_, done) => createPicker(host, row, editor.options, done);
    else item.submenu = (_, done) => createTextField(host, row, done);
    return item;
  }

  #enqueueSave(id: string, selectedValue: string): void {
    this.#lastSave = this.#lastSave.then(async () => {
      // A toggle's value is read after the previous save, which may have changed it.
      const editor = this.#rows.find((row) => row.id === id)?.editor;
      const value = editor?.kind === "toggle" ? editor.value : selectedValue;
      this.#rows = (await this.#client.callHook("menu.change", { id, value })) ?? this.#rows;
      for (const [index, row] of this.#rows.entries()) Object.assign(this.#items[index] ?? {}, this.#createItem(row));
      this.#screen.requestRender();
    });
  }
}
