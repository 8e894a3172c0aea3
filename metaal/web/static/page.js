// What the labeler does. The three views are each a list of cards, and the same keys work in all.

import { $, cardElement, count, drawAccuracy, drawAnswer } from "./draw.js";
import { listenToKeys } from "./keys.js";
import { Picker } from "./picker.js";
import { allSent, call, inTurn, visit } from "./server.js";

// The next batch is chosen while these last rows are read: late enough to learn from most of this one.
const ROWS_AHEAD = 3;
const BATCH_SIZE = 10;
const HISTORY_PAGE = 20;
const PURPOSE = {
  history: "The latest answers. Choose a row and give it another class to correct it.",
  mistakes: "Labels that the other labels contradict. Correct each, or give it the same class to confirm it.",
};
const NOTHING = { history: "No answers yet.", mistakes: "No label looks mistaken." };
const REOPEN = { skipped: "Put back", pending: "Release" };

const project = await call("project");
const picker = new Picker({ onPick: pickClass, onRename: renameClass });
const lists = { label: [], history: [], mistakes: [] };
let view = "label";
let active = null;
let upcoming = [];
let fetching = null;
let status = null;

const isOpen = (card) => !card.answer && !card.unsaved;

function showError(error) {
  $("error").textContent = error.message;
  $("error").hidden = false;
}

function draw() {
  const cards = lists[view];
  const nodes = cards.map((card) => (card.node ??= cardElement(card, project)));
  const shown = $("cards").children;
  if (nodes.length !== shown.length || nodes.some((node, place) => node !== shown[place])) {
    $("cards").replaceChildren(...nodes);
  }
  for (const card of cards) {
    drawAnswer(card.node, card, view !== "label");
    card.node.ariaCurrent = card === active;
  }
}

function activate(card) {
  active = card ?? null;
  draw();
  active?.node.scrollIntoView({ block: "nearest" });
}

function move(step) {
  activate(lists[view][lists[view].indexOf(active) + step] ?? active);
}

function zoom() {
  $("cards").classList.toggle("zoomed");
  activate(active);
}

function showCounts({ classes }) {
  picker.update(classes);
  $("labeled").textContent = count(classes.reduce((sum, [, labels]) => sum + labels, 0));
}

function showEnd(message = "", counts = {}) {
  $("nothing").textContent = message;
  for (const [state, verb] of Object.entries(REOPEN)) {
    $(`reopen-${state}`).hidden = !counts[state];
    $(`reopen-${state}`).textContent = `${verb} the ${state} rows (${counts[state]})`;
  }
}

function showWhyNoRows() {
  if (status.stop) showEnd("Run `metaal export` for the result, or `metaal set` to change the rule and go on.");
  else if (status.pending + status.skipped) showEnd("No row is left to ask for.", status);
  else showEnd("Every row has an answer. Run `metaal export` for the result.");
}

function fetchBatch() {
  const showing = () => lists.label.map((card) => card.row);
  fetching ??= allSent()
    .then(() => call("batch", { showing: showing() }))
    .then((reply) => ({ cards: upcoming, status } = reply))
    .finally(() => (fetching = null));
  return fetching;
}

async function nextBatch() {
  if (!upcoming.length) await fetching?.catch(() => {});
  if (!upcoming.length) await fetchBatch();
  // An undo or a failed save may have reopened a row in the meantime.
  if (lists.label.some(isOpen)) return;
  lists.label = upcoming.splice(0);
  // Between batches, so that a jump in the accuracy points at no single answer.
  drawAccuracy(status);
  $("stop").hidden = !status.stop;
  $("stop").textContent = status.stop?.message ?? "";
  if (view !== "label") return;
  activate(lists.label[0]);
  if (active) showEnd();
  else showWhyNoRows();
}

function advance() {
  const cards = lists[view];
  if (view !== "label") return move(1);
  const open = cards.filter(isOpen);
  activate(open.find((card) => cards.indexOf(card) > cards.indexOf(active)) ?? open[0]);
  if (!open.length) nextBatch().catch(showError);
  else if (open.length <= ROWS_AHEAD && !upcoming.length) fetchBatch().catch(showError);
}

