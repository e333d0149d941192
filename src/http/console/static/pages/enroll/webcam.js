import { toast } from "../../ui/feedback.js";
import { card } from "../../ui/layout.js";
import { portraitCamera } from "../../ui/portrait.js";

/** @type {(context: import("../../lib/types.js").Context, name: HTMLInputElement, batch: import("./batch.js").Batch) => HTMLElement} */
export function fromWebcam(context, name, batch) {
  /** @param {Blob} photo */
  async function enroll(photo) {
    const subject = name.value.trim();
    if (!subject) {
      name.focus();
      throw new Error("Type the person's name first.");
    }
    const outcome = await batch.enrollOne(subject, photo, "Webcam");
    if (outcome === "enrolled") toast(`Enrolled a photo of ${subject}.`);
    else if (outcome === "pending") toast("That photo waits for an admin's approval.", "warn");
    else toast("That photo was refused. The results say why.", "warn");
  }

  return card("From the webcam", "Take two or three, turning the head a little.", portraitCamera(context, enroll));
}
