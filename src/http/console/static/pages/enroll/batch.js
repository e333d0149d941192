import { fill, h } from "../../lib/dom.js";
import { count, number } from "../../lib/format.js";
import { banner } from "../../ui/feedback.js";
import { acceptDrops, chooser } from "../../ui/files.js";
import { button, choice, field } from "../../ui/form.js";
import { icon } from "../../ui/icons.js";
import { card } from "../../ui/layout.js";

/** @import { Picked } from "../../ui/files.js" */

const NAMES_SHOWN = 5;

/** `ada-2.png` and `ada (2).png` are of ada. `guest 12.png` and `1042.png` keep their numbers. */
const stem = (/** @type {File} */ file) => file.name.replace(/\.[^.]+$/, "").replace(/(?<=\D)([-_]\d+| \(\d+\))$/, "");

/**
 * Takes files, says whom they would enroll, and then enrolls them one by one.
 * @param {import("../../lib/types.js").Context} context
 * @param {HTMLInputElement} name
 * @param {import("./results.js").Enroll} enroll
 */
export function fromFiles({ signal }, name, enroll) {
  /** @type {Picked[]} */
  let waiting = [];
  let isRunning = false;
  const naming = choice({ folder: "Their folder", file: "Their file name" });
  const namingField = field("Name people after", naming);
  const summary = h("p", { role: "status" });
  const start = button("Enroll", run, { class: "primary" });
  const plan = h("div", { class: "stack" }, namingField, summary, h("div", { class: "row" }, start));
  const step = h("div", { class: "stack", tabindex: -1 });

  const nameOf = (/** @type {Picked} */ { file, folder }) =>
    name.value.trim() || (naming.value === "folder" && folder) || stem(file);

  function describe() {
    const names = [...new Set(waiting.map(nameOf))];
    const more = names.length > NAMES_SHOWN ? ` and ${number(names.length - NAMES_SHOWN)} more` : "";
    summary.textContent = `${count(waiting.length, "photo")} of ${names.slice(0, NAMES_SHOWN).join(", ")}${more}.`;
    namingField.hidden = Boolean(name.value.trim()) || waiting.every(({ folder }) => !folder);
  }

  /** @param {Picked[]} files */
  function receive(files) {
    if (isRunning) throw new Error("Wait for these photos to be enrolled, or stop them first.");
    waiting = files.toSorted((a, b) => a.folder.localeCompare(b.folder) || a.file.name.localeCompare(b.file.name));
    if (files.length === 0) return fill(step, banner("bad", "No pictures were found there."));
    describe();
    fill(step, plan);
    start.focus();
  }

  async function run() {
    const jobs = waiting.map((picked) => ({ subject: nameOf(picked), file: picked.file }));
    const progress = h("progress", { max: jobs.length, value: 0, "aria-label": "Photos tried" });
    const counts = { enrolled: 0, pending: 0, refused: 0 };
    let isStopped = false;
    isRunning = true;
    fill(
      step,
      progress,
      h(
        "div",
        { class: "row" },
        button("Stop", () => {
          isStopped = true;
        }),
      ),
    );
    step.focus();
    for (const { subject, file } of jobs) {
      if (isStopped || signal.aborted) break;
      counts[await enroll(subject, file, file.name)] += 1;
      progress.value += 1;
    }
    isRunning = false;
    const held = counts.pending > 0 ? ` Waiting for approval: ${number(counts.pending)}.` : "";
    const outcome = `Enrolled ${number(counts.enrolled)} of ${count(jobs.length, "photo")}.${held}`;
    fill(step, banner(counts.enrolled === jobs.length ? "good" : "warn", h("span", { role: "status" }, outcome)));
  }

  name.addEventListener("input", describe);
  naming.onchange = describe;
  const zone = h(
    "div",
    { class: "dropzone" },
    icon("upload"),
    h("p", {}, "Drop photos or a folder here"),
    h(
      "div",
      { class: "row" },
      chooser("Choose photos", receive, { multiple: true }),
      chooser("Choose a folder", receive, { webkitdirectory: true }),
    ),
  );
  return card(
    "From files",
    "For many people, use a folder with one subfolder for each.",
    acceptDrops(zone, receive),
    step,
  );
}
