import { h, say } from "../../lib/dom.js";
import { count } from "../../lib/format.js";
import { ask } from "../../ui/dialog.js";
import { toast } from "../../ui/feedback.js";
import { button, field } from "../../ui/form.js";
import { dateAndTime } from "../../ui/inputs.js";

/** @import { Context, Subject } from "../../lib/types.js" */

/** The most that the service changes at once. */
const MOST = 10_000;

/**
 * The people who are ticked, and what can be done to them all.
 * @param {Context} context
 * @param {() => import("../../lib/api.js").Query} filter What the list is narrowed to.
 */
export function selection({ api, reload }, filter) {
  /** @type {Set<string>} */
  const chosen = new Set();
  const status = h("strong", { role: "status" });
  const people = () => count(chosen.size, "person", "people");

  /** @type {(title: string, verb: string, change: () => object, fields?: HTMLElement[]) => Promise<void>} */
  async function change(title, verb, change, fields) {
    const action = () => api.send("PATCH", "subjects", { subjects: [...chosen], ...change() });
    if (!(await ask({ title, verb, fields, action }))) return;
    toast(`Changed ${people()}.`);
    await reload();
  }

  /** @type {(title: string, verb: string, key: string) => Promise<void>} */
  function regroup(title, verb, key) {
    const group = h("input", { required: true, list: "groups" });
    return change(title, verb, () => ({ [key]: [group.value] }), [field("Group", group)]);
  }

  function setLastDay() {
    const until = dateAndTime("Valid until", "", "Leave it empty for no end.");
    return change(`Set the last day of ${people()}`, "Set", () => ({ valid_until: until.read() }), [until.element]);
  }

  const actions = h(
    "div",
    { class: "row" },
    button("Disable", () => change(`Disable ${people()}?`, "Disable", () => ({ disabled: true }))),
    button("Enable", () => change(`Enable ${people()}?`, "Enable", () => ({ disabled: false }))),
    button("Add to group", () => regroup(`Add ${people()} to a group`, "Add", "add_groups")),
    button("Remove from group", () => regroup(`Remove ${people()} from a group`, "Remove", "remove_groups")),
    button("Set last day", setLastDay),
    button("Select none", clear),
  );

  function update() {
    actions.hidden = chosen.size === 0;
    say(status, chosen.size > 0 ? `${people()} selected` : "");
    for (const box of /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll(".people input"))) {
      box.checked = chosen.has(box.value);
    }
  }

  function clear() {
    chosen.clear();
    update();
  }

  async function chooseAll() {
    const narrowed = filter();
    const names = [];
    let after = null;
    do {
      /** @type {{subjects: Subject[], next: string | null}} */
      const page = await api.get("subjects", { ...narrowed, limit: 1000, after });
      names.push(...page.subjects.map(({ subject }) => subject));
      after = page.next;
      if (after && names.length >= MOST)
        throw new Error("At most 10,000 people change at once. Narrow the list first.");
    } while (after);
    for (const name of names) chosen.add(name);
    update();
  }

  update();
  return {
    element: h("div", { class: "row" }, button("Select all", chooseAll), status, actions),
    clear,

    /** @type {(name: string, label: string) => HTMLElement} */
    box(name, label) {
      const box = h("input", {
        type: "checkbox",
        value: name,
        checked: chosen.has(name),
        "aria-label": `Select ${label}`,
      });
      box.onchange = () => {
        if (box.checked) chosen.add(name);
        else chosen.delete(name);
        update();
      };
      return box;
    },
  };
}
