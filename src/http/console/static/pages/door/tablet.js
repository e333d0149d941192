import { client, explain } from "../../lib/api.js";
import { h, say } from "../../lib/dom.js";
import { sentence } from "../../lib/format.js";
import { camera } from "../../ui/camera.js";
import { heading, page } from "../../ui/layout.js";
import { stage } from "../../ui/stage.js";

/** @import { Context, Decision, DoorAnswer } from "../../lib/types.js" */
/** @import { Tone } from "../../ui/feedback.js" */

/** An older answer may be about somebody else. */
const TIMEOUT_MS = 1500;
/** A turn of the head is followed from frame to frame. */
const FRAME_MS = 80;
const WAS_RUNNING = `eigengate.tablet:${location.pathname}`;

/** @type {Record<string, string>} */
const REFUSALS = {
  no_match: "Not recognised",
  not_allowed: "Not allowed here now",
  not_live: "Not opened: come to the camera yourself",
  locked: "Locked after failed tries",
};

/** @type {(door: DoorAnswer | undefined, faces: number) => [Tone, string]} */
function message(door, faces) {
  if (faces === 0) return ["plain", "Look at the camera"];
  if (door?.opened) return ["good", `The door is open for ${door.subject}`];
  if (door?.advice) return ["warn", sentence(door.advice)];
  const refusal = REFUSALS[door?.reason ?? ""];
  return refusal ? ["bad", refusal] : ["plain", "One moment"];
}

/**
 * What a device key sees: whether the door opened, or what to do.
 * @param {Context} context
 */
export function tablet({ collection, signal }) {
  const view = stage("The camera is off.");
  const status = h("p", { role: "status" });

  /** @type {(tone: Tone, text: string) => void} */
  function tell(tone, text) {
    status.className = `banner verdict ${tone}`;
    say(status, text);
  }

  const webcam = camera(view, signal, {
    interval: FRAME_MS,
    examine: (frame) => client(collection, AbortSignal.timeout(TIMEOUT_MS)).send("POST", "identify", frame),
    onAnswer(/** @type {{faces: Decision[], door?: DoorAnswer}} */ { faces, door }) {
      sessionStorage.setItem(WAS_RUNNING, "yes");
      tell(...message(door, faces.length));
    },
    onError: (error) => tell("bad", explain(error)),
    onStop(isLost) {
      if (!isLost) sessionStorage.removeItem(WAS_RUNNING);
      tell(isLost ? "bad" : "plain", isLost ? "The camera was unplugged." : "The camera is off.");
    },
  });

  // The browser drops the lock whenever the tab is hidden, and may refuse it on a low battery.
  const stayAwake = () => navigator.wakeLock?.request("screen").catch(() => {});
  document.addEventListener("visibilitychange", stayAwake, { signal });
  stayAwake();
  const resume = () =>
    sessionStorage.getItem(WAS_RUNNING) && webcam.start().catch((error) => tell("bad", explain(error)));
  navigator.mediaDevices?.addEventListener("devicechange", resume, { signal });
  tell("plain", "Start the camera.");
  resume();
  return page(heading("Door", "Look at the camera to come in.", webcam.toggle), status, view.element);
}
