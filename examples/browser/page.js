import { enroll } from "./enroll.js";

const SERVICE = "http://127.0.0.1:8080";

// A fragment is sent to no server, so the token stays out of access logs.
const token = location.hash.slice(1);
const input = /** @type {HTMLInputElement} */ (document.querySelector("input"));
const output = /** @type {HTMLOutputElement} */ (document.querySelector("output"));

input.addEventListener("change", async () => {
  const picture = input.files?.[0];
  if (!picture) return;
  try {
    output.value = `Enrolled as ${await enroll(SERVICE, token, picture)}.`;
    input.disabled = true;
  } catch (error) {
    output.value = /** @type {Error} */ (error).message;
    input.value = "";
  }
});
