// Enrolls many people's photos. A batch belongs to its collection, and goes on while other pages are shown.

import { Problem, client, isAbort } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { count, number, someOf } from "../../lib/format.js";
import { banner, toast } from "../../ui/feedback.js";
import { button } from "../../ui/form.js";
import { card } from "../../ui/layout.js";
import { attempt } from "./attempt.js";

/** @import { Context } from "../../lib/types.js" */
/** @import { Attempt } from "./attempt.js" */
/** @typedef {ReturnType<typeof newBatch>} Batch */

/** In one request. */
const MOST_PHOTOS = 32;
const MOST_BYTES = 50_000_000;
const LARGEST_PHOTO = 25_000_000;
/** Refusals all stay in the list, since each needs a decision. */
const SUCCESSES_KEPT = 20;
const NAMES_SHOWN = 200;

/** @type {WeakMap<AbortSignal, Map<string, Batch>>} */
const batches = new WeakMap();

/** @param {Context} context */
export function batchOf(context) {
  const ofUser = batches.get(context.signedIn) ?? new Map();
  batches.set(context.signedIn, ofUser);
  if (!ofUser.has(context.collection)) ofUser.set(context.collection, newBatch(context));
  return /** @type {Batch} */ (ofUser.get(context.collection));
}

/**
 * One person's photos go together, so that the service can tell which is the odd one.
 * @param {Attempt[]} attempts
 */
function requestsOf(attempts) {
  /** @type {Attempt[][]} */
  const requests = [];
  for (const next of attempts) {
    const last = requests.at(-1);
    const bytes = last?.reduce((sum, { file }) => sum + file.size, 0) ?? 0;
    const fits = last?.[0].subject === next.subject && last.length < MOST_PHOTOS && bytes < MOST_BYTES;
    if (fits && [next, ...last].every(({ file }) => file.size <= LARGEST_PHOTO)) last.push(next);
    else requests.push([next]);
  }
  return requests;
}

/** @param {Context} context */
function newBatch({ collection, isAdmin, signedIn }) {
  const api = client(collection, signedIn);
  const status = h("div", { class: "stack", tabindex: -1 });
  const list = h("ul", { class: "results" });
  const element = card("Results", "", status, list);
  element.hidden = true;
  /** @type {Attempt[]} */
  let attempts = [];
  /** @type {string[]} */
  let expected = [];
  let isRunning = false;

  /** @type {(subject: string, file: Blob, source: string) => Attempt} */
  const newAttempt = (subject, file, source) =>
    attempt({ api, collection, isAdmin, onRetried: () => isRunning || summarise() }, subject, file, source);

  /** @param {Attempt} one */
  function show(one) {
    list.prepend(one.row());
    list.querySelectorAll(".enrolled")[SUCCESSES_KEPT]?.remove();
    element.hidden = false;
  }

  /** @param {Attempt[]} some All of one person. */
  async function send(some) {
    const form = new FormData();
    for (const { file } of some) form.append("images", file, "photo");
    try {
      const { pictures } = await api.send("POST", "enroll/each", form, { subject: some[0].subject });
      some.forEach((one, place) => {
        const { problem, pending } = pictures[place];
        if (problem) one.refuse(new Problem(problem.status, problem));
        else one.accept(pending);
      });
    } catch (error) {
      if (!isAbort(error)) some.forEach((one) => one.refuse(error));
    }
    some.forEach(show);
  }

  /** @param {Attempt[]} some */
  async function run(some) {
    const progress = h("progress", { max: some.length, value: 0, "aria-label": "Photos tried" });
    const stopped = new AbortController();
    const note = h("p", { class: "muted" }, "It goes on while you use other pages. Keep this tab open.");
    addEventListener("beforeunload", (event) => event.preventDefault(), { signal: stopped.signal });
    isRunning = true;
    element.hidden = false;
    fill(
      status,
      progress,
      h(
        "div",
        { class: "spread" },
        note,
        button("Stop", () => stopped.abort()),
      ),
    );
    status.focus();
    for (const request of requestsOf(some)) {
      if (stopped.signal.aborted || signedIn.aborted) break;
      await send(request);
      progress.value += request.length;
    }
    stopped.abort();
    isRunning = false;
    const outcome = summarise();
    if (!element.isConnected && !signedIn.aborted)
      toast(`${outcome} The results are under Enroll, in ${collection}.`, "warn");
  }

  function summarise() {
    if (expected.length === 0 && attempts.length === 0) return "";
    const whose = (/** @type {string} */ state) => attempts.filter((one) => one.state() === state);
    const [enrolled, pending] = [whose("enrolled"), whose("pending")];
    const rest = [...whose("refused"), ...whose("untried")];
    const taken = new Set([...enrolled, ...pending].map(({ subject }) => subject));
    const lacking = expected.filter((subject) => !taken.has(subject));
    const held = pending.length > 0 ? ` Waiting for approval: ${number(pending.length)}.` : "";
    const outcome = `Enrolled ${number(enrolled.length)} of ${count(attempts.length, "photo")}.${held}`;
    const retry = () => run(attempts.filter((one) => rest.includes(one)));
    fill(
      status,
      banner(
        enrolled.length === attempts.length ? "good" : "warn",
        h("span", { role: "status" }, outcome),
        rest.length > 0 && button("Try the rest again", () => void retry()),
      ),
      lacking.length > 0 && banner("warn", `No photo was enrolled for ${someOf(lacking, NAMES_SHOWN)}.`),
    );
    return outcome;
  }

  function checkIdle() {
    if (isRunning) throw new Error("Other photos are being enrolled. Wait for them, or stop them first.");
  }

  return {
    element,
    checkIdle,

    /**
     * @param {Map<string, File[]>} people
     * @param {string[]} [withoutPhoto] Who must be named at the end, unless they gain one.
     */
    start(people, withoutPhoto = [...people.keys()]) {
      checkIdle();
      attempts = [...people].flatMap(([subject, files]) => files.map((file) => newAttempt(subject, file, file.name)));
      expected = withoutPhoto;
      if (attempts.length + expected.length > 0) run(attempts);
    },

    /** @type {(subject: string, file: Blob, source: string) => Promise<string>} */
    async enrollOne(subject, file, source) {
      const one = newAttempt(subject, file, source);
      await one.send({});
      show(one);
      return one.state();
    },
  };
}
