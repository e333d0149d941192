import { path } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { advice, count, number } from "../../lib/format.js";
import { ask } from "../../ui/dialog.js";
import { badge } from "../../ui/feedback.js";
import { button } from "../../ui/form.js";
import { card, table } from "../../ui/layout.js";

/** @import { Collection, Context, Model } from "../../lib/types.js" */

/** @param {Model} model */
const origin = ({ source, trained_on }) =>
  ({
    built_in: "Built in",
    earlier_built_in: "Built into an earlier release",
    sface: "SFace",
    trained: trained_on ? `Trained on ${trained_on}` : "Trained on another collection",
    uploaded: "Uploaded",
  })[source];

/** @type {(context: Context, settings: Collection) => Promise<HTMLElement>} */
export async function library({ api, collection, reload }, settings) {
  /** @type {{models: Model[]}} */
  const { models } = await api.get("models");
  const url = path`collections/${collection}`;

  /** @param {Parameters<typeof ask>[0]} question */
  const asking = (question) => button(question.verb, async () => (await ask(question)) && reload());

  /** @param {string} id */
  async function use(id) {
    /** @type {Model} */
    const { warning } = await api.get(path`models/${id}`);
    const isDone = await ask({
      title: warning ? "Use a model that recognises nobody?" : "Use this model?",
      text: warning
        ? advice(warning)
        : "Every sample is derived again from its crop, and then the model takes over at once.",
      verb: "Use",
      isDangerous: Boolean(warning),
      action: () => api.ifUnchanged("PUT", settings, { model: id }),
    });
    if (isDone) await reload();
  }

  /** @param {Model} model */
  const actions = ({ id, used_by, source, trained_on, erased_subjects }) =>
    h(
      "div",
      { class: "row" },
      erased_subjects > 0 &&
        (trained_on === collection || used_by.includes(collection) || (!trained_on && used_by.length === 0)) &&
        asking({
          title: "Forget erased people?",
          text: "Models that learned from them are deleted. If one is in use, a new one is trained first.",
          verb: "Purge",
          action: () => api.send("POST", `${url}/purge`),
        }),
      used_by.includes(collection) ? badge("good", "In use") : button("Use", () => use(id)),
      used_by.length === 0 &&
        source !== "built_in" &&
        asking({
          title: "Delete this model?",
          verb: "Delete",
          isDangerous: true,
          action: () => api.send("DELETE", path`models/${id}`),
        }),
    );

  const rows = models.map((model) => [
    h("code", { title: model.id }, model.id.slice(0, 8)),
    model.recipe,
    number(model.components),
    [
      `${origin(model)} `,
      model.erased_subjects > 0 &&
        badge("warn", `Remembers ${count(model.erased_subjects, "erased person", "erased people")}`),
    ],
    actions(model),
  ]);
  return card("All models", "", table(["Model", "Recipe", "Components", "Source", ""], rows));
}
