import { queryString } from "./api.js";

/** @import { Query } from "./api.js" */

/** Reads an address such as `#/people?collection=lobby&search=ada`. */
export function route() {
  const [name, query] = location.hash.replace(/^#\/?/, "").split(/\?(.*)/);
  return { name, params: new URLSearchParams(query) };
}

/**
 * A page's address, in the present collection unless `params` names another.
 * @param {string} page
 * @param {Query} [params]
 */
export function address(page, params) {
  return `#/${page}${queryString({ collection: route().params.get("collection"), ...params })}`;
}

/** @type {(page: string, params?: Query) => void} */
export const go = (page, params) => location.assign(address(page, params));

/**
 * Records a page's state in the address, without showing the page anew.
 * @type {(page: string, params?: Query) => void}
 */
export const remember = (page, params) => history.replaceState(null, "", address(page, params));
