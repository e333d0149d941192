import { h } from "../../lib/dom.js";
import { list, sentence } from "../../lib/format.js";
import { setZone } from "../../lib/time.js";
import { banner, toast } from "../../ui/feedback.js";
import { field, form, submit } from "../../ui/form.js";
import { card } from "../../ui/layout.js";

/** @param {import("../../lib/types.js").Context} context */
export async function site({ api, reload }) {
  const settings = await api.get("site");
  const zone = h("input", { value: settings.time_zone });
  const holidays = h("input", { value: settings.holidays.join(", "), placeholder: "2027-12-25, 2027-12-26" });
  const broker = h("input", { value: settings.mqtt?.url, placeholder: "mqtt://user:password@broker.local" });

  async function save() {
    const url = broker.value.trim();
    const saved = await api.send("PATCH", "site", {
      time_zone: zone.value.trim() || null,
      holidays: list(holidays.value),
      mqtt: url ? { url, ca: settings.mqtt?.ca } : null,
    });
    setZone(saved.time_zone);
    toast("Saved.");
    await reload();
  }

  return card(
    "Site",
    "What all doors share.",
    settings.mqtt_error && banner("warn", sentence(settings.mqtt_error)),
    form(
      save,
      [
        field("Time zone", zone, "Schedules, dates and reports follow it."),
        field("Holidays", holidays, "Year, month and day, with commas between the dates."),
        field("MQTT broker", broker, "Home Assistant finds the doors through it."),
      ],
      submit("Save"),
    ),
  );
}
