import { h } from "../lib/dom.js";

const SVG = "http://www.w3.org/2000/svg";
const HEAD = "M9 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8M2 21v-1a5 5 0 0 1 5-5h4a5 5 0 0 1 5 5v1";

const SHAPES = {
  people: `${HEAD}M16 4.5a4 4 0 0 1 0 7M19 15.5a5 5 0 0 1 3 4.5v1`,
  enroll: `${HEAD}M19 7v6M16 10h6`,
  door: "M3 21h18M6 21V4a1 1 0 0 1 1-1h10a1 1 0 0 1 1 1v17M14.5 12v1",
  doors: "M2 21h20M4 21V4h7v17M13 21V4h7v17M9 12v1M15 12v1",
  visitors: "M6 4h12v17H6zM10 4V2h4v2M12 8a2 2 0 1 0 0 4 2 2 0 0 0 0-4M9 17a3 3 0 0 1 6 0",
  entries: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M12 7v5l3 3",
  health: "M2 12h5l3-8 4 16 3-8h5",
  model: "M12 3l9 5-9 5-9-5zM3 12.5l9 5 9-5M3 17l9 5 9-5",
  keys: "M8 11a5 5 0 1 0 0 10 5 5 0 0 0 0-10M11.5 12.5L21 3M17 7l3 3",
  audit: "M9 6h12M9 12h12M9 18h12M4 6h.5M4 12h.5M4 18h.5",
  book: "M5 19V5a2 2 0 0 1 2-2h12v18H7a2 2 0 0 1 0-4h12M9 8h6",
  leave: "M10 4H5v16h5M10 12h11M17 8l4 4-4 4",
  plus: "M12 5v14M5 12h14",
  cross: "M6 6l12 12M18 6L6 18",
  back: "M14 6l-6 6 6 6",
  camera: "M3 7h4l2-3h6l2 3h4v13H3zM12 9.5a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7",
  upload: "M4 15v5h16v-5M12 15V4M7 9l5-5 5 5",
  warning: "M12 3L2 20h20zM12 10v4M12 17v.2",
};

/** @typedef {keyof typeof SHAPES} IconName */

/** @param {IconName} name */
export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", SHAPES[name]);
  return svg;
}

export const brand = () =>
  h("div", { class: "brand" }, h("img", { src: "console/icon.svg", alt: "" }), h("span", {}, "eigengate"));
