import { h } from "../../lib/dom.js";
import { field } from "../../ui/form.js";
import { columns, heading, page } from "../../ui/layout.js";
import { batchOf } from "./batch.js";
import { fromFiles } from "./files.js";
import { live } from "./live.js";
import { fromWebcam } from "./webcam.js";

/** @param {import("../../lib/types.js").Context} context */
export async function enroll(context) {
  const name = h("input", { value: context.params.get("subject"), autocomplete: "off" });
  const batch = batchOf(context);
  return page(
    heading("Enroll", "Add a new person, or more photos of someone who is enrolled."),
    h("div", { class: "narrow" }, field("Name", name, "Leave it empty to take names from folders or file names.")),
    context.isAdmin && live(context, name),
    columns(fromFiles(name, batch), fromWebcam(context, name, batch)),
    batch.element,
  );
}
