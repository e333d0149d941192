// Says whose photo each file is, from its folders and its name.

import { isLitter } from "../../ui/files.js";

/** @import { Picked } from "../../ui/files.js" */

export const NAMINGS = {
  folder: "Their folder",
  inner: "The innermost folder",
  file: "Their file name",
  whole: "Their file name, with its number",
};

/** A folder with one of these names holds pictures, and is nobody's name. */
const PICTURE_FOLDER = /^(photos?|pictures|pics|images|img|faces|fotos)$/i;
/** Nor is a file with a name that a camera or a counter gave it. */
const NUMBERED_FILE = /^(\d{1,2}|(img|dsc[fn]?|pxl|photo|image|pic)[-_ ]?[-_ \d]*)$/i;
const COUNTED = /^(.*\D)(?:[-_](\d+)| \((\d+)\))$/;

const stem = (/** @type {File} */ file) => file.name.replace(/\.[^.]+$/, "");

/**
 * The folders that may be a person's. The one folder that holds everything is not, unless it is all that is left.
 * @param {Picked[]} files
 */
function ownFolders(files) {
  const named = (/** @type {Picked} */ { folders }) =>
    folders.filter((name, depth) => depth === 0 || !PICTURE_FOLDER.test(name));
  const hasOneRoot = new Set(files.map(({ folders }) => folders[0])).size === 1;
  const hasPeopleInRoot = hasOneRoot && files.some((picked) => !isLitter(picked) && named(picked).length > 1);
  return (/** @type {Picked} */ picked) => named(picked).slice(hasPeopleInRoot ? 1 : 0);
}

/**
 * `ada-2` and `ada (2)` are of ada. `emp-1001` is a staff number, and so is `emp-2` if there is an `emp-10`.
 * @param {Picked[]} files
 */
function withoutCounters(files) {
  const parts = files.map(({ file }) => COUNTED.exec(stem(file)));
  const numbered = new Set(parts.filter((found) => found && found[2]?.length > 1).map((found) => found?.[1]));
  return (/** @type {Picked} */ { file }) => {
    const name = COUNTED.exec(stem(file))?.[1];
    return name && !numbered.has(name) ? name : stem(file);
  };
}

/** @param {Picked[]} files */
export function likelyNaming(files) {
  const photos = files.filter((picked) => !isLitter(picked));
  const folders = ownFolders(files);
  const isFlat = photos.every((picked) => folders(picked).length <= 1 && folders(picked)[0] === photos[0].folders[0]);
  return isFlat && !photos.every(({ file }) => NUMBERED_FILE.test(stem(file))) ? "file" : "folder";
}

/**
 * Each person's files. One whose folder holds only litter has none.
 * @type {(files: Picked[], naming: string) => Map<string, File[]>}
 */
export function peopleIn(files, naming) {
  const folders = ownFolders(files);
  const fileName = naming === "whole" ? (/** @type {Picked} */ { file }) => stem(file) : withoutCounters(files);
  const people = new Map();
  for (const picked of files) {
    const folder = { folder: folders(picked).at(0), inner: folders(picked).at(-1) }[naming];
    if (isLitter(picked) && (!folder || /^(\.|__macosx$|@eadir$)/i.test(folder))) continue;
    const name = folder ?? fileName(picked);
    if (!people.has(name)) people.set(name, []);
    if (!isLitter(picked)) people.get(name).push(picked.file);
  }
  return people;
}
