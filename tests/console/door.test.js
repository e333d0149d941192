import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { scenario } from "./support/console.js";
import { face, film, groupPhoto } from "./support/faces.js";

scenario("the live door names a member, and not a stranger", async ({ page, service, open, visit, press, sees }) => {
  await service.enroll("ada", face("ada-1"));
  film(["ada-2", "stranger"]);
  await open("door");
  await press("Start camera");
  await sees("ada", page.locator(".mark.good"));
  await sees("Stranger", page.locator(".mark.bad"));
  const isMirrored = await page.evaluate(() => {
    const [member, stranger] = [".mark.good", ".mark.bad"].map(
      (mark) => document.querySelector(mark)?.getBoundingClientRect().x,
    );
    return Number(member) > Number(stranger);
  });
  assert.ok(isMirrored, "the boxes follow the mirrored view");

  await service.call("PATCH", "subjects/ada", { disabled: true });
  await sees("Not allowed");
  const stream = await page.locator("video").evaluateHandle((/** @type {HTMLVideoElement} */ video) => video.srcObject);
  await visit("People");
  assert.equal(await stream.evaluate((stream) => stream instanceof MediaStream && stream.active), false);
});

scenario(
  "a dropped photo shows its box, distance and threshold",
  async ({ page, service, open, drop, choose, sees }) => {
    await service.enroll("ada", face("ada-1"));
    const photo = groupPhoto(["ada-2"]);
    const [{ box, threshold, candidates }] = (await service.call("POST", "identify", readFileSync(photo))).faces;
    await open("door");
    await drop(page.locator(".stage"), [photo]);
    await sees(`Threshold ${threshold.toPrecision(3)}`);
    await sees(candidates[0].mse.toPrecision(3));
    const [image, mark] = [
      await page.getByAltText("The chosen photo").boundingBox(),
      await page.locator(".mark").boundingBox(),
    ];
    assert.ok(image && mark);
    const drawn = [mark.x - image.x, mark.y - image.y, mark.width, mark.height].map((length) =>
      Math.round((length * 640) / image.width),
    );
    assert.deepEqual(drawn, [box.x, box.y, box.width, box.height]);

    await choose("Choose a photo", groupPhoto([]));
    await sees("No face is in view");
    await choose("Choose a photo", fileURLToPath(import.meta.url));
    await page.locator(".banner.bad").waitFor();
  },
);

scenario("a device key sees only the door, with no scores", async ({ page, service, open, choose, sees }) => {
  await service.enroll("ada", face("ada-1"));
  const { key } = await service.call("POST", "keys", { name: "front", role: "device" });
  await open("keys", key);
  await choose("Choose a photo", face("ada-2"));
  await sees("ada", page.locator(".decision"));
  assert.equal(await page.locator(".meter").count(), 0);
  assert.deepEqual(await page.getByRole("navigation").getByRole("link").allTextContents(), ["Door"]);
});

scenario(
  "a blocked camera is explained",
  async ({ open, press, sees }) => {
    await open("door");
    await press("Start camera");
    await sees("The camera is blocked");
  },
  { permissions: [] },
);
