import { h } from "../../lib/dom.js";
import { distance, sentence } from "../../lib/format.js";
import { badge } from "../../ui/feedback.js";

/** @import { Decision } from "../../lib/types.js" */
/** @import { Tone } from "../../ui/feedback.js" */

/** @type {Record<string, {tone: Tone, label: string, note?: string}>} */
const REASONS = {
  match: { tone: "good", label: "Match" },
  no_match: { tone: "bad", label: "Stranger" },
  ambiguous: { tone: "warn", label: "Ambiguous", note: "Two people are about equally near." },
  low_quality: { tone: "warn", label: "Poor picture" },
  not_allowed: {
    tone: "bad",
    label: "Not allowed",
    note: "Disabled, outside their dates, or not in this door's groups.",
  },
  locked: { tone: "bad", label: "Locked", note: "Locked after failed verifications." },
};

/** The bars' full width, in thresholds. The tick in pages.css stands at one. */
const SCALE = 2.5;

const meaning = (/** @type {Decision} */ { reason }) => REASONS[reason] ?? { tone: "warn", label: reason };

/** @param {Decision} face */
export const verdict = (face) => ({ tone: meaning(face).tone, label: face.subject ?? meaning(face).label });

/** @type {(candidate: {subject: string, mse: number}, threshold: number) => HTMLElement} */
function candidate({ subject, mse }, threshold) {
  const bar = h("span", { class: mse <= threshold && "within" });
  bar.style.width = `${Math.min(100, (100 * mse) / (SCALE * threshold))}%`;
  return h(
    "li",
    {},
    h("span", {}, subject),
    h("span", { class: "value" }, distance(mse)),
    h("div", { class: "meter" }, bar),
  );
}

/** @param {Decision} face */
export function decision(face) {
  const { tone, label, note } = meaning(face);
  const { threshold, candidates = [] } = face;
  const remark = face.advice ? sentence(face.advice) : note;
  return h(
    "article",
    { class: "decision" },
    h("div", { class: "spread" }, h("h3", {}, face.subject ?? "Not let in"), badge(tone, label)),
    remark && h("p", { class: "muted" }, remark),
    threshold != null && [
      h(
        "ol",
        {},
        candidates.map((one) => candidate(one, threshold)),
      ),
      h("small", { class: "threshold" }, `Threshold ${distance(threshold)}`),
    ],
  );
}
