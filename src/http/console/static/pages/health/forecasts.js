import { h } from "../../lib/dom.js";
import { count, distance, odds, percent } from "../../lib/format.js";
import { ask } from "../../ui/dialog.js";
import { badge } from "../../ui/feedback.js";
import { button } from "../../ui/form.js";
import { card, table } from "../../ui/layout.js";

/** @import { Context, Forecast, Health, Rate } from "../../lib/types.js" */

/** @param {Rate} measured */
function share({ rate, low, high, trials }) {
  if (rate === null) return h("small", {}, "No trials");
  const interval = `${percent(rate === 0 ? 0 : low)} to ${percent(high)}, ${count(trials, "trial")}`;
  return [`${percent(rate)} `, h("small", {}, `(${interval})`)];
}

/** @type {(context: Context, report: Health) => HTMLElement} */
export function forecasts({ api, reload }, { collection, current, alternatives }) {
  const isFixed = collection.threshold !== null;

  /** @param {number} rate */
  async function adopt(rate) {
    const action = () => api.ifUnchanged("PUT", collection, { false_match_rate: rate, threshold: null });
    const text = `Every door of this collection follows at once.${isFixed ? " The fixed threshold is cleared." : ""}`;
    if (await ask({ title: `Use ${odds(rate)}?`, text, verb: "Use it", action })) await reload();
  }

  /** @param {Forecast} forecast */
  function row(forecast) {
    const { false_match_rate: rate, thresholds, fmr, fnmr } = forecast;
    const isCurrent = forecast === current;
    return [
      h("strong", {}, isCurrent && isFixed ? "Fixed threshold" : odds(rate)),
      thresholds && distance(thresholds.median),
      share(fmr),
      share(fnmr),
      isCurrent ? badge("good", "In use") : button("Use", () => adopt(rate), { "aria-label": `Use ${odds(rate)}` }),
    ];
  }

  const others = alternatives.filter(
    ({ false_match_rate }) => isFixed || false_match_rate !== current.false_match_rate,
  );
  const all = [current, ...others].sort((a, b) => b.false_match_rate - a.false_match_rate);
  return card(
    "Moving the false-match rate",
    "Enrolled photos tried against each other, with 95% intervals. A real door turns more members away than this.",
    table(["Rate", "Median threshold", "Strangers let in", "Members turned away", ""], all.map(row)),
  );
}
