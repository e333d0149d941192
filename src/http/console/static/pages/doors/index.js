import { explain, isAbort, path } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { sentence, time } from "../../lib/format.js";
import { address, go } from "../../lib/router.js";
import { sleep } from "../../lib/timing.js";
import { badge, banner, empty, toast } from "../../ui/feedback.js";
import { button } from "../../ui/form.js";
import { icon } from "../../ui/icons.js";
import { card, heading, page } from "../../ui/layout.js";
import { setUp } from "./set-up.js";
import { site } from "./site.js";

/** @import { AuditEntry, Context, Door } from "../../lib/types.js" */

const REFRESH_MS = 2000;

/** @type {Record<string, string>} */
const RESULTS = { match: "Let in", no_match: "Unknown", not_allowed: "Not allowed", not_live: "Not live" };

/** @param {AuditEntry} entry */
function visit({ action, result, subject, detail, ...entry }) {
  const label = action === "door" ? (RESULTS[result] ?? result) : `${action}: ${result}`;
  return h(
    "li",
    { class: "spread" },
    h("span", {}, subject ?? "", h("small", {}, ` ${time(entry.time)} ${detail?.replaceAll("_", " ") ?? ""}`)),
    badge(result === "match" ? "good" : "warn", label),
  );
}

/** @param {Context} context */
export async function doors(context) {
  const { api, isAdmin, params, signal } = context;
  if (isAdmin && params.has("edit")) return setUp(context, params.get("edit") ?? "");
  if (isAdmin && params.has("new")) return setUp(context, "");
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
      door.warnings.map((warning) => banner("warn", sentence(warning))),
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
  const add = button([icon("plus"), "New door"], () => go("doors", { new: true }), { class: "primary" });
  return page(
    heading("Doors", "Each door's state, and its latest visits.", isAdmin && add),
    wall,
    isAdmin && !context.identity.collection && (await site(context)),
  );
}
