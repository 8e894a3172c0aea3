// What each key does.

import { $ } from "./draw.js";

export function listenToKeys(picker, actions) {
  addEventListener("keydown", (event) => {
    if (event.target.matches("#who, #only") || event.isComposing) return;
    const command = commandFor(event, picker, actions);
    if (command) {
      event.preventDefault();
      // A key that is held down must not label a whole batch.
      if (!event.repeat || event.key.startsWith("Arrow")) command();
    } else if (event.key.length === 1 && event.key !== " " && !event.ctrlKey && !event.metaKey) $("search").focus();
  });
  // A clicked button that kept the focus would be pressed again by the next Space.
  addEventListener("click", ({ target, detail }) => detail && target.closest("button")?.blur());
}

// Any letter goes to the search box, so no command is a letter.
function commandFor({ key, ctrlKey, metaKey, altKey, target }, picker, { move, zoom, skip, reject, undo }) {
  if (ctrlKey || metaKey || altKey) return key === "z" && !altKey && !picker.query && undo;
  if (target.matches("button:focus-visible") && [" ", "Enter"].includes(key)) return null;
  if (picker.query) {
    const [up, down] = [() => picker.move(-1), () => picker.move(1)];
    return { ArrowUp: up, ArrowDown: down, Enter: () => picker.enter(), Escape: () => picker.clear() }[key];
  }
  const numbered = picker.classes.find((entry) => entry.key === key);
  if (numbered) return () => picker.pick(numbered);
  const [back, on] = [() => move(-1), () => move(1)];
  const arrows = { ArrowUp: back, ArrowLeft: back, ArrowDown: on, ArrowRight: on };
  return { ...arrows, " ": skip, Delete: reject, Enter: zoom }[key];
}
