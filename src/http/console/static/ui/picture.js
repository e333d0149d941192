import { explain } from "../lib/api.js";
import { h } from "../lib/dom.js";

/**
 * Says whether the browser could show the file.
 * @param {HTMLImageElement} image
 * @param {Blob} file
 */
export async function show(image, file) {
  const url = (image.src = URL.createObjectURL(file));
  const isShown = await image.decode().then(
    () => true,
    () => false,
  );
  URL.revokeObjectURL(url);
  return isShown;
}

/**
 * An image whose file is still on its way. If none comes, its frame stays empty and says why.
 * @param {Promise<Blob>} file
 * @param {string} alt
 * @param {string} [kind]
 */
export function picture(file, alt, kind = "face") {
  const image = h("img", { alt });
  const frame = h("span", { class: `picture ${kind}` });
  file.then(
    async (file) => {
      if (await show(image, file)) frame.append(image);
    },
    (error) => {
      frame.title = explain(error);
    },
  );
  return frame;
}

/** @type {(content: HTMLElement, caption: string) => HTMLElement} */
export const figure = (content, caption) => h("figure", {}, content, h("figcaption", {}, caption));
