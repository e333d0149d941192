import assert from "node:assert/strict";
import { createServer, request } from "node:http";
import { enrollCast, scenario, until } from "./support/console.js";
import { face } from "./support/faces.js";
import { listen } from "./support/service.js";

const PAGES = ["People", "Enroll", "Visitors", "Doors", "Door", "Entries", "Health", "Model", "Keys", "Audit"];

scenario(
  "a wrong key is refused, and a right one lasts for the tab only",
  async ({ page, service, open, press, sees }) => {
    const response = await page.goto(service.url);
    assert.match(response?.headers()["content-security-policy"] ?? "", /default-src 'none'/);
    for (const wrong of ["not-the-key", "ключ"]) {
      await page.getByLabel("Key").fill(wrong);
      await press("Sign in");
      await sees("That key is not valid");
    }
    await open();
    await page.reload();
    await sees("Start by enrolling someone");
    const stored = () => page.evaluate(() => [Object.values(sessionStorage), localStorage.length, document.cookie]);
    assert.deepEqual(await stored(), [[service.key], 0, ""]);
    await press("Sign out");
    assert.deepEqual(await stored(), [[], 0, ""]);
  },
);

scenario("an empty console says what to do first", async ({ page, open, visit, sees }) => {
  await open();
  await sees("Start by enrolling someone");
  await visit("Door");
  await sees("Nobody is enrolled");
  await visit("Health");
  await sees("Too little to measure");
  await page.getByRole("link", { name: "Enroll someone" }).click();
  await sees("Drop photos or a folder here");
});

scenario("a revoked key returns to the sign-in", async ({ page, service, open, sees }) => {
  const { id, key } = await service.call("POST", "keys", { name: "brief", role: "admin" });
  await open("", key);
  await sees("Start by enrolling someone");
  await service.call("DELETE", `keys/${id}`);
  await page.getByRole("link", { name: "Health" }).click();
  await sees("Your key was revoked or has expired");
});

scenario("a service that is down is reported", async ({ page, service, open, sees }) => {
  await open();
  await sees("Start by enrolling someone");
  await service.stop();
  await page.getByRole("link", { name: "Health" }).click();
  await sees("The service cannot be reached");
});

scenario(
  "a collection is made, picked and erased",
  async ({ page, service, open, visit, press, confirm, choose, sees }) => {
    await service.enroll("ada", face("ada-1"));
    await open("people?collection=missing");
    await sees("There is no such collection");
    await press("New collection");
    await page.getByRole("dialog").getByLabel("Name").fill("default");
    await confirm("Create");
    await sees("A collection with this name exists");
    await page.getByRole("dialog").getByLabel("Name").fill("lobby");
    await confirm("Create");
    await sees("Nobody is enrolled yet");
    await visit("Enroll");
    await choose("Choose photos", face("ben-1"));
    await press("Enroll");
    await sees("Enrolled 1 of 1 photo");
    assert.deepEqual([await service.samples("lobby"), await service.samples()], [{ ben: 1 }, { ada: 1 }]);

    await visit("People");
    await page.getByRole("combobox", { name: "Collection" }).selectOption("default");
    await sees("ada");
    await page.goBack();
    await sees("ben");
    await visit("Health");
    await press("Erase collection");
    await page.getByLabel("Type its name").fill("lobby");
    await confirm("Erase");
    await sees("ada");
    assert.equal((await service.call("GET", "collections")).collections.length, 1);
  },
);

