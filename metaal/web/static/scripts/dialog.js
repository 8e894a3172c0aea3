// Questions that must be answered before anything else happens.

import { button, element } from "./dom.js";

/**
 * Ask, and return the choice that was made, or "" for none. Enter makes the first choice.
 * @param {{ title: string, text?: string, field?: HTMLElement, choices: string[], cancel?: boolean }} question
 * @returns {Promise<string>}
 */
export function ask({ title, text, field, choices, cancel = true }) {
  const buttons = choices.map((value, place) =>
    element("button", { value, className: place ? "" : "primary" }, value),
  );
  if (cancel) buttons.push(button({}, () => dialog.close(), "Cancel"));
  const parts = [
    element("h2", {}, title),
    text && element("p", {}, text),
    field,
    element("div", "buttons", ...buttons),
  ];
  const dialog = element("dialog", { ariaLabel: title }, element("form", { method: "dialog" }, ...parts));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue);
    };
  });
}

/**
 * Ask for a line of text, and return it, or "" for none.
 * @param {{ title: string, text?: string, choice: string, cancel?: boolean }} question
 * @param {Partial<HTMLInputElement>} input
 */
export async function askText({ choice, ...question }, input = {}) {
  const field = element("input", {
    required: true,
    autocomplete: "off",
    ariaLabel: question.title,
    ...input,
  });
  const asked = ask({ ...question, field, choices: [choice] });
  field.select();
  return (await asked) ? field.value.trim() : "";
}
