import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { fileURLToPath } from "node:url";
import { scenario } from "./support/console.js";
import { face } from "./support/faces.js";
import { listen } from "./support/service.js";

const EXAMPLE = fileURLToPath(new URL("../../examples/sign_in/server.js", import.meta.url));
const PROMPTS = ["look_ahead", "turn_left", "turn_right", "look_up", "look_down"];

/**
 * Stands a drawn head before the camera. Asked for a move, it makes that one, or else the `recorded` one.
 * @type {(page: import("playwright-core").Page, recorded?: Record<string, string>) => Promise<unknown>}
 */
function actor(page, recorded = {}) {
  const poses = Object.fromEntries(PROMPTS.map((name) => [name, [...readFileSync(face(`ada-${name}`))]]));
  return page.addInitScript(
    ({ poses, recorded }) => {
      let prompt = "look_ahead";
      const send = fetch;
      globalThis.fetch = async (...request) => {
        const response = await send(...request);
        if (response.url.endsWith("check/frame")) prompt = (await response.clone().json()).prompt;
        return response;
      };
      navigator.mediaDevices.getUserMedia = async () => {
        const canvas = Object.assign(document.createElement("canvas"), { width: 320, height: 320 });
        const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
        setInterval(async () => {
          const pose = poses[recorded[prompt] ?? prompt] ?? poses.look_ahead;
          pen.drawImage(await createImageBitmap(new Blob([new Uint8Array(pose)])), 0, 0);
          // No two frames of a camera are equal.
          for (let speck = 0; speck < 5; speck++) pen.fillRect(Math.random() * 320, Math.random() * 20, 3, 3);
        }, 40);
        return canvas.captureStream();
      };
    },
    { poses, recorded },
  );
}

scenario("the example app lets a live face in, and not a recording", async ({ page, service, press, sees }) => {
  const { key } = await service.call("POST", "keys", { name: "shop", role: "sign_in", collection: "default" });
  const spare = createServer();
  const port = await listen(spare);
  await once(spare.close(), "close");
  const env = { EIGENGATE_URL: service.url.slice(0, -1), EIGENGATE_KEY: key, PASSWORD: "secret", PORT: String(port) };
  const app = spawn(process.execPath, [EXAMPLE], { env, stdio: ["ignore", "pipe", "inherit"] });

  /** @type {(ending: string, recorded?: Record<string, string>) => Promise<void>} */
  async function signIn(ending, recorded) {
    const tab = await page.context().newPage();
    await actor(tab, recorded);
    await tab.goto(`http://127.0.0.1:${port}/`);
    await tab.getByLabel("Password").fill("secret");
    await tab.keyboard.press("Enter");
    await press("Start the face check", tab);
    await sees(ending, tab);
  }

  try {
    await once(app.stdout, "data");
    await signIn("Signed in as ada");
    assert.ok((await service.samples()).ada > 1);
    await signIn("Signed in as ada");
    const otherMoves = { turn_left: "look_up", turn_right: "turn_left", look_up: "turn_left", look_down: "turn_left" };
    await signIn("Not signed in", otherMoves);
  } finally {
    app.kill();
  }
});

scenario("a link from the console enrolls its holder, once", async ({ page, service, open, press, sees }) => {
  await actor(page);
  await open("enroll?subject=ada");
  await press("Make a link");
  await page.getByAltText("The link as a QR code").waitFor();
  await page.goto(await page.getByLabel("Link", { exact: true }).inputValue());
  await press("Start the face check");
  await sees("Done. Thank you.");
  assert.ok((await service.samples()).ada > 1);
  await page.reload();
  await press("Start the face check");
  await sees("has expired or was used already");
});
