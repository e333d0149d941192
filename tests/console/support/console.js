import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { chromium } from "playwright-core";
import { FOOTAGE, face, film } from "./faces.js";
import { startService } from "./service.js";

/** @import { Locator, Page } from "playwright-core" */
/** @typedef {Awaited<ReturnType<typeof startService>>} Service */

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find(existsSync);
assert.ok(executablePath, "put chromium on PATH");

film([]);
const browser = await chromium.launch({
  executablePath,
  args: [
    "--disable-gpu",
    "--disable-quic",
    "--use-fake-device-for-media-stream",
    `--use-file-for-fake-video-capture=${FOOTAGE}`,
  ],
});
after(() => browser.close());

/**
 * Collects what no test may cause: a script error, a breach of the content security policy, or a
 * request to another origin. The browser also logs refusals by the API and a stopped service, which
 * are no faults.
 * @param {Page} page
 */
function watchForFaults(page) {
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("dialog", (dialog) => dialog.dismiss().then(() => faults.push(`a script opened ${dialog.type()}`)));
  page.on("console", (message) => {
    const isRefusal = /status of 4\d\d/.test(message.text()) && message.location().url.includes("/v1/");
    const isDown = message.text().includes("net::ERR_CONNECTION_");
    if (message.type() === "error" && !isRefusal && !isDown)
      faults.push(`${message.text()} at ${message.location().url}`);
  });
  page.on("request", (request) => {
    const isOwn = request.isNavigationRequest() || new URL(request.url()).origin === new URL(page.url()).origin;
    if (!isOwn) faults.push(`a request to ${request.url()}`);
  });
  return faults;
}

/** @type {(page: Page, service: Service) => Omit<User, "page" | "service">} */
const habits = (page, service) => ({
  async open(hash = "", key = service.key, url = service.url) {
    await page.goto(`${url}#/${hash}`);
    await page.getByLabel("Key", { exact: true }).fill(key);
    await page.keyboard.press("Enter");
    await page.getByRole("navigation").waitFor();
  },
  async visit(name) {
    await page.getByRole("navigation").getByRole("link", { name, exact: true }).click();
    await page.getByRole("heading", { name, level: 1 }).waitFor();
  },
  press: (name, within = page) => within.getByRole("button", { name, exact: true }).click(),
  async confirm(name) {
    await page.getByRole("dialog").getByRole("button", { name, exact: true }).click();
  },
  sees: (text, within = page) => within.getByText(text).filter({ visible: true }).first().waitFor(),
  async choose(name, files) {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.getByRole("button", { name }).click()]);
    await chooser.setFiles(files);
  },
  async drop(target, files) {
    const { x, y } = (await target.boundingBox()) ?? assert.fail("the target is not shown");
    const devtools = await page.context().newCDPSession(page);
    for (const type of /** @type {const} */ (["dragEnter", "dragOver", "drop"])) {
      await devtools.send("Input.dispatchDragEvent", {
        type,
        x: x + 20,
        y: y + 20,
        data: { items: [], files, dragOperationsMask: 1 },
      });
    }
  },
});

/**
 * @typedef {object} User
 * @property {Page} page
 * @property {Service} service
 * @property {(hash?: string, key?: string, url?: string) => Promise<void>} open Goes to a page and signs in.
 * @property {(title: string) => Promise<void>} visit
 * @property {(button: string, within?: Page | Locator) => Promise<void>} press
 * @property {(button: string) => Promise<void>} confirm Presses a button of the open dialog.
 * @property {(text: string | RegExp, within?: Page | Locator) => Promise<void>} sees Fails unless the text appears.
 * @property {(button: string, files: string | string[]) => Promise<void>} choose
 * @property {(target: Locator, files: string[]) => Promise<void>} drop
 */

/**
 * A test with a service and a browser profile of its own.
 * @param {string} name
 * @param {(user: User) => Promise<void>} body
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export function scenario(name, body, options) {
  test(name, { timeout: 180_000 }, async (t) => {
    const service = await startService();
    const context = await browser.newContext({ locale: "en-US", permissions: ["camera"], ...options });
    t.after(() => context.close().finally(service.stop));
    const page = await context.newPage();
    // Playwright starts to intercept choosers some time after the first listener is added.
    page.on("filechooser", () => {});
    const faults = watchForFaults(page);
    await body({ page, service, ...habits(page, service) });
    assert.deepEqual(faults, []);
  });
}

/**
 * Enrolls ada twice, and ben and cho once.
 * @param {Service} service
 */
export async function enrollCast(service) {
  for (const name of ["ada-1", "ada-2", "ben-1", "cho-1"]) await service.enroll(name.slice(0, 3), face(name));
}

/**
 * Waits for an image, and gives its pixels as text.
 * @param {Locator} image
 */
export const pixels = (image) =>
  image.evaluate((/** @type {HTMLImageElement} */ image) => {
    const canvas = Object.assign(document.createElement("canvas"), {
      width: image.naturalWidth,
      height: image.naturalHeight,
    });
    canvas.getContext("2d")?.drawImage(image, 0, 0);
    return canvas.toDataURL();
  });

/** @type {(what: string, holds: () => Promise<boolean>) => Promise<void>} */
export async function until(what, holds) {
  const deadline = Date.now() + 30_000;
  while (!(await holds())) {
    assert.ok(Date.now() < deadline, `it never came true that ${what}`);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}
