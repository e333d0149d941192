import { explain, path } from "../../lib/api.js";
import { fill, h, say } from "../../lib/dom.js";
import { address } from "../../lib/router.js";
import { camera } from "../../ui/camera.js";
import { banner } from "../../ui/feedback.js";
import { acceptDrops, chooser } from "../../ui/files.js";
import { card, heading, page } from "../../ui/layout.js";
import { stage } from "../../ui/stage.js";
import { decision, verdict } from "./decision.js";
import { tablet } from "./tablet.js";

/** @import { Context, Decision } from "../../lib/types.js" */

const CANDIDATES = 3;
const MOST_LABELS = 3;
const IDLE = "Nobody is at the door yet.";

/** @param {Context} context */
export const door = async (context) => (context.isAdmin ? tryOut(context) : tablet(context));

/** @param {Context} context */
async function tryOut({ api, collection, signal }) {
  const isEmpty = (await api.get(path`collections/${collection}`)).samples === 0;
  const view = stage("Start the camera, or drop a photo here.");
  const status = h("p", { role: "status" });
  const decisions = h("div", { class: "stack" });
  let photos = 0;

  /** @type {(file: Blob) => Promise<{faces: Decision[]}>} */
  const identify = (file) => api.send("POST", "identify", file, { top: CANDIDATES });

  /** @type {(text: string, kind?: string) => void} */
  function onlySay(text, kind = "muted") {
    view.mark([]);
    fill(decisions);
    status.className = kind;
    say(status, text);
  }

  /** @param {{faces: Decision[]}} answer */
  function show({ faces }) {
    if (faces.length === 0) return onlySay("No face is in view.");
    const marks = faces.map((face) => ({ box: face.box, ...verdict(face) }));
    // In a crowd the labels would hide each other, and the names matter most.
    const isCrowd = faces.length > MOST_LABELS;
    view.mark(marks.map((mark, place) => (isCrowd && !faces[place].subject ? { ...mark, label: "" } : mark)));
    fill(decisions, faces.map(decision));
    status.className = "unseen";
    say(status, marks.map(({ label }) => label).join(", "));
  }

  const onError = (/** @type {unknown} */ error) => onlySay(explain(error), "banner bad");
  const webcam = camera(view, signal, { examine: identify, onAnswer: show, onError, onStop: () => onlySay(IDLE) });

  /** @param {import("../../ui/files.js").Picked[]} files */
  async function tryPhoto([picked]) {
    if (!picked) return;
    const photo = ++photos;
    webcam.stop();
    onlySay("Looking…");
    const [answer] = await Promise.allSettled([identify(picked.file), view.photo(picked.file)]);
    if (photo !== photos) return;
    if (answer.status === "fulfilled") show(answer.value);
    else onError(answer.reason);
  }

  onlySay(IDLE);
  const note = "A face matches when its distance is within the threshold.";
  return page(
    heading(
      "Door",
      "See whom the service recognises. This opens no door.",
      chooser("Choose a photo", tryPhoto),
      webcam.toggle,
    ),
    isEmpty &&
      banner(
        "warn",
        h(
          "span",
          {},
          "Nobody is enrolled, so every face is a stranger. ",
          h("a", { href: address("enroll") }, "Enroll someone"),
        ),
      ),
    h("div", { class: "door" }, acceptDrops(view.element, tryPhoto), card("Decisions", note, status, decisions)),
  );
}
