import { Problem, explain } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { address } from "../../lib/router.js";
import { badge } from "../../ui/feedback.js";
import { button } from "../../ui/form.js";
import { card } from "../../ui/layout.js";
import { picture } from "../../ui/picture.js";

/** @import { Query } from "../../lib/api.js" */
/** @typedef {"enrolled" | "pending" | "refused"} Outcome */
/** @typedef {(subject: string, file: Blob, source: string) => Promise<Outcome>} Enroll */

/** Refusals all stay in the list, since each needs a decision. */
const SUCCESSES_KEPT = 20;
const FORCEABLE = ["low_quality", "face_mismatch", "duplicate_face"];

/**
 * Where the API's `detail` names a query option, the console has a button instead.
 * @param {unknown} error
 */
function reason(error) {
  if (!(error instanceof Problem)) return explain(error);
  if (error.code === "duplicate_face") return `This face already matches ${error.subject ?? "someone else"}.`;
  if (error.code === "face_mismatch") return "This face is unlike the person's other samples.";
  if (error.code === "several_faces") return "There are several faces. Choose one, counting from the left.";
  return explain(error);
}

/**
 * Enrolls single photos, and lists what became of each.
 * @param {import("../../lib/types.js").Context} context
 */
export function enroller({ api, isAdmin }) {
  const list = h("ul", { class: "results" });
  const element = card("Results", "", list);
  element.hidden = true;

  /** @type {(error: unknown, retry: (options: Query) => unknown) => HTMLElement[]} */
  function remedies(error, retry) {
    if (!(error instanceof Problem) || error.status >= 500) return [button("Try again", () => retry({}))];
    if (isAdmin && FORCEABLE.includes(error.code ?? "")) return [button("Enroll anyway", () => retry({ force: true }))];
    return error.boxes
      .toSorted((a, b) => a.x - b.x)
      .map(({ x, y, width, height }, index) =>
        button(`Face ${index + 1}`, () => retry({ at: `${x + width / 2},${y + height / 2}` })),
      );
  }

  /** @type {Enroll} */
  async function enroll(subject, file, source) {
    const outcome = h("div", { class: "row", tabindex: -1 });
    const note = h("small", {}, source);
    const name = h("strong", {}, subject);
    const row = h("li", {}, picture(Promise.resolve(file), "", "thumb"), h("div", {}, name, note), outcome);

    /** @type {(options: Query) => Promise<Outcome>} */
    async function attempt(options) {
      let reply;
      try {
        reply = await api.send("POST", "enroll", file, { subject, ...options });
      } catch (error) {
        const retry = (/** @type {Query} */ more) => attempt({ ...options, ...more }).then(() => outcome.focus());
        note.textContent = `${source}: ${reason(error)}`;
        fill(outcome, remedies(error, retry), badge("bad", "Refused"));
        return "refused";
      }
      if (reply.pending) {
        note.textContent = `${source}: this person is already enrolled, so an admin must approve the photo.`;
        fill(outcome, badge("warn", "Waiting"));
        return "pending";
      }
      if (isAdmin) fill(name, h("a", { href: address("people", { subject }) }, subject));
      note.textContent = source;
      row.className = "enrolled";
      fill(outcome, badge("good", "Enrolled"));
      return "enrolled";
    }

    const result = await attempt({});
    list.prepend(row);
    list.querySelectorAll(".enrolled")[SUCCESSES_KEPT]?.remove();
    element.hidden = false;
    return result;
  }

  return { element, enroll };
}
