import { explain, isAbort } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { banner, clearError, report } from "./feedback.js";

/** @import { Attributes, Children } from "../lib/dom.js" */

let fields = 0;

/**
 * Ignores repeats while the task runs. `disabled` would do so too, but drops the keyboard's focus.
 * @param {HTMLElement} element
 * @param {() => unknown} task
 * @param {(error: unknown) => void} onError
 */
async function whileBusy(element, task, onError) {
  if (element.dataset.busy) return;
  element.dataset.busy = "true";
  clearError();
  try {
    await task();
  } catch (error) {
    if (!isAbort(error)) onError(error);
  } finally {
    delete element.dataset.busy;
  }
}

/**
 * What `action` throws is shown as a toast.
 * @type {(label: Children, action: () => unknown, attributes?: Attributes) => HTMLButtonElement}
 */
export function button(label, action, attributes) {
  const element = h("button", { type: "button", ...attributes }, label);
  // The second click of a double click may land on the button that has taken this one's place.
  element.onclick = ({ detail }) => detail <= 1 && whileBusy(element, action, report);
  return element;
}

/** @type {(label: string, kind?: string) => HTMLButtonElement} */
export function submit(label, kind = "primary") {
  const onclick = (/** @type {MouseEvent} */ event) => event.detail > 1 && event.preventDefault();
  return h("button", { type: "submit", class: kind, onclick }, label);
}

/**
 * What `action` throws is shown above the buttons.
 * @type {(action: () => unknown, fields: Children, ...buttons: Children[]) => HTMLFormElement}
 */
export function form(action, fields, ...buttons) {
  const problem = h("div");
  const element = h("form", { class: "stack" }, fields, problem, h("div", { class: "row" }, ...buttons));
  element.oninput = () => fill(problem);
  element.onsubmit = (event) => {
    event.preventDefault();
    fill(problem);
    whileBusy(element, action, (error) => fill(problem, banner("bad", explain(error))));
  };
  return element;
}

/** @type {(label: string, control: HTMLElement, hint?: string) => HTMLElement} */
export function field(label, control, hint) {
  control.id = `field-${++fields}`;
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  return h(
    "div",
    { class: "field" },
    h("label", { for: control.id }, label),
    control,
    hint && h("small", { id: `${control.id}-hint` }, hint),
  );
}

/**
 * @param {Record<string, string> | [string, string][]} labels By value. Pairs keep their order even if values are numbers.
 * @param {string | null} [chosen]
 */
export function choice(labels, chosen) {
  const pairs = Array.isArray(labels) ? labels : Object.entries(labels);
  return h("select", {}, ...pairs.map(([value, label]) => new Option(label, value, false, value === chosen)));
}

/**
 * A labelled range with its value beside it.
 * @param {string} label
 * @param {Attributes} attributes
 * @param {(value: number) => string} format
 */
export function slider(label, attributes, format) {
  const input = h("input", { type: "range", ...attributes, "aria-label": label });
  const shown = h("span", { class: "value" });
  const update = () => {
    shown.textContent = input.ariaValueText = format(input.valueAsNumber);
  };
  input.addEventListener("input", update);
  update();
  return { input, update, element: h("div", { class: "slider" }, h("span", {}, label), input, shown) };
}

/** @type {(label: string, isChecked: boolean) => {input: HTMLInputElement, element: HTMLElement}} */
export function checkbox(label, isChecked) {
  const input = h("input", { type: "checkbox", checked: isChecked });
  return { input, element: h("label", { class: "checkbox" }, input, label) };
}

/** @type {(id: string, words: string[]) => HTMLElement} */
export const suggestions = (id, words) =>
  h(
    "datalist",
    { id },
    words.map((word) => new Option(word)),
  );
