// The daily work of a site: staff lists, visitors, refused visits and who came in.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { scenario } from "./support/console.js";
import { face, folder } from "./support/faces.js";

/** @param {string[]} lines */
const staffList = (...lines) => join(folder({ "staff.csv": Buffer.from(lines.join("\r\n")) }), "staff.csv");

/**
 * Makes a door that opens for a still picture, and gives the key of its tablet.
 * @param {import("./support/console.js").Service} service
 * @returns {Promise<string>}
 */
async function frontDoor(service) {
  await service.call("PUT", "doors/front", { liveness: false, keep_visits_days: 3 });
  return (await service.call("POST", "keys", { name: "tablet", role: "device", door: "front" })).key;
}

scenario(
  "a staff list is previewed, applied and run again",
  async ({ page, service, open, press, confirm, choose, sees }) => {
    const head = ["Staff of Acme;;;", "", "Staff no;Name;Unit;Last day"];
    const [first, second] = ["007;John Smith;Sales, EMEA;01/02/2099", "008;John Smith;IT;"];
    await open();
    await page.getByRole("link", { name: "Import a staff list" }).click();
    await choose("Choose a list", staffList(...head, first, second, "009;Émile Roux;IT;"));
    await choose("Choose a folder of photos", folder({ "007.png": "ada-1", "008.png": "ben-1" }));
    await sees(/01\/02\/2099/, page.getByRole("alert"));
    assert.equal(await page.getByRole("button", { name: "Apply" }).count(), 0);
    await page.getByLabel("Department").selectOption({ label: "Unit" });
    await page.getByLabel("Dates").selectOption("day_first");
    await sees("There is no photo of Émile Roux.");
    assert.deepEqual(await service.samples(), {});
    await press("Apply");
    await sees("3 added, 0 changed, 0 disabled");
    await sees("Enrolled 2 of 2 photos");
    const [john] = (await service.call("GET", "subjects?search=007")).subjects;
    assert.deepEqual(
      [john.display_name, john.external_id, john.groups, john.samples],
      ["John Smith", "007", ["Sales, EMEA"], 1],
    );
    assert.match(john.valid_until, /^2099-02-0/);

    await choose("Choose a list", staffList(...head, first, second));
    await sees("Disabled", page.getByRole("row", { name: "Émile Roux" }));
    await press("Apply");
    await confirm("Apply");
    await sees("0 added, 0 changed, 1 disabled");
    assert.deepEqual(Object.values(await service.samples()).sort(), [0, 1, 1]);
  },
);

scenario("reception lets a visitor in for a day", async ({ page, service, open, press, confirm, choose, sees }) => {
  await service.enroll("ada", face("ada-1"));
  const { key } = await service.call("POST", "keys", {
    name: "desk",
    role: "reception",
    groups: ["lobby", "workshop"],
  });
  await open("", key);
  assert.deepEqual(await page.getByRole("navigation").getByRole("link").allTextContents(), ["Visitors"]);
  await page.getByLabel("Name").fill("Ben Ito");
  await choose("Choose a photo", face("ada-2"));
  await press("Let in for the day");
  await sees("This face is enrolled already");
  await choose("Choose a photo", face("ben-1"));
  await page.getByRole("button", { name: "Let in for the day" }).dblclick();
  await sees("lobby", page.getByRole("row", { name: "Ben Ito" }));
  const { subjects } = await service.call("GET", "subjects?state=visitor");
  assert.deepEqual([subjects.length, subjects[0].groups], [1, ["lobby"]]);
  assert.ok(Date.parse(subjects[0].expires) - Date.now() <= 25 * 3600_000);

  await press("End the visit of Ben Ito");
  await confirm("End it");
  await sees("Nobody.");
  assert.deepEqual(await service.samples(), { ada: 1 });
});

scenario("a refused visit is given to its person in one click", async ({ page, service, open, press, sees }) => {
  await service.enroll("ada", face("ada-1"));
  await service.call("PUT", "collections/default", { threshold: 1e-9 });
  await service.show(face("ada-2"), await frontDoor(service), 5);
  await open("doors");
  await sees("Not recognised");
  await page.getByRole("link", { name: "Review refused visits" }).click();
  await page.getByAltText("The visitor").waitFor();
  await press("This was ada");
  await sees("Added to ada");
  assert.deepEqual(await service.samples(), { ada: 2 });
});

scenario("entries say who came in, until they are erased", async ({ page, service, open, press, sees }) => {
  await service.enroll("ada", face("ada-1"));
  await service.call("PATCH", "subjects/ada", { display_name: "=Ada", external_id: "007" });
  await service.call("PATCH", "site", { time_zone: "Asia/Tokyo" });
  await service.show(face("ada-2"), await frontDoor(service), 5);
  await open("entries");
  await sees("Times are in Asia/Tokyo");
  await sees("front", page.getByRole("row", { name: "=Ada" }));
  const [download] = await Promise.all([page.waitForEvent("download"), press("Export CSV")]);
  assert.match(readFileSync(await download.path(), "utf8"), /'=Ada.*Asia\/Tokyo/);
  await press("Last month");
  await sees("Nobody came in");

  await service.call("DELETE", "subjects/ada");
  await page.getByLabel("Until").clear();
  await sees("front", page.getByRole("row", { name: /erased/i }));
  assert.equal(await page.getByText("=Ada").count(), 0);
});
