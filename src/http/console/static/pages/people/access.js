import { path } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { list } from "../../lib/format.js";
import { zone } from "../../lib/time.js";
import { toast } from "../../ui/feedback.js";
import { checkbox, field, form, submit } from "../../ui/form.js";
import { dateAndTime, groupsInput, typedForm } from "../../ui/inputs.js";
import { card } from "../../ui/layout.js";

/** @import { Context, Subject } from "../../lib/types.js" */

/**
 * As `JSON.parse`, but a number keeps its digits when it is written again.
 * @param {string} text
 */
export function parseExactly(text) {
  /** @type {(key: string, value: unknown, context?: {source: string}) => unknown} */
  const keepDigits = (_, value, context) =>
    typeof value === "number" && context && context.source !== String(value)
      ? /** @type {any} */ (JSON).rawJSON(context.source)
      : value;
  return JSON.parse(text, keepDigits);
}

/** @param {string} text */
function parseMetadata(text) {
  try {
    return parseExactly(text.trim() || "{}");
  } catch {
    throw new Error('Metadata must be JSON, such as {"desk": 12}.');
  }
}

/** @type {(context: Context, subject: Subject) => HTMLElement} */
export function access({ api, reload }, subject) {
  const displayName = h("input", { value: subject.display_name, placeholder: subject.subject, maxlength: 128 });
  const externalId = h("input", { value: subject.external_id, maxlength: 128 });
  const groups = groupsInput(subject.groups);
  const credentials = h("input", { autocomplete: "off", placeholder: `${subject.credentials} kept` });
  const noCredentials = checkbox("Remove all cards and PINs", false);
  const from = dateAndTime("Valid from", typedForm(subject.valid_from, "start"));
  const until = dateAndTime(
    "Valid until",
    typedForm(subject.valid_until, "end"),
    `A date alone is its whole day, in ${zone()}.`,
  );
  const expires = dateAndTime("Erase after", typedForm(subject.expires, "end"), "The service then erases the person.");
  const metadata = h("textarea", { rows: 3, spellcheck: "false" }, JSON.stringify(subject.metadata, null, 2));

  // An untouched field is not sent, since showing it may have rounded it, or somebody else changed it since.
  /** @type {(input: HTMLInputElement | HTMLTextAreaElement, parse: (text: string) => unknown) => unknown} */
  const typed = (input, parse) => (input.value === input.defaultValue ? undefined : parse(input.value));
  const edited = (/** @type {{isEdited: () => boolean, read: () => unknown}} */ input) =>
    input.isEdited() ? input.read() : undefined;

  async function save() {
    await api.send("PATCH", path`subjects/${subject.subject}`, {
      display_name: typed(displayName, String),
      external_id: typed(externalId, String),
      groups: edited(groups),
      credentials: noCredentials.input.checked ? list(credentials.value) : typed(credentials, list),
      valid_from: edited(from),
      valid_until: edited(until),
      expires: edited(expires),
      metadata: typed(metadata, parseMetadata),
    });
    toast("Saved.");
    await reload();
  }

  const fields = [
    h("div", { class: "fields" }, field("Display name", displayName), field("Staff id", externalId)),
    field("Groups", groups.element, "A door can let in only certain groups."),
    field("Cards and PINs", credentials, "With commas between them. They replace those that are kept."),
    subject.credentials > 0 && noCredentials.element,
    from.element,
    until.element,
    expires.element,
    field("Metadata", metadata),
  ];
  return card("Access", "", form(save, fields, submit("Save")));
}
