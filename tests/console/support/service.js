import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const BINARY = process.env.EIGENGATE_BIN ?? assert.fail("set EIGENGATE_BIN to a built eigengate binary");

/** Without the caller's own settings, which might name a real database, and with no model to download or find. */
export const ENVIRONMENT = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("EIGENGATE_"))),
  EIGENGATE_DOWNLOAD: "false",
  EIGENGATE_MODELS: join(tmpdir(), randomUUID()),
};

/** @param {import("node:net").Server} server */
export async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return /** @type {import("node:net").AddressInfo} */ (server.address()).port;
}

/** Runs the binary on a free port, with an empty data folder. */
export async function startService() {
  const spare = createServer();
  const port = await listen(spare);
  await once(spare.close(), "close");
  const [url, key, data] = [`http://127.0.0.1:${port}/`, randomUUID(), mkdtempSync(join(tmpdir(), "eigengate-"))];
  const models = join(data, "models");
  const child = spawn(BINARY, ["serve", "--listen", `127.0.0.1:${port}`, "--data", data, "--log", "error"], {
    env: { ...ENVIRONMENT, EIGENGATE_ADMIN_KEY: key, EIGENGATE_MODELS: models },
    stdio: ["ignore", "ignore", "inherit"],
  });
  const exit = once(child, "exit");
  while (
    !(await fetch(`${url}readyz`).then(
      ({ ok }) => ok,
      () => false,
    ))
  ) {
    assert.equal(child.exitCode ?? child.signalCode, null, "the service ended before it was ready");
    await sleep(50);
  }

  /** @type {(method: string, path: string, body?: object | string) => Promise<any>} */
  async function call(method, path, body) {
    const isRaw = body instanceof Uint8Array || typeof body === "string";
    const headers = { authorization: `Bearer ${key}`, ...(!isRaw && { "content-type": "application/json" }) };
    const sent = isRaw ? /** @type {BodyInit} */ (body) : JSON.stringify(body);
    const response = await fetch(`${url}v1/${path}`, { method, headers, body: sent });
    const text = await response.text();
    assert.ok(response.ok, text);
    return text && JSON.parse(text);
  }

  return {
    models,
    url,
    port,
    key,
    call,

    /** @type {(subject: string, file: string) => Promise<unknown>} */
    enroll: (subject, file) => call("POST", `enroll?subject=${encodeURIComponent(subject)}`, readFileSync(file)),

    /**
     * Shows a picture to a device, as many times as `frames` says.
     * @type {(file: string, deviceKey: string, frames?: number) => Promise<void>}
     */
    async show(file, deviceKey, frames = 1) {
      const request = { method: "POST", headers: { authorization: `Bearer ${deviceKey}` }, body: readFileSync(file) };
      for (let sent = 0; sent < frames; sent++) await (await fetch(`${url}v1/identify`, request)).text();
    },

    /** @returns {Promise<Record<string, number>>} How many samples each subject has. */
    async samples(collection = "default") {
      const { subjects } = await call("GET", `subjects?collection=${collection}`);
      return Object.fromEntries(subjects.map((/** @type {any} */ { subject, samples }) => [subject, samples]));
    },

    async stop() {
      child.kill();
      await exit;
      rmSync(data, { recursive: true, force: true });
    },
  };
}
