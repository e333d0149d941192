import { explain } from "../lib/api.js";
import { h, say } from "../lib/dom.js";
import { sentence } from "../lib/format.js";
import { camera } from "./camera.js";
import { button } from "./form.js";
import { stage } from "./stage.js";

/** @import { Context, Detection } from "../lib/types.js" */

/**
 * A webcam that says how to improve the picture, and takes one of whoever is in view alone.
 * @type {(context: Context, receive: (photo: Blob) => unknown) => HTMLElement[]}
 */
export function portraitCamera({ api, signal }, receive) {
  const view = stage("The camera is off.");
  const hint = h("p", { role: "status" });
  const take = button("Take photo", () => latest && receive(latest), { class: "primary", hidden: true });
  /**
   * The frame that the hint is about.
   * @type {Blob | null}
   */
  let latest = null;

  /** @type {(tone: import("./feedback.js").Tone, text: string) => void} */
  function advise(tone, text) {
    hint.className = `banner ${tone}`;
    say(hint, text);
  }

  const { toggle } = camera(view, signal, {
    examine: (frame) => api.send("POST", "detect", frame),
    onAnswer(/** @type {{faces: Detection[]}} */ { faces }, frame) {
      latest = frame;
      // The view is mirrored, so a choice among several faces would mislead.
      take.hidden = faces.length > 1;
      view.mark(faces.map(({ box, quality }) => ({ box, tone: quality.advice ? "warn" : "good" })));
      if (faces.length === 0) advise("warn", "No face is in view: look at the camera.");
      else if (faces[0].quality.advice) advise("warn", sentence(faces[0].quality.advice));
      else if (faces.length > 1) advise("warn", "Several faces are in view: only one person should be.");
      else advise("good", "Looks good. Take the photo.");
    },
    onError(error) {
      // The last good frame may be of whoever stood there before.
      latest = null;
      take.hidden = true;
      advise("bad", explain(error));
    },
    onStop() {
      latest = null;
      take.hidden = true;
      advise("plain", "");
    },
  });
  return [view.element, hint, h("div", { class: "row" }, toggle, take)];
}
