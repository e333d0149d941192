import { path } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { coalesced } from "../../lib/timing.js";
import { report } from "../../ui/feedback.js";
import { show } from "../../ui/picture.js";

/** @import { Context, Model } from "../../lib/types.js" */

/**
 * The face that goes with some coefficients. However fast they change, one request is under way.
 * @param {Context} context
 * @param {Model} model
 * @param {string} alt
 * @param {() => number[]} coefficients
 */
export function likeness({ api }, model, alt, coefficients) {
  const element = h("span", { class: "picture face" });
  const redraw = coalesced(async () => {
    const image = h("img", { alt });
    await show(image, await api.file(path`models/${model.id}/face`, { body: { coefficients: coefficients() } }));
    element.replaceChildren(image);
  });
  return { element, redraw: () => redraw().catch(report) };
}
