const SIGNIFICANT = new Intl.NumberFormat(undefined, { minimumSignificantDigits: 3, maximumSignificantDigits: 3 });
const PERCENT = new Intl.NumberFormat(undefined, { style: "percent", maximumSignificantDigits: 2 });
const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

export const number = (/** @type {number} */ value) => value.toLocaleString();
export const distance = (/** @type {number} */ mse) => SIGNIFICANT.format(mse);
export const percent = (/** @type {number} */ share) => PERCENT.format(share);
export const odds = (/** @type {number} */ share) => `1 in ${number(Math.round(1 / share))}`;
export const time = (/** @type {string} */ stamp) => TIME.format(new Date(stamp));
export const capital = (/** @type {string} */ text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @type {(amount: number, one: string, many?: string) => string} */
export const count = (amount, one, many = `${one}s`) => `${number(amount)} ${amount === 1 ? one : many}`;

/**
 * The API's messages are bare clauses. One that starts with a field's name keeps its case.
 * @param {string} text
 */
export const sentence = (text) => (/^\w*_/.test(text) ? text : capital(text)) + (/[.!?]$/.test(text) ? "" : ".");

/** @param {string} text Words with commas between them. */
export const list = (text) =>
  text
    .split(",")
    .map((word) => word.trim())
    .filter(Boolean);

/** @param {string | null} stamp */
export function toLocalInput(stamp) {
  if (!stamp) return "";
  const date = new Date(stamp);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** @param {string} value Of a `datetime-local` input. */
export const fromLocalInput = (value) => (value ? new Date(value).toISOString() : null);
