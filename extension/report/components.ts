// The panel and table layouts that the report and the harness share.
import { type Content, type Html, html } from "./html.ts";

export function renderPanel(title: string, description: Content, body: Content): Html {
  return html`<section class="panel" aria-label="${title}">
    <header><h2>${title}</h2><p class="hint">${description}</p></header>
    ${body}
  </section>`;
}

export interface Column<Row> {
  title: string;
  renderCell(row: Row): Content;
  /** `number` aligns the column to the right, and `optional` hides it on a narrow screen. */
  className?: string;
}

export interface TableOptions<Row> {
  className?: string;
  totalRow?: Row;
}

export function renderTable<Row>(columns: Column<Row>[], rows: Row[], options: TableOptions<Row> = {}): Html {
  const renderRow = (row: Row): Html =>
    html`<tr>${columns.map(({ className, renderCell }) => html`<td class="${className}">${renderCell(row)}</td>`)}</tr>`;
  const headers = columns.map(({ className, title }) => html`<th scope="col" class="${className}">${title}</th>`);
  // A `tfoot` would be repeated on every printed page.
  const total = options.totalRow !== undefined && html`<tbody class="total">${renderRow(options.totalRow)}</tbody>`;
  return html`<div class="scroll ${options.className}">
    <table><thead><tr>${headers}</tr></thead><tbody>${rows.map(renderRow)}</tbody>${total}</table>
  </div>`;
}
