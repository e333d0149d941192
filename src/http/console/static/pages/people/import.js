import { explain, isAbort } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { count, number, sentence, shownName, someOf } from "../../lib/format.js";
import { address } from "../../lib/router.js";
import { coalesced } from "../../lib/timing.js";
import { ask } from "../../ui/dialog.js";
import { badge, banner } from "../../ui/feedback.js";
import { base64, chooser, isLitter } from "../../ui/files.js";
import { button, checkbox, choice, field } from "../../ui/form.js";
import { icon } from "../../ui/icons.js";
import { card, heading, page, stats, table } from "../../ui/layout.js";
import { batchOf } from "../enroll/batch.js";

/** @import { Context } from "../../lib/types.js" */
/**
 * @typedef {{subject: string, display_name: string | null, external_id: string | null, effect: string,
 *   changes: string[], disabled: boolean, samples: number, photos: string[]}} Listed
 * @typedef {{headings: string[], columns: Record<string, number>, problems: string[], notes: string[],
 *   people: Listed[], unmatched_photos: string[]}} Preview
 */

const FIELDS = {
  external_id: "Staff id",
  name: "Full name",
  first_name: "First name",
  last_name: "Last name",
  department: "Department",
  groups: "Groups",
  valid_from: "First day",
  valid_until: "Last day",
  status: "Status",
  photo: "Photo's file",
};
const DATE_ORDERS = { "": "As the list shows", day_first: "Day first: 31/01", month_first: "Month first: 01/31" };
/** In the order that an admin should look at them. */
const EFFECTS = /** @type {const} */ ([
  ["disabled", "bad", "Disabled"],
  ["changed", "warn", "Changed"],
  ["added", "good", "Added"],
]);
const PROBLEMS_SHOWN = 20;

/** @type {(preview: Preview, effect: string) => Listed[]} */
const those = ({ people }, effect) => people.filter((person) => person.effect === effect);

/** @param {Preview} preview */
function described(preview) {
  const { problems, notes, people, unmatched_photos } = preview;
  const rows = EFFECTS.flatMap(([effect, tone, label]) =>
    those(preview, effect).map((person) => [
      h("strong", {}, shownName(person)),
      badge(tone, label),
      person.changes.join(", "),
      number(person.photos.length),
    ]),
  );
  const lacking = people.filter(({ disabled, samples, photos }) => !disabled && samples + photos.length === 0);
  const counts = [...EFFECTS, ["unchanged", "", "Unchanged"]].map(([effect, , label]) => [
    label,
    number(those(preview, effect).length),
  ]);
  return [
    ...problems.slice(0, PROBLEMS_SHOWN).map((problem) => banner("bad", sentence(problem))),
    problems.length > PROBLEMS_SHOWN &&
      banner("bad", `And ${count(problems.length - PROBLEMS_SHOWN, "more problem")}.`),
    stats(Object.fromEntries(counts)),
    notes.length > 0 && banner("plain", sentence(someOf(notes))),
    lacking.length > 0 && banner("warn", `There is no photo of ${someOf(lacking.map(shownName), 20)}.`),
    unmatched_photos.length > 0 &&
      banner(
        "warn",
        `These are nobody's, or could be of two people: ${someOf(unmatched_photos)}. Name them by staff id.`,
      ),
    rows.length > 0 && table(["Person", "Effect", "What", "Photos"], rows),
  ];
}

