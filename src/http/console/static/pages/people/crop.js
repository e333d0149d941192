import { path } from "../../lib/api.js";
import { figure, picture } from "../../ui/picture.js";

/**
 * A person as they were first enrolled, to hold a new face against. Nothing if no picture is kept.
 * @type {(api: import("../../lib/api.js").Api, subject: string) => Promise<HTMLElement | null>}
 */
export async function enrolledCrop(api, subject) {
  /** @type {{samples: import("../../lib/types.js").Sample[]}} */
  const { samples } = await api.get(path`subjects/${subject}/samples`);
  const first = samples.find(({ box, learned }) => box && !learned);
  const crop = first && (await api.file(path`subjects/${subject}/samples/${first.id}/crop`).catch(() => null));
  return crop ? figure(picture(Promise.resolve(crop), `${subject}, as enrolled`, "crop"), "Enrolled") : null;
}
