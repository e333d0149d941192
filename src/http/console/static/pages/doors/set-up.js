import { explain, path } from "../../lib/api.js";
import { h, say } from "../../lib/dom.js";
import { advice, list, someOf } from "../../lib/format.js";
import { go } from "../../lib/router.js";
import { sleep } from "../../lib/timing.js";
import { ask } from "../../ui/dialog.js";
import { banner, toast } from "../../ui/feedback.js";
import { button, checkbox, choice, field, form, submit } from "../../ui/form.js";
import { groupsInput } from "../../ui/inputs.js";
import { card, columns, heading, page } from "../../ui/layout.js";
import { relayEditor } from "./relay.js";
import { scheduleEditor } from "./schedule.js";

/** @import { Context, Door } from "../../lib/types.js" */

const PICTURE_MS = 500;

/** @type {(context: Context, door: Door | null) => HTMLElement} */
function livePicture({ api, signal }, door) {
  const canvas = h("canvas", { class: "live", role: "img", "aria-label": "What the camera sees", hidden: true });
  const status = h("p", { role: "status" }, "Save the door with a camera's address to see its picture.");

  /** @param {string} name */
  async function watch(name) {
    while (!signal.aborted) {
      try {
        const frame = await createImageBitmap(await api.file(path`doors/${name}/picture`));
        Object.assign(canvas, { width: frame.width, height: frame.height, hidden: false });
        canvas.getContext("2d")?.drawImage(frame, 0, 0);
        say(status, "");
      } catch (error) {
        canvas.hidden = true;
        say(status, explain(error));
      }
      await sleep(PICTURE_MS);
    }
  }

  if (door?.has_camera) watch(door.name);
  return card("Live picture", "", canvas, status);
}

/** @param {Door | null} door */
function viewEditor(door) {
  const minFace = h("input", { type: "number", min: 16, value: door?.min_face });
  const region = h("input", { value: door?.region?.join(", "), placeholder: "0, 0, 1, 1" });
  const rotation = choice({ 0: "None", 90: "90°", 180: "180°", 270: "270°" });
  rotation.value = String(door?.rotation ?? 0);
  const aspect = h("input", { type: "number", step: "any", value: door?.aspect });
  const fields = h(
    "div",
    { class: "stack" },
    field("Smallest face", minFace, "In pixels. Smaller faces are passers-by."),
    field("Region", region, "Left, top, width and height, as shares of the picture."),
    field("Rotation", rotation),
    field("True shape", aspect, "For a squeezed substream: 1.78 for 16:9."),
  );
  return {
    element: h("details", {}, h("summary", {}, "More about the camera"), fields),
    read: () => ({
      min_face: minFace.valueAsNumber || null,
      region: region.value.trim() ? list(region.value).map(Number) : null,
      rotation: Number(rotation.value),
      aspect: aspect.valueAsNumber || null,
    }),
  };
}

/**
 * The form for a door's settings. With no name, it makes a door.
 * @type {(context: Context, name: string) => Promise<HTMLElement>}
 */
export async function setUp(context, name) {
  const { api, collection, reload } = context;
  /** @type {{doors: Door[]}} */
  const { doors } = await api.get("doors");
  const door = doors.find((door) => door.name === name) ?? null;
  const known = await api.get("groups", { collection: door?.collection ?? collection });
  const title = h("input", { required: true, value: name, readonly: Boolean(door), placeholder: "front" });
  const camera = h("input", { value: door?.camera, placeholder: "rtsp://user:password@camera.local/stream" });
  const groups = groupsInput(door?.groups ?? []);
  const inUse = known.groups.length > 0 ? ` People are in ${someOf(known.groups, 12)}.` : "";
  const keep = h("input", { type: "number", min: 0, max: 30, required: true, value: door?.keep_visits_days ?? 0 });
  const needs = choice({ face: "The face alone", card_and_face: "A card or PIN, and the face" });
  needs.value = door?.needs ?? "face";
  const liveness = checkbox("A face alone must show life", door?.liveness ?? true);
  const always = checkbox("So must a face with a card", door?.liveness_always ?? false);
  const prompts = checkbox("It has a screen: ask for moves at random", door?.prompts ?? false);
  const view = viewEditor(door);
  const schedule = scheduleEditor(door?.schedule ?? []);
  const relay = relayEditor(door?.relay ?? null);

  async function save() {
    const typed = title.value.trim();
    if (!door && doors.some(({ name }) => name === typed)) throw new Error("There is a door of that name already.");
    const question = {
      title: "Open for a photo?",
      text: "Without a sign of life, a picture of any member opens this door.",
    };
    const dropsLiveness = !liveness.input.checked && (door?.liveness ?? true);
    if (dropsLiveness && !(await ask({ ...question, verb: "Save anyway", isDangerous: true }))) return;
    await api.send("PUT", path`doors/${typed}`, {
      collection: door?.collection ?? collection,
      camera: camera.value.trim() || null,
      ...view.read(),
      groups: groups.read(),
      schedule: schedule.read(),
      needs: needs.value,
      liveness: liveness.input.checked,
      liveness_always: always.input.checked,
      prompts: prompts.input.checked,
      keep_visits_days: keep.valueAsNumber,
      relay: relay.read(),
    });
    toast("Saved.");
    if (door) await reload();
    else go("doors", { edit: typed });
  }

  async function remove() {
    const action = () => api.send("DELETE", path`doors/${name}`);
    const text = "Keys that name it then open nothing.";
    if (await ask({ title: `Delete ${name}?`, text, verb: "Delete", isDangerous: true, action })) go("doors");
  }

  const test = () => api.send("POST", path`doors/${name}/unlock`).then(() => toast("The relay answered."));
  const settings = form(
    save,
    [
      field("Name", title, "Letters, digits, dots, dashes and underscores."),
      field("Camera", camera, "RTSP, MJPEG or a snapshot address. Leave it empty for a tablet."),
      view.element,
      field("Let in at any time", groups.element, `Groups. With none and no hours, everybody.${inUse}`),
      schedule.element,
      field("Opens on", needs),
      liveness.element,
      always.element,
      prompts.element,
      field("Days to keep faces", keep, "For reviewing refused visits. With 0, none is kept."),
      ...relay.fields,
    ],
    submit("Save"),
    door?.relay && button("Test the relay", test),
    door && button("Delete", remove, { class: "risky" }),
  );
  return page(
    heading(name || "New door", "Its camera, its rule and its relay."),
    door?.warnings.map((warning) => banner("warn", advice(warning))),
    columns(card("Settings", "", settings), livePicture(context, door)),
  );
}
