import { download, h } from "../lib/dom.js";
import { shownName } from "../lib/format.js";
import { keyLabels } from "../lib/keys.js";
import { address, remember } from "../lib/router.js";
import { time, zone } from "../lib/time.js";
import { badge, banner, empty } from "../ui/feedback.js";
import { button, choice, field, suggestions } from "../ui/form.js";
import { dateAndTime } from "../ui/inputs.js";
import { heading, page, table } from "../ui/layout.js";
import { pager } from "../ui/pager.js";

/** @import { AuditEntry, Context, Door } from "../lib/types.js" */

const PAGE_SIZE = 50;
const ACTIONS = ["door", "identify", "verify", "compare", "enroll", "subject.change", "subject.erase", "key.create"];
const RESULTS = ["ok", "match", "no_match", "ambiguous", "low_quality", "not_allowed", "locked"];

const tone = (/** @type {string} */ result) => (result === "match" ? "good" : result === "ok" ? "plain" : "warn");

/** @param {Context} context */
export async function audit({ api, collection, identity, params }) {
  const keys = keyLabels(await api.get("keys"));
  /** @type {{doors: Door[]}} */
  const { doors } = await api.get("doors");
  const subject = params.get("subject_id");
  const scopes = { ...(!identity.collection && { "": "All collections" }), own: `Only ${collection}` };
  const scope = choice(scopes, params.get("scope"));
  const key = choice([["", "Any"], ...keys], params.get("key"));
  const [door, action, result] = ["door", "action", "result"].map((name) =>
    h("input", { list: `${name}s`, placeholder: "Any", autocapitalize: "none", value: params.get(name) }),
  );
  const from = dateAndTime("From", params.get("from") ?? "");
  const until = dateAndTime("Until", params.get("until") ?? "");
  const person = h("span", {}, "Only one person");

  const shared = () => ({
    key: key.value,
    door: door.value.trim(),
    action: action.value.trim(),
    result: result.value.trim(),
    from: from.read(),
    until: until.read(),
    subject_id: subject,
  });
  const filter = () => ({ ...shared(), collection: scope.value && collection });
  const state = () => ({ ...shared(), scope: scope.value });

  /** @param {AuditEntry} entry */
  function row(entry) {
    const { key, subject_id, detail } = entry;
    const name = [shownName(entry), entry.external_id && ` (${entry.external_id})`];
    return [
      time(entry.time),
      [h("strong", {}, entry.action), detail && h("small", {}, ` ${keys.get(detail) ?? detail.replaceAll("_", " ")}`)],
      badge(tone(entry.result), entry.result),
      subject_id && h("a", { href: address("audit", { ...state(), subject_id }), title: subject_id }, name),
      entry.door,
      key ? (keys.get(key) ?? entry.key_name ?? "A key that is gone") : entry.door ? "" : "The service",
      entry.collection,
    ];
  }

  /** @param {{entries: AuditEntry[], next: number | null}} page */
  function rows({ entries }) {
    if (subject && entries.length > 0) person.textContent = `Only ${shownName(entries[0])}`;
    const nothing = empty(
      "audit",
      "Nothing is recorded",
      h("p", {}, "Decisions and changes that pass the filters appear here."),
    );
    const headings = ["Time", "Action", "Result", "Person", "Door", "Key", "Collection"];
    return h("section", { class: "card" }, entries.length > 0 ? table(headings, entries.map(row)) : nothing);
  }

  const list = pager(
    async (after) => api.get("audit", { ...filter(), limit: PAGE_SIZE, after }),
    rows,
    (cursors) => {
      remember("audit", state());
      history.replaceState({ cursors }, "");
    },
  );
  await list.turn(history.state?.cursors ?? [null]);

  // Without a byte-order mark, Excel misreads every accent.
  const save = async () =>
    download(new Blob(["\ufeff", await api.file("audit.csv", { query: filter() })]), "audit.csv");
  return page(
    heading(
      "Audit",
      `Every decision and change, newest first. Times are in ${zone()}.`,
      button("Refresh", list.restart),
      button("Export CSV", save),
    ),
    subject && banner("plain", person, h("a", { href: address("audit") }, "Show everybody")),
    h(
      "div",
      { class: "fields filters", onchange: list.restart },
      field("Scope", scope),
      field("Key", key),
      field("Door", door),
      field("Action", action),
      field("Result", result),
      from.element,
      until.element,
      suggestions(
        "doors",
        doors.map(({ name }) => name),
      ),
      suggestions("actions", ACTIONS),
      suggestions("results", RESULTS),
    ),
    list.element,
  );
}
