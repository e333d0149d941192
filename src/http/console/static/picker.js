import { client, path } from "./lib/api.js";
import { h } from "./lib/dom.js";
import { go } from "./lib/router.js";
import { ask } from "./ui/dialog.js";
import { button, field } from "./ui/form.js";
import { icon } from "./ui/icons.js";

/** @import { Collection, Context, Identity } from "./lib/types.js" */

/** @returns {Promise<string[]>} */
async function names() {
  const { collections } = await client().get("collections");
  return collections.map((/** @type {Collection} */ { name }) => name).sort();
}

async function create() {
  const input = h("input", { required: true, maxlength: 64, autocapitalize: "none" });
  const isMade = await ask({
    title: "New collection",
    text: "A collection has its own people, model and thresholds.",
    fields: [field("Name", input, "Letters, digits, dots, dashes and underscores.")],
    verb: "Create",
    async action() {
      if ((await names()).includes(input.value)) throw new Error("A collection with this name exists.");
      await client().send("PUT", path`collections/${input.value}`, {});
    },
  });
  if (isMade) go("people", { collection: input.value });
}

/** @param {Identity} identity */
export function collectionPicker(identity) {
  const canChoose = identity.role === "admin" && !identity.collection;
  const select = h("select", { "aria-label": "Collection", disabled: !canChoose });
  const add = button(icon("plus"), create, {
    class: "square",
    "aria-label": "New collection",
    title: "New collection",
  });
  return {
    element: h("div", { class: "picker" }, select, canChoose && add),

    /**
     * @param {Context} context
     * @param {string} page
     */
    async update({ collection, signal }, page) {
      select.onchange = () => go(page, { collection: select.value });
      // The page makes its own requests, and reports the failure.
      const known = canChoose ? await names().catch(() => []) : [];
      if (signal.aborted) return;
      const options = [...new Set([...known, collection])];
      select.replaceChildren(...options.map((name) => new Option(name, name, false, name === collection)));
    },
  };
}
