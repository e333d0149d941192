import { h } from "../lib/dom.js";
import { report } from "./feedback.js";
import { button } from "./form.js";

/** @typedef {{file: File, folders: string[]}} Picked `folders` lead to it, from the one that was chosen. */
/** @typedef {(files: Picked[]) => unknown} Receiver */

const LITTER =
  /^(\..*|thumbs\.db|ehthumbs\.db|desktop\.ini|__macosx|@eadir|readme|license|.*\.(txt|md|csv|json|xmp|aae))$/i;

/** What operating systems and downloads leave in a folder. Any other file is tried, whatever its name. */
export const isLitter = (/** @type {Picked} */ { file, folders }) =>
  folders.length > 0 && [...folders.slice(1), file.name].some((name) => LITTER.test(name));

/** @type {(entry: FileSystemEntry, folders: string[]) => Promise<Picked[]>} */
async function walk(entry, folders) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) =>
      /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject),
    );
    return [{ file, folders }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  // A reader gives about a hundred entries a call.
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) return found.flat();
    for (const child of entries) found.push(await walk(child, [...folders, entry.name]));
  }
}

/** @param {DataTransfer} transfer */
async function dropped(transfer) {
  const found = [...transfer.items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry ? walk(entry, []) : file ? [{ file, folders: [] }] : [];
  });
  return (await Promise.all(found)).flat();
}

/**
 * @template {HTMLElement} Zone
 * @param {Zone} zone
 * @param {Receiver} receive
 */
export function acceptDrops(zone, receive) {
  zone.addEventListener("dragover", () => zone.classList.add("dropping"));
  zone.addEventListener("dragleave", () => zone.classList.remove("dropping"));
  zone.addEventListener("drop", ({ dataTransfer }) => {
    zone.classList.remove("dropping");
    if (dataTransfer) dropped(dataTransfer).then(receive).catch(report);
  });
  return zone;
}

/** @type {(label: string, receive: Receiver, attributes?: import("../lib/dom.js").Attributes) => HTMLElement} */
export function chooser(label, receive, attributes) {
  const input = h("input", { type: "file", hidden: true, ...attributes });
  input.onchange = () => {
    const files = Array.from(input.files ?? [], (file) => ({
      file,
      folders: file.webkitRelativePath.split("/").slice(0, -1),
    }));
    input.value = "";
    Promise.resolve(files).then(receive).catch(report);
  };
  return h(
    "span",
    {},
    button(label, () => input.click()),
    input,
  );
}

/**
 * @param {Blob} file
 * @returns {Promise<string>}
 */
export const base64 = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^data:[^,]*,?/, ""));
    reader.onerror = () => reject(new Error("The file has changed or gone since it was chosen. Choose it again."));
    reader.readAsDataURL(file);
  });
