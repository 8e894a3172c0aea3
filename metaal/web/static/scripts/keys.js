// What each key does. Letters go to the widget's own field, so no command here is a letter.

import { agree, reject, skip, undo } from "./answers.js";
import * as board from "./board.js";
import { zoom } from "./cards.js";
import { byId } from "./dom.js";
import { announce } from "./events.js";
import { widget } from "./widget.js";

const PAGE_SHARE = 0.85;

/** @param {KeyboardEvent} event */
export function onKey(event) {
  if (!isForLabeling(event)) return;
  const command = isShortcut(event) ? isUndo(event) && !entry()?.value && undo : commandFor(event);
  if (command) {
    event.preventDefault();
    // A key that is held down must not answer a whole batch.
    if (!event.repeat || /^(Arrow|Page)/.test(event.key)) command();
  } else if (!isShortcut(event) && /^(\S|Dead)$/u.test(event.key)) {
    entry()?.focus();
  }
}

/** The field that a widget has for typing, if any. */
const entry = () => widget.panel.querySelector("input");

/** @param {KeyboardEvent} event */
function isForLabeling({ target, key, isComposing }) {
  if (isComposing || byId("side").hidden || document.querySelector("dialog")) return false;
  if (!(target instanceof Element) || target === entry()) return true;
  if (target.matches("button, summary")) return key !== " " && key !== "Enter";
  return !target.matches("input, textarea, select");
}

/** AltGr, which Windows reports as Ctrl and Alt, types characters. @param {KeyboardEvent} event */
function isShortcut(event) {
  return (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
}

/** By its letter, or by its place where the layout has no Latin letters. @param {KeyboardEvent} event */
function isUndo({ key, code, shiftKey, altKey }) {
  const isZ = /^[\x20-\x7e]$/.test(key) ? key.toLowerCase() === "z" : code === "KeyZ";
  return isZ && !shiftKey && !altKey;
}

/**
 * @param {KeyboardEvent} event
 * @returns {Command}
 */
function commandFor(event) {
  const { key, shiftKey } = event;
  const isErasing = key === "Delete" || key === "Backspace";
  if (shiftKey && key === "Enter") return () => zoom();
  if (shiftKey && isErasing && widget.erases && !entry()?.value) return reject;
  const own = widget.commandFor(event) || movementFor(key);
  if (own || event.target === entry()) return own;
  if (isErasing) return !widget.erases && reject;
  const back = () => board.move(-1);
  return {
    " ": skip,
    "=": agree,
    ArrowLeft: back,
    ArrowRight: forward,
    Enter: () => zoom(),
    Escape: () => zoom(false),
  }[key];
}

/** @param {string} key */
function movementFor(key) {
  return {
    ArrowUp: () => board.move(-1),
    ArrowDown: forward,
    PageUp: () => scrollPage(-1),
    PageDown: () => scrollPage(1),
  }[key];
}

function forward() {
  if (board.active && !board.move(1)) announce("onward");
  else if (!board.active) board.move(1);
}

/** Through a long row if the cursor is on one, and else through the list. @param {1 | -1} direction */
function scrollPage(direction) {
  const content = board.active?.node?.firstElementChild;
  const frame = content && content.scrollHeight > content.clientHeight + 1 ? content : byId("main");
  frame.scrollBy({ top: direction * PAGE_SHARE * frame.clientHeight });
}
