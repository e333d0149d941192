import { h } from "../../lib/dom.js";
import { ask } from "../../ui/dialog.js";
import { banner } from "../../ui/feedback.js";
import { button } from "../../ui/form.js";
import { card } from "../../ui/layout.js";

/** @import { Collection, Context } from "../../lib/types.js" */

/** @type {(context: Context, collection: Collection) => HTMLElement} */
export function offerOfSface({ api, reload }, collection) {
  const question = {
    title: "Use SFace?",
    text: "The service downloads 11 MB once, unless it has the file. Nobody enrolls again, and doors keep working.",
    verb: "Use SFace",
    action: () => api.ifUnchanged("PUT", collection, { model: "sface" }),
  };
  return banner(
    "warn",
    h("span", {}, "The built-in model often turns away members who come back on another day. SFace almost never does."),
    button("Use SFace", async () => (await ask(question)) && reload(), { class: "primary" }),
  );
}

export const aboutSface = () =>
  card(
    "SFace",
    "A pretrained network by Zhong and others (2021), from OpenCV's model zoo, under Apache-2.0.",
    h(
      "p",
      {},
      "It turns each face into 128 coefficients, and has no eigenfaces to draw. It is stored in the database, " +
        "so replicas and backups need no download. Retraining learns eigenfaces or Fisherfaces from this site.",
    ),
  );
