// The pieces that the report is made of.

import { html } from "../../pages/assets/dom.js";

export const percent = (fraction) => (fraction == null ? "–" : `${(100 * fraction).toFixed(1)}%`);

export const note = (...children) => html("p", { class: "note" }, ...children);

export const card = (title, meaning, ...children) => html("div", { class: "card" }, html("h3", {}, title), meaning && note(meaning), ...children);

export const value = (text) => (text == null ? html("span", { class: "absent" }, "not set") : html("bdi", {}, text));

/**
 * `rows` are lists of cells, or `{cells, attributes}`. The last `numbers` columns are numbers. A table
 * of the `kind` "values" may hold long words, and is laid out otherwise on a phone.
 */
export function table(headings, rows, { numbers = 0, kind = null } = {}) {
  const classOf = (column) => column >= headings.length - numbers && "number";
  const head = headings.map((heading, column) => html("th", { scope: "col", class: classOf(column) }, heading));
  const body = rows.map((row) => {
    const cells = (row.cells ?? row).map((cell, column) => html("td", { class: classOf(column), "data-heading": headings[column] }, ...[cell].flat()));
    return html("tr", row.attributes ?? {}, ...cells);
  });
  return html("table", { class: kind }, html("thead", {}, html("tr", {}, ...head)), html("tbody", {}, ...body));
}
