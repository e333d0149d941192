import { h } from "../../lib/dom.js";
import { capital } from "../../lib/format.js";
import { button, checkbox, field } from "../../ui/form.js";
import { groupsInput } from "../../ui/inputs.js";

/** @import { Period } from "../../lib/types.js" */

const DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun", "holiday"];
const OFFICE_HOURS = { groups: [], days: DAYS.slice(0, 5), from: "08:00", until: "18:00" };

/** @param {Period[]} periods */
export function scheduleEditor(periods) {
  const rows = h("div", { class: "stack" });
  /** @type {Set<() => Period>} */
  const readers = new Set();

  /** @param {Period} period */
  function add(period) {
    const groups = groupsInput(period.groups, "Everybody");
    const days = DAYS.map((day) => checkbox(capital(day), period.days.includes(day)));
    const [from, until] = [period.from, period.until].map((time) =>
      h("input", { type: "time", required: true, value: time.replace("24:00", "00:00") }),
    );
    const read = () => ({
      groups: groups.read(),
      days: DAYS.filter((_, index) => days[index].input.checked),
      from: from.value,
      until: until.value,
    });
    const remove = () => {
      readers.delete(read);
      row.remove();
    };
    const row = h(
      "div",
      { class: "stack" },
      h("div", { class: "row" }, field("Who", groups.element), field("From", from), field("Until", until)),
      h("div", { class: "row" }, ...days.map(({ element }) => element), button("Remove", remove)),
    );
    readers.add(read);
    rows.append(row);
  }

  periods.forEach(add);
  const more = button("Add hours", () => add(OFFICE_HOURS));
  return {
    element: h("div", { class: "stack" }, rows, h("div", { class: "row" }, more)),
    read: () => [...readers].map((read) => read()),
  };
}
