import { explain, isAbort } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { icon } from "./icons.js";

/** @import { Children } from "../lib/dom.js" */
/** @typedef {"good" | "warn" | "bad" | "plain"} Tone */

/** @type {(tone: Tone, text: string) => HTMLElement} */
export const badge = (tone, text) => h("span", { class: `badge ${tone}` }, text);

/** @type {(tone: Tone, ...content: Children[]) => HTMLElement} */
export const banner = (tone, ...content) =>
  h("div", { class: `banner ${tone}`, role: tone === "bad" && "alert" }, ...content);

export const loading = () => h("div", { class: "loading", role: "status", "aria-label": "Loading" });

/** @type {(symbol: import("./icons.js").IconName, title: string, ...content: Children[]) => HTMLElement} */
export const empty = (symbol, title, ...content) =>
  h("div", { class: "empty" }, icon(symbol), h("h2", {}, title), ...content);

/** @type {(message: string, wayOut: () => unknown, label?: string) => HTMLElement} */
export const failure = (message, wayOut, label = "Try again") =>
  empty(
    "warning",
    "This cannot be shown",
    h("p", { role: "alert" }, message),
    h("button", { type: "button", onclick: wayOut }, label),
  );

/**
 * Good news goes by itself. An error stays until it is dismissed or replaced.
 * @param {string} message
 * @param {Tone} [tone]
 */
export function toast(message, tone = "good") {
  const dismiss = h("button", { class: "quiet square", "aria-label": "Dismiss" }, icon("cross"));
  const element = banner(tone, h("span", {}, message), dismiss);
  dismiss.onclick = () => element.remove();
  document.getElementById("toasts")?.replaceChildren(element);
  if (tone !== "bad") setTimeout(() => element.remove(), 4000);
}

/** @param {unknown} error */
export function report(error) {
  if (!isAbort(error)) toast(explain(error), "bad");
}

/** An error is about what was last tried, so the next try or page ends it. */
export function clearError() {
  document.querySelector("#toasts .bad")?.remove();
}
