import { path } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { distance, number, odds, sentence } from "../../lib/format.js";
import { address } from "../../lib/router.js";
import { banner, empty } from "../../ui/feedback.js";
import { card, columns, heading, page, stats } from "../../ui/layout.js";
import { picture } from "../../ui/picture.js";
import { offerOfSface } from "../model/sface.js";
import { forecasts } from "./forecasts.js";
import { settings } from "./settings.js";

/** @import { Context, Health } from "../../lib/types.js" */

const link = (/** @type {string} */ subject) => h("a", { href: address("people", { subject }) }, subject);

/** @param {Health} report */
function findings({ look_alikes, needs_better_photo }) {
  const rows = [
    ...look_alikes.map(({ subjects: [one, other], mse, threshold }) =>
      h(
        "li",
        {},
        h("div", {}, link(one), " and ", link(other), " look alike"),
        h("small", {}, `Distance ${distance(mse)}, threshold ${distance(threshold)}.`),
      ),
    ),
    ...needs_better_photo.map(({ subject, advice }) => h("li", {}, link(subject), h("small", {}, sentence(advice)))),
  ];
  return card(
    "Needs attention",
    "People who look alike, or need a better photo.",
    rows.length ? h("ul", { class: "findings" }, rows) : banner("good", "Nobody needs attention."),
  );
}

/** @param {Context} context */
export async function health(context) {
  const url = path`collections/${context.collection}`;
  /** @type {Health} */
  const report = await context.api.get(`${url}/health`);
  const { collection, examined } = report;
  const plot = () => picture(context.api.file(`${url}/distances`), "Histograms of distances", "plot");
  const isSampled = examined > 0 && examined < collection.subjects;
  return page(
    heading("Health", isSampled ? `Measured on ${number(examined)} of the people.` : "How well people are told apart."),
    report.warnings.map((warning) => banner("warn", sentence(warning))),
    report.recommendation && offerOfSface(context, collection),
    stats({
      People: number(collection.subjects),
      Samples: number(collection.samples),
      "Faces seen since start": number(report.probes),
      ...(collection.threshold === null
        ? { "False-match rate": odds(collection.false_match_rate) }
        : { "Fixed threshold": distance(collection.threshold) }),
    }),
    report.current.thresholds
      ? [
          columns(
            card("How far apart faces lie", "The less the two overlap, the fewer mistakes.", plot()),
            findings(report),
          ),
          forecasts(context, report),
        ]
      : h(
          "section",
          { class: "card" },
          empty(
            "health",
            "Too little to measure",
            h("p", {}, "The report needs two people, or two photos of one."),
            h("a", { class: "button primary", href: address("enroll") }, "Enroll someone"),
          ),
        ),
    settings(context, collection),
  );
}
