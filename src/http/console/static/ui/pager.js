import { explain } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { failure } from "./feedback.js";
import { button } from "./form.js";

/**
 * Pages through a list by its cursors. An answer that a later request has overtaken is dropped.
 * @template {{next: string | number | null}} Page
 * @param {(after: Page["next"]) => Promise<Page>} load
 * @param {(page: Page) => HTMLElement} render
 * @param {(cursors: Page["next"][]) => void} [onTurn] Given what `turn` needs to come back to this page.
 */
export function pager(load, render, onTurn) {
  /** @type {Page["next"][]} */
  let trail = [null];
  /** @type {Page["next"]} */
  let next = null;
  let requests = 0;
  const content = h("div");
  const place = h("span", { class: "muted", role: "status" });
  const back = button("Previous", () => trail.length > 1 && turn(trail.slice(0, -1)));
  const forward = button("Next", () => next !== null && turn([...trail, next]));
  const controls = h("div", { class: "pager", hidden: true }, back, place, forward);

  /** @param {Page["next"][]} cursors */
  async function turn(cursors) {
    const request = ++requests;
    try {
      const page = await load(cursors[cursors.length - 1]);
      if (request !== requests) return;
      [trail, next] = [cursors, page.next];
      onTurn?.(trail);
      fill(content, render(page));
      place.textContent = `Page ${trail.length}`;
      back.ariaDisabled = String(trail.length === 1);
      forward.ariaDisabled = String(next === null);
      controls.hidden = trail.length === 1 && next === null;
      if (content.getBoundingClientRect().top < 0) scrollTo(0, 0);
    } catch (error) {
      if (request === requests)
        fill(
          content,
          failure(explain(error), () => turn(cursors)),
        );
    }
  }

  return { element: h("div", { class: "stack" }, content, controls), turn, restart: () => turn([null]) };
}
