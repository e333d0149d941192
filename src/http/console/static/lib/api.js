import { sentence } from "./format.js";
import { wordsFor } from "./wording.js";

/** @typedef {Record<string, string | number | boolean | null | undefined>} Query */
/** @typedef {ReturnType<typeof client>} Api */

const STORAGE_NAME = `eigengate.key:${location.pathname}`;
/** The resources that take `collection=` in their query. */
const IN_COLLECTION = /^(subjects|pending|enroll|identify|detect|project|groups|import|visitors|visits|entries)\b/;

export const storedKey = {
  get: () => sessionStorage.getItem(STORAGE_NAME),
  set: (/** @type {string} */ key) => sessionStorage.setItem(STORAGE_NAME, key),
  clear: () => sessionStorage.removeItem(STORAGE_NAME),
};

let unauthorised = () => {};

/** @param {() => void} handler Called when the stored key stops working. */
export function onUnauthorised(handler) {
  unauthorised = handler;
}

/** A refusal by the service. Its message is in the words of the screens. */
export class Problem extends Error {
  /**
   * @param {number} status
   * @param {{code?: string, detail?: string, subject?: string, boxes?: import("./types.js").Box[]}} body
   */
  constructor(status, body) {
    super(wordsFor(status, body));
    this.status = status;
    this.code = body.code;
    this.subject = body.subject;
    this.boxes = body.boxes ?? [];
  }
}

/** @param {unknown} error */
export const explain = (error) => sentence(error instanceof Error ? error.message : String(error));

/** @param {unknown} error */
export const isAbort = (error) => error instanceof DOMException && error.name === "AbortError";

/**
 * A template tag that percent-encodes each value.
 * @param {TemplateStringsArray} parts
 * @param {(string | number)[]} values
 */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

/** @param {Query} query Values that are empty or false are left out. */
export function queryString(query) {
  const given = Object.entries(query).filter(([, value]) => value || value === 0);
  const text = String(new URLSearchParams(given.map(([name, value]) => [name, String(value)])));
  return text && `?${text}`;
}

/**
 * @param {string | null} key
 * @param {string} target
 * @param {{method?: string, body?: object, signal?: AbortSignal, version?: string}} request
 */
async function call(key, target, { method, body, signal, version }) {
  const headers = new Headers({ authorization: `Bearer ${key}` });
  const isJson = body && !(body instanceof Blob || body instanceof FormData);
  if (isJson) headers.set("content-type", "application/json");
  if (version) headers.set("if-match", `"${version}"`);
  const sent = isJson ? JSON.stringify(body) : /** @type {BodyInit | undefined} */ (body);
  const response = await fetch(`v1/${target}`, { method, headers, body: sent, signal }).catch((error) => {
    throw isAbort(error) ? error : new Error("The service cannot be reached. Check that it runs, and try again.");
  });
  if (response.ok) return response;
  if (response.status === 401 && key === storedKey.get()) unauthorised();
  throw new Problem(response.status, await response.json().catch(() => ({})));
}

/**
 * @param {string} key
 * @returns {Promise<import("./types.js").Identity>}
 */
export const identityOf = async (key) => (await call(key, "whoami", {})).json();

/**
 * Calls the API with the stored key. Paths are relative to `v1/`.
 * @param {string} [collection]
 * @param {AbortSignal} [signal] Ends the requests that are under way.
 */
export function client(collection, signal) {
  /** @type {(method: string, path: string, query?: Query, body?: object) => Promise<Response>} */
  const request = (method, path, query, body) => {
    const target = path + queryString(IN_COLLECTION.test(path) ? { collection, ...query } : { ...query });
    return call(storedKey.get(), target, { method, body, signal });
  };
  return {
    /** @type {(path: string, query?: Query) => Promise<any>} */
    get: async (path, query) => (await request("GET", path, query)).json(),

    /** @type {(method: string, path: string, body?: object, query?: Query) => Promise<any>} */
    async send(method, path, body, query) {
      const response = await request(method, path, query, body);
      return response.status === 204 ? null : response.json();
    },

    /**
     * Changes or erases a collection, unless it has changed since it was read.
     * @type {(method: "PUT" | "DELETE", read: import("./types.js").Collection, body?: object) => Promise<unknown>}
     */
    ifUnchanged: (method, { name, version }, body) =>
      call(storedKey.get(), path`collections/${name}`, { method, body, signal, version }),

    /** @type {(path: string, options?: {query?: Query, body?: object}) => Promise<Blob>} */
    file: async (path, { query, body } = {}) => (await request(body ? "POST" : "GET", path, query, body)).blob(),
  };
}
