import { Problem, explain } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { address } from "../../lib/router.js";
import { badge } from "../../ui/feedback.js";
import { button } from "../../ui/form.js";
import { picture } from "../../ui/picture.js";

/** @import { Api, Query } from "../../lib/api.js" */
/** @typedef {ReturnType<typeof attempt>} Attempt */

const FORCEABLE = ["low_quality", "face_mismatch", "duplicate_face", "pictures_disagree"];

/** @type {(error: unknown, isAdmin: boolean) => string} */
function reason(error, isAdmin) {
  if (!(error instanceof Problem)) return explain(error);
  if (error.code === "several_faces") return "There are several faces. Choose one, counting from the left.";
  if (isAdmin && error.code === "duplicate_face") {
    return `This face already matches ${error.subject ?? "someone else"}. Enroll it anyway only if they are two people.`;
  }
  if (isAdmin && error.code === "pictures_disagree") {
    return "These photos seem to show different people. Enroll the right one anyway, and try the rest again.";
  }
  return explain(error);
}

/**
 * One photo of one person, and its row in the results.
 * @param {{api: Api, collection: string, isAdmin: boolean, onRetried: () => unknown}} batch
 * @param {string} subject
 * @param {Blob} file
 * @param {string} source
 */
export function attempt({ api, collection, isAdmin, onRetried }, subject, file, source) {
  const outcome = h("div", { class: "row", tabindex: -1 });
  const note = h("small", {}, source);
  const name = h("strong", {}, subject);
  const row = h("li", {}, h("div", {}, name, note), outcome);
  let state = "untried";

  /** @type {(error: unknown, options: Query) => HTMLElement[]} */
  function remedies(error, options) {
    /** @type {(label: string, more: Query) => HTMLElement} */
    const retry = (label, more) =>
      button(label, async () => {
        await send({ ...options, ...more });
        outcome.focus();
        onRetried();
      });
    if (!(error instanceof Problem) || error.status >= 429) return [retry("Try again", {})];
    if (isAdmin && FORCEABLE.includes(error.code ?? "")) return [retry("Enroll anyway", { force: true })];
    return error.boxes
      .toSorted((a, b) => a.x - b.x)
      .map(({ x, y, width, height }, index) =>
        retry(`Face ${index + 1}`, { at: `${x + width / 2},${y + height / 2}` }),
      );
  }

  /** @type {(error: unknown, options?: Query) => void} */
  function refuse(error, options = {}) {
    state = "refused";
    note.textContent = `${source}: ${reason(error, isAdmin)}`;
    fill(outcome, remedies(error, options), badge("bad", "Refused"));
  }

  /** @param {boolean} isPending */
  function accept(isPending) {
    state = row.className = isPending ? "pending" : "enrolled";
    note.textContent = isPending
      ? `${source}: this person is already enrolled, so an admin must approve the photo.`
      : source;
    if (isAdmin) fill(name, h("a", { href: address("people", { collection, subject }) }, subject));
    fill(outcome, isPending ? badge("warn", "Waiting") : badge("good", "Enrolled"));
  }

  /** @param {Query} options */
  const send = (options) =>
    api.send("POST", "enroll", file, { subject, ...options }).then(
      ({ pending }) => accept(pending),
      (error) => refuse(error, options),
    );

  return {
    subject,
    file,
    send,
    accept,
    refuse,
    state: () => state,

    /** The photo is decoded only once its row is shown. */
    row() {
      if (!row.querySelector(".picture")) row.prepend(picture(Promise.resolve(file), "", "thumb"));
      return row;
    },
  };
}
