// The cards on show, and the cursor.
//
// The cursor moves only when the labeler moves it. What arrives from the server may put it on a row when it
// is on none, and never takes it from one row to another.

import { byId } from "./dom.js";
import { announce } from "./events.js";
import { unsaved } from "./outbox.js";
import { trouble } from "./server.js";

/** If keys were pressed this recently with no row to take them, new rows are shown this long before they do. */
const LOOK_MS = 500;
const LEAST_VISIBLE_PIXELS = 40;

/** @type {Card[]} */
export let cards = [];
/** @type {Card | null} */
export let active = null;
let lastStrayKey = -Infinity;
let offerTimer = 0;
let pauses = 0;

/** @param {Card[]} list */
export function show(list) {
  cards = list;
  activate(active && list.includes(active) ? active : null);
}

/** @param {Card | null} card */
export function activate(card) {
  clearTimeout(offerTimer);
  active = card;
  announce("board");
  reveal();
}

/**
 * Put the cursor on a row that the labeler had to wait for.
 * @param {Card | undefined} card
 */
export function offer(card) {
  if (!card) return;
  card.node?.scrollIntoView({ block: "nearest" });
  if (performance.now() - lastStrayKey > LOOK_MS) activate(card);
  else offerTimer = setTimeout(() => activate(card), LOOK_MS);
}

/**
 * @param {1 | -1} step
 * @returns {boolean} Whether there was a card to move to.
 */
export function move(step) {
  const next = active ? cards[cards.indexOf(active) + step] : cards.at(step > 0 ? 0 : -1);
  if (next) activate(next);
  return Boolean(next);
}

/** No answer is taken while an undo may still move the cursor, or while none could be saved here. */
export function isPaused() {
  return pauses > 0 || unsaved.some(({ route }) => route === "undo") || Boolean(trouble()?.isLockout);
}

/**
 * Take no answers until `work` is done, as they would be meant for the row after the one that waits for it.
 * @template T
 * @param {Promise<T>} work
 */
export async function pausedFor(work) {
  pauses++;
  announce("connection");
  try {
    return await work;
  } finally {
    pauses--;
    announce("connection");
  }
}

/** The row that a key or click may change: the one under the cursor, if the labeler can see it. */
export function target() {
  if (active && !isPaused() && isInSight()) return active;
  lastStrayKey = performance.now();
  reveal();
  return null;
}

export function reveal() {
  active?.node?.scrollIntoView({ block: "nearest" });
}

function isInSight() {
  const content = active?.node?.firstElementChild?.getBoundingClientRect();
  const frame = byId("main").getBoundingClientRect();
  if (!content) return false;
  const visible = Math.min(content.bottom, frame.bottom) - Math.max(content.top, frame.top);
  return visible >= Math.min(LEAST_VISIBLE_PIXELS, content.height / 2);
}
