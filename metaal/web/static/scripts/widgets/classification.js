// One class for each row.

import { answer } from "../answers.js";
import { element } from "../dom.js";
import { Picker } from "./picker.js";

/** @returns {Widget} */
export function classification() {
  const picker = new Picker("class", (name) => answer("labeled", name));
  return {
    panel: element("div", "widget", picker.node),
    show: (card) => picker.show(card),
    commandFor: (event) => picker.commandFor(event),
    describe: (label) => [String(label)],
  };
}
