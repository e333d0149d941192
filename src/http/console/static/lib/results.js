// What the audit trail's results mean at a door.

/** @type {Record<string, string>} */
const RESULTS = {
  match: "Let in",
  no_match: "Not recognised",
  ambiguous: "Like two people",
  low_quality: "Poor picture",
  not_allowed: "Not allowed",
  not_live: "Did not turn their head",
  locked: "Locked",
};

export const visitResult = (/** @type {string} */ result) => RESULTS[result] ?? result.replaceAll("_", " ");