scenario("a name that looks like HTML stays text", async ({ page, service, open, visit, press, choose, sees }) => {
  const name = `<img src=x onerror=alert(1)><b>a/b?c#d%20&"é`;
  const staysText = async () => {
    await sees(name);
    assert.equal(await page.locator("b, img[src=x]").count(), 0);
  };
  await service.call("POST", "keys", { name, role: "device" });
  await open("enroll");
  await page.getByLabel("Name", { exact: true }).fill(name);
  await choose("Choose photos", face("ada-1"));
  await press("Enroll");
  await sees("Enrolled 1 of 1");
  await staysText();
  assert.deepEqual(await service.samples(), { [name]: 1 });
  await visit("Door");
  await choose("Choose a photo", face("ada-2"));
  await staysText();
  for (const title of ["Keys", "People"]) {
    await visit(title);
    await staysText();
  }
  await page.getByRole("link", { name }).click();
  await page.getByAltText("Sample 1").waitFor();
  await press("Erase");
  await sees(`Erase ${name}?`);
  await staysText();
});

scenario("a person is found and renamed by keyboard alone", async ({ page, service, sees }) => {
  /** @param {import("playwright-core").Locator} target */
  const hasFocus = (target) => target.evaluate((element) => element === document.activeElement);
  /** @param {import("playwright-core").Locator} target */
  async function tabTo(target, key = "Tab") {
    for (let presses = 0; !(await hasFocus(target)); presses++) {
      assert.ok(presses < 30, `Tab never reaches ${target}`);
      await page.keyboard.press(key);
    }
  }
  await enrollCast(service);
  await page.goto(service.url);
  await page.keyboard.type(`${service.key}\n`);
  await tabTo(page.getByRole("searchbox"));
  await page.keyboard.type("be");
  await page.getByRole("link", { name: "ada" }).waitFor({ state: "detached" });
  await tabTo(page.getByRole("link", { name: /^ben/ }));
  await page.keyboard.press("Enter");
  assert.ok(await hasFocus(page.getByRole("heading", { name: "ben" })));

  const rename = page.getByRole("main").getByRole("button", { name: "Rename" });
  await tabTo(rename);
  await page.keyboard.press("Enter");
  await page.keyboard.press("Escape");
  await page.locator("dialog").waitFor({ state: "detached" });
  assert.ok(await hasFocus(rename));
  await page.keyboard.press("Space");
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.type("Benedict\n");
  await page.getByRole("heading", { name: "Benedict" }).waitFor();

  await tabTo(page.getByRole("link", { name: "Door", exact: true }), "Shift+Tab");
  await page.keyboard.press("Enter");
  await sees("Nobody is at the door");
  await tabTo(page.getByRole("button", { name: "Choose a photo" }));
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.keyboard.press("Enter")]);
  await chooser.setFiles(face("ben-1"));
  await sees("Benedict");
});

scenario(
  "every page fits a phone, in the dark",
  async ({ page, service, open, visit }) => {
    await enrollCast(service);
    await service.enroll("n".repeat(256), face("stranger"));
    await open();
    for (const title of PAGES) {
      await visit(title);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, title);
    }
    const background = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    assert.ok(
      background.match(/\d+/g)?.every((level) => Number(level) < 50),
      background,
    );
  },
  { viewport: { width: 360, height: 740 }, colorScheme: "dark" },
);

scenario("every page works behind a proxy, under a sub-path", async ({ page, service, open, visit }) => {
  const PREFIX = "/site/faces";
  /** @type {string[]} */
  const strays = [];
  const proxy = createServer((incoming, outgoing) => {
    const { url = "", method, headers } = incoming;
    if (!url.startsWith(`${PREFIX}/`)) {
      strays.push(url);
      return outgoing.writeHead(404).end();
    }
    const target = { host: "127.0.0.1", port: service.port, path: url.slice(PREFIX.length), method, headers };
    const forwarded = request(target, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode ?? 502, reply.headers)),
    );
    incoming.pipe(forwarded.on("error", () => outgoing.destroy()));
  }).unref();
  await enrollCast(service);
  await open("", service.key, `http://127.0.0.1:${await listen(proxy)}${PREFIX}/`);
  await until("three crops are shown", async () => (await page.locator(".people img").count()) === 3);
  for (const title of PAGES) await visit(title);
  assert.deepEqual(strays, []);
});
