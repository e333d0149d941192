import { fill, h } from "../../lib/dom.js";
import { count, someOf } from "../../lib/format.js";
import { banner } from "../../ui/feedback.js";
import { acceptDrops, chooser, isLitter } from "../../ui/files.js";
import { button, choice, field } from "../../ui/form.js";
import { icon } from "../../ui/icons.js";
import { card } from "../../ui/layout.js";
import { NAMINGS, likelyNaming, peopleIn } from "./naming.js";

/** @import { Picked } from "../../ui/files.js" */

const pathOf = (/** @type {Picked} */ { file, folders }) => [...folders, file.name].join("/");

/**
 * Takes files, says whom they would enroll, and then hands them to the batch.
 * @param {HTMLInputElement} name
 * @param {import("./batch.js").Batch} batch
 */
export function fromFiles(name, batch) {
  /** @type {Picked[]} */
  let waiting = [];
  const naming = choice(NAMINGS);
  const namingField = field("Name people after", naming);
  const summary = h("p", { role: "status" });
  const start = button("Enroll", run, { class: "primary" });
  const plan = h("div", { class: "stack" }, namingField, summary, h("div", { class: "row" }, start));
  const step = h("div", { class: "stack" });

  const photos = () => waiting.filter((picked) => !isLitter(picked)).map(({ file }) => file);
  const people = () => (name.value.trim() ? new Map([[name.value.trim(), photos()]]) : peopleIn(waiting, naming.value));

  function describe() {
    summary.textContent = `${count(photos().length, "photo")} of ${someOf([...people().keys()])}.`;
    namingField.hidden = Boolean(name.value.trim());
  }

  /** @param {Picked[]} files */
  function receive(files) {
    waiting = files.toSorted((a, b) => pathOf(a).localeCompare(pathOf(b), undefined, { numeric: true }));
    if (photos().length === 0) return fill(step, banner("bad", "No pictures were found there. Choose another folder."));
    naming.value = likelyNaming(waiting);
    describe();
    fill(step, plan);
    start.focus();
  }

  function run() {
    batch.start(people());
    fill(step);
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
