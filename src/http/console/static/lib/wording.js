// The API speaks to programs. These are the same messages in the words of the screens.

/** @type {Record<string, string>} */
const BY_CODE = {
  forbidden: "Your key may not do this. Ask an admin.",
  subject_exists: "Somebody has this name already. Choose another, and use a display name for what people see.",
  stale_threshold: "The fixed threshold belongs to the present model. Empty it in Health's settings, and try again.",
  precondition_failed: "Somebody has changed this meanwhile. Reload the page, and make your change again.",
  too_many_samples: "This person has as many photos as can be kept. Erase an old one first.",
  several_faces: "There are several faces. Use a photo of one person.",
  face_mismatch: "This face is unlike the person's other photos. Check that it is them.",
  duplicate_face: "This face is enrolled under another name. Ask an admin to check it.",
  pictures_disagree: "These photos seem to show different people. Choose only the right ones.",
  no_picture: "This file is empty. Choose another.",
  not_a_picture: "This file is not a picture. Use a JPEG or PNG photo.",
  damaged_picture: "This picture is damaged or cut short. Copy it again, or use another.",
  picture_too_large: "This picture is too large. Use one under 25 MB.",
  body_too_large: "This file is too large. Use one under 25 MB.",
  internal_error: "The service failed. Try again, and tell whoever runs it if that does not help.",
};

/**
 * The API's fields, as the screens label them.
 * @type {Record<string, string>}
 */
const LABELS = {
  false_match_rate: "the false-match rate",
  door_frames: "the number of door frames",
  keep_visits_days: "the number of days",
  min_face: "the smallest face",
  rate_limit: "the rate limit",
  valid_from: "the first day",
  valid_until: "the last day",
  expires: "the last day",
  holidays: "a holiday's date",
  threshold: "the threshold",
  components: "the number of components",
};

/** @param {string} text A message of the service. */
export const inPlainWords = (text) =>
  text
    .replace(/\b[a-z]+(_[a-z]+)+\b/g, (field) => LABELS[field] ?? field)
    .replace(/\bsubjects\b/g, "people")
    .replace(/\bsubject\b/g, "person")
    .replace(/,? or null$/, "")
    .replace(/\bfinite mse\b/, "distance");

/** @type {(status: number, problem: {code?: string, detail?: string}) => string} */
export function wordsFor(status, { code = "", detail }) {
  if (!detail) return `The service answered with status ${status}. Try again in a moment.`;
  const unreadable = /^bad (?:JSON|option): (\w*)/.exec(detail);
  if (unreadable)
    return `${LABELS[unreadable[1]] ?? `the ${unreadable[1] || "input"}`} is not valid; correct it, and try again`;
  return BY_CODE[code] ?? inPlainWords(detail);
}
