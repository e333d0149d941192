// Pictures and camera footage, all made from the faces that `eigengate demo` draws.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { PNG } from "pngjs";
import { BINARY, ENVIRONMENT } from "./service.js";

const [WIDTH, HEIGHT] = [640, 480];
const BACKDROP = 160;

const scratch = mkdtempSync(join(tmpdir(), "eigengate-faces-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));
execFileSync(BINARY, ["demo", "--save", scratch], { env: ENVIRONMENT });

/** Chromium reads this file anew each time that its fake camera starts. */
export const FOOTAGE = join(scratch, "camera.y4m");

/** @param {string} name ada-1, ada-2, ben-1, cho-1 or stranger. */
export const face = (name) => join(scratch, `${name}.png`);

/**
 * Grey levels of up to two faces, side by side from the left.
 * @type {(names: string[], brightness?: number) => Buffer}
 */
function scene(names, brightness = 1) {
  const levels = Buffer.alloc(WIDTH * HEIGHT, BACKDROP * brightness);
  names.forEach((name, place) => {
    const { width, height, data } = PNG.sync.read(readFileSync(face(name)));
    const corner = (HEIGHT - height) * WIDTH + place * width;
    for (let n = 0; n < width * height; n++) {
      levels[corner + Math.floor(n / width) * WIDTH + (n % width)] = data[4 * n] * brightness;
    }
  });
  return levels;
}

/** @type {(names: string[], brightness?: number) => void} */
export function film(names, brightness) {
  const header = Buffer.from(`YUV4MPEG2 W${WIDTH} H${HEIGHT} F10:1 Ip A1:1 C420jpeg\nFRAME\n`);
  const luma = scene(names, brightness).map((level) => 16 + (level * 219) / 255);
  writeFileSync(FOOTAGE, Buffer.concat([header, luma, Buffer.alloc((WIDTH * HEIGHT) / 2, 128)]));
}

/** @param {string[]} names */
export function groupPhoto(names) {
  const file = join(scratch, `group-${names.join("-")}.png`);
  const png = Object.assign(new PNG({ width: WIDTH, height: HEIGHT }), { data: scene(names) });
  writeFileSync(file, PNG.sync.write(png, { colorType: 0, inputColorType: 0, inputHasAlpha: false }));
  return file;
}

/**
 * A face as an uncompressed grey TGA file.
 * @param {string} name
 */
export function tga(name) {
  const header = Buffer.from([0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 8, 0x20]);
  header.writeUInt16LE(WIDTH, 12);
  header.writeUInt16LE(HEIGHT, 14);
  return Buffer.concat([header, scene([name])]);
}

/** @param {Record<string, string | Buffer>} files For each path, a face's name or the file's bytes. */
export function folder(files) {
  const root = mkdtempSync(join(scratch, "folder-"));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), typeof content === "string" ? readFileSync(face(content)) : content);
  }
  return root;
}
