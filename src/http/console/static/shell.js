import { client, explain } from "./lib/api.js";
import { h } from "./lib/dom.js";
import { editsIn } from "./lib/edits.js";
import { address, go, route } from "./lib/router.js";
import { audit } from "./pages/audit.js";
import { door } from "./pages/door/index.js";
import { doors } from "./pages/doors/index.js";
import { enroll } from "./pages/enroll/index.js";
import { entries } from "./pages/entries.js";
import { health } from "./pages/health/index.js";
import { keys } from "./pages/keys.js";
import { model } from "./pages/model/index.js";
import { people } from "./pages/people/index.js";
import { visitors } from "./pages/visitors.js";
import { collectionPicker } from "./picker.js";
import { clearError, failure, loading } from "./ui/feedback.js";
import { button } from "./ui/form.js";
import { brand, icon } from "./ui/icons.js";

/** @import { Context, Identity } from "./lib/types.js" */

/** Admins see every page. `role` names who else does. */
const PAGES = /** @type {const} */ ([
  { name: "people", title: "People", render: people, role: "admin" },
  { name: "enroll", title: "Enroll", render: enroll, role: "enroll" },
  { name: "visitors", title: "Visitors", render: visitors, role: "reception" },
  { name: "doors", title: "Doors", render: doors, role: "viewer" },
  { name: "door", title: "Door", render: door, role: "device" },
  { name: "entries", title: "Entries", render: entries, role: "admin" },
  { name: "health", title: "Health", render: health, role: "admin" },
  { name: "model", title: "Model", render: model, role: "admin" },
  { name: "keys", title: "Keys", render: keys, role: "admin" },
  { name: "audit", title: "Audit", render: audit, role: "admin" },
]);

/**
 * The frame around the pages. It follows the address until `signedIn` aborts.
 * @param {Identity} identity
 * @param {AbortSignal} signedIn
 * @param {() => void} signOut
 */
export function shell(identity, signedIn, signOut) {
  const isAdmin = identity.role === "admin";
  const pages = PAGES.filter(({ role }) => isAdmin || role === identity.role);
  const nav = h("nav", { "aria-label": "Pages" });
  const main = h("main", { tabindex: -1 });
  const picker = collectionPicker(identity);
  const noteEdits = editsIn(main);
  let visit = new AbortController();

  function leave() {
    visit.abort();
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  }

  /** Shows the page with fresh data, and keeps the user's place and unsaved edits in it. */
  async function reload() {
    const buttons = () => [...main.querySelectorAll("button")];
    const place = buttons().findIndex((button) => button === document.activeElement);
    const restoreEdits = noteEdits();
    main.inert = true;
    await render();
    restoreEdits();
    buttons()[place]?.focus({ preventScroll: true });
  }

  function show() {
    clearError();
    main.replaceChildren(loading());
    return render();
  }

  async function render() {
    leave();
    const { signal } = (visit = new AbortController());
    const { name, params } = route();
    const page = pages.find((page) => page.name === name) ?? pages[0];
    const collection = identity.collection ?? params.get("collection") ?? "default";
    const api = client(collection, signal);
    /** @type {Context} */
    const context = { api, collection, identity, isAdmin, params, signal, signedIn, reload };

    document.title = `${page.title} · eigengate`;
    nav.replaceChildren(
      ...pages.map(({ name, title }) =>
        h("a", { href: address(name), "aria-current": name === page.name && "page" }, icon(name), title),
      ),
    );
    nav.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
    picker.update(context, page.name);

    const content = await page.render(context).catch((error) => {
      const home = () => go(pages[0].name, { collection: undefined });
      const isLost = error.status === 404;
      return isLost ? failure(explain(error), home, "Go to the start") : failure(explain(error), show);
    });
    if (signal.aborted) return;
    main.inert = false;
    main.replaceChildren(content);
    const isPicking = picker.element.contains(document.activeElement);
    if (!isPicking) main.querySelector("h1")?.focus({ preventScroll: true });
  }

  addEventListener("hashchange", show, { signal: signedIn });
  signedIn.addEventListener("abort", leave);
  show();

  return h(
    "div",
    { class: "shell" },
    button("Skip to the page", () => main.focus(), { class: "skip" }),
    h(
      "header",
      {},
      brand(),
      picker.element,
      nav,
      h(
        "div",
        { class: "account" },
        h("a", { href: "docs" }, icon("book"), "API reference"),
        button([icon("leave"), h("span", {}, "Sign out")], signOut, { class: "quiet", "aria-label": "Sign out" }),
      ),
    ),
    main,
  );
}
