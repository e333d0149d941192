import { path } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { advice, capital, number } from "../../lib/format.js";
import { banner } from "../../ui/feedback.js";
import { card, columns, heading, page, stats } from "../../ui/layout.js";
import { figure, picture } from "../../ui/picture.js";
import { library } from "./library.js";
import { rebuild } from "./rebuild.js";
import { aboutSface, offerOfSface } from "./sface.js";
import { training } from "./training.js";
import { walk } from "./walk.js";

/** @import { Collection, Context, Model } from "../../lib/types.js" */

const EIGENFACES = 14;

/** @param {Context} context */
export async function model(context) {
  const { api } = context;
  /** @type {Collection} */
  const collection = await api.get(path`collections/${context.collection}`);
  /** @type {[Model, HTMLElement, HTMLElement]} */
  const [model, trainer, models] = await Promise.all([
    api.get(path`models/${collection.model}`),
    training(context, collection),
    library(context, collection),
  ]);
  const isBuiltIn = model.source === "built_in" || model.source === "earlier_built_in";
  return page(
    heading("Model", isBuiltIn ? "What the built-in model has learned." : "What this model has learned."),
    collection.warning && banner("warn", advice(collection.warning)),
    isBuiltIn && offerOfSface(context, collection),
    model.drawn_components > 0 ? learned(context, model) : aboutSface(),
    trainer,
    models,
  );
}

/** @type {(context: Context, model: Model) => HTMLElement[]} */
function learned(context, model) {
  const { api } = context;
  const url = path`models/${model.id}`;
  const eigenfaces = model.deviations
    .slice(0, EIGENFACES)
    .map((_, index) =>
      figure(picture(api.file(`${url}/components/${index + 1}`), `Eigenface ${index + 1}`), String(index + 1)),
    );
  const mean = figure(picture(api.file(`${url}/face`, { body: {} }), "The mean face"), "Mean");
  return [
    stats({
      Recipe: capital(model.recipe),
      Components: number(model.components),
      "People learned from": number(model.people),
      "Pictures learned from": number(model.pictures),
    }),
    columns(
      card(
        "Eigenfaces",
        "A face is the mean plus a mix of these. Mid-grey is no change.",
        h("div", { class: "eigenfaces" }, mean, eigenfaces),
      ),
      card(
        "What each component carries",
        "The leading ones hold the largest differences between faces.",
        picture(api.file(`${url}/spectrum`), "Each component's share of the variance", "plot"),
      ),
    ),
    columns(walk(context, model), rebuild(context, model)),
  ];
}
