import { explain, path } from "../../lib/api.js";
import { fill, h, say } from "../../lib/dom.js";
import { advice, count, percent } from "../../lib/format.js";
import { sleep } from "../../lib/timing.js";
import { ask } from "../../ui/dialog.js";
import { banner, toast } from "../../ui/feedback.js";
import { button, choice, field, form, submit } from "../../ui/form.js";
import { card } from "../../ui/layout.js";

/** @import { Collection, Context, Job } from "../../lib/types.js" */

const POLL_MS = 600;

/**
 * @param {Job} job One that has ended.
 * @param {Collection} collection
 */
function outcome({ state, error, validation, adopted, purge, note, model }, collection) {
  if (state === "failed") return banner("bad", `The last training failed. ${advice(error ?? "")}`);
  if (state === "cancelled") return banner("plain", "The last training was cancelled.");
  const remark = note ? ` ${advice(note)}` : "";
  if (purge) return banner("good", `The models that learned from erased people were deleted.${remark}`);
  const measured = validation
    ? `Its equal error rate is ${percent(validation.new_eer)}, against ${percent(validation.current_eer)} for the one before, ` +
      `on ${count(validation.genuine, "same-person comparison")}.`
    : "It could not be measured against the one before.";
  const isInUse = model === collection.model;
  if (isInUse && collection.warning)
    return banner("bad", "The last model trained is in use, and recognises nobody. Use another, below.");
  if (isInUse)
    return banner(
      note ? "plain" : "good",
      `The last model trained ${adopted ? "took over" : "is in use"}. ${measured}${remark}`,
    );
  return banner(
    "plain",
    `The last model trained ${adopted ? "is no longer in use" : "did not take over"}. ${measured}${remark}`,
  );
}

/** @type {(context: Context, collection: Collection) => Promise<HTMLElement>} */
export async function training({ api, reload, signal }, collection) {
  const url = path`collections/${collection.name}/train`;
  const recipe = choice({ "": "As now", door: "Door", fisher: "Fisher", textbook: "Textbook", depth: "Depth" });
  const components = h("input", { type: "number", min: 1, max: 4096, placeholder: "The recipe's own" });
  const adopt = choice({ if_better: "If it is clearly better", always: "Always", never: "Never" });
  const start = submit("Retrain");
  const cancel = button("Cancel training", () => api.send("DELETE", url), { hidden: true });
  const status = h("div", { class: "stack" });

  /** @param {Job} job */
  async function follow(job) {
    const stage = h("p", { role: "status" });
    const progress = h("progress", { "aria-label": "Training" });
    [start.hidden, cancel.hidden] = [true, false];
    fill(status, stage, progress);
    while (job.state === "running") {
      say(stage, job.stage);
      progress.value = job.progress;
      await sleep(POLL_MS);
      if (signal.aborted) return;
      job = await api.get(url).catch((error) => ({ ...job, stage: explain(error) }));
    }
    if (job.state === "done") {
      toast("Training has ended.");
      return reload();
    }
    [start.hidden, cancel.hidden] = [false, true];
    fill(status, outcome(job, collection));
  }

  async function begin() {
    const question = {
      title: "Take over, however bad it is?",
      text: "A model that learns from few people may recognise nobody.",
    };
    if (adopt.value === "always" && !(await ask({ ...question, verb: "Retrain anyway" }))) return;
    const size = components.value ? components.valueAsNumber : null;
    follow(await api.send("POST", url, { recipe: recipe.value || null, components: size, adopt: adopt.value }));
    cancel.focus();
  }

  /** @type {Job | null} */
  const last = await api.get(url).catch((error) => (error.status === 404 ? null : Promise.reject(error)));
  if (last?.state === "running") follow(last);
  else if (last) fill(status, outcome(last, collection));

  const fields = h(
    "div",
    { class: "fields" },
    field("Recipe", recipe),
    field("Components", components),
    field("Take over", adopt),
  );
  return card(
    "Retrain",
    "Learn a model from this collection's own crops. Doors keep working meanwhile.",
    form(begin, [fields, status], start, cancel),
  );
}
