import { h } from "../../lib/dom.js";
import { field } from "../../ui/form.js";
import { columns, heading, page } from "../../ui/layout.js";
import { fromFiles } from "./batch.js";
import { live } from "./live.js";
import { enroller } from "./results.js";
import { fromWebcam } from "./webcam.js";

/** @param {import("../../lib/types.js").Context} context */
export async function enroll(context) {
  const name = h("input", { value: context.params.get("subject"), autocomplete: "off" });
  const results = enroller(context);
  return page(
    heading("Enroll", "Add a new person, or more photos of someone who is enrolled."),
    h("div", { class: "narrow" }, field("Name", name, "Leave it empty to take names from folders or file names.")),
    context.isAdmin && live(context, name),
    columns(fromFiles(context, name, results.enroll), fromWebcam(context, name, results.enroll)),
    results.element,
  );
}
