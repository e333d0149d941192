import { fill, h } from "../lib/dom.js";
import { icon } from "./icons.js";
import { show } from "./picture.js";

/** @typedef {{box: import("../lib/types.js").Box, tone: import("./feedback.js").Tone, label?: string}} Mark */
/** @typedef {ReturnType<typeof stage>} Stage */

/**
 * Shows a video or a photo, with boxes over its faces.
 * @param {string} prompt Shown while there is neither.
 */
export function stage(prompt) {
  const element = h("div", { class: "stage" });
  const marks = h("div", { class: "marks" });
  let view = { width: 1, height: 1, isMirrored: false };

  function clear(text = prompt) {
    fill(element, h("div", { class: "prompt" }, icon("camera"), h("p", {}, text)));
  }

  /** @type {(content: HTMLElement, width: number, height: number, isMirrored?: boolean) => void} */
  function present(content, width, height, isMirrored = false) {
    view = { width, height, isMirrored };
    fill(marks);
    content.classList.toggle("mirrored", isMirrored);
    const scene = h("div", { class: "scene" }, content, marks);
    scene.style.setProperty("--ratio", String(width / height));
    fill(element, scene);
  }

  /** @param {Mark} mark */
  function outline({ box, tone, label }) {
    const left = view.isMirrored ? view.width - box.x - box.width : box.x;
    const drawn = h("div", { class: `mark ${tone}` }, label && h("span", {}, label));
    // A label slides toward the middle as its box nears a side, and goes inside a box at the bottom.
    drawn.style.setProperty("--across", `${(100 * left) / Math.max(1, view.width - box.width)}%`);
    drawn.classList.toggle("low", box.y + box.height > 0.85 * view.height);
    drawn.style.left = `${(100 * left) / view.width}%`;
    drawn.style.top = `${(100 * box.y) / view.height}%`;
    drawn.style.width = `${(100 * box.width) / view.width}%`;
    drawn.style.height = `${(100 * box.height) / view.height}%`;
    return drawn;
  }

  clear();
  return {
    element,
    clear,
    present,

    /** @param {Blob} file */
    async photo(file) {
      const image = h("img", { alt: "The chosen photo" });
      if (await show(image, file)) present(image, image.naturalWidth, image.naturalHeight);
      else clear("This browser cannot show that file.");
    },

    /** @param {Mark[]} faces In the pixels of what was presented. */
    mark: (faces) => fill(marks, faces.map(outline)),
  };
}
