// The settings menu of `/optimizer` as a sequence of dialogs, for a host without terminal components.
import type { controls } from "../generated/protocol.ts";
import type { DialogOption, Dialogs } from "../hosts/adapter.ts";
import type { RuntimeClient } from "../runtime/client.ts";

const TITLE = "pi-optimizer · each choice is saved globally";

export async function runDialogMenu(
  client: RuntimeClient,
  dialogs: Dialogs,
  initialRows: controls.MenuRow[],
): Promise<void> {
  let rows = initialRows;
  let selectedIndex = 0;
  while (true) {
    selectedIndex = await dialogs.selectOption(TITLE, formatRows(rows), selectedIndex);
    const row = rows[selectedIndex];
    if (!row) return;
    const value = await readValue(dialogs, row);
    if (value === undefined || value === row.value) continue;
    rows = (await client.callHook("menu.change", { id: row.id, value })) ?? rows;
  }
}

function formatRows(rows: controls.MenuRow[]): DialogOption[] {
  const labelWidth = Math.max(...rows.map(({ label }) => label.length));
  return rows.map(({ label, displayValue, description }) => ({
    label: `${label.padEnd(labelWidth)}  ${displayValue}`,
    description,
  }));
}

/** Returns the new value of a row, or undefined if the user cancels. */
async function readValue(dialogs: Dialogs, { label, editor, value }: controls.MenuRow): Promise<string | undefined> {
  if (editor.kind === "toggle") return editor.value;
  if (editor.kind === "text") return dialogs.readLine(`${label} · empty for automatic`, value);
  const currentIndex = editor.options.findIndex((option) => option.value === value);
  return editor.options[await dialogs.selectOption(label, editor.options, currentIndex)]?.value;
}
