import assert from "node:assert/strict";
import { scenario, until } from "./support/console.js";
import { face, film, folder, groupPhoto, tga } from "./support/faces.js";

const STAFF = {
  "Ada L/1.png": "ada-1",
  "Ada L/2.png": "ada-2",
  "Ben/1.png": "ben-1",
  "Ben/._1.png": "cho-1",
  "notes.txt": "cho-1",
};

scenario("files are enrolled under the typed name", async ({ page, service, open, press, choose, sees }) => {
  await open("enroll");
  await choose("Choose photos", [face("ada-1"), face("ada-2")]);
  await sees("2 photos of ada.");
  await page.getByLabel("Name", { exact: true }).fill("Ada L");
  await sees("2 photos of Ada L.");
  await press("Enroll");
  await sees("Enrolled 2 of 2 photos");
  assert.deepEqual(await service.samples(), { "Ada L": 2 });
});

scenario("a dropped folder enrolls a person for each subfolder", async ({ page, service, open, press, drop, sees }) => {
  await open("enroll");
  await drop(page.locator(".dropzone"), [folder(STAFF)]);
  await sees("3 photos of Ada L, Ben.");
  await press("Enroll");
  await sees("Enrolled 3 of 3 photos");
  assert.deepEqual(await service.samples(), { "Ada L": 2, Ben: 1 });
});

scenario("a flat folder can name people after its files", async ({ page, service, open, press, choose, sees }) => {
  const { key } = await service.call("POST", "keys", { name: "desk", role: "enroll" });
  await open("", key);
  assert.deepEqual(await page.getByRole("navigation").getByRole("link").allTextContents(), ["Enroll"]);
  await choose("Choose a folder", folder({ "ada_1.png": "ada-1", "ada (2).png": "ada-2", "1042.png": "ben-1" }));
  await page.getByLabel("Name people after").selectOption("file");
  await press("Enroll");
  await sees("Enrolled 3 of 3 photos");
  assert.deepEqual(await service.samples(), { 1042: 1, ada: 2 });
});

scenario("a refusal says why, and offers a way on", async ({ page, service, open, press, choose, sees }) => {
  await service.enroll("ada", face("ada-1"));
  await open("enroll?subject=twin");
  await choose("Choose photos", [face("ada-2"), groupPhoto([])]);
  await press("Enroll");
  await sees("Enrolled 0 of 2 photos");
  await sees("No face was found: face the camera");
  await sees("This face already matches ada");
  await press("Enroll anyway");
  await page.getByRole("link", { name: "twin" }).waitFor();

  await page.getByLabel("Name", { exact: true }).fill("cho");
  await choose("Choose photos", groupPhoto(["ben-1", "cho-1"]));
  await press("Enroll");
  await press("Face 2");
  await page.getByRole("link", { name: "cho" }).waitFor();
  assert.ok((await service.call("GET", "subjects/cho/samples")).samples[0].box.x > 320);
  assert.deepEqual(await service.samples(), { ada: 1, cho: 1, twin: 1 });
});

scenario("the webcam gives hints, and enrolls", async ({ page, service, open, press, sees }) => {
  await open("enroll");
  for (const [names, brightness, hint] of /** @type {const} */ ([
    [[], 1, "No face is in view"],
    [["ada-1"], 0.15, "too dark"],
  ])) {
    film([...names], brightness);
    await press("Start camera");
    await sees(hint);
    await press("Stop camera");
  }
  film(["ada-1"]);
  await press("Start camera");
  await sees("Looks good");
  await press("Take photo");
  await sees("Type the person's name first");
  await page.keyboard.type("ada");
  await press("Take photo");
  await sees("Enrolled a photo of ada");
  assert.deepEqual(await service.samples(), { ada: 1 });
});

scenario("nobody in a folder is dropped without a word", async ({ service, open, press, choose, sees }) => {
  await open("enroll");
  const files = { "Ada/1.jfif": "ada-1", "Ben/1.tga": tga("ben-1"), "Cho/scan.pdf": Buffer.from("%PDF-1.7") };
  await choose("Choose a folder", folder(files));
  await press("Enroll");
  await sees("No photo was enrolled for Cho.");
  assert.deepEqual(await service.samples(), { Ada: 1, Ben: 1 });
});

scenario("a first photo of somebody else is the one refused", async ({ page, service, open, press, choose, sees }) => {
  await open("enroll");
  await choose("Choose a folder", folder({ "Ada/1.png": "stranger", "Ada/2.png": "ada-1", "Ada/3.png": "ada-2" }));
  await press("Enroll");
  await sees("Enrolled 2 of 3 photos");
  await sees("Refused", page.getByRole("listitem").filter({ hasText: "1.png" }));
  assert.deepEqual(await service.samples(), { Ada: 2 });
});

scenario("a folder named photos and a staff number are nobody's name", async ({ open, choose, sees }) => {
  await open("enroll");
  await choose("Choose a folder", folder({ "Anna/photos/1.png": "ada-1", "Ben/photos/1.png": "ben-1" }));
  await sees("2 photos of Anna, Ben.");
  await choose("Choose a folder", folder({ "emp-1001.png": "ada-1", "emp-1002.png": "ben-1" }));
  await sees("2 photos of emp-1001, emp-1002.");
});

scenario(
  "a batch goes on elsewhere, and retries what failed",
  async ({ page, service, open, visit, press, choose, sees }) => {
    /** @type {import("playwright-core").Route[]} */
    const held = [];
    await service.call("PUT", "collections/lobby", {});
    await page.route("**/v1/enroll/each*", (route) => held.push(route), { times: 1 });
    await open("enroll");
    await choose("Choose a folder", folder(STAFF));
    await press("Enroll");
    await until("the first photos are on their way", async () => held.length > 0);
    await visit("Keys");
    await page.getByRole("combobox", { name: "Collection" }).selectOption("lobby");
    await held[0].abort("connectionreset");
    await sees("Enrolled 1 of 3 photos. The results are under Enroll, in default.");

    await page.getByRole("combobox", { name: "Collection" }).selectOption("default");
    await visit("Enroll");
    await sees("No photo was enrolled for Ada L.");
    await press("Try the rest again");
    await sees("Enrolled 3 of 3 photos");
    assert.deepEqual([await service.samples(), await service.samples("lobby")], [{ "Ada L": 2, Ben: 1 }, {}]);
  },
);

scenario("the webcam takes no photo of two people, or of an old frame", async ({ page, open, press, sees }) => {
  const take = page.getByRole("button", { name: "Take photo" });
  await open("enroll?subject=ada");
  film(["ada-1", "ben-1"]);
  await press("Start camera");
  await sees("Several faces are in view");
  assert.equal(await take.count(), 0);
  await press("Stop camera");

  film(["ada-1"]);
  await press("Start camera");
  await take.waitFor();
  await page.route("**/v1/detect*", (route) => route.abort("connectionreset"));
  await sees("The service cannot be reached");
  assert.equal(await take.count(), 0);
  await page.unrouteAll();
  await sees("Looks good");
});
