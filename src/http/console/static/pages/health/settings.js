import { h } from "../../lib/dom.js";
import { count } from "../../lib/format.js";
import { go } from "../../lib/router.js";
import { ask } from "../../ui/dialog.js";
import { toast } from "../../ui/feedback.js";
import { button, field, form, submit } from "../../ui/form.js";
import { card } from "../../ui/layout.js";

/** @import { Collection, Context } from "../../lib/types.js" */

/** @type {(context: Context, collection: Collection) => HTMLElement} */
export function settings({ api, reload }, collection) {
  const rate = h("input", { type: "number", step: "any", required: true, value: collection.false_match_rate });
  const threshold = h("input", { type: "number", step: "any", value: collection.threshold });
  const frames = h("input", { type: "number", required: true, value: collection.door_frames });

  async function save() {
    await api.ifUnchanged("PUT", collection, {
      false_match_rate: rate.valueAsNumber,
      threshold: threshold.value ? threshold.valueAsNumber : null,
      door_frames: frames.valueAsNumber,
    });
    toast("Saved.");
    await reload();
  }

  async function erase() {
    const name = h("input", { required: true, autocomplete: "off", autocapitalize: "none" });
    const isErased = await ask({
      title: `Erase ${collection.name}?`,
      text: `This erases ${count(collection.subjects, "person", "people")}, and the collection's keys and webhooks.`,
      fields: [field("Type its name", name)],
      verb: "Erase",
      isDangerous: true,
      async action() {
        if (name.value !== collection.name) throw new Error("That is not the collection's name.");
        await api.ifUnchanged("DELETE", collection);
      },
    });
    if (isErased) go("people", { collection: undefined });
  }

  const fields = h(
    "div",
    { class: "fields" },
    field("False-match rate", rate, "Of verify. Identify may err ten times as often."),
    field("Fixed threshold", threshold, "Leave it empty to follow the rate."),
    field("Door frames", frames, "Agreeing frames before a door opens."),
  );
  return card(
    "Settings",
    "",
    form(
      save,
      fields,
      submit("Save"),
      collection.name !== "default" && button("Erase collection", erase, { class: "risky" }),
    ),
  );
}
