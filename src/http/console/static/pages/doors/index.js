import { explain, isAbort, path } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { advice, shownName } from "../../lib/format.js";
import { visitResult } from "../../lib/results.js";
import { address, go } from "../../lib/router.js";
import { time } from "../../lib/time.js";
import { sleep } from "../../lib/timing.js";
import { badge, banner, empty, toast } from "../../ui/feedback.js";
import { button } from "../../ui/form.js";
import { icon } from "../../ui/icons.js";
import { card, heading, page } from "../../ui/layout.js";
import { review } from "./review.js";
import { setUp } from "./set-up.js";
import { site } from "./site.js";

/** @import { AuditEntry, Context, Door } from "../../lib/types.js" */

const REFRESH_MS = 2000;

/** @param {AuditEntry} entry */
function visit(entry) {
  const when = ` ${time(entry.time)} ${entry.detail?.replaceAll("_", " ") ?? ""}`;
  return h(
    "li",
    { class: "spread" },
    h("span", {}, entry.subject_id && shownName(entry), h("small", {}, when)),
    badge(entry.result === "match" ? "good" : "warn", visitResult(entry.result)),
  );
}

/** @param {Context} context */
export async function doors(context) {
  const { api, isAdmin, params, signal } = context;
  if (isAdmin && params.has("edit")) return setUp(context, params.get("edit") ?? "");
  if (isAdmin && params.has("new")) return setUp(context, "");
  if (isAdmin && params.has("review")) return review(context);
  const wall = h("div", { class: "columns" });
  let shown = "";

  /** @param {Door} door */
  function controls({ name, state }) {
    /** @type {(label: string, state: string) => HTMLElement} */
    const change = (label, state) =>
      button(label, () => api.send("PUT", path`doors/${name}/state`, { state }).then(refresh));
    const unlock = () => api.send("POST", path`doors/${name}/unlock`).then(() => toast(`Unlocked ${name}.`));
    return h(
      "div",
      { class: "row" },
      state === "normal"
        ? [button("Unlock", unlock), change("Hold open", "held_open"), change("Lock down", "locked_down")]
        : change("Back to normal", "normal"),
      h("a", { href: address("doors", { edit: name }) }, "Settings"),
    );
  }

  /** @param {Door} door */
  const tile = (door) =>
    card(
      door.name,
      "",
      h(
        "div",
        { class: "row" },
        door.state === "normal" && badge("plain", "Normal"),
        door.state === "held_open" && badge("warn", "Held open"),
        door.state === "locked_down" && badge("bad", "Locked down"),
        door.camera_up !== null && (door.camera_up ? badge("good", "Camera up") : badge("bad", "Camera down")),
      ),
      door.warnings.map((warning) => banner("warn", advice(warning))),
      door.visits.length > 0 ? h("ul", { class: "visits" }, door.visits.map(visit)) : h("p", {}, "No visits yet."),
      isAdmin && controls(door),
    );

  async function refresh() {
    /** @type {{doors: Door[]}} */
    const { doors } = await api.get("doors");
    // Drawing it anew would take the keyboard's focus away.
    if (JSON.stringify(doors) === shown) return;
    shown = JSON.stringify(doors);
    fill(wall, doors.length > 0 ? doors.map(tile) : empty("doors", "There are no doors yet"));
  }

  async function keepFresh() {
    while (!signal.aborted) {
      await sleep(REFRESH_MS);
      await refresh().catch((error) => {
        shown = "";
        if (!isAbort(error)) fill(wall, banner("bad", explain(error)));
      });
    }
  }

  await refresh();
  keepFresh();
  const refused = h("a", { class: "button", href: address("doors", { review: true }) }, "Review refused visits");
  const add = button([icon("plus"), "New door"], () => go("doors", { new: true }), { class: "primary" });
  return page(
    heading("Doors", "Each door's state, and its latest visits.", isAdmin && [refused, add]),
    wall,
    isAdmin && !context.identity.collection && (await site(context)),
  );
}
