// The view "Label": the rows that this tab holds, a batch at a time.

import * as board from "../board.js";
import { byId, fill } from "../dom.js";
import { on } from "../events.js";
import { waiting } from "../notices.js";
import { allSaved, answerOn } from "../outbox.js";
import { about, counts, refreshStatus, setCounts } from "../project.js";
import { insist } from "../server.js";
import { ending } from "./ending.js";

// Screening gains most from each answer, and its rows are long, so they come one at a time.
const BATCH_SIZE = about.find === null ? 10 : 1;
/** The next batch is chosen while these last rows are read: late enough to learn from most of this one. */
const ROWS_AHEAD = 3;

/** @type {Card[]} */
let batch = [];
/** @type {Card[]} */
let upcoming = [];
/** @type {Promise<void> | null} */
let fetching = null;

const isShown = () => document.body.dataset.view === "label";
const isOpen = (/** @type {Card} */ card) => !answerOn(card) && !card.released;
export const heldCards = () => [...batch, ...upcoming];

export function openQueue() {
  board.show(batch);
  return advance();
}

/** Drop the cards, whose classes or keywords have changed. The tab still holds their rows, and gets them again. */
export function forgetQueue() {
  batch = [];
  upcoming = [];
}

/** Go to the next row without an answer. */
export async function advance() {
  if (!batch.some(isOpen) && upcoming.some(isOpen)) takeUpcoming();
  const place = board.active ? batch.indexOf(board.active) : -1;
  const next = batch.slice(place + 1).find(isOpen) ?? batch.find(isOpen) ?? null;
  fill(byId("end"), [!next && waiting("Choosing the next rows…")]);
  board.activate(next);
  if (next) await fetchAhead();
  else await refill();
}

/**
 * Show rows again whose answers were taken back.
 * @param {Card[]} cards
 */
export function takeBack(cards) {
  const isAmong = (/** @type {Card[]} */ list, /** @type {Card} */ card) =>
    list.some(({ row }) => row === card.row);
  upcoming = upcoming.filter((card) => !isAmong(cards, card));
  batch = [...cards.filter((card) => !isAmong(batch, card)), ...batch];
  if (!isShown()) return;
  fill(byId("end"), []);
  board.show(batch);
}

async function refill() {
  await fetching;
  if (!upcoming.some(isOpen)) await fetchBatch();
  if (!upcoming.some(isOpen)) await refreshStatus();
  // Meanwhile the labeler may have gone elsewhere, or back to a row.
  if (!isShown() || board.active) return;
  if (!batch.some(isOpen)) takeUpcoming();
  fill(byId("end"), batch.length ? [] : ending(advance));
  board.offer(batch.find(isOpen));
  if (batch.length) await fetchAhead();
}

function takeUpcoming() {
  batch = upcoming.filter(isOpen);
  upcoming = [];
  board.show(batch);
  byId("main").scrollTo(0, 0);
}

async function fetchAhead() {
  if (batch.filter(isOpen).length <= ROWS_AHEAD && !upcoming.some(isOpen)) await fetchBatch();
}

function fetchBatch() {
  fetching ??= requestBatch().finally(() => {
    fetching = null;
  });
  return fetching;
}

async function requestBatch() {
  await allSaved();
  const showing = batch.filter(isOpen).map(({ row }) => row);
  /** @type {Card[]} */
  const cards = await insist("batch", { n: BATCH_SIZE, showing }, { thinks: true });
  const undone = batch.filter(isOpen).map(({ row }) => row);
  upcoming = cards.filter(({ row }) => !undone.includes(row));
  // Once a batch, and not after each answer, so that a jump in the accuracy points at no single row.
  if (upcoming.length) refreshStatus();
}

/** Keep this tab's rows, and learn what others have done. */
export async function renew() {
  await allSaved();
  const [asked, countsBefore] = [heldCards().filter(isOpen), counts];
  const reply = await insist("renew");
  if (counts !== countsBefore) return; // An answer overtook it, so the reply is out of date.
  for (const card of asked) card.released = !reply.held.includes(card.row);
  setCounts(reply.counts);
  if (isShown() && !batch.length && !fetching) refill();
}

on("refused", ({ change }) => {
  // The cursor passes over it. If the tab still holds the row, it comes again with the next batch.
  for (const card of batch) if (card.row === change.body.row) card.released = true;
});
