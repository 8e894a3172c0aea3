// What a labeler can say of a row. The page moves on at once, and shows an answer as saved only when it is.

import * as board from "./board.js";
import { announce } from "./events.js";
import { mention } from "./notices.js";
import { answerOn, post } from "./outbox.js";

/** The requests that carried the answers since this page was loaded, less those undone. @type {string[]} */
const given = [];
/** The label in each of them. @type {Map<string | undefined, Label | null>} */
export const labelsGiven = new Map();

/**
 * @param {State} state
 * @param {Label | null} label
 */
export function answer(state, label = null) {
  const card = board.target();
  if (!card) return;
  const request = post("answer", { row: card.row, state, label, seen: card.version }, card.id);
  given.push(request);
  labelsGiven.set(request, label);
  card.draft = undefined;
  announce("onward");
}

/** Space is also the key that people page down with, so it never replaces an answer. */
export function skip() {
  if (board.active && answerOn(board.active)) mention("This row has an answer, so it can't be skipped.");
  else answer("skipped");
}

export function reject() {
  answer("rejected");
}

export function agree() {
  const suggested = board.active?.suggested ?? null;
  if (suggested === null) mention("This row shows no suggestion.");
  else answer("labeled", suggested);
}

/** It names the answer, so that one which was refused can't cost the one before it. */
export function undo() {
  post("undo", { of: given.pop() });
}

/**
 * The label that a card is given if it is confirmed now.
 * @param {Card} card
 */
export const draftOn = (card) => card.draft ?? answerOn(card)?.label ?? null;

/**
 * Change the draft of the row under the cursor.
 * @param {(card: Card) => Label} change
 */
export function edit(change) {
  const card = board.target();
  if (!card) return;
  card.draft = change(card);
  announce("board");
}
