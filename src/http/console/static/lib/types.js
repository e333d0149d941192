// The API's replies, as far as the console reads them. `openapi.yaml` has them in full.

/**
 * @typedef {object} Context What a page is given.
 * @property {import("./api.js").Api} api
 * @property {string} collection
 * @property {Identity} identity
 * @property {boolean} isAdmin
 * @property {URLSearchParams} params
 * @property {AbortSignal} signal Aborts when the user leaves the page.
 * @property {AbortSignal} signedIn Aborts when the user signs out.
 * @property {() => Promise<void>} reload
 */

/** @typedef {{role: string | null, collection: string | null, groups: string[], time_zone: string}} Identity */
/** @typedef {{x: number, y: number, width: number, height: number}} Box */
/** @typedef {{id: string, box: Box | null, created: string, learned: boolean}} Sample */
/** @typedef {{id: string, subject: string, key_name: string | null, created: string}} Pending */
/** @typedef {{box: Box, quality: {score: number, advice: string | null}}} Detection */
/** @typedef {{rate: number | null, low: number, high: number, trials: number}} Rate */
/** @typedef {{false_match_rate: number, thresholds: {median: number} | null, fmr: Rate, fnmr: Rate}} Forecast */

/**
 * @typedef {{name: string, model: string, false_match_rate: number, threshold: number | null, keep_crops: boolean,
 *   door_frames: number, min_face: number | null, learn: boolean,
 *   subjects: number, samples: number, version: string, warning: string | null}} Collection
 */

/**
 * @typedef {{subject: string, id: string, metadata: object, samples: number, disabled: boolean, groups: string[],
 *   valid_from: string | null, valid_until: string | null, expires: string | null, locked_until: string | null,
 *   credentials: number, created: string, display_name: string | null, external_id: string | null,
 *   visitor: boolean}} Subject
 */

/**
 * @typedef {{box: Box, subject: string | null, reason: string, advice?: string, threshold?: number | null,
 *   candidates?: {subject: string, mse: number}[]}} Decision
 */

/**
 * @typedef {{collection: Collection, examined: number, warnings: string[], current: Forecast,
 *   alternatives: Forecast[], look_alikes: {subjects: string[], mse: number, threshold: number}[],
 *   needs_better_photo: {subject: string, advice: string}[], probes: number, recommendation: string | null,
 *   failing: {door: string | null, key_name: string | null, subject: string | null, advice: string}[]}} Health
 */

/**
 * @typedef {{id: string, recipe: string, components: number, people: number, pictures: number,
 *   source: "built_in" | "earlier_built_in" | "sface" | "trained" | "uploaded",
 *   trained_on: string | null, erased_subjects: number, used_by: string[], created: string,
 *   deviations: number[], drawn_components: number, warning?: string | null}} Model
 */

/**
 * @typedef {{state: "running" | "done" | "failed" | "cancelled", stage: string, progress: number, purge: boolean,
 *   validation: {current_eer: number, new_eer: number, genuine: number} | null, model: string | null,
 *   adopted: boolean, note: string | null, error: string | null}} Job
 */

/**
 * @typedef {{id: string, key?: string, name: string, role: string, collection: string | null, groups: string[],
 *   door: string | null, expires: string | null, last_used: string | null}} Key
 */

/**
 * @typedef {{time: string, key: string | null, collection: string | null, action: string, result: string,
 *   subject_id: string | null, subject: string | null, display_name: string | null, external_id: string | null,
 *   key_name: string | null, changed_key: string | null, door: string | null, detail: string | null}} AuditEntry
 */

/** @typedef {{groups: string[], days: string[], from: string, until: string}} Period */
/** @typedef {{opened: boolean, subject: string | null, reason: string | null, advice: string | null}} DoorAnswer */
/** @typedef {{url: string | null, topic: string | null, body: string | null}} Call */

/**
 * @typedef {Call & {method: string | null, headers: Record<string, string>,
 *   lock: (Call & {seconds: number | null}) | null}} Relay
 */

/**
 * @typedef {{name: string, collection: string, state: "normal" | "held_open" | "locked_down", camera: string | null,
 *   has_camera: boolean, camera_up: boolean | null, min_face: number | null, region: number[] | null,
 *   rotation: number, aspect: number | null, groups: string[], schedule: Period[], needs: string, liveness: boolean,
 *   liveness_always: boolean, prompts: boolean, keep_visits_days: number,
 *   relay: Relay | null, visits: AuditEntry[], warnings: string[]}} Door
 */

export {};
