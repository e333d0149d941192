import { explain, path } from "../../lib/api.js";
import { fill, h, say } from "../../lib/dom.js";
import { count, percent, sentence } from "../../lib/format.js";
import { sleep } from "../../lib/timing.js";
import { banner, toast } from "../../ui/feedback.js";
import { button, choice, field, form, submit } from "../../ui/form.js";
import { card } from "../../ui/layout.js";

/** @import { Context, Job } from "../../lib/types.js" */

const POLL_MS = 600;

/** @param {Job} job One that has ended. */
function outcome({ state, error, validation, adopted, purge, note }) {
  if (state === "failed") return banner("bad", `The last training failed. ${sentence(error ?? "")}`);
  if (state === "cancelled") return banner("plain", "The last training was cancelled.");
  const remark = note ? ` ${sentence(note)}` : "";
  if (purge) return banner("good", `The models that learned from erased people were deleted.${remark}`);
  const measured = validation
    ? `Its equal error rate is ${percent(validation.new_eer)}, against ${percent(validation.current_eer)} for the one before, ` +
      `on ${count(validation.genuine, "same-person comparison")}.`
    : "It could not be measured against the one before.";
  return banner(
    adopted && !note ? "good" : "plain",
    `The last model trained ${adopted ? "took" : "did not take"} over. ${measured}${remark}`,
  );
}

/** @param {Context} context */
export async function training({ api, collection, reload, signal }) {
  const url = path`collections/${collection}/train`;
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
    fill(status, outcome(job));
  }

  async function begin() {
    const size = components.value ? components.valueAsNumber : null;
    follow(await api.send("POST", url, { recipe: recipe.value || null, components: size, adopt: adopt.value }));
    cancel.focus();
  }

  /** @type {Job | null} */
  const last = await api.get(url).catch((error) => (error.status === 404 ? null : Promise.reject(error)));
  if (last?.state === "running") follow(last);
  else if (last) fill(status, outcome(last));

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
