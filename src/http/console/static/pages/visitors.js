import { Problem, path } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { shownName } from "../lib/format.js";
import { day, lastDay, today } from "../lib/time.js";
import { ask } from "../ui/dialog.js";
import { toast } from "../ui/feedback.js";
import { chooser } from "../ui/files.js";
import { button, checkbox, field, form, submit } from "../ui/form.js";
import { card, columns, heading, page, table } from "../ui/layout.js";
import { picture } from "../ui/picture.js";
import { portraitCamera } from "../ui/portrait.js";
import { groupsInput } from "../ui/inputs.js";

/** @import { Context } from "../lib/types.js" */
/** @typedef {{subject: string, display_name: string, groups: string[], expires: string | null}} Visitor */

const KNOWN_FACE = "This face is enrolled already, as a member or a visitor. If they cannot get in, ask an admin.";

/**
 * Reception ticks some of its key's groups, and an admin types any.
 * @param {string[]} allowed
 */
function groupChoice(allowed) {
  if (allowed.length === 0) {
    const { element, read } = groupsInput([]);
    return { element: field("Groups", element, "A door that lets in everybody lets visitors in too."), read };
  }
  const boxes = allowed.map((group, place) => checkbox(group, place === 0));
  return {
    element: h("div", { class: "row", role: "group", "aria-label": "Groups" }, ...boxes.map(({ element }) => element)),
    read() {
      const ticked = allowed.filter((_, place) => boxes[place].input.checked);
      if (ticked.length === 0) throw new Error("Tick at least one group.");
      return ticked;
    },
  };
}

/** @param {Context} context */
function newVisitor(context) {
  const name = h("input", { required: true, maxlength: 128, autocomplete: "off" });
  const date = h("input", { type: "date", required: true, min: today(), value: today() });
  const groups = groupChoice(context.identity.groups);
  const shown = h("div", { class: "portrait" });
  /** @type {Blob | null} */
  let photo = null;

  /** @param {Blob} file */
  function receive(file) {
    photo = file;
    fill(shown, picture(Promise.resolve(file), "The visitor's photo", "crop"));
  }

  async function admit() {
    if (!photo) throw new Error("Take a photo, or choose one.");
    const options = { name: name.value, date: date.value, groups: JSON.stringify(groups.read()) };
    await context.api.send("POST", "visitors", photo, options).catch((error) => {
      throw error instanceof Problem && error.code === "duplicate_face" ? new Error(KNOWN_FACE) : error;
    });
    toast(`${name.value.trim()} can come in on ${day(date.value)}.`);
    await context.reload();
  }

  const fields = [field("Name", name), field("Day", date), groups.element, shown];
  const choose = chooser("Choose a photo", ([picked]) => picked && receive(picked.file));
  return columns(
    card("New visitor", "", form(admit, fields, submit("Let in for the day"), choose)),
    card("Their photo", "", portraitCamera(context, receive)),
  );
}

/** @param {Context} context */
export async function visitors(context) {
  const { api, reload } = context;
  /** @type {{visitors: Visitor[]}} */
  const { visitors } = await api.get("visitors");

  /** @param {Visitor} visitor */
  function row(visitor) {
    const name = shownName(visitor);
    const action = () => api.send("DELETE", path`visitors/${visitor.subject}`);
    const question = {
      title: `End the visit of ${name}?`,
      text: "They are erased now.",
      verb: "End it",
      isDangerous: true,
    };
    const end = async () => (await ask({ ...question, action })) && reload();
    return [
      h("strong", {}, name),
      visitor.expires && day(lastDay(visitor.expires)),
      visitor.groups.join("; "),
      button("End visit", end, { class: "risky", "aria-label": `End the visit of ${name}` }),
    ];
  }

  return page(
    heading("Visitors", "A visitor can come in for one day, and is then erased."),
    newVisitor(context),
    card(
      "Expected",
      "",
      visitors.length > 0 ? table(["Name", "Day", "Groups", ""], visitors.map(row)) : h("p", {}, "Nobody."),
    ),
  );
}
