import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { enrollCast, scenario, until } from "./support/console.js";
import { face } from "./support/faces.js";

scenario(
  "a key is made, rotated and revoked",
  async ({ page, service, open, press, confirm, sees }) => {
    const whoami = (/** @type {string} */ key) =>
      fetch(`${service.url}v1/whoami`, { headers: { authorization: `Bearer ${key}` } });
    await open("keys");
    await press("New key");
    await page.getByRole("dialog").getByLabel("Name").fill("front");
    await page.getByLabel("Groups").fill("staff");
    await confirm("Create");
    const first = await page.getByLabel("Secret").inputValue();
    await confirm("Copy");
    await sees("Copied");
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), first);
    await confirm("Done");
    await sees("staff", page.getByRole("row", { name: "front" }));
    assert.equal(await page.getByLabel("Secret").count(), 0);
    const { role, collection, groups } = await (await whoami(first)).json();
    assert.deepEqual([role, collection, groups], ["device", "default", ["staff"]]);

    await press("Rotate front");
    await confirm("Rotate");
    const second = await page.getByLabel("Secret").inputValue();
    await confirm("Done");
    assert.deepEqual([(await whoami(first)).status, (await whoami(second)).status], [401, 200]);
    await press("Revoke front");
    await confirm("Revoke");
    await until("the key is refused", async () => (await whoami(second)).status === 401);
  },
  { permissions: ["clipboard-read", "clipboard-write"] },
);

scenario("a bound admin stays in its collection", async ({ page, service, open, visit, sees }) => {
  await service.enroll("ada", face("ada-1"));
  await service.call("PUT", "collections/lobby", {});
  const { key } = await service.call("POST", "keys", { name: "tenant", role: "admin", collection: "lobby" });
  await open("people?collection=default", key);
  await sees("Nobody is enrolled yet");
  for (const title of ["Door", "Health", "Model", "Keys", "Audit"]) await visit(title);
  const picker = page.getByRole("combobox", { name: "Collection" });
  assert.deepEqual([await picker.inputValue(), await picker.isDisabled()], ["lobby", true]);
});

scenario("the audit trail is filtered and exported", async ({ page, service, open, press, sees }) => {
  const rowsAre = (/** @type {number} */ rows) =>
    until(`there are ${rows} rows`, async () => (await page.locator("tbody tr").count()) === rows);
  await enrollCast(service);
  await service.call("POST", "identify", readFileSync(face("stranger")));
  await open("audit");
  await rowsAre(5);
  await page.getByRole("combobox", { name: "Action" }).fill("identify");
  await page.keyboard.press("Tab");
  await rowsAre(1);
  await sees("no_match", page.getByRole("row", { name: "first admin key" }));
  const [download] = await Promise.all([page.waitForEvent("download"), press("Export CSV")]);
  assert.match(readFileSync(await download.path(), "utf8"), /^\ufeffid,time,.*\n.*,identify,no_match,.*\n$/);

  await page.goto(`${service.url}#/people?subject=ada`);
  await page.getByRole("link", { name: "Activity" }).click();
  await sees("Only ada");
  await rowsAre(2);
});

scenario(
  "a kiosk's photo of a member waits until an admin approves it",
  async ({ page, service, open, press, choose, confirm, sees }) => {
    await service.enroll("ada", face("ada-1"));
    const { key } = await service.call("POST", "keys", { name: "kiosk", role: "enroll" });
    await open("enroll?subject=ada", key);
    await choose("Choose photos", [face("ada-2"), face("stranger")]);
    await press("Enroll");
    await sees("Waiting for approval: 2");
    await press("Sign out");

    await open("people");
    const waiting = page.getByRole("region", { name: "Waiting for approval" }).getByRole("listitem");
    await press("Review", waiting.first());
    await page.getByAltText("ada, as enrolled").waitFor();
    await confirm("Approve");
    await sees("2 samples");
    await press("Reject");
    await waiting.waitFor({ state: "detached" });
    assert.deepEqual(await service.samples(), { ada: 2 });
  },
);

scenario(
  "a key that has expired, or has another's name, is refused",
  async ({ page, service, open, press, confirm, sees }) => {
    await service.call("POST", "keys", { name: "Back door", role: "device" });
    await open("keys");
    await press("New key");
    await page.getByRole("dialog").getByLabel("Name").fill("back door");
    await confirm("Create");
    await sees("A key has this name already");
    await page.getByRole("dialog").getByLabel("Name").fill("Side door");
    assert.equal(await page.getByRole("alert").count(), 0);
    await page.getByLabel("Last day", { exact: true }).fill("2020-01-01");
    await confirm("Create");
    await sees("The key would have expired already");
    assert.equal((await service.call("GET", "keys")).keys.length, 2);
  },
);

scenario(
  "the audit names a revoked key, and its filters survive Back",
  async ({ page, service, open, visit, sees }) => {
    await service.enroll("ada", face("ada-1"));
    const { id, key } = await service.call("POST", "keys", { name: "Back door", role: "device" });
    await service.show(face("ada-2"), key);
    await service.call("DELETE", `keys/${id}`);
    await open("audit");
    await sees("Back door", page.getByRole("row", { name: "key.revoke" }));
    await page.getByRole("combobox", { name: "Key" }).selectOption(id);
    await until("one row is left", async () => (await page.locator("tbody tr").count()) === 1);
    await sees("ada", page.getByRole("row", { name: "Back door" }));

    await visit("Keys");
    await page.goBack();
    assert.equal(await page.getByRole("combobox", { name: "Key" }).inputValue(), id);
    await page.getByLabel("Until", { exact: true }).fill("2020-01-01");
    await sees("Nothing is recorded");
  },
);