// The page moves on at once, and shows an answer as saved only when the server says so.
function answer(state, label = "") {
  const card = active;
  if (!card) return;
  const unsaved = (card.unsaved = { state, label });
  $("error").hidden = true;
  inTurn(async () => {
    const reply = await call("answer", { row: card.row, state, label }).finally(() => {
      if (card.unsaved === unsaved) card.unsaved = null;
    });
    update(card.row, reply.answer);
    showCounts(reply.counts);
    draw();
  }).catch((error) => {
    showError(new Error(`The answer for ${card.id} was not saved. ${error.message}`));
    bringBack(card);
  });
  advance();
}

function update(row, answer) {
  for (const card of Object.values(lists).flat()) if (card.row === row) card.answer = answer;
}

// Make a row the active one, even if its batch has gone.
function bringBack(card) {
  const cards = lists[view];
  if (!cards.some(({ row }) => row === card.row)) cards.unshift(card);
  if (view === "label" && cards.length > BATCH_SIZE && isOpen(cards.at(-1))) upcoming.unshift(cards.pop());
  showEnd();
  activate(cards.find(({ row }) => row === card.row));
}

function undo() {
  inTurn(async () => {
    const { cards, counts } = await call("undo", {});
    showCounts(counts);
    for (const card of cards) {
      update(card.row, card.answer);
      bringBack(card);
    }
  }).catch(showError);
}

function pickClass({ name, isNew }) {
  if (isNew) inTurn(() => call("classes", { name }).then(showCounts)).catch(showError);
  answer("labeled", name);
}

function renameClass(old) {
  const name = prompt(`Rename “${old}” to`, old);
  if (!name) return;
  inTurn(async () => {
    showCounts(await call("classes", { old, name }));
    for (const { answer } of Object.values(lists).flat()) if (answer?.label === old) answer.label = name;
    draw();
  }).catch(showError);
}

async function openView(name, older = false) {
  view = document.querySelector("main").className = name;
  for (const button of document.querySelectorAll("nav button")) button.ariaPressed = button.dataset.view === view;
  $("intro").hidden = view === "label";
  $("only").hidden = view !== "history";
  $("older").hidden = true;
  $("purpose").textContent = PURPOSE[view] ?? "";
  showEnd();
  if (view === "label") return advance();
  if (!older) lists[view] = [];
  draw();
  const cards = await allSent().then(() => call(name === "history" ? historyQuery(older) : name));
  if (view !== name) return;
  lists[view] = older ? [...lists[view], ...cards] : cards;
  $("older").hidden = view !== "history" || cards.length < HISTORY_PAGE;
  if (!lists[view].length) showEnd(NOTHING[view]);
  $("older").dataset.before = cards.at(-1)?.answer?.event;
  activate(cards[0]);
}

function historyQuery(older) {
  const only = $("only").value;
  $("only").replaceChildren(new Option("All classes", ""), ...picker.classes.map(({ name }) => new Option(name)));
  $("only").value = only;
  return `history?${new URLSearchParams({ ...(older && { before: $("older").dataset.before }), ...(only && { only }) })}`;
}

const [skip, reject] = [() => answer("skipped"), () => answer("rejected")];
listenToKeys(picker, { move, zoom, skip, reject, undo });
$("cards").onclick = ({ target }) => activate(lists[view].find(({ node }) => node.contains(target)) ?? active);
$("skip").onclick = skip;
$("reject").onclick = reject;
$("undo").onclick = undo;
$("older").onclick = () => openView("history", true).catch(showError);
$("only").onchange = () => openView("history").then(() => $("only").blur(), showError);
for (const button of document.querySelectorAll("nav button")) {
  button.onclick = () => openView(button.dataset.view).catch(showError);
}
for (const state of Object.keys(REOPEN)) {
  $(`reopen-${state}`).onclick = () => call("reopen", { state }).then(nextBatch).catch(showError);
}
$("who").value = visit.who ||= project.who;
$("who").oninput = () => (localStorage.who = visit.who = $("who").value.trim() || project.who);
$("who").onkeydown = ({ key }) => key === "Enter" && $("who").blur();

document.title = `${project.name} · metaal`;
document.body.className = project.form;
$("name").textContent = project.name;
$("of-rows").textContent = `of ${count(project.rows)} labeled`;
showCounts(project.counts);
openView("label");
showEnd("Choosing the first rows…");
