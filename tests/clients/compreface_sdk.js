// CompreFace's JavaScript SDK, unmodified, in the folder of the demo's pictures. test_compreface.py runs it.
// The SDK takes only paths that start with a dot, and each of its helpers is good for one call.

import assert from "node:assert/strict";
import process from "node:process";
import { CompreFace } from "@exadel/compreface-js-sdk";

const [domain, port, key] = process.argv.slice(2);
const sdk = new CompreFace(domain, port);
const recognition = sdk.initFaceRecognitionService(key);
const faces = () => recognition.getFaceCollection();
const subjects = () => recognition.getSubjects();
const nearest = async (path) => (await recognition.recognize(path, { prediction_count: 2 })).result[0].subjects[0];

const ada = await faces().add("./ada-1.png", "Ada");
const ben = await faces().add("./ben-1.png", "Ben");
assert.equal((await faces().list()).faces.length, 2);
const known = await nearest("./ada-2.png");
assert.ok(known.subject === "Ada" && known.similarity >= 0.9);
assert.ok((await nearest("./stranger.png")).similarity < 0.5);
assert.ok((await faces().verify("./ada-2.png", ada.image_id, { limit: 1 })).result[0].similarity >= 0.9);

assert.equal((await sdk.initFaceDetectionService(key).detect("./cho-1.png", { limit: 0 })).result.length, 1);
const compared = await sdk.initFaceVerificationService(key).verify("./ada-1.png", "./ada-2.png", { limit: 1 });
assert.ok(compared.result[0].face_matches[0].similarity >= 0.9);

await subjects().add("Cho");
await subjects().rename("Cho", "Choi");
assert.deepEqual((await subjects().list()).subjects, ["Ada", "Ben", "Choi"]);
await subjects().delete("Choi");
assert.deepEqual(await faces().delete_multiple_images([ben.image_id]), [ben]);
assert.deepEqual(await faces().delete_all_subject("ada"), { deleted: 1 });
assert.deepEqual((await subjects().list()).subjects, ["Ben"]);
