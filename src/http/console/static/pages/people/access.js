import { path } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { fromLocalInput, list, toLocalInput } from "../../lib/format.js";
import { toast } from "../../ui/feedback.js";
import { field, form, submit } from "../../ui/form.js";
import { card } from "../../ui/layout.js";

/** @import { Context, Subject } from "../../lib/types.js" */

/** @param {string} text */
function parseMetadata(text) {
  try {
    return JSON.parse(text.trim() || "{}");
  } catch {
    throw new Error('Metadata must be JSON, such as {"desk": 12}.');
  }
}

/** @type {(context: Context, subject: Subject) => HTMLElement} */
export function access({ api, reload }, subject) {
  const groups = h("input", { value: subject.groups.join(", ") });
  const credentials = h("input", { autocomplete: "off", placeholder: `${subject.credentials} kept` });
  const [from, until, expires] = [subject.valid_from, subject.valid_until, subject.expires].map((stamp) =>
    h("input", { type: "datetime-local", value: toLocalInput(stamp) }),
  );
  const metadata = h("textarea", { rows: 3, spellcheck: "false" }, JSON.stringify(subject.metadata, null, 2));

  /**
   * An untouched field is not sent, since showing it may have rounded it.
   * @type {(input: HTMLInputElement | HTMLTextAreaElement, parse: (text: string) => unknown) => unknown}
   */
  const edited = (input, parse) => (input.value === input.defaultValue ? undefined : parse(input.value));

  async function save() {
    await api.send("PATCH", path`subjects/${subject.subject}`, {
      groups: edited(groups, list),
      credentials: edited(credentials, list),
      valid_from: edited(from, fromLocalInput),
      valid_until: edited(until, fromLocalInput),
      expires: edited(expires, fromLocalInput),
      metadata: edited(metadata, parseMetadata),
    });
    toast("Saved.");
    await reload();
  }

  return card(
    "Access",
    "",
    form(
      save,
      [
        field("Groups", groups, "With commas between them. A door can let in only certain groups."),
        field("Cards and PINs", credentials, "With commas between them. They replace those that are kept."),
        h("div", { class: "fields" }, field("Valid from", from), field("Valid until", until)),
        field("Erase on", expires, "The service erases the person at this time."),
        field("Metadata", metadata),
      ],
      submit("Save"),
    ),
  );
}
