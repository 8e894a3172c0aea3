// Any number of tags for each row: toggle them, then confirm.

import { answer, draftOn, edit } from "../answers.js";
import * as board from "../board.js";
import { button, element, fill, kbd } from "../dom.js";
import { counted } from "../wording.js";
import { Picker } from "./picker.js";

/** @param {Card | null} card */
const tagsOn = (card) => /** @type {string[]} */ ((card && draftOn(card)) ?? []);

/** @param {string} tag */
function toggle(tag) {
  edit((card) => {
    const tags = tagsOn(card);
    return tags.includes(tag) ? tags.filter((other) => other !== tag) : [...tags, tag];
  });
}

/** @returns {Widget} */
export function multilabel() {
  const picker = new Picker("tag", toggle);
  const confirm = () => answer("labeled", tagsOn(board.active));
  const confirmButton = button({ id: "confirm", className: "primary" }, confirm);
  return {
    panel: element("div", "widget", picker.node, confirmButton),
    erases: true,
    show(card) {
      const tags = tagsOn(card);
      picker.show(card, tags);
      fill(confirmButton, [
        tags.length ? `Confirm ${counted(tags.length, "tag")}` : "Confirm: no tags",
        kbd("Enter"),
      ]);
    },
    commandFor(event) {
      const last = tagsOn(board.active).at(-1);
      if (picker.isInUse) return picker.commandFor(event);
      if (event.key === "Backspace" || event.key === "Delete")
        return last !== undefined && (() => toggle(last));
      return event.key === "Enter" ? confirm : picker.commandFor(event);
    },
    describe: (label) =>
      /** @type {string[]} */ (label).length ? /** @type {string[]} */ (label) : ["no tags"],
  };
}
