import { client, explain, onUnauthorised, storedKey } from "./lib/api.js";
import { h } from "./lib/dom.js";
import { setZone } from "./lib/time.js";
import { shell } from "./shell.js";
import { signIn } from "./sign-in.js";
import { failure } from "./ui/feedback.js";

const app = /** @type {HTMLElement} */ (document.getElementById("app"));
let signedIn = new AbortController();

/** @param {string} [reason] */
function signOut(reason) {
  signedIn.abort();
  storedKey.clear();
  document.title = "Sign in · eigengate";
  app.replaceChildren(signIn(enter, reason));
  app.querySelector("input")?.focus();
}

/** @param {import("./lib/types.js").Identity} identity */
function enter(identity) {
  signedIn = new AbortController();
  setZone(identity.time_zone);
  app.replaceChildren(shell(identity, signedIn.signal, () => signOut()));
}

async function resume() {
  try {
    enter(await client().get("whoami"));
  } catch (error) {
    if (storedKey.get()) app.replaceChildren(h("main", { class: "gate" }, failure(explain(error), resume)));
  }
}

onUnauthorised(() => signOut("Your key was revoked or has expired. Sign in again."));

// A file that misses a drop zone would otherwise replace the page.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());

if (storedKey.get()) resume();
else signOut();