/** @param {Context} context */
export function importList(context) {
  const batch = batchOf(context);
  const chosen = h("p", { role: "status" }, "No list is chosen yet.");
  const columnFields = h("div", { class: "fields" });
  const dates = choice(DATE_ORDERS);
  const partial = checkbox("The list has only some people: disable nobody for being missing", false);
  const outcome = h("div", { class: "stack" });
  const mapping = card(
    "Columns",
    "Check what each is taken for.",
    columnFields,
    field("Dates", dates),
    partial.element,
  );
  const previewCard = card("Preview", "Nothing changes until you apply it.", outcome);
  mapping.hidden = previewCard.hidden = true;
  /** @type {{name: string, file: string} | null} */
  let list = null;
  /** @type {Map<string, File>} */
  let photos = new Map();
  /** @type {Record<string, string | null>} */
  let columns = {};

  const request = () => ({
    file: list?.file,
    columns,
    dates: dates.value || null,
    photos: [...photos.keys()],
    partial: partial.input.checked,
  });

  /** @param {Preview} preview */
  function showColumns(preview) {
    const options = preview.headings.map(
      (title, place) => /** @type {[string, string]} */ ([String(place + 1), title]),
    );
    const select = (/** @type {[string, string]} */ [name, label]) => {
      const input = choice([["", "None"], ...options], String(preview.columns[name] ?? ""));
      input.name = name;
      return field(label, input);
    };
    if (!columnFields.contains(document.activeElement)) fill(columnFields, Object.entries(FIELDS).map(select));
    mapping.hidden = false;
  }

  const refresh = coalesced(async () => {
    chosen.textContent = `${list?.name ?? "No list is chosen yet"}, with ${count(photos.size, "photo")}.`;
    if (!list) return;
    previewCard.hidden = false;
    fill(outcome, h("progress", { "aria-label": "Reading the list" }));
    const asked = request();
    try {
      /** @type {Preview} */
      const preview = await context.api.send("POST", "import", asked);
      const start = button("Apply", () => apply(asked, preview), { class: "primary" });
      showColumns(preview);
      fill(outcome, preview.problems.length === 0 && h("div", { class: "row" }, start), described(preview));
    } catch (error) {
      if (!isAbort(error)) fill(outcome, banner("bad", explain(error)));
    }
  });

  /** @type {(asked: object, preview: Preview) => Promise<void>} */
  async function apply(asked, preview) {
    batch.checkIdle();
    const leavers = those(preview, "disabled").map(shownName);
    const title = `Disable ${count(leavers.length, "person", "people")}?`;
    const text = `${someOf(leavers)} will be turned away, and nobody is erased.`;
    if (leavers.length > 0 && !(await ask({ title, text, verb: "Apply" }))) return;
    /** @type {Preview} */
    const done = await context.api.send("POST", "import", { ...asked, apply: true });
    const counts = EFFECTS.map(([effect]) => `${number(those(done, effect).length)} ${effect}`).toReversed();
    fill(outcome, banner("good", h("span", { role: "status" }, `The list is imported: ${counts.join(", ")}.`)));
    const active = done.people.filter(({ disabled }) => !disabled);
    const filesOf = (/** @type {Listed} */ person) => person.photos.flatMap((path) => photos.get(path) ?? []);
    const withoutPhoto = active.filter(({ samples }) => samples === 0).map(({ subject }) => subject);
    batch.start(new Map(active.map((person) => [person.subject, filesOf(person)])), withoutPhoto);
  }

  mapping.onchange = ({ target }) => {
    if (columnFields.contains(/** @type {Node} */ (target))) {
      columns = Object.fromEntries(
        [...columnFields.querySelectorAll("select")].map(({ name, value }) => [name, value || null]),
      );
    }
    refresh();
  };
  const chooseList = chooser(
    "Choose a list",
    async ([picked]) => {
      if (!picked) return;
      // A list that was mended and chosen again keeps its columns.
      if (picked.file.name !== list?.name) columns = {};
      list = { name: picked.file.name, file: await base64(picked.file) };
      await refresh();
    },
    { accept: ".csv,.tsv,.txt,.xlsx" },
  );
  const choosePhotos = chooser(
    "Choose a folder of photos",
    (files) => {
      const wanted = files.filter((picked) => !isLitter(picked));
      photos = new Map(wanted.map(({ file, folders }) => [[...folders.slice(1), file.name].join("/"), file]));
      return refresh();
    },
    { webkitdirectory: true },
  );
  return page(
    h("a", { class: "back", href: address("people") }, icon("back"), "All people"),
    heading("Import a staff list", "Run it again whenever the list changes. Leavers are disabled, and never erased."),
    card(
      "Files",
      "A CSV or XLSX file with a row for each person, and photos that are named after each person's id or name.",
      h("div", { class: "row" }, chooseList, choosePhotos),
      chosen,
    ),
    mapping,
    previewCard,
    batch.element,
  );
}
