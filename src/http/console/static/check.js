// The hosted page, `check#TOKEN`. Browsers send no fragment, so the token reaches no log.

import "./face-check.js";
import { h } from "./lib/dom.js";

const show = () => document.querySelector("main")?.replaceChildren(h("face-check", { token: location.hash.slice(1) }));

addEventListener("hashchange", show);
show();
