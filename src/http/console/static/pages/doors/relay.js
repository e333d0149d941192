import { h } from "../../lib/dom.js";
import { field } from "../../ui/form.js";

/** @import { Relay } from "../../lib/types.js" */

const targetOf = (/** @type {string} */ text) => (text.includes("://") ? { url: text } : { topic: text || null });

/** @param {string} text A header on each line. */
function parseHeaders(text) {
  const lines = text.split("\n").filter((line) => line.trim());
  return Object.fromEntries(lines.map((line) => line.split(/:(.*)/, 2).map((part) => part.trim())));
}

/** @param {Relay | null} relay */
export function relayEditor(relay) {
  const target = h("input", { value: relay?.url ?? relay?.topic });
  const method = h("input", { value: relay?.method, placeholder: "GET, or POST with a body" });
  const lines = Object.entries(relay?.headers ?? {}).map(([name, value]) => `${name}: ${value}`);
  const headers = h("textarea", { rows: 2, placeholder: "Name: value" }, lines.join("\n"));
  const body = h("input", { value: relay?.body });
  const lockTarget = h("input", { value: relay?.lock?.url ?? relay?.lock?.topic });
  const lockBody = h("input", { value: relay?.lock?.body });
  const seconds = h("input", { type: "number", min: 1, max: 600, value: relay?.lock?.seconds ?? 5 });

  function read() {
    if (!target.value.trim()) return null;
    const lock = { ...targetOf(lockTarget.value.trim()), body: lockBody.value || null, seconds: seconds.valueAsNumber };
    return {
      ...targetOf(target.value.trim()),
      method: method.value.trim() || null,
      headers: parseHeaders(headers.value),
      body: body.value || null,
      lock: lockTarget.value.trim() || lockBody.value ? lock : null,
    };
  }

  const more = h(
    "div",
    { class: "stack" },
    field("Method", method),
    field("Headers", headers),
    field("Body", body),
    field("Address or topic that locks again", lockTarget, "For a relay that does not lock by itself."),
    field("Body that locks again", lockBody),
    field("Seconds unlocked", seconds),
  );
  const fields = [
    field("Relay", target, "An HTTP address or an MQTT topic. With none, the door only reports who is there."),
    h("details", {}, h("summary", {}, "More about the relay"), more),
  ];
  return { fields, read };
}
