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

scenario("a tablet says whether the door opened, and resumes", async ({ page, service, open, press, sees }) => {
  await service.enroll("ada", face("ada-1"));
  await service.call("PUT", "doors/front", {});
  const { key } = await service.call("POST", "keys", { name: "tablet", role: "device", door: "front" });
  film(["ada-2"]);
  await open("keys", key);
  assert.deepEqual(await page.getByRole("navigation").getByRole("link").allTextContents(), ["Door"]);
  assert.equal(await page.getByRole("button", { name: "Choose a photo" }).count(), 0);
  await press("Start camera");
  await sees("Turn your head left and right");
  await service.call("PUT", "doors/front", { liveness: false });
  await page.reload();
  await sees("The door is open for ada");
  await page.route("**/v1/identify*", () => {});
  await sees("The service cannot be reached");
});

scenario("a door is set up, and a viewer only watches it", async ({ page, service, open, visit, press, sees }) => {
  await open("doors");
  await press("New door");
  await page.getByLabel("Name", { exact: true }).fill("front");
  await press("Add hours");
  await page.getByLabel("Who").fill("Cleaners");
  await page.getByLabel("Fri").uncheck();
  await press("Save");
  await page.getByRole("heading", { name: "front", level: 1 }).waitFor();
  const { schedule, warnings } = await service.call("GET", "doors/front");
  assert.deepEqual([schedule[0].days, schedule[0].until], [["mon", "tue", "wed", "thu"], "18:00"]);
  assert.match(warnings.join(), /cleaners/i);
  await visit("Doors");
  await press("Lock down");
  await sees("Locked down");
  await press("Sign out");
  await open("doors", (await service.call("POST", "keys", { name: "guard", role: "viewer" })).key);
  await sees("Locked down");
  assert.equal(await page.getByRole("main").getByRole("button").count(), 0);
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
