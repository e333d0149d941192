import { h } from "../lib/dom.js";
import { button, form, submit } from "./form.js";

/** @import { Children } from "../lib/dom.js" */

/**
 * Shows a modal dialog until it is closed.
 * @param {string} title
 * @param {(close: () => void) => Children} content
 * @returns {Promise<void>}
 */
export function modal(title, content) {
  const dialog = h(
    "dialog",
    { "aria-label": title },
    h("h2", {}, title),
    content(() => dialog.close()),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.remove())));
}

/**
 * Asks before it acts, and stays open with the error if the action fails. Says whether it was done.
 * @param {{title: string, text?: string, fields?: HTMLElement[], verb: string, isDangerous?: boolean,
 *   action?: () => Promise<unknown>}} question
 */
export async function ask({ title, text, fields = [], verb, isDangerous, action = async () => {} }) {
  let outcome = Promise.resolve(false);
  await modal(title, (close) => {
    async function act() {
      const acting = action();
      outcome = acting.then(
        () => true,
        () => false,
      );
      await acting;
      close();
    }
    const buttons = [button("Cancel", close), submit(verb, isDangerous ? "danger" : "primary")];
    return form(act, [text && h("p", { class: "muted" }, text), ...fields], buttons);
  });
  // The dialog may have been closed while its action ran.
  return outcome;
}
