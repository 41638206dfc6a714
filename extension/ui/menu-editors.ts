// The submenus that edit one row of the settings menu.
import type * as Tui from "@earendil-works/pi-tui";
import type { controls } from "../generated/protocol.ts";
import type { HostAdapter } from "../hosts/adapter.ts";

const MAX_VISIBLE_OPTIONS = 10;

/** Closes a submenu, saving `value` unless it is undefined. */
type CloseSubmenu = (value?: string) => void;

/** Stacks `children` vertically, and sends keys to `focused`. */
export function stackComponents(
  tui: typeof Tui,
  children: Tui.Component[],
  focused: Pick<Tui.Component, "handleInput">,
): Tui.Component {
  const container = new tui.Container();
  for (const child of children) container.addChild(child);
  return Object.assign(container, { handleInput: (data: string) => focused.handleInput?.(data) });
}

export function createTextField(
  { agent, tui }: HostAdapter,
  row: controls.MenuRow,
  close: CloseSubmenu,
): Tui.Component {
  const input = new tui.Input();
  input.focused = true;
  input.handleInput(row.value);
  input.onSubmit = close;
  input.onEscape = () => close();
  const hint = agent.getSettingsListTheme().hint("  Enter to save · empty for automatic · Esc to go back");
  return stackComponents(tui, [new tui.Text(row.label, 2, 0), input, new tui.Text(hint, 0, 1)], input);
}

/** Creates a list of `options` that typing filters. */
export function createPicker(
  { agent, tui }: HostAdapter,
  row: controls.MenuRow,
  options: controls.MenuOption[],
  close: CloseSubmenu,
): Tui.Component {
  const filterInput = new tui.Input();
  filterInput.focused = true;
  const listContainer = new tui.Container();

  function showMatches(query: string): Tui.SelectList {
    const matches = tui.fuzzyFilter(options, query, (option) => option.label);
    const matchList = new tui.SelectList(matches, MAX_VISIBLE_OPTIONS, agent.getSelectListTheme());
    if (query === "") matchList.setSelectedIndex(matches.findIndex(({ value }) => value === row.value));
    matchList.onSelect = ({ value }) => close(value);
    matchList.onCancel = () => close();
    listContainer.clear();
    listContainer.addChild(matchList);
    return matchList;
  }

  let list = showMatches("");
  function handleInput(data: string): void {
    const previousQuery = filterInput.getValue();
    filterInput.handleInput(data);
    if (filterInput.getValue() === previousQuery) list.handleInput(data);
    else list = showMatches(filterInput.getValue());
  }

  const hint = agent.getSettingsListTheme().hint("  Type to filter · Enter to save · Esc to go back");
  const children = [new tui.Text(row.label, 2, 0), filterInput, listContainer, new tui.Text(hint, 0, 1)];
  return stackComponents(tui, children, { handleInput });
}
