import { h } from "../lib/dom.js";
import { sleep } from "../lib/timing.js";
import { button } from "./form.js";

const FRAME_MS = 250;
const RETRY_MS = 1500;

/** @type {Record<string, string>} */
const REFUSALS = {
  NotAllowedError: "The camera is blocked. Allow it in the browser's settings for this site.",
  NotFoundError: "No camera was found. Connect one, or use a photo.",
  NotReadableError: "The camera is in use by another program.",
};

async function openStream() {
  if (!navigator.mediaDevices) throw new Error("Browsers offer the camera only over HTTPS or on localhost.");
  const video = { facingMode: "user", width: { ideal: 640 }, height: { ideal: 480 } };
  return navigator.mediaDevices.getUserMedia({ video }).catch((error) => {
    throw new Error(REFUSALS[error.name] ?? `The camera did not start: ${error.message}`);
  });
}

/**
 * A webcam on a stage. Its frames go to `examine` one at a time, and none while the tab is hidden.
 * @template Answer
 * @param {import("./stage.js").Stage} stage
 * @param {AbortSignal} signal Turns the camera off for good.
 * @param {{examine: (frame: Blob) => Promise<Answer>, onAnswer: (answer: Answer, frame: Blob) => void,
 *   onError: (error: unknown) => void, onStop: (isLost: boolean) => void, interval?: number}} watcher
 */
export function camera(stage, signal, { examine, onAnswer, onError, onStop, interval = FRAME_MS }) {
  const video = h("video", { playsinline: true, "aria-label": "The camera's view" });
  const canvas = h("canvas");
  const toggle = button("Start camera", () => (stream ? stop() : start()), { class: "primary" });
  /** @type {MediaStream | null} */
  let stream = null;

  /** @returns {Promise<Blob | null>} */
  function frame() {
    [canvas.width, canvas.height] = [video.videoWidth, video.videoHeight];
    canvas.getContext("2d")?.drawImage(video, 0, 0);
    return new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.92));
  }

  /** @param {MediaStream} watched */
  async function watch(watched) {
    while (stream === watched) {
      const pause = sleep(interval);
      try {
        const picture = document.hidden ? null : await frame();
        const answer = picture && (await examine(picture));
        if (picture && answer && stream === watched) onAnswer(answer, picture);
      } catch (error) {
        if (stream === watched) onError(error);
        await sleep(RETRY_MS);
      }
      await pause;
    }
  }

  async function start() {
    if (stream) return;
    const opened = (stream = await openStream());
    if (signal.aborted) return stop();
    opened.getVideoTracks()[0].onended = () => stop(true);
    // Turning a phone swaps the width and the height.
    video.onresize = () => stream && stage.present(video, video.videoWidth, video.videoHeight, true);
    video.muted = true;
    video.srcObject = opened;
    toggle.textContent = "Stop camera";
    toggle.className = "";
    await video.play();
    watch(opened);
  }

  function stop(isLost = false) {
    if (!stream) return;
    for (const track of stream.getTracks()) track.stop();
    stream = video.srcObject = null;
    toggle.textContent = "Start camera";
    toggle.className = "primary";
    stage.clear();
    onStop(isLost);
  }

  signal.addEventListener("abort", () => stop());
  return { toggle, start, stop };
}
