import { Problem, identityOf, storedKey } from "./lib/api.js";
import { h } from "./lib/dom.js";
import { banner } from "./ui/feedback.js";
import { field, form, submit } from "./ui/form.js";
import { brand } from "./ui/icons.js";

const UNKNOWN = "That key is not valid. Check that you copied all of it.";

/**
 * @param {(identity: import("./lib/types.js").Identity) => void} enter
 * @param {string} [reason] Why the user was signed out.
 */
export function signIn(enter, reason) {
  const input = h("input", { type: "password", required: true, autocomplete: "off" });

  async function check() {
    const key = input.value.trim();
    if (!/^[ -~]+$/.test(key)) throw new Error(UNKNOWN);
    const identity = await identityOf(key).catch((error) => {
      throw error instanceof Problem && error.status === 401 ? new Error(UNKNOWN) : error;
    });
    if (!identity.role) throw new Error("That is an enrolment token. Sign in with a key.");
    if (["sign_in", "trainer"].includes(identity.role)) throw new Error("That key is for a program. Use another.");
    storedKey.set(key);
    enter(identity);
  }

  const hint = "The first key is in admin.key, in the service's data folder. This tab forgets it when it closes.";
  return h(
    "main",
    { class: "gate" },
    brand(),
    h(
      "section",
      { class: "card" },
      h("h1", {}, "Sign in"),
      reason && banner("warn", reason),
      form(check, [field("Key", input, hint)], submit("Sign in")),
    ),
  );
}
