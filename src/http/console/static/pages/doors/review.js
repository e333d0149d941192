import { Problem, path } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { shownName } from "../../lib/format.js";
import { visitResult } from "../../lib/results.js";
import { address } from "../../lib/router.js";
import { time } from "../../lib/time.js";
import { coalesced } from "../../lib/timing.js";
import { modal } from "../../ui/dialog.js";
import { badge, empty, report, toast } from "../../ui/feedback.js";
import { button, field } from "../../ui/form.js";
import { icon } from "../../ui/icons.js";
import { heading, page } from "../../ui/layout.js";
import { pager } from "../../ui/pager.js";
import { figure, picture } from "../../ui/picture.js";
import { enrolledCrop } from "../people/crop.js";

/** @import { Context, Subject } from "../../lib/types.js" */
/** @typedef {{subject: string | null, display_name: string | null}} Named */
/** @typedef {Named & {id: string, door: string | null, result: string, time: string}} Visit */

const PAGE_SIZE = 12;
const PEOPLE_OFFERED = 6;
/** The others were recognised, and another photo would not have let them in. */
const UNRECOGNISED = ["no_match", "ambiguous"];

/**
 * Asks for a person, and gives none if the dialog is closed.
 * @param {import("../../lib/api.js").Api} api
 */
async function pickPerson(api) {
  /** @type {Named | null} */
  let picked = null;
  await modal("Who was it?", (close) => {
    const search = h("input", { type: "search" });
    const found = h("div", { class: "stack" });
    const offer = (/** @type {Subject} */ person) =>
      button([shownName(person), person.external_id && ` (${person.external_id})`], () => {
        picked = person;
        close();
      });
    const look = coalesced(async () => {
      const { subjects } = await api.get("subjects", { search: search.value, limit: PEOPLE_OFFERED });
      fill(found, subjects.length > 0 ? subjects.map(offer) : h("p", {}, "Nobody has that name."));
    });
    search.oninput = () => look().catch(report);
    look().catch(report);
    return h(
      "div",
      { class: "stack" },
      field("Name or id", search),
      found,
      h("div", { class: "row" }, button("Cancel", close)),
    );
  });
  return picked;
}

/** @type {(context: Context, visit: Visit) => HTMLElement} */
function tile({ api }, visit) {
  const url = path`visits/${visit.id}`;
  const faces = h(
    "div",
    { class: "pair" },
    figure(picture(api.file(`${url}/crop`), "The visitor", "crop"), "At the door"),
  );
  const actions = h("div", { class: "row" });
  if (visit.subject)
    enrolledCrop(api, visit.subject).then(
      (crop) => crop && faces.append(crop),
      () => {},
    );

  /** @param {Named | null} person */
  async function assign(person) {
    if (!person) return;
    await api.send("POST", `${url}/assign`, { subject: person.subject }).catch((error) => {
      const isOther = error instanceof Problem && error.code === "duplicate_face";
      throw isOther ? new Error(`This face matches ${error.subject}. Check the photos of both.`) : error;
    });
    toast(`${shownName(person)} now has this photo.`);
    fill(actions, h("a", { href: address("people", { subject: person.subject }) }, `Added to ${shownName(person)}`));
  }

  const dismiss = () => api.send("DELETE", url).then(() => fill(actions, badge("plain", "Erased")));
  const isUnknown = UNRECOGNISED.includes(visit.result);
  fill(
    actions,
    isUnknown && visit.subject && button(`This was ${shownName(visit)}`, () => assign(visit)),
    isUnknown && button(visit.subject ? "Somebody else" : "Say who it was", async () => assign(await pickPerson(api))),
    button("Erase", dismiss, { class: "risky" }),
  );
  const facts = [!isUnknown && shownName(visit), visit.door, time(visit.time)].filter(Boolean).join(", ");
  return h(
    "li",
    { class: "card" },
    h("div", { class: "spread" }, h("small", {}, facts), badge("warn", visitResult(visit.result))),
    faces,
    actions,
  );
}

/** @param {Context} context */
export async function review(context) {
  const list = pager(
    (after) => context.api.get("visits", { refused: true, limit: PAGE_SIZE, after }),
    (/** @type {{visits: Visit[], next: string | null}} */ { visits }) =>
      visits.length > 0
        ? h("ul", { class: "reviews" }, ...visits.map((visit) => tile(context, visit)))
        : empty(
            "doors",
            "There is nothing to review",
            h("p", {}, "A door keeps faces only if its settings say for how many days."),
          ),
  );
  await list.restart();
  return page(
    h("a", { class: "back", href: address("doors") }, icon("back"), "All doors"),
    heading(
      "Refused visits",
      "Saying who it was adds the face to their photos, so look closely: whoever it shows gets in.",
    ),
    list.element,
  );
}
