// Entities in a text: select words by mouse or keyboard, give them a class, and confirm the row.

import { answer, draftOn, edit } from "../answers.js";
import * as board from "../board.js";
import { button, byId, element, fill, kbd } from "../dom.js";
import { announce } from "../events.js";
import { about, counts } from "../project.js";
import { counted } from "../wording.js";
import { Picker } from "./picker.js";
import { WordSelection } from "./selection.js";
import { overlap } from "./words.js";

const COLORS = 8;
/** @type {WeakMap<Card, WordSelection>} */
const selections = new WeakMap();
/** What each text was last drawn from, since a long one is slow to draw. @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/** @returns {Widget} */
export function entities() {
  const picker = new Picker("class", markSelection, colorOf);
  const confirm = () => answer("labeled", spansOn(board.active));
  const confirmButton = button({ id: "confirm", className: "primary" }, confirm);
  const tools = element("div", "buttons");
  const hint = element("p", "hint keys", kbd("←"), kbd("→"), " select a word, ", kbd("Shift"), " adds more");
  listenToPointer();
  return {
    panel: element("div", "widget", picker.node, hint, tools, confirmButton),
    erases: true,
    show(card) {
      const marked = spansOn(card).length;
      const unit = card && selectionIn(card).byCharacter ? "By word" : "By letter";
      picker.show(card);
      fill(tools, [
        button({ id: "unmark" }, unmark, "Unmark", kbd("⌫")),
        button({ id: "unit" }, switchUnit, unit, kbd(".")),
      ]);
      fill(confirmButton, [
        marked ? `Confirm ${counted(marked, "entity", "entities")}` : "Confirm: no entities",
        kbd("Enter"),
      ]);
    },
    commandFor(event) {
      if (picker.isInUse) return picker.commandFor(event);
      return (
        { Enter: confirm, Backspace: unmark, Delete: unmark, ".": switchUnit }[event.key] ??
        movementFor(event) ??
        picker.commandFor(event)
      );
    },
    describe(label, card) {
      const parts = /** @type {Span[]} */ (label).map(
        (span) => `${selectionIn(card).textOf(span)} · ${span.label}`,
      );
      return parts.length ? parts : ["no entities"];
    },
    annotate,
  };
}

/** @param {Card | null} card */
function spansOn(card) {
  return /** @type {Span[]} */ ((card && draftOn(card)) ?? []);
}

/** @param {Card} card */
function selectionIn(card) {
  const selection =
    selections.get(card) ?? new WordSelection(new Map(card.fields).get(about.text ?? "") ?? "", false);
  selections.set(card, selection);
  return selection;
}

/** @param {string} label */
function colorOf(label) {
  return `color-${counts.classes.findIndex(({ name }) => name === label) % COLORS}`;
}

/**
 * @param {Card} card
 * @param {HTMLElement} text
 */
function annotate(card, text) {
  const [selection, isActive] = [selectionIn(card), card === board.active];
  const source = JSON.stringify([spansOn(card), isActive && selection.extent, selection.byCharacter]);
  if (drawnFrom.get(text) === source) return;
  drawnFrom.set(text, source);
  fill(text, selection.draw(spansOn(card), colorOf, isActive));
}

/** A new span takes the place of any that it overlaps. @param {string} label */
function markSelection(label) {
  edit((card) => {
    const selection = selectionIn(card);
    const { start, end } = selection.extent;
    if (start === end) return spansOn(card);
    const spans = [...spansBesideSelection(card), { start, end, label }];
    selection.moveTo(Math.max(selection.anchor, selection.focus) + 1);
    return spans.sort((a, b) => a.start - b.start);
  });
}

function unmark() {
  edit(spansBesideSelection);
}

/** @param {Card} card */
function spansBesideSelection(card) {
  return spansOn(card).filter((span) => !overlap(span, selectionIn(card).extent));
}

function switchUnit() {
  if (board.active) selections.set(board.active, selectionIn(board.active).switched());
  announce("board");
}

/** @param {KeyboardEvent} event */
function movementFor({ key, shiftKey }) {
  const card = board.active;
  const text = card?.node?.querySelector(".text");
  if (!card || !text) return undefined;
  const { focus } = selectionIn(card);
  const right = getComputedStyle(text).direction === "rtl" ? -1 : 1;
  const unit = { ArrowRight: focus + right, ArrowLeft: focus - right, Home: 0, End: Infinity }[key];
  if (unit === undefined) return undefined;
  return () => {
    select(card, unit, shiftKey);
    text.querySelector(`[data-unit="${selectionIn(card).focus}"]`)?.scrollIntoView({ block: "nearest" });
  };
}

/**
 * @param {Card} card
 * @param {number} unit
 * @param {boolean} extend
 */
function select(card, unit, extend) {
  selectionIn(card).moveTo(unit, extend);
  announce("board");
}

/** A mouse selects by dragging. A finger, whose drag scrolls, taps the first word and then the last. */
function listenToPointer() {
  /** @type {Card | undefined} */
  let dragged;
  /** The selection after the latest tap, if that tap began one. */
  let begun = "";
  const stateOf = (/** @type {Card} */ card) =>
    JSON.stringify([card.row, selectionIn(card).extent, spansOn(card)]);
  byId("cards").addEventListener("pointerdown", (event) => {
    const { card, unit } = wordAt(event);
    if (!card || event.pointerType === "touch" || event.button !== 0) return;
    dragged = card;
    if (card !== board.active) board.activate(card);
    select(card, unit, event.shiftKey);
  });
  byId("cards").addEventListener("pointermove", (event) => {
    const { card, unit } = wordAt(event);
    if (card && card === dragged && event.buttons === 1) select(card, unit, true);
  });
  addEventListener("pointerup", (event) => {
    const { card, unit } = wordAt(event);
    dragged = undefined;
    if (!card || event.pointerType !== "touch") return;
    const extend = begun === stateOf(card);
    if (card !== board.active) board.activate(card);
    select(card, unit, extend);
    begun = extend ? "" : stateOf(card);
  });
}

/** @param {PointerEvent} event */
function wordAt({ target }) {
  const word = target instanceof HTMLElement && target.dataset.unit ? target : null;
  const card = word ? board.cards.find(({ node }) => node?.contains(word)) : undefined;
  return { card, unit: Number(word?.dataset.unit) };
}
