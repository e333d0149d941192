import "../../face-check.js";
import { h } from "../../lib/dom.js";
import { modal } from "../../ui/dialog.js";
import { toast } from "../../ui/feedback.js";
import { button, field } from "../../ui/form.js";
import { card } from "../../ui/layout.js";
import { picture } from "../../ui/picture.js";

const LINK_SECONDS = 7 * 24 * 3600;

/** @type {(context: import("../../lib/types.js").Context, name: HTMLInputElement) => HTMLElement} */
export function live({ api, collection }, name) {
  /** @type {(seconds?: number) => Promise<{subject: string, token: string}>} */
  function startCheck(seconds) {
    const subject = name.value.trim();
    if (subject) return api.send("POST", "checks", { subject, purpose: "enroll", collection, seconds });
    name.focus();
    throw new Error("Type the person's name first.");
  }

  async function here() {
    const { subject, token } = await startCheck();
    await modal(`Enroll ${subject}`, (close) => {
      const ondone = () => {
        close();
        toast(`${subject} has finished the check.`);
      };
      return h("div", { class: "stack" }, h("face-check", { token, ondone }), button("Close", close));
    });
  }

  async function byLink() {
    const { subject, token } = await startCheck(LINK_SECONDS);
    const text = String(new URL(`check#${token}`, location.href));
    const link = h("input", { readonly: true, value: text });
    link.onfocus = () => link.select();
    await modal(`A link for ${subject}`, (close) =>
      h(
        "div",
        { class: "stack" },
        picture(api.file("qr", { body: { text } }), "The link as a QR code", "qr"),
        field("Link", link, "It works once, within a week. Whoever opens it is enrolled under this name."),
        button("Done", close, { class: "primary" }),
      ),
    );
  }

  return card(
    "Live, in several poses",
    "The person follows a few prompts, at this computer or on their own phone.",
    h("div", { class: "row" }, button("Enroll here", here, { class: "primary" }), button("Make a link", byLink)),
  );
}
