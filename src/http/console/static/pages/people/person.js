import { path } from "../../lib/api.js";
import { download, h } from "../../lib/dom.js";
import { count, shownName } from "../../lib/format.js";
import { address, go, remember } from "../../lib/router.js";
import { time } from "../../lib/time.js";
import { ask } from "../../ui/dialog.js";
import { badge, toast } from "../../ui/feedback.js";
import { button, field } from "../../ui/form.js";
import { icon } from "../../ui/icons.js";
import { card, columns, heading, page } from "../../ui/layout.js";
import { picture } from "../../ui/picture.js";
import { access, parseExactly } from "./access.js";

/** @import { Collection, Context, Sample, Subject } from "../../lib/types.js" */

/**
 * Why the door would turn this person away, if it would.
 * @param {Subject} subject
 */
export function standing({ disabled, locked_until, valid_from, valid_until, visitor }) {
  if (disabled) return badge("bad", "Disabled");
  if (locked_until) return badge("warn", "Locked");
  if (valid_from && Date.parse(valid_from) > Date.now()) return badge("warn", "Not yet valid");
  if (valid_until && Date.parse(valid_until) < Date.now()) return badge("warn", "No longer valid");
  return visitor ? badge("plain", "Visitor") : null;
}

/** @type {(context: Context, collection: Collection, name: string) => Promise<HTMLElement>} */
export async function person(context, collection, name) {
  const { api, reload } = context;
  const url = path`subjects/${name}`;
  /** @type {[Subject, {samples: Sample[]}]} */
  const [subject, { samples }] = await Promise.all([
    api
      .file(url)
      .then((reply) => reply.text())
      .then(parseExactly),
    api.get(`${url}/samples`),
  ]);

  async function rename() {
    const input = h("input", { required: true, value: name });
    const action = () => api.send("PATCH", url, { subject: input.value.trim() });
    if (
      !(await ask({
        title: "Rename",
        fields: [field("Name", input, "Programs know the person by it, so it is unique.")],
        verb: "Rename",
        action,
      }))
    )
      return;
    remember("people", { subject: input.value.trim() });
    await reload();
  }

  async function erase() {
    const text = "Their samples, crops and metadata are erased for good. To keep them out for a while, disable them.";
    const action = () => api.send("DELETE", url);
    if (!(await ask({ title: `Erase ${name}?`, text, verb: "Erase", isDangerous: true, action }))) return;
    toast(`Erased ${name}.`);
    go("people");
  }

  /** @type {(sample: Sample, index: number) => HTMLElement} */
  function crop({ id, box, created, learned }, index) {
    const action = () => api.send("DELETE", `${url}/samples/${id}`);
    const question = {
      title: "Erase this sample?",
      text: "It cannot be brought back, and what was learned from it goes too.",
      verb: "Erase",
      isDangerous: true,
    };
    const remove = async () => (await ask({ ...question, action })) && reload();
    return h(
      "li",
      { title: time(created) },
      box && collection.keep_crops
        ? picture(api.file(`${url}/samples/${id}/crop`), `Sample ${index + 1}`, "crop")
        : h("span", { class: "picture crop" }, h("small", {}, "No crop")),
      learned && badge("plain", "Learned"),
      button(icon("cross"), remove, { class: "square", "aria-label": `Erase sample ${index + 1}` }),
    );
  }

  const toggle = () => api.send("PATCH", url, { disabled: !subject.disabled }).then(reload);
  const unlock = () => api.send("DELETE", `${url}/lock`).then(reload);
  const save = async () => download(await api.file(`${url}/export`), `${subject.id}.json`);
  return page(
    h("a", { class: "back", href: address("people") }, icon("back"), "All people"),
    heading(
      shownName(subject),
      [`Enrolled ${time(subject.created)} `, standing(subject)],
      subject.locked_until && button("Unlock", unlock),
      button("Rename", rename),
      button(subject.disabled ? "Enable" : "Disable", toggle),
      button("Erase", erase, { class: "risky" }),
    ),
    columns(
      card(
        "Samples",
        `${count(samples.length, "sample")}. Photos from different days and lights help most.`,
        h("ul", { class: "crops" }, samples.map(crop)),
        h(
          "div",
          { class: "row" },
          h("a", { class: "button", href: address("enroll", { subject: name }) }, "Add photos"),
          h("a", { class: "button", href: address("audit", { subject_id: subject.id }) }, "Activity"),
          h("a", { class: "button", href: address("entries", { subject_id: subject.id }) }, "Entries"),
          button("Export data", save),
        ),
      ),
      access(context, subject),
    ),
  );
}
