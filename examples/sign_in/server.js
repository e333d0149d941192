// Signs in with a password, and then a face. A user with no face yet enrolls one.
//
// export EIGENGATE_KEY=$(eigengate keys create --name shop --role sign_in --collection default)
// PASSWORD=something node examples/sign_in/server.js

import { createHash, randomUUID, timingSafeEqual } from "node:crypto";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const { EIGENGATE_URL = "http://127.0.0.1:8080", EIGENGATE_KEY, PASSWORD, PORT = "8000" } = process.env;
if (!EIGENGATE_KEY || !PASSWORD) throw new Error("set EIGENGATE_KEY and PASSWORD");
/** In place of a table of users. */
const USER = "ada";
/**
 * The check that each session waits for.
 * @type {Map<string, string>}
 */
const checks = new Map();

/** @type {(method: string, path: string, body?: object) => Promise<any>} */
async function eigengate(method, path, body) {
  const headers = { authorization: `Bearer ${EIGENGATE_KEY}` };
  const response = await fetch(`${EIGENGATE_URL}/v1/${path}`, { method, headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

const digest = (/** @type {string} */ password) => createHash("sha256").update(password).digest();
const PASSWORD_DIGEST = digest(PASSWORD);

/** @param {string} session */
async function facePage(session) {
  const { enrolled } = await eigengate("GET", `subjects/${USER}/enrolled`);
  const { id, token } = await eigengate("POST", "checks", { subject: USER, purpose: enrolled ? "verify" : "enroll" });
  checks.set(session, id);
  return `<script type="module" src="${EIGENGATE_URL}/console/face-check.js"></script>
    <face-check token="${token}"></face-check>
    <script>for (const end of ["done", "failed"]) addEventListener(end, () => location.assign("/result"))</script>`;
}

/**
 * The browser's word counts for nothing: the result comes from the service, for this session's own check.
 * @param {string} session
 */
async function resultPage(session) {
  const id = checks.get(session);
  checks.delete(session);
  const check = id && (await eigengate("GET", `checks/${id}`));
  return check?.state === "passed" ? `<h1>Signed in as ${USER}</h1>` : "<h1>Not signed in</h1>";
}

/** @type {(...exchange: Parameters<import("node:http").RequestListener>) => Promise<string>} */
async function page(request, response) {
  if (request.url === "/result") return resultPage(/session=([\w-]+)/.exec(request.headers.cookie ?? "")?.[1] ?? "");
  const password = new URLSearchParams(await text(request)).get("password") ?? "";
  if (!timingSafeEqual(digest(password), PASSWORD_DIGEST)) {
    return `<form method="post"><label>Password <input name="password" type="password"></label></form>`;
  }
  const session = randomUUID();
  response.setHeader("set-cookie", `session=${session}; HttpOnly; SameSite=Strict`);
  return facePage(session);
}

createServer(async (request, response) => {
  const body = await page(request, response).catch((error) => {
    console.error(error);
    return "<h1>Not signed in</h1>";
  });
  response.setHeader("content-type", "text/html; charset=utf-8");
  response.end(`<!doctype html><html lang="en"><title>Sign in</title>${body}`);
}).listen(Number(PORT), "127.0.0.1", () => console.log(`http://127.0.0.1:${PORT}/`));
