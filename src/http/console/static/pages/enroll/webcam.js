import { explain } from "../../lib/api.js";
import { h, say } from "../../lib/dom.js";
import { sentence } from "../../lib/format.js";
import { camera } from "../../ui/camera.js";
import { toast } from "../../ui/feedback.js";
import { button } from "../../ui/form.js";
import { card } from "../../ui/layout.js";
import { stage } from "../../ui/stage.js";

/** @import { Context, Detection } from "../../lib/types.js" */

/** @type {(context: Context, name: HTMLInputElement, enroll: import("./results.js").Enroll) => HTMLElement} */
export function fromWebcam({ api, signal }, name, enroll) {
  const view = stage("The camera is off.");
  const hint = h("p", { role: "status" });
  const take = button("Take photo", capture, { class: "primary", hidden: true });
  /**
   * The frame that the hint is about.
   * @type {Blob | null}
   */
  let latest = null;

  /** @type {(tone: import("../../ui/feedback.js").Tone, text: string) => void} */
  function advise(tone, text) {
    hint.className = `banner ${tone}`;
    say(hint, text);
  }

  async function capture() {
    const subject = name.value.trim();
    if (!subject) {
      name.focus();
      throw new Error("Type the person's name first.");
    }
    if (!latest) return;
    const outcome = await enroll(subject, latest, "Webcam");
    if (outcome === "enrolled") toast(`Enrolled a photo of ${subject}.`);
    else if (outcome === "pending") toast("That photo waits for an admin's approval.", "warn");
    else toast("That photo was refused. The results say why.", "warn");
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
  return card(
    "From the webcam",
    "Take two or three, turning the head a little.",
    view.element,
    hint,
    h("div", { class: "row" }, toggle, take),
  );
}
