import { download, h } from "../lib/dom.js";
import { fromLocalInput, time } from "../lib/format.js";
import { address } from "../lib/router.js";
import { badge, banner, empty } from "../ui/feedback.js";
import { button, choice, field, suggestions } from "../ui/form.js";
import { heading, page, table } from "../ui/layout.js";
import { pager } from "../ui/pager.js";

/** @import { AuditEntry, Context, Key } from "../lib/types.js" */

const PAGE_SIZE = 50;
const ACTIONS = ["door", "identify", "verify", "compare", "enroll", "subject.change", "subject.erase", "key.create"];
const RESULTS = ["ok", "match", "no_match", "ambiguous", "low_quality", "not_allowed", "locked"];

const tone = (/** @type {string} */ result) => (result === "match" ? "good" : result === "ok" ? "plain" : "warn");

/** @param {Context} context */
export async function audit({ api, collection, identity, params }) {
  /** @type {{keys: Key[]}} */
  const { keys } = await api.get("keys");
  const keyNames = Object.fromEntries(keys.map(({ id, name }) => [id, name]));
  const subject = params.get("subject_id");
  const scope = choice({ ...(!identity.collection && { "": "All collections" }), [collection]: `Only ${collection}` });
  const key = choice({ "": "Any", ...keyNames });
  const [action, result] = ["actions", "results"].map((list) =>
    h("input", { list, placeholder: "Any", autocapitalize: "none" }),
  );
  const [from, until] = [0, 1].map(() => h("input", { type: "datetime-local" }));

  const filter = () => ({
    collection: scope.value,
    key: key.value,
    action: action.value.trim(),
    result: result.value.trim(),
    from: fromLocalInput(from.value),
    until: fromLocalInput(until.value),
    subject_id: subject,
  });

  /** @param {AuditEntry} entry */
  const row = ({ key, subject_id, ...entry }) => [
    time(entry.time),
    h("strong", {}, entry.action),
    badge(tone(entry.result), entry.result),
    key ? (keyNames[key] ?? h("code", { title: key }, key.slice(-8))) : "The service",
    entry.collection,
    subject_id &&
      h("a", { href: address("audit", { subject_id }), title: subject_id }, h("code", {}, subject_id.slice(-8))),
  ];

  const list = pager(
    (after) => api.get("audit", { ...filter(), limit: PAGE_SIZE, after }),
    (/** @type {{entries: AuditEntry[], next: number | null}} */ { entries }) =>
      h(
        "section",
        { class: "card" },
        entries.length
          ? table(["Time", "Action", "Result", "Key", "Collection", "Person"], entries.map(row))
          : empty(
              "audit",
              "Nothing is recorded",
              h("p", {}, "Decisions and changes that pass the filters appear here."),
            ),
      ),
  );
  await list.restart();

  const save = async () => download(await api.file("audit.csv", { query: filter() }), "audit.csv");
  return page(
    heading(
      "Audit",
      "Every decision and change, newest first. It holds ids, and no names.",
      button("Refresh", list.restart),
      button("Export CSV", save),
    ),
    subject &&
      banner(
        "plain",
        h("span", {}, "Only the person ", h("code", {}, subject.slice(-8))),
        h("a", { href: address("audit") }, "Show everybody"),
      ),
    h(
      "div",
      { class: "fields filters", onchange: list.restart },
      field("Scope", scope),
      field("Key", key),
      field("Action", action),
      field("Result", result),
      field("From", from),
      field("Until", until),
      suggestions("actions", ACTIONS),
      suggestions("results", RESULTS),
    ),
    list.element,
  );
}
