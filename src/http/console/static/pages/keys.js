import { path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { keyLabels } from "../lib/keys.js";
import { time } from "../lib/time.js";
import { ask, modal } from "../ui/dialog.js";
import { badge } from "../ui/feedback.js";
import { button, choice, field } from "../ui/form.js";
import { icon } from "../ui/icons.js";
import { dateAndTime, groupsInput } from "../ui/inputs.js";
import { heading, page, table } from "../ui/layout.js";

/** @import { Context, Key } from "../lib/types.js" */

const ROLES = {
  device: "Device: gets decisions only",
  enroll: "Enroll: adds people and photos",
  reception: "Reception: lets visitors in for a day",
  viewer: "Viewer: watches doors",
  sign_in: "Sign-in: a back end that starts checks",
  trainer: "Trainer: a CompreFace client",
  admin: "Admin: does everything",
};

/** @param {Key} key */
function reveal({ name, key = "" }) {
  const secret = h("input", { class: "secret", readonly: true, value: key });
  secret.onfocus = () => secret.select();
  const copy = button("Copy", async () => {
    secret.focus();
    // Plain HTTP has no clipboard, and the user may refuse it.
    const isCopied = await navigator.clipboard?.writeText(key).then(
      () => true,
      () => false,
    );
    copy.textContent = isCopied ? "Copied" : "Selected: copy it by hand";
  });
  return modal(`The key for ${name}`, (close) =>
    h(
      "div",
      { class: "stack" },
      field("Secret", secret, "Copy it now. It is never shown again."),
      h("div", { class: "row" }, copy, button("Done", close, { class: "primary" })),
    ),
  );
}

/** @param {Context} context */
export async function keys({ api, collection, identity, reload }) {
  /** @type {{keys: Key[]}} */
  const { keys } = await api.get("keys");
  const labels = keyLabels({ keys, revoked: [] });
  /** @type {{doors: import("../lib/types.js").Door[]}} */
  const { doors } = await api.get("doors");

  /** @param {Parameters<typeof ask>[0]} question Its action may give a key with its secret. */
  async function change(question) {
    /** @type {any} */
    let made;
    if (
      !(await ask({
        ...question,
        action: async () => {
          made = await question.action?.();
        },
      }))
    )
      return;
    if (made) await reveal(made);
    await reload();
  }

  function create() {
    const name = h("input", { required: true, placeholder: "Front door" });
    const role = choice(ROLES);
    const scope = choice({
      [collection]: `Only ${collection}`,
      ...(!identity.collection && { "": "All collections" }),
    });
    const groups = groupsInput([]);
    const groupsHint = "A device lets in only these, or with none everybody. Reception puts visitors in them.";
    const groupsField = field("Groups", groups.element, groupsHint);
    const door = choice({
      "": "None",
      ...Object.fromEntries(doors.filter((door) => door.collection === collection).map(({ name }) => [name, name])),
    });
    const doorField = field("Stands at", door, "That door's rule then applies, and its relay opens.");
    const expires = dateAndTime("Last day", "", "Leave it empty for a key that does not expire.");
    role.onchange = door.onchange = () => {
      doorField.hidden = role.value !== "device";
      groupsField.hidden = role.value !== "reception" && (doorField.hidden || door.value !== "");
    };
    return change({
      title: "New key",
      fields: [field("Name", name), field("Role", role), field("Sees", scope), doorField, groupsField, expires.element],
      verb: "Create",
      action() {
        const typed = name.value.trim().toLowerCase();
        if (keys.some((key) => key.name.toLowerCase() === typed))
          throw new Error("A key has this name already. Choose another.");
        return api.send("POST", "keys", {
          name: name.value.trim(),
          role: role.value,
          collection: scope.value || null,
          groups: groupsField.hidden ? [] : groups.read(),
          door: doorField.hidden ? null : door.value || null,
          expires: expires.read(),
        });
      },
    });
  }

  /** @type {(id: string, name: string) => HTMLElement} */
  const actions = (id, name) =>
    h(
      "div",
      { class: "row" },
      button(
        "Rotate",
        () =>
          change({
            title: `Rotate ${name}?`,
            text: "It gets a new secret, and the old one stops working at once.",
            verb: "Rotate",
            action: () => api.send("POST", path`keys/${id}/rotate`),
          }),
        { "aria-label": `Rotate ${name}` },
      ),
      button(
        "Revoke",
        () =>
          change({
            title: `Revoke ${name}?`,
            text: "Whatever uses it is refused from now on.",
            verb: "Revoke",
            isDangerous: true,
            action: () => api.send("DELETE", path`keys/${id}`),
          }),
        { class: "risky", "aria-label": `Revoke ${name}` },
      ),
    );

  const rows = keys.map((key) => [
    h("strong", {}, labels.get(key.id)),
    [badge("plain", key.role), h("small", {}, ` ${key.door ?? key.groups.join("; ")}`)],
    key.collection ?? "All",
    key.last_used ? time(key.last_used) : "Never",
    key.expires && Date.parse(key.expires) < Date.now()
      ? badge("bad", "Expired")
      : key.expires
        ? time(key.expires)
        : "Never",
    key.id === "admin" ? h("small", {}, "Replaced on the host") : actions(key.id, labels.get(key.id) ?? key.name),
  ]);
  return page(
    heading(
      "Keys",
      "Give each door and program its own, so that one can be revoked alone.",
      button([icon("plus"), "New key"], create, { class: "primary" }),
    ),
    h("section", { class: "card" }, table(["Name", "Role", "Collection", "Last used", "Expires", ""], rows)),
  );
}
