import { inPlainWords } from "./wording.js";

const SIGNIFICANT = new Intl.NumberFormat(undefined, { minimumSignificantDigits: 3, maximumSignificantDigits: 3 });
const PERCENT = new Intl.NumberFormat(undefined, { style: "percent", maximumSignificantDigits: 2 });

export const number = (/** @type {number} */ value) => value.toLocaleString();
export const distance = (/** @type {number} */ mse) => SIGNIFICANT.format(mse);
export const percent = (/** @type {number} */ share) => PERCENT.format(share);
export const odds = (/** @type {number} */ share) => `1 in ${number(Math.round(1 / share))}`;
export const capital = (/** @type {string} */ text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @type {(amount: number, one: string, many?: string) => string} */
export const count = (amount, one, many = `${one}s`) => `${number(amount)} ${amount === 1 ? one : many}`;

/** @param {string} text The API's messages are bare clauses. */
export const sentence = (text) => capital(text) + (/[.!?]$/.test(text) ? "" : ".");

/** @param {string} text A warning or a piece of advice from the service. */
export const advice = (text) => sentence(inPlainWords(text));

/** @param {{subject: string | null, display_name?: string | null}} person */
export const shownName = ({ subject, display_name }) => display_name ?? subject ?? "Erased person";

/** @type {(names: string[], most?: number) => string} */
export const someOf = (names, most = 5) =>
  names.slice(0, most).join(", ") + (names.length > most ? ` and ${number(names.length - most)} more` : "");

/** @param {string} text Words with commas between them. */
export const list = (text) =>
  text
    .split(",")
    .map((word) => word.trim())
    .filter(Boolean);
