/**
 * Remembers what is typed into the forms of a page, so that it outlasts the page being drawn anew.
 * @param {HTMLElement} root
 */
export function editsIn(root) {
  /** @type {WeakSet<EventTarget>} */
  const edited = new WeakSet();
  root.addEventListener("input", ({ target }) => target && edited.add(target));

  /** Under the titles of their card and their label. A form that is being saved is left out. */
  function controls() {
    /** @type {NodeListOf<HTMLInputElement>} */
    const all = root.querySelectorAll("form:not([data-busy]) :is(input, textarea, select)");
    const name = (/** @type {HTMLInputElement} */ control) =>
      `${control.closest("section")?.ariaLabel}/${control.ariaLabel ?? control.labels?.[0]?.textContent}`;
    return Map.groupBy(all, name);
  }

  /** Returns what puts them back. */
  return () => {
    const before = controls();
    return () => {
      for (const [name, namesakes] of controls()) {
        namesakes.forEach((control, place) => {
          const old = before.get(name)?.[place];
          if (!old || !edited.has(old)) return;
          Object.assign(control, { value: old.value, checked: old.checked });
          edited.add(control);
        });
      }
    };
  };
}
