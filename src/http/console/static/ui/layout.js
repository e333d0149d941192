import { h } from "../lib/dom.js";

/** @import { Children } from "../lib/dom.js" */

/** @type {(title: string, subtitle: Children, ...actions: Children[]) => HTMLElement} */
export const heading = (title, subtitle, ...actions) =>
  h(
    "div",
    { class: "heading" },
    h("div", {}, h("h1", { tabindex: -1 }, title), h("p", { class: "muted" }, subtitle)),
    h("div", { class: "row" }, ...actions),
  );

/** @type {(...content: Children[]) => HTMLElement} */
export const page = (...content) => h("div", { class: "page" }, ...content);

/** @type {(...content: Children[]) => HTMLElement} */
export const columns = (...content) => h("div", { class: "columns" }, ...content);

/** @type {(title: string, note: string, ...content: Children[]) => HTMLElement} */
export const card = (title, note, ...content) =>
  h(
    "section",
    { class: "card", "aria-label": title },
    h("div", {}, h("h2", {}, title), note && h("p", { class: "muted" }, note)),
    ...content,
  );

/** @param {Record<string, string>} figures By label. */
export const stats = (figures) =>
  h(
    "dl",
    { class: "stats" },
    Object.entries(figures).map(([label, value]) => h("div", {}, h("dt", {}, label), h("dd", {}, value))),
  );

/**
 * On a phone each row becomes a block, whose cells carry their column's name.
 * @param {string[]} names An empty one heads a column of buttons.
 * @param {Children[][]} rows
 */
export const table = (names, rows) =>
  h(
    "div",
    { class: "table" },
    h(
      "table",
      {},
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          names.map((name) => h("th", { scope: "col", "aria-label": !name && "Actions" }, name)),
        ),
      ),
      h(
        "tbody",
        {},
        rows.map((cells) =>
          h(
            "tr",
            {},
            cells.map((cell, index) => h("td", { "data-label": names[index] }, h("div", {}, cell))),
          ),
        ),
      ),
    ),
  );
