import { path } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { count, number } from "../../lib/format.js";
import { ask } from "../../ui/dialog.js";
import { badge } from "../../ui/feedback.js";
import { button } from "../../ui/form.js";
import { card, table } from "../../ui/layout.js";

/** @import { Context, Model } from "../../lib/types.js" */

/** @param {Context} context */
export async function library({ api, collection, reload }) {
  /** @type {{models: Model[]}} */
  const { models } = await api.get("models");
  const url = path`collections/${collection}`;

  /** @param {Parameters<typeof ask>[0]} question */
  const asking = (question) => button(question.verb, async () => (await ask(question)) && reload());

  /** @param {Model} model */
  const actions = ({ id, used_by, built_in, trained_on, erased_subjects }) =>
    h(
      "div",
      { class: "row" },
      erased_subjects > 0 &&
        trained_on === collection &&
        asking({
          title: "Forget erased people?",
          text: "Models that learned from them are deleted. If one is in use, a new one is trained first.",
          verb: "Purge",
          action: () => api.send("POST", `${url}/purge`),
        }),
      used_by.includes(collection)
        ? badge("good", "In use")
        : asking({
            title: "Use this model?",
            text: "Every sample is derived again from its crop, and then the model takes over at once.",
            verb: "Use",
            action: () => api.send("PUT", url, { model: id }),
          }),
      used_by.length === 0 &&
        !built_in &&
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
      model.built_in ? "Built in " : model.trained_on ? `Trained on ${model.trained_on} ` : "Uploaded ",
      model.erased_subjects > 0 &&
        badge("warn", `Remembers ${count(model.erased_subjects, "erased person", "erased people")}`),
    ],
    actions(model),
  ]);
  return card("All models", "", table(["Model", "Recipe", "Components", "Source", ""], rows));
}
