import { h } from "../../lib/dom.js";
import { button, slider } from "../../ui/form.js";
import { card } from "../../ui/layout.js";
import { likeness } from "./likeness.js";

/** @import { Context, Model } from "../../lib/types.js" */

const SLIDERS = 8;
/** In standard deviations. */
const RANGE = { min: -4, max: 4, step: 0.1, value: 0 };

const signed = (/** @type {number} */ value) => `${value > 0 ? "+" : ""}${value.toFixed(1)} σ`;

/** @type {(context: Context, model: Model) => HTMLElement} */
export function walk(context, model) {
  const sliders = model.deviations.slice(0, SLIDERS).map((_, index) => slider(`Component ${index + 1}`, RANGE, signed));
  const face = likeness(context, model, "The face at these coefficients", () =>
    sliders.map(({ input }, index) => input.valueAsNumber * model.deviations[index]),
  );

  /** @param {() => number} position */
  function moveAll(position) {
    for (const { input, update } of sliders) {
      input.valueAsNumber = position();
      update();
    }
    face.redraw();
  }

  face.redraw();
  return card(
    "Walk the components",
    "Move away from the mean face, in standard deviations.",
    h(
      "div",
      { class: "walk" },
      face.element,
      h(
        "div",
        { oninput: face.redraw },
        sliders.map(({ element }) => element),
      ),
    ),
    h(
      "div",
      { class: "row" },
      button("Shuffle", () => moveAll(() => 3 * (Math.random() - Math.random()))),
      button("Reset", () => moveAll(() => 0)),
    ),
  );
}
