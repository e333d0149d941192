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
  await sees("Nobody has that name");
});

scenario("a person is renamed, disabled and erased", async ({ page, service, open, press, confirm, sees }) => {
  await enrollCast(service);
  await open("people?subject=ada");
  await page.getByAltText("Sample 2").waitFor();
  await press("Rename");
  await page.getByRole("dialog").getByLabel("Name").fill("ben");
  await confirm("Rename");
  await sees("A subject with this name exists.");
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
  "access is edited in local time, and exported",
  async ({ page, service, open, press, sees }) => {
    await service.enroll("ada", face("ada-1"));
    await service.call("PATCH", "subjects/ada", { valid_from: "2001-01-01T00:00:30Z" });
    await open("people?subject=ada");
    assert.equal(await page.getByLabel("Valid from").inputValue(), "2001-01-01T09:00");
    await page.getByLabel("Groups").fill("staff, night");
    await page.getByLabel("Valid until").fill("2002-01-01T09:00");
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
      [["night", "staff"], "2001-01-01T00:00:30Z", "2002-01-01T00:00:00Z", { desk: 12 }],
    );
  },
  { timezoneId: "Asia/Tokyo" },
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
