// <face-check token="…">: takes a person through a check that your back end has started.
// It stands alone, so that a page of any origin can load it. It fires `done`, whose `detail.proof` is the
// signed result, or `failed`, with a `detail.reason`.

const FRAMES_URL = new URL("../v1/check/frame", import.meta.url);
const FRAME_MS = 80;
const TIMEOUT_MS = 10_000;
const WIDEST = 640;

/** @type {Record<string, string>} */
const ENDINGS = {
  camera_refused: "The camera is blocked. Allow it in the browser's settings, and start again.",
  no_camera: "No camera could be started. It needs HTTPS, and must not be in use by another program.",
  cannot_move: "That is fine. Go back, and ask for another way.",
  expired: "This check has expired or was used already. Ask for a new one.",
  unreachable: "The service cannot be reached. Start again in a moment.",
};
const NOT_PASSED = "That did not work. Go back to try again, or ask for another way.";

const STYLE = new CSSStyleSheet();
STYLE.replaceSync(`
  :host { display: grid; gap: 1rem; justify-items: center; text-align: center; }
  p { margin: 0; min-height: 2.6em; font-size: 1.6rem; font-weight: 600; line-height: 1.3; }
  p::first-letter { text-transform: uppercase; }
  video { width: min(18rem, 80vw); aspect-ratio: 3 / 4; object-fit: cover; border-radius: 50%;
    outline: 4px solid currentColor; transform: scaleX(-1); }
  progress { width: min(18rem, 80vw); }
  button { padding: 0.7em 1.4em; font: inherit; font-size: 1.1rem; cursor: pointer; }
  [hidden] { display: none; }
`);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 */
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

class FaceCheck extends HTMLElement {
  #status = make("p", { role: "status", textContent: "Fit your face in the oval, and follow the prompts." });
  #video = make("video", { muted: true, playsInline: true, hidden: true, ariaLabel: "The camera's view" });
  #progress = make("progress", { max: 1, value: 0, hidden: true, ariaLabel: "Progress" });
  #start = make("button", { textContent: "Start the face check", onclick: () => this.#run() });
  #giveUp = make("button", { textContent: "I cannot do this", onclick: () => this.#fail("cannot_move") });
  #canvas = make("canvas", {});
  #ended = new AbortController();

  constructor() {
    super();
    const root = this.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [STYLE];
    root.append(this.#status, this.#video, this.#progress, this.#start, this.#giveUp);
  }

  disconnectedCallback() {
    this.#ended.abort();
  }

  async #run() {
    this.#start.hidden = true;
    try {
      await this.#openCamera();
    } catch (error) {
      const isRefused = error instanceof DOMException && error.name === "NotAllowedError";
      return this.#fail(isRefused ? "camera_refused" : "no_camera");
    }
    while (!this.#ended.signal.aborted) {
      const pause = new Promise((resolve) => setTimeout(resolve, FRAME_MS));
      await this.#sendFrame().catch(() => this.#fail("unreachable"));
      await pause;
    }
  }

  async #openCamera() {
    const stream = await navigator.mediaDevices.getUserMedia({ video: { facingMode: "user", width: WIDEST } });
    const [track] = stream.getVideoTracks();
    if (this.#ended.signal.aborted) return track.stop();
    this.#ended.signal.addEventListener("abort", () => track.stop());
    track.onended = () => this.#fail("no_camera");
    this.#video.srcObject = stream;
    this.#video.hidden = this.#progress.hidden = false;
    await this.#video.play();
  }

  /** @returns {Promise<Blob | null>} */
  #frame() {
    const { videoWidth, videoHeight } = this.#video;
    const scale = Math.min(1, WIDEST / videoWidth);
    [this.#canvas.width, this.#canvas.height] = [videoWidth * scale, videoHeight * scale];
    this.#canvas.getContext("2d")?.drawImage(this.#video, 0, 0, this.#canvas.width, this.#canvas.height);
    return new Promise((resolve) => this.#canvas.toBlob(resolve, "image/jpeg", 0.9));
  }

  async #sendFrame() {
    const response = await fetch(FRAMES_URL, {
      method: "POST",
      headers: { authorization: `Bearer ${this.getAttribute("token")}` },
      body: await this.#frame(),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const isBusy = response.status === 503;
    if (isBusy || this.#ended.signal.aborted) return;
    if (response.status === 401) return this.#fail("expired");
    const step = await response.json();
    if (step.state === "done") return this.#end("done", "Done. Thank you.", { proof: step.proof });
    if (step.state !== "running") return this.#fail(step.reason ?? step.code);
    this.#progress.value = step.progress;
    // Equal text is left alone, so that a screen reader does not say it again.
    if (this.#status.textContent !== step.advice) this.#status.textContent = step.advice;
  }

  /** @param {string} reason */
  #fail(reason) {
    this.#end("failed", ENDINGS[reason] ?? NOT_PASSED, { reason });
  }

  /** @type {(kind: string, text: string, detail: object) => void} */
  #end = (kind, text, detail) => {
    if (this.#ended.signal.aborted) return;
    this.#ended.abort();
    for (const part of [this.#video, this.#progress, this.#start, this.#giveUp]) part.hidden = true;
    this.#status.textContent = text;
    this.dispatchEvent(new CustomEvent(kind, { detail, bubbles: true }));
  };
}

customElements.define("face-check", FaceCheck);
