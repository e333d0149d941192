import { h } from "../lib/dom.js";
import { report } from "./feedback.js";
import { button } from "./form.js";

/** @typedef {{file: File, folder: string}} Picked `folder` is the name of the one that holds it, or empty. */
/** @typedef {(files: Picked[]) => unknown} Receiver */

const PICTURE = /\.(jpe?g|png|webp|gif|bmp|tiff?|p[bgpn]m|heic|avif)$/i;

/** Inside a folder, hidden files and other documents are passed over. A file chosen by itself is always tried. */
const isWanted = (/** @type {Picked} */ { file, folder }) =>
  !folder || (!file.name.startsWith(".") && !folder.startsWith(".") && PICTURE.test(file.name));

/** @type {(entry: FileSystemEntry, folder: string) => Promise<Picked[]>} */
async function walk(entry, folder) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) =>
      /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject),
    );
    return [{ file, folder }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  // A reader gives about a hundred entries a call.
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) return found.flat();
    for (const child of entries) found.push(await walk(child, entry.name));
  }
}

/** @param {DataTransfer} transfer */
async function dropped(transfer) {
  const found = [...transfer.items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry ? walk(entry, "") : file ? [{ file, folder: "" }] : [];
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
    if (dataTransfer)
      dropped(dataTransfer)
        .then((files) => receive(files.filter(isWanted)))
        .catch(report);
  });
  return zone;
}

/** @type {(label: string, receive: Receiver, attributes?: import("../lib/dom.js").Attributes) => HTMLElement} */
export function chooser(label, receive, attributes) {
  const input = h("input", { type: "file", hidden: true, ...attributes });
  input.onchange = () => {
    const files = Array.from(input.files ?? [], (file) => ({
      file,
      folder: file.webkitRelativePath.split("/").at(-2) ?? "",
    }));
    input.value = "";
    Promise.resolve(files.filter(isWanted)).then(receive).catch(report);
  };
  return h(
    "span",
    {},
    button(label, () => input.click()),
    input,
  );
}
