// What the page does when the server has saved or refused a change, or doesn't answer.

import { labelsGiven } from "./answers.js";
import * as board from "./board.js";
import { button, byId, element, fill } from "./dom.js";
import { announce } from "./events.js";
import { complain, mention } from "./notices.js";
import { unsaved } from "./outbox.js";
import { outdateStatus, refreshStatus, setCounts } from "./project.js";
import { trouble } from "./server.js";
import { currentView } from "./views/navigation.js";
import { heldCards, takeBack } from "./views/queue.js";
import { counted } from "./wording.js";

/** @param {Events["saved"]} saved */
export function onSaved({ change, reply }) {
  for (const card of new Set([...heldCards(), ...board.cards])) {
    const latest = reply.cards.find(({ row }) => row === card.row);
    if (latest) Object.assign(card, latest, { released: false });
  }
  setCounts(reply.counts);
  outdateStatus();
  if (change.route === "undo") showUndone(reply.cards, labelsGiven.get(change.body.of));
  if (reply.outcome === "disputed")
    mention(`Someone answered #${change.id} differently. Both answers are under Disagreements.`);
  if (change.route === "undo" || currentView() !== "label") refreshStatus();
}

/**
 * @param {Card[]} cards
 * @param {Label | null | undefined} label What was taken back.
 */
function showUndone(cards, label) {
  if (!cards.length) return mention("There was nothing to take back.");
  mention(
    cards.length > 1
      ? `Took back ${counted(cards.length, "answer")}.`
      : `Took back your answer for #${cards[0].id}.`,
  );
  board.activate(null);
  if (currentView() === "label") {
    takeBack(cards);
  } else if (!byId("side").hidden) {
    board.show([...cards.filter((card) => !board.cards.some(({ row }) => row === card.row)), ...board.cards]);
  }
  const card = board.cards.find(({ row }) => row === cards[0].row);
  // Tags and entities come back as a draft, so that mending one part doesn't mean giving all again.
  if (card && !card.answer && Array.isArray(label)) card.draft = label;
  board.offer(card);
}

/** The cursor stays where it is. @param {Events["refused"]} refused */
export function onRefused({ change: { body, id }, reason }) {
  const { row } = body;
  if (row === undefined || id === undefined) return complain(`Nothing was taken back. ${reason}`);
  const look = button({}, () => announce("open", { view: "row", card: { row, id } }), "Show the row");
  complain(`Your answer for #${id} was not saved. ${reason}`, look);
  announce("board");
}

export function drawConnection() {
  const failure = trouble();
  const kept =
    unsaved.length > 0 &&
    ` ${counted(unsaved.length, "answer is", "answers are")} kept in this browser, not saved yet.`;
  fill(byId("connection"), [
    failure && element("div", "notice", element("p", {}, failure.message, kept, " The page keeps trying.")),
  ]);
  byId("saving").textContent = unsaved.length ? `${unsaved.length} not saved yet` : "All saved";
  byId("saving").classList.toggle("behind", unsaved.length > 0);
  document.body.classList.toggle("paused", board.isPaused());
}
