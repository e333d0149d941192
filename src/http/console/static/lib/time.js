// Every time is shown and typed on the site's clock, so that the console agrees with schedules and reports.

let timeZone = "UTC";

/** @param {string} name */
export function setZone(name) {
  timeZone = name;
}

export const zone = () => timeZone;

/** @type {(stamp: string, style: Intl.DateTimeFormatOptions) => string} */
const shown = (stamp, style) => new Date(stamp).toLocaleString(undefined, { ...style, timeZone });

export const time = (/** @type {string} */ stamp) => shown(stamp, { dateStyle: "medium", timeStyle: "medium" });
export const clock = (/** @type {string} */ stamp) => shown(stamp, { timeStyle: "short" });

/** @param {string} date Such as 2027-01-31. */
export const day = (date) => new Date(date).toLocaleDateString(undefined, { dateStyle: "medium", timeZone: "UTC" });

/**
 * As inputs of a date and of a time hold it.
 * @param {string | number} stamp
 */
export function localParts(stamp) {
  // Sweden writes dates and times as ISO 8601 does.
  const [date, time] = new Date(stamp).toLocaleString("sv-SE", { timeZone }).split(" ");
  return { date, time: time.slice(0, 5) };
}

export const today = () => localParts(Date.now()).date;

/** @param {string} end The first moment that is no longer included. */
export const lastDay = (end) => localParts(Date.parse(end) - 1).date;
