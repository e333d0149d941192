import { path } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { advice, distance, number, odds } from "../../lib/format.js";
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
function findings({ failing, look_alikes, needs_better_photo }) {
  /** @param {Health["failing"][number]} one */
  function culprit({ door, key_name, subject }) {
    if (subject) return link(subject);
    return h(
      "a",
      { href: door ? address("doors", { edit: door }) : address("keys") },
      door ? `The door ${door}` : `The key ${key_name}`,
    );
  }

  const rows = [
    ...failing.map((one) => h("li", {}, culprit(one), h("small", {}, advice(one.advice)))),
    ...look_alikes.map(({ subjects: [one, other], mse, threshold }) =>
      h(
        "li",
        {},
        h("div", {}, link(one), " and ", link(other), " look alike"),
        h("small", {}, `Distance ${distance(mse)}, threshold ${distance(threshold)}.`),
      ),
    ),
    ...needs_better_photo.map((need) => h("li", {}, link(need.subject), h("small", {}, advice(need.advice)))),
  ];
  return card(
    "Needs attention",
    "Doors and people that keep failing, and people who look alike or need a better photo.",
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
    report.warnings.map((warning) => banner("warn", advice(warning))),
    report.recommendation && offerOfSface(context, collection),
    stats({
      People: number(collection.subjects),
      Samples: number(collection.samples),
      "Faces seen since start": number(report.probes),
      ...(collection.threshold === null
        ? { "False-match rate": odds(collection.false_match_rate) }
        : { "Fixed threshold": distance(collection.threshold) }),
    }),
    !report.current.thresholds && report.failing.length > 0 && findings(report),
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
    settings(context, report),
  );
}
