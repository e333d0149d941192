import { path } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { address } from "../../lib/router.js";
import { time } from "../../lib/time.js";
import { ask } from "../../ui/dialog.js";
import { button } from "../../ui/form.js";
import { card } from "../../ui/layout.js";
import { figure, picture } from "../../ui/picture.js";
import { enrolledCrop } from "./crop.js";

/** @import { Context, Pending } from "../../lib/types.js" */

const SHOWN = 20;

/**
 * The oldest pictures that wait for approval, or nothing if none does.
 * @type {(context: Context) => Promise<HTMLElement | null>}
 */
export async function pending({ api, reload }) {
  /** @type {{samples: Pending[], next: string | null}} */
  const { samples, next } = await api.get("pending", { limit: SHOWN });
  if (samples.length === 0) return null;

  /** @param {Pending} sample */
  function row({ id, subject, key_name, created }) {
    const url = path`pending/${id}`;
    const crop = api.file(`${url}/crop`);

    async function review() {
      const offered = figure(picture(crop, "The new photo"), "New");
      const isApproved = await ask({
        title: `Is this ${subject}?`,
        text: "Whoever this photo shows will be let in wherever that person is.",
        fields: [h("div", { class: "pair" }, await enrolledCrop(api, subject), offered)],
        verb: "Approve",
        action: () => api.send("POST", `${url}/approve`),
      });
      if (isApproved) await reload();
    }

    return h(
      "li",
      {},
      picture(crop, "", "thumb"),
      h(
        "div",
        {},
        h("strong", {}, h("a", { href: address("people", { subject }) }, subject)),
        h("small", {}, `From ${key_name ?? "a revoked key"}, ${time(created)}`),
      ),
      h(
        "div",
        { class: "row" },
        button("Review", review),
        button("Reject", () => api.send("DELETE", url).then(reload), { class: "risky" }),
      ),
    );
  }

  const note = `These photos match nobody until you approve them.${next ? " More wait behind these." : ""}`;
  return card("Waiting for approval", note, h("ul", { class: "results" }, samples.map(row)));
}
