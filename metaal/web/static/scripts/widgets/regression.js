// A number for each row, typed with either decimal mark.

import { answer, skip } from "../answers.js";
import * as board from "../board.js";
import { button, element, kbd } from "../dom.js";

const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
const MAY_BE_THOUSANDS = /^[-+]?[1-9]\d{0,2}[.,]\d{3}$/;
const ADVICE = "Use a point or a comma for decimals, and no mark for thousands.";

/**
 * The finite number that `text` spells, if any.
 * @param {string} text
 */
export function parseNumber(text) {
  const plain = text.normalize("NFKC").trim().replace("−", "-").replace(",", ".");
  return NUMBER.test(plain) && Number.isFinite(Number(plain)) ? Number(plain) : null;
}

/** What Enter would do. @param {string} text */
function reading(text) {
  const number = parseNumber(text);
  if (!text.trim()) return ADVICE;
  if (number === null) return `That is not a number yet. ${ADVICE}`;
  if (!MAY_BE_THOUSANDS.test(text.trim())) return `Enter saves ${number}.`;
  return `Enter saves ${number}, a decimal. For ${text.replace(/[.,]/, "")}, leave the mark out.`;
}

/** @returns {Widget} */
export function regression() {
  const field = element("input", {
    id: "number",
    autocomplete: "off",
    placeholder: "Type a number",
    ariaLabel: "The number",
  });
  const preview = element("p", { id: "reading", className: "hint", role: "status" }, ADVICE);
  /** @type {Card | null} */
  let typedFor = null;

  /** @param {string} text */
  function setText(text) {
    field.value = text;
    field.ariaInvalid = "false";
    preview.textContent = reading(text);
  }

  function save() {
    const number = parseNumber(field.value);
    field.ariaInvalid = String(number === null);
    if (number === null || !board.target()) return;
    setText("");
    answer("labeled", number);
  }

  field.oninput = () => (board.target() ? setText(field.value) : setText(""));
  return {
    panel: element(
      "div",
      "widget",
      field,
      preview,
      button({ id: "confirm", className: "primary" }, save, "Save", kbd("Enter")),
    ),
    erases: true,
    show(card) {
      // Digits that were typed for one row must not be saved for another.
      if (card !== typedFor) setText("");
      typedFor = card;
    },
    commandFor({ key }) {
      return {
        Enter: save,
        Escape: field.value !== "" && (() => setText("")),
        " ": field.value === "" && skip,
      }[key];
    },
    describe: (label) => [String(label)],
  };
}
