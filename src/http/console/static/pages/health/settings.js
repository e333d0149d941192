import { h } from "../../lib/dom.js";
import { count, distance, odds } from "../../lib/format.js";
import { go } from "../../lib/router.js";
import { ask } from "../../ui/dialog.js";
import { toast } from "../../ui/feedback.js";
import { button, checkbox, choice, field, form, submit } from "../../ui/form.js";
import { card } from "../../ui/layout.js";

/** @import { Context, Health } from "../../lib/types.js" */

const RATES = [1e-2, 1e-3, 1e-4, 1e-5, 1e-6];

/**
 * What to warn of before a change that may let more strangers in, if it is one.
 * @type {(report: Health, rate: number, threshold: number | null) => string | null}
 */
function caution({ collection, alternatives }, rate, threshold) {
  if (threshold !== null && threshold !== collection.threshold) {
    const usual = alternatives.find((forecast) => forecast.false_match_rate === 1e-3)?.thresholds?.median;
    const scale = usual
      ? ` For these people, ${odds(1e-3)} needs about ${distance(usual)}.`
      : " Usual ones are under 0.02.";
    const verdict = threshold > 1.5 * (usual ?? 0.02) ? " This one lets in nearly every stranger." : "";
    return `A fixed threshold of ${distance(threshold)} takes the place of every promise about strangers.${scale}${verdict}`;
  }
  if (rate <= collection.false_match_rate) return null;
  return `Up to ${odds(rate)} strangers who claim a name will be let in, and ${odds(Math.min(1, 10 * rate))} at a door that only looks.`;
}

/** @type {(context: Context, report: Health) => HTMLElement} */
export function settings({ api, reload }, report) {
  const { collection } = report;
  const rates = [...new Set([...RATES, collection.false_match_rate])].sort((a, b) => b - a);
  const rate = choice(
    rates.map((share) => /** @type {[string, string]} */ ([String(share), `${odds(share)} strangers`])),
    String(collection.false_match_rate),
  );
  const threshold = h("input", { type: "number", step: "any", min: 0, value: collection.threshold });
  const frames = h("input", { type: "number", required: true, min: 1, max: 100, value: collection.door_frames });
  const minFace = h("input", { type: "number", min: 16, max: 100_000, value: collection.min_face });
  const learn = checkbox("Learn from live visits that clearly match an enrolled photo", collection.learn);

  async function save() {
    const change = {
      false_match_rate: Number(rate.value),
      threshold: threshold.value ? threshold.valueAsNumber : null,
      door_frames: frames.valueAsNumber,
      min_face: minFace.valueAsNumber || null,
      learn: learn.input.checked,
    };
    const action = () => api.ifUnchanged("PUT", collection, change);
    const text = caution(report, change.false_match_rate, change.threshold);
    if (!text) await action();
    else if (!(await ask({ title: "Let more strangers in?", text, verb: "Save anyway", isDangerous: true, action })))
      return;
    toast("Saved.");
    await reload();
  }

  async function erase() {
    const name = h("input", { required: true, autocomplete: "off", autocapitalize: "none" });
    const isErased = await ask({
      title: `Erase ${collection.name}?`,
      text: `This erases ${count(collection.subjects, "person", "people")}, and the collection's keys and webhooks.`,
      fields: [field("Type its name", name)],
      verb: "Erase",
      isDangerous: true,
      async action() {
        if (name.value !== collection.name) throw new Error("That is not the collection's name.");
        await api.ifUnchanged("DELETE", collection);
      },
    });
    if (isErased) go("people", { collection: undefined });
  }

  const fields = h(
    "div",
    { class: "fields" },
    field("False-match rate", rate, "Of those who claim a name. A door that only looks may err ten times as often."),
    field("Fixed threshold", threshold, "A distance (mean squared error). Leave it empty to follow the rate."),
    field("Door frames", frames, "Agreeing frames before a door opens."),
    field("Smallest face", minFace, "In pixels. Leave it empty for all that can be recognised."),
  );
  return card(
    "Settings",
    "",
    form(
      save,
      [fields, learn.element],
      submit("Save"),
      collection.name !== "default" && button("Erase collection", erase, { class: "risky" }),
    ),
  );
}
