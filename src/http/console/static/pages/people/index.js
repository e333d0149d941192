import { path } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { advice, count, shownName } from "../../lib/format.js";
import { address, remember } from "../../lib/router.js";
import { coalesced } from "../../lib/timing.js";
import { banner, empty } from "../../ui/feedback.js";
import { choice, field, suggestions } from "../../ui/form.js";
import { icon } from "../../ui/icons.js";
import { heading, page } from "../../ui/layout.js";
import { pager } from "../../ui/pager.js";
import { picture } from "../../ui/picture.js";
import { importList } from "./import.js";
import { pending } from "./pending.js";
import { person, standing } from "./person.js";
import { selection } from "./selection.js";

/** @import { Collection, Context, Sample, Subject } from "../../lib/types.js" */

const PAGE_SIZE = 24;
const STATES = {
  "": "Any",
  active: "Active",
  disabled: "Disabled",
  outside_dates: "Outside their dates",
  no_photo: "No photo",
  visitor: "Visitors",
};

/** @param {Context} context */
export async function people(context) {
  const { api, params } = context;
  /** @type {Collection} */
  const collection = await api.get(path`collections/${context.collection}`);
  const name = params.get("subject");
  if (name) return person(context, collection, name);
  if (params.has("import")) return importList(context);
  const importing = h("a", { class: "button", href: address("people", { import: true }) }, "Import a staff list");
  if (collection.subjects === 0) return page(heading("People", "Nobody is enrolled yet.", importing), firstSteps());

  /** @type {{groups: string[]}} */
  const { groups } = await api.get("groups");
  const search = h("input", { type: "search", placeholder: "Name or id", value: params.get("search") });
  const group = choice(
    [["", "Any"], ...groups.map((name) => /** @type {[string, string]} */ ([name, name]))],
    params.get("group"),
  );
  const state = choice(STATES, params.get("state"));
  const filter = () => ({ search: search.value.trim(), group: group.value, state: state.value });
  const selected = selection(context, filter);
  const list = pager(
    (after) => api.get("subjects", { ...filter(), limit: PAGE_SIZE, after }),
    (/** @type {{subjects: Subject[], next: string | null}} */ { subjects }) =>
      subjects.length
        ? h(
            "ul",
            { class: "people" },
            subjects.map((one) =>
              h("li", {}, tile(context, collection, one), selected.box(one.subject, shownName(one))),
            ),
          )
        : empty("people", "Nobody was found", h("p", {}, "Try a shorter part of the name, or fewer filters.")),
    (cursors) => history.replaceState({ cursors }, ""),
  );
  const narrow = coalesced(async () => {
    if (context.signal.aborted) return;
    remember("people", filter());
    // Nobody who is out of sight may stay ticked.
    selected.clear();
    await list.restart();
  });
  await list.turn(history.state?.cursors ?? [null]);

  const totals = `${count(collection.subjects, "person", "people")}, ${count(collection.samples, "sample")}`;
  const enroll = h("a", { class: "button primary", href: address("enroll") }, icon("plus"), "Enroll someone");
  return page(
    heading("People", totals, importing, enroll),
    collection.warning && banner("warn", advice(collection.warning)),
    await pending(context),
    h(
      "div",
      { class: "fields", oninput: narrow },
      field("Search", search),
      field("In group", group),
      field("State", state),
    ),
    suggestions("groups", groups),
    selected.element,
    list.element,
  );
}

/** @type {(context: Context, collection: Collection, subject: Subject) => HTMLElement} */
function tile({ api }, collection, subject) {
  const name = subject.subject;
  const shown = shownName(subject);
  const initial = h("span", { class: "initial", "aria-hidden": "true" }, [...shown.trim()][0].toUpperCase());

  async function addCrop() {
    /** @type {{samples: Sample[]}} */
    const { samples } = await api.get(path`subjects/${name}/samples`);
    const sample = samples.findLast(({ box, learned }) => box && !learned);
    if (!sample) return;
    const crop = await api.file(path`subjects/${name}/samples/${sample.id}/crop`);
    initial.append(picture(Promise.resolve(crop), "", "crop"));
  }

  // Without a crop, the initial stands in.
  if (collection.keep_crops && subject.samples > 0) addCrop().catch(() => {});
  const facts = [subject.external_id, subject.samples > 0 ? count(subject.samples, "sample") : "No photo"];
  return h(
    "a",
    { href: address("people", { subject: name }) },
    initial,
    h(
      "div",
      {},
      h("strong", { title: name }, shown),
      h("div", { class: "row" }, h("small", {}, facts.filter(Boolean).join(" · ")), standing(subject)),
    ),
  );
}

function firstSteps() {
  /** @type {(page: string, title: string, text: string) => HTMLElement} */
  const step = (page, title, text) => h("li", {}, h("a", { href: address(page) }, title), h("p", {}, text));
  return h(
    "section",
    { class: "card" },
    empty(
      "enroll",
      "Start by enrolling someone",
      h("p", {}, "One clear photo is enough, and nothing needs training."),
      h("a", { class: "button primary", href: address("enroll") }, "Enroll someone"),
    ),
    h(
      "ol",
      { class: "steps" },
      step("enroll", "Enroll a person", "From photos, a folder or the webcam."),
      step("door", "Try the door", "See who is let in, and by what margin."),
      step("keys", "Make a device key", "Give each door a key of its own."),
    ),
  );
}
