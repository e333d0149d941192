// Inputs for what one plain element cannot hold.

import { h } from "../lib/dom.js";
import { lastDay, localParts } from "../lib/time.js";
import { field } from "./form.js";

/**
 * A date, with a time if one is wanted. Without one, it stands for the whole day.
 * @param {string} label
 * @param {string} value A date, or a date and a time joined by T.
 * @param {string} [hint]
 */
export function dateAndTime(label, value, hint) {
  const [datePart, timePart] = value.split("T");
  const date = h("input", { type: "date", max: "9999-12-31", value: datePart });
  const time = h("input", { type: "time", value: timePart, "aria-label": `${label}, time` });
  const element = field(label, date, hint);
  const pair = h("div", { class: "date-and-time" });
  date.replaceWith(pair);
  pair.append(date, time);
  return {
    element,
    isEdited: () => [date, time].some((input) => input.value !== input.defaultValue),

    /** What the API takes, or null if it is empty. */
    read() {
      if (date.validity.badInput || time.validity.badInput || (time.value && !date.value)) {
        throw new Error(`${label} is only partly filled in. Finish it, or empty it.`);
      }
      return date.value ? [date.value, time.value].filter(Boolean).join("T") : null;
    },
  };
}

/**
 * A time of the API as `dateAndTime` takes it. Midnight gives a whole day: for an end, the one before.
 * @type {(stamp: string | null, edge: "start" | "end") => string}
 */
export function typedForm(stamp, edge) {
  if (!stamp) return "";
  const { date, time } = localParts(stamp);
  if (time !== "00:00") return `${date}T${time}`;
  return edge === "start" ? date : lastDay(stamp);
}

/**
 * A group on each line, since a group's name may hold a comma.
 * @param {string[]} groups
 */
export function groupsInput(groups, placeholder = "One on each line") {
  const element = h("textarea", { rows: Math.max(2, groups.length), placeholder }, groups.join("\n"));
  return {
    element,
    isEdited: () => element.value !== element.defaultValue,
    read: () =>
      element.value
        .split("\n")
        .map((line) => line.trim())
        .filter(Boolean),
  };
}
