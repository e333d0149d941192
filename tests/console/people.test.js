import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { enrollCast, scenario, until } from "./support/console.js";
import { face } from "./support/faces.js";

scenario("a long list is paged and searched", async ({ page, service, open, press, sees }) => {
  const { model, faces } = await service.call("POST", "project", readFileSync(face("ada-1")));
  const line = (/** @type {number} */ n) =>
    JSON.stringify({ subject: `guest ${1000 + n}`, model, coefficients: faces[0].coefficients });
  await service.call("POST", "enroll/bulk", Array.from({ length: 1200 }, (_, n) => line(n)).join("\n"));
  const names = () => page.locator(".people strong").allTextContents();
  await open();
  await sees("1,200 people");
  const first = await names();
  await press("Next");
  await sees("Page 2");
  assert.equal((await names())[0], `guest ${1000 + first.length}`);
  await page.locator(".people a").first().click();
  await sees("No crop");
  await page.goBack();
  await sees("Page 2");
  await press("Previous");
  await sees("Page 1");
  assert.deepEqual(await names(), first);

  await page.getByRole("searchbox").pressSequentially("2199");
  await until("one name is left", async () => String(await names()) === "guest 2199");
  await page.getByRole("link", { name: "guest 2199" }).click();
  await sees("No crop");
  await page.goBack();
  assert.equal(await page.getByRole("searchbox").inputValue(), "2199");
  await page.getByRole("searchbox").fill("nobody");
  await sees("Nobody was found");
});

scenario("a person is renamed, disabled and erased", async ({ page, service, open, press, confirm, sees }) => {
  await enrollCast(service);
  await open("people?subject=ada");
  await page.getByAltText("Sample 2").waitFor();
  await press("Rename");
  await page.getByRole("dialog").getByLabel("Name").fill("ben");
  await confirm("Rename");
  await sees("Somebody has this name already.");
  await page.getByRole("dialog").getByLabel("Name").fill("Ada L");
  await confirm("Rename");
  await page.getByRole("heading", { name: "Ada L" }).waitFor();

  await press("Disable");
  await sees("Disabled");
  assert.equal((await service.call("GET", "subjects/Ada%20L")).disabled, true);
  await press("Erase sample 1");
  await confirm("Erase");
  await sees("1 sample.");
  await press("Erase");
  await confirm("Cancel");
  assert.deepEqual(await service.samples(), { "Ada L": 1, ben: 1, cho: 1 });
  await press("Erase");
  await confirm("Erase");
  await sees("2 people");
  assert.deepEqual(await service.samples(), { ben: 1, cho: 1 });
});

scenario(
  "access is edited in the site's time zone, and exported",
  async ({ page, service, open, press, sees }) => {
    await service.enroll("ada", face("ada-1"));
    await service.call("PATCH", "subjects/ada", { valid_from: "2001-01-01T00:00:30Z" });
    await service.call("PATCH", "site", { time_zone: "Asia/Tokyo" });
    await open("people?subject=ada");
    assert.equal(await page.getByLabel("Valid from, time").inputValue(), "09:00");
    await page.getByLabel("Groups").fill("staff\nnight");
    await page.getByLabel("Valid until", { exact: true }).fill("2002-01-01");
    await page.getByLabel("Metadata").fill("{desk");
    await press("Save");
    await sees("Metadata must be JSON");
    await page.getByLabel("Metadata").fill('{"desk": 12}');
    await press("Save");
    await sees("No longer valid");
    const [download] = await Promise.all([page.waitForEvent("download"), press("Export data")]);
    const { groups, valid_from, valid_until, metadata } = JSON.parse(
      readFileSync(await download.path(), "utf8"),
    ).subject;
    assert.deepEqual(
      [groups.sort(), valid_from, valid_until, metadata],
      [["night", "staff"], "2001-01-01T00:00:30Z", "2002-01-01T15:00:00Z", { desk: 12 }],
    );
  },
  { timezoneId: "America/Lima" },
);

scenario("a locked person is unlocked", async ({ page, service, open, press, sees }) => {
  await service.enroll("ada", face("ada-1"));
  const isLocked = async () => Boolean((await service.call("GET", "subjects/ada")).locked_until);
  for (const name of ["a", "b", "c", "d", "e"]) {
    const { key } = await service.call("POST", "keys", { name, role: "device" });
    const request = {
      method: "POST",
      headers: { authorization: `Bearer ${key}` },
      body: readFileSync(face("stranger")),
    };
    await fetch(`${service.url}v1/verify?subject=ada`, request);
  }
  await open("people?subject=ada");
  await sees("Locked");
  await press("Unlock");
  await page.getByText("Locked").waitFor({ state: "detached" });
  assert.equal(await isLocked(), false);
});

scenario("a double click disables once, and edits are kept whole", async ({ page, service, open, press, sees }) => {
  await service.enroll("ada", face("ada-1"));
  await open("people?subject=ada");
  await page.getByLabel("Groups").fill("Sales, EMEA");
  await page.getByLabel("Metadata").fill('{"badge": 12345678901234567890}');
  await page.getByRole("button", { name: "Disable" }).dblclick({ delay: 200 });
  await sees("Disabled");
  await press("Save");
  await sees("Saved.");
  const { disabled, groups } = await service.call("GET", "subjects/ada");
  assert.deepEqual([disabled, groups], [true, ["Sales, EMEA"]]);
  await page.reload();
  assert.match(await page.getByLabel("Metadata").inputValue(), /: 12345678901234567890\n/);
});

scenario(
  "people are found in any script, and changed together",
  async ({ page, service, open, press, confirm, sees }) => {
    const names = () => page.locator(".people strong").allTextContents();
    const shows = (/** @type {string[]} */ ...wanted) =>
      until(`the list is ${wanted}`, async () => String(await names()) === String(wanted));
    await enrollCast(service);
    await service.call("PATCH", "subjects/ada", { display_name: "Ольга", groups: ["night"] });
    await service.call("PATCH", "subjects/ben", { display_name: "Zoe", external_id: "007" });
    await service.call("PATCH", "subjects/cho", { display_name: "Émile", groups: ["night"] });
    await open();
    await shows("Émile", "Zoe", "Ольга");
    for (const [typed, found] of Object.entries({ emile: "Émile", ольга: "Ольга", "007": "Zoe" })) {
      await page.getByRole("searchbox").fill(typed);
      await shows(found);
    }
    await page.getByRole("searchbox").clear();
    await page.getByLabel("In group").selectOption("night");
    await shows("Émile", "Ольга");
    await press("Select all");
    await press("Disable");
    await confirm("Disable");
    await sees("Changed 2 people");
    await page.getByLabel("In group").selectOption("");
    await page.getByLabel("State").selectOption("active");
    await shows("Zoe");
  },
);
