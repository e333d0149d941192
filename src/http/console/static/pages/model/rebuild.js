import { explain } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { banner } from "../../ui/feedback.js";
import { acceptDrops, chooser } from "../../ui/files.js";
import { slider } from "../../ui/form.js";
import { icon } from "../../ui/icons.js";
import { card } from "../../ui/layout.js";
import { figure, picture } from "../../ui/picture.js";
import { likeness } from "./likeness.js";

/** @import { Context, Model } from "../../lib/types.js" */

/** @type {(context: Context, model: Model) => HTMLElement} */
export function rebuild(context, model) {
  const most = model.drawn_components;
  const content = h("div", { class: "stack" }, icon("upload"), h("p", {}, "Drop a photo of a face here"));

  /** @param {File} file */
  async function rebuilt(file) {
    const { faces } = await context.api.send("POST", "project", file);
    if (faces.length === 0) throw new Error("No face was found in that photo.");
    const used = slider("Components used", { min: 0, max: most, value: most }, String);
    const face = likeness(context, model, "The rebuilt face", () =>
      faces[0].coefficients.slice(0, used.input.valueAsNumber),
    );
    used.input.oninput = face.redraw;
    face.redraw();
    const original = picture(Promise.resolve(file), "The chosen photo");
    return [h("div", { class: "pair" }, figure(original, "Photo"), figure(face.element, "Rebuilt")), used.element];
  }

  /** @param {import("../../ui/files.js").Picked[]} files */
  async function receive([picked]) {
    if (picked) fill(content, await rebuilt(picked.file).catch((error) => banner("bad", explain(error))));
  }

  return card(
    "Rebuild a face",
    "See what the leading components keep. The photo is not stored.",
    acceptDrops(h("div", { class: "dropzone" }, content, chooser("Choose a photo", receive)), receive),
  );
}
