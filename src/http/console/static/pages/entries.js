import { download, h } from "../lib/dom.js";
import { number, shownName } from "../lib/format.js";
import { address, remember } from "../lib/router.js";
import { clock, day, localParts, today, zone } from "../lib/time.js";
import { banner, empty } from "../ui/feedback.js";
import { button, choice, field } from "../ui/form.js";
import { heading, page, table } from "../ui/layout.js";
import { pager } from "../ui/pager.js";

/** @import { Context, Door } from "../lib/types.js" */
/**
 * @typedef {{date: string, subject_id: string, subject: string | null, display_name: string | null,
 *   external_id: string | null, doors: string[], first: string, last: string, entries: number}} Row
 */

const PAGE_SIZE = 100;

/** The first and the last day of the month before this one. */
function lastMonth() {
  const dayBefore = new Date(Date.parse(`${today().slice(0, 7)}-01`) - 1).toISOString().slice(0, 10);
  return [`${dayBefore.slice(0, 7)}-01`, dayBefore];
}

/** @param {Context} context */
export async function entries({ api, collection, params }) {
  /** @type {{doors: Door[]}} */
  const { doors } = await api.get("doors");
  const names = doors.filter((door) => door.collection === collection).map(({ name }) => name);
  const subject = params.get("subject_id");
  const by = choice({ person: "Person", door: "Door" }, params.get("by"));
  const door = choice(
    [["", "Any"], ...names.map((name) => /** @type {[string, string]} */ ([name, name]))],
    params.get("door"),
  );
  const from = h("input", { type: "date", value: params.get("from") ?? `${today().slice(0, 7)}-01` });
  const until = h("input", { type: "date", value: params.get("until") });
  const filter = () => ({ by: by.value, door: door.value, from: from.value, until: until.value, subject_id: subject });

  /** @param {Row} entry */
  const row = (entry) => [
    day(entry.date),
    h("a", { href: address("entries", { ...filter(), subject_id: entry.subject_id }) }, shownName(entry)),
    entry.external_id,
    entry.doors.join(", "),
    clock(entry.first),
    clock(entry.last),
    number(entry.entries),
  ];

  /** @type {{rows: Row[], kept_since: string}} */
  let report;
  /** @param {number | null} start */
  async function load(start) {
    if (start === null) report = await api.get("entries", filter());
    const end = (start ?? 0) + PAGE_SIZE;
    return { ...report, rows: report.rows.slice(start ?? 0, end), next: end < report.rows.length ? end : null };
  }

  /** @param {Awaited<ReturnType<typeof load>>} page */
  function rows({ rows, kept_since }) {
    const oldest = localParts(kept_since).date;
    const headings = ["Day", "Person", "Id", "Door", "First", "Last", "Entries"];
    return h(
      "section",
      { class: "card" },
      from.value <= oldest && banner("warn", `Entries up to ${day(oldest)} are no longer kept.`),
      rows.length > 0
        ? table(headings, rows.map(row))
        : empty("entries", "Nobody came in", h("p", {}, "Try other days, or any door.")),
    );
  }

  const list = pager(load, rows, () => remember("entries", filter()));
  await list.restart();

  function showLastMonth() {
    [from.value, until.value] = lastMonth();
    return list.restart();
  }

  const save = async () => download(await api.file("entries.csv", { query: filter() }), "entries.csv");
  return page(
    heading(
      "Entries",
      `Who came in, with each day's first and last entry. Times are in ${zone()}.`,
      button("Last month", showLastMonth),
      button("Export CSV", save),
    ),
    subject &&
      banner(
        "plain",
        "Only one person",
        h("a", { href: address("entries", { ...filter(), subject_id: null }) }, "Show everybody"),
      ),
    h(
      "div",
      { class: "fields", onchange: list.restart },
      field("By", by),
      field("Door", door),
      field("From", from),
      field("Until", until),
    ),
    list.element,
  );
}
