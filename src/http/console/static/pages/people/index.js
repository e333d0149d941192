import { path } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { count, sentence } from "../../lib/format.js";
import { address, remember } from "../../lib/router.js";
import { coalesced } from "../../lib/timing.js";
import { banner, empty } from "../../ui/feedback.js";
import { icon } from "../../ui/icons.js";
import { heading, page } from "../../ui/layout.js";
import { pager } from "../../ui/pager.js";
import { picture } from "../../ui/picture.js";
import { pending } from "./pending.js";
import { person, standing } from "./person.js";

/** @import { Collection, Context, Sample, Subject } from "../../lib/types.js" */

const PAGE_SIZE = 24;

/** @param {Context} context */
export async function people(context) {
  const { api, params } = context;
  /** @type {Collection} */
  const collection = await api.get(path`collections/${context.collection}`);
  const name = params.get("subject");
  if (name) return person(context, collection, name);
  if (collection.subjects === 0) return page(heading("People", "Nobody is enrolled yet."), firstSteps());

  const search = h("input", { type: "search", "aria-label": "Search by name", placeholder: "Search by name" });
  search.value = params.get("search") ?? "";
  const list = pager(
    (after) => api.get("subjects", { search: search.value.trim(), limit: PAGE_SIZE, after }),
    (/** @type {{subjects: Subject[], next: string | null}} */ { subjects }) =>
      subjects.length
        ? h(
            "ul",
            { class: "people" },
            subjects.map((one) => tile(context, collection, one)),
          )
        : empty("people", "Nobody has that name", h("p", {}, "Try a shorter part of it.")),
    (cursors) => history.replaceState({ cursors }, ""),
  );
  search.oninput = coalesced(async () => {
    if (context.signal.aborted) return;
    remember("people", { search: search.value });
    await list.restart();
  });
  await list.turn(history.state?.cursors ?? [null]);

  const totals = `${count(collection.subjects, "person", "people")}, ${count(collection.samples, "sample")}`;
  const enroll = h("a", { class: "button primary", href: address("enroll") }, icon("plus"), "Enroll someone");
  const warning = collection.warning && banner("warn", sentence(collection.warning));
  return page(heading("People", totals, enroll), warning, await pending(context, collection), search, list.element);
}

/** @type {(context: Context, collection: Collection, subject: Subject) => HTMLElement} */
function tile({ api }, collection, subject) {
  const name = subject.subject;
  const initial = h("span", { class: "initial", "aria-hidden": "true" }, [...name.trim()][0].toUpperCase());

  async function addCrop() {
    /** @type {{samples: Sample[]}} */
    const { samples } = await api.get(path`subjects/${name}/samples`);
    const sample = samples.findLast(({ box }) => box);
    if (!sample) return;
    const crop = await api.file(path`subjects/${name}/samples/${sample.id}/crop`);
    initial.append(picture(Promise.resolve(crop), "", "crop"));
  }

  // Without a crop, the initial stands in.
  if (collection.keep_crops && subject.samples > 0) addCrop().catch(() => {});
  return h(
    "li",
    {},
    h(
      "a",
      { href: address("people", { subject: name }) },
      initial,
      h(
        "div",
        {},
        h("strong", { title: name }, name),
        h("div", { class: "row" }, h("small", {}, count(subject.samples, "sample")), standing(subject)),
      ),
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
