import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { enrollCast, pixels, scenario, until } from "./support/console.js";
import { face, groupPhoto } from "./support/faces.js";

scenario(
  "health shows look-alikes, and moves the false-match rate",
  async ({ page, service, open, press, confirm, sees }) => {
    await enrollCast(service);
    await service.call("POST", "enroll?subject=twin&force=true", readFileSync(groupPhoto(["ben-1"])));
    await open("health");
    await page.getByAltText("Histograms of distances").waitFor();
    await sees(/(ben and twin|twin and ben) look alike/);
    await press("Use 1 in 10,000");
    await confirm("Use it");
    await sees("In use", page.getByRole("row", { name: /^1 in 10,000/ }));
    assert.equal((await service.call("GET", "collections/default")).false_match_rate, 0.0001);

    await page.getByLabel("False-match rate", { exact: true }).selectOption({ label: "1 in 100 strangers" });
    await press("Save");
    await sees("Up to 1 in 100 strangers", page.getByRole("dialog"));
    await confirm("Cancel");
    await page.getByLabel("Fixed threshold").fill("0.5");
    await press("Save");
    await sees("lets in nearly every stranger", page.getByRole("dialog"));
    await confirm("Cancel");
    const { false_match_rate, threshold } = await service.call("GET", "collections/default");
    assert.deepEqual([false_match_rate, threshold], [0.0001, null]);

    await page.getByLabel("Door frames").fill("5");
    await page.getByLabel("Fixed threshold").fill("0.002");
    await press("Save");
    await confirm("Save anyway");
    await sees("In use", page.getByRole("row", { name: /^Fixed threshold/ }));
    assert.equal((await service.call("GET", "collections/default")).door_frames, 5);
  },
);

scenario("sliders walk from the mean face, and rebuild a photo", async ({ page, open, press, choose, sees }) => {
  await open("model");
  await page.getByAltText("Each component's share of the variance").waitFor();
  const mean = await pixels(page.getByAltText("The mean face"));
  assert.notEqual(await pixels(page.getByAltText("Eigenface 2")), await pixels(page.getByAltText("Eigenface 3")));
  const isMean = async (/** @type {string} */ alt) => (await pixels(page.getByAltText(alt))) === mean;

  assert.ok(await isMean("The face at these coefficients"));
  await page.getByRole("slider", { name: "Component 2" }).press("End");
  await sees("+4.0 σ");
  await until("the face moves", async () => !(await isMean("The face at these coefficients")));
  await press("Reset");
  await until("the face returns", () => isMean("The face at these coefficients"));

  await choose("Choose a photo", groupPhoto([]));
  await sees("No face was found in that photo");
  await choose("Choose a photo", face("ada-1"));
  assert.ok(!(await isMean("The rebuilt face")));
  await page.getByRole("slider", { name: "Components used" }).press("Home");
  await until("no components give the mean", () => isMean("The rebuilt face"));
});

scenario(
  "retraining shows progress, and its model can be left again",
  async ({ page, service, open, press, confirm, sees }) => {
    const inUse = async () => (await service.call("GET", "collections/default")).model;
    const builtIn = await inUse();
    await open("model");
    await press("Retrain");
    await sees("The last training failed");

    await enrollCast(service);
    await page.getByLabel("Recipe").selectOption("textbook");
    await page.getByLabel("Take over").selectOption("always");
    await press("Retrain");
    await page.getByRole("button", { name: "Retrain anyway" }).dblclick({ delay: 50 });
    await sees("The last model trained is in use, and recognises nobody");
    await sees("Textbook", page.locator(".stats"));
    await sees("matches nobody unless a threshold is fixed");
    assert.notEqual(await inUse(), builtIn);

    await press("Use");
    await confirm("Use");
    await sees("What the built-in model has learned");
    await sees("The last model trained is no longer in use");
    assert.equal(await inUse(), builtIn);
    await service.call("DELETE", "subjects/cho");
    await page.reload();
    await sees("Remembers 1 erased person");
    await press("Purge");
    await confirm("Purge");
    await sees("learned from erased people were deleted");
    assert.equal((await service.call("GET", "models")).models.length, 1);
  },
);

scenario("a stale settings page undoes nothing", async ({ page, service, open, press, sees }) => {
  await open("health");
  await page.getByLabel("Door frames").fill("5");
  await service.call("PUT", "collections/default", { false_match_rate: 0.00001 });
  await press("Save");
  await sees("Somebody has changed this meanwhile");
  assert.equal((await service.call("GET", "collections/default")).false_match_rate, 0.00001);
});

scenario(
  "one click moves a site to SFace, or says why it cannot",
  async ({ page, service, open, press, confirm, sees }) => {
    await enrollCast(service);
    await open("model");
    await press("Use SFace");
    await confirm("Use SFace");
    await sees("downloads are off", page.getByRole("dialog"));
    cpSync(process.env.EIGENGATE_TEST_MODELS ?? assert.fail("set EIGENGATE_TEST_MODELS"), service.models, {
      recursive: true,
    });
    await confirm("Use SFace");
    await sees("has no eigenfaces to draw");
    assert.equal((await service.call("POST", "identify", readFileSync(face("ben-1")))).faces[0].subject, "ben");
  },
);
