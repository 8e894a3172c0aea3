// Answers and undos on their way to the server.
//
// They go one at a time, so that an undo can't overtake its answer, and each is tried until it is saved or
// refused. Until then it is also in the browser's storage, where the project's next tab finds it.

import { announce } from "./events.js";
import { about } from "./project.js";
import { Failure, insist, randomName, visit } from "./server.js";

const PREFIX = `metaal unsaved ${about.id} `;

/** @type {Change[]} */
export const unsaved = [];
let latest = Promise.resolve();

/**
 * @param {Change["route"]} route
 * @param {Omit<Change["body"], "request">} body
 * @param {string} [id] The row's id, for messages.
 * @returns {string} The request's name.
 */
export function post(route, body, id) {
  const order = Math.max(Date.now(), (unsaved.at(-1)?.order ?? 0) + 1);
  const change = { route, body: { ...body, request: randomName() }, from: { ...visit }, order, id };
  enqueue(change);
  localStorage.setItem(PREFIX + change.body.request, JSON.stringify(change));
  return change.body.request;
}

/** Send what was left by a reload or a closed tab. If its own tab sends it too, it is still saved once. */
export function resume() {
  const stored = Object.entries(localStorage).filter(([key]) => key.startsWith(PREFIX));
  const changes = stored.map(([, change]) => /** @type {Change} */ (JSON.parse(change)));
  for (const change of changes.sort((a, b) => a.order - b.order)) enqueue(change);
}

export async function allSaved() {
  while (unsaved.length) await latest;
}

/**
 * The answer that a card shows: this tab's latest, saved or not.
 * @param {Card} card
 * @returns {Answer | null}
 */
export function answerOn(card) {
  const { state, label = null } = unsavedAnswer(card)?.body ?? {};
  return state ? { state, label } : card.answer;
}

/** @param {Card} card */
export const unsavedAnswer = (card) => unsaved.findLast(({ body }) => body.row === card.row);

/** @param {Change} change */
function enqueue(change) {
  unsaved.push(change);
  latest = latest.then(() => deliver(change));
  announce("connection");
}

/** @param {Change} change */
async function deliver(change) {
  const reply = await insist(change.route, change.body, { from: change.from }).catch((error) => error);
  unsaved.shift();
  localStorage.removeItem(PREFIX + change.body.request);
  if (reply instanceof Failure) announce("refused", { change, reason: reply.message });
  else announce("saved", { change, reply });
  announce("connection");
}

addEventListener("beforeunload", (event) => {
  if (unsaved.length) event.preventDefault();
});
