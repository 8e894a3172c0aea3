// The views that list rows: search, history, disagreements and likely mistakes. The same keys work in all.

import * as board from "../board.js";
import { button, byId, element, fill } from "../dom.js";
import { waiting } from "../notices.js";
import { allSaved } from "../outbox.js";
import { about, counts } from "../project.js";
import { insist } from "../server.js";
import { count } from "../wording.js";

const LIST_LENGTH = 20;
/** The load whose rows are wanted. A reply to any other comes too late. */
let latestLoad = Symbol();

export function abandonList() {
  latestLoad = Symbol();
}

/**
 * Show what a route lists. Until it does, no row is there to take a key.
 * @param {string} route
 * @param {object} body
 * @param {string} nothing What to say of an empty list.
 * @param {Card[]} earlier Cards to keep above the new ones.
 */
async function load(route, body, nothing, earlier = []) {
  abandonList();
  const thisLoad = latestLoad;
  board.show(earlier);
  fill(byId("end"), [waiting("Looking…")]);
  /** @type {Card[] | Error} */
  const cards = await allSaved()
    .then(() => insist(route, body, { thinks: true }))
    .catch((error) => error);
  if (thisLoad !== latestLoad) return [];
  if (cards instanceof Error) {
    fill(byId("end"), [element("p", { id: "nothing" }, cards.message)]);
    return [];
  }
  board.show([...earlier, ...cards]);
  fill(byId("end"), [!board.cards.length && element("p", { id: "nothing" }, nothing)]);
  if (!board.active) board.offer(cards[0]);
  return cards;
}

/** @param {Child[]} parts */
function introduce(...parts) {
  byId("intro").replaceChildren();
  fill(byId("intro"), parts);
}

/** @param {Events["open"]} options */
export async function openHistory({ state }) {
  const choices = [
    new Option("All answers", "{}"),
    .../** @type {const} */ (["labeled", "skipped", "rejected"]).map(
      (name) =>
        new Option(
          `${name} (${count(counts[name])})`,
          JSON.stringify({ state: name }),
          false,
          name === state,
        ),
    ),
    ...counts.classes.map(({ name }) => new Option(`Class: ${name}`, JSON.stringify({ only: name }))),
  ];
  const filter = element("select", { id: "only", ariaLabel: "Which answers to show" }, ...choices);

  /** @param {Card[]} earlier */
  async function loadOlder(earlier, before = /** @type {number | null} */ (null)) {
    const cards = await load(
      "history",
      { ...JSON.parse(filter.value), before },
      "No such answers yet.",
      earlier,
    );
    if (cards.length < LIST_LENGTH) return;
    const oldest = cards[cards.length - 1].version;
    fill(byId("end"), [button({ id: "older" }, () => loadOlder(board.cards, oldest), "Show older answers")]);
  }

  filter.onchange = () => {
    filter.blur();
    loadOlder([]);
  };
  introduce(element("p", {}, "The latest answers. To correct one, choose its row and answer again."), filter);
  await loadOlder([]);
}

export async function openDisagreements() {
  introduce(element("p", {}, "People answered these rows differently. Your answer here settles a row."));
  await loadInPages("disagreements", "There is no disagreement.");
}

export async function openMistakes() {
  introduce(
    element(
      "p",
      {},
      "Labels that the other labels contradict. Correct each, or give the same label to confirm it.",
    ),
  );
  await loadInPages("mistakes", "No label looks mistaken.");
}

/**
 * For a list that its rows leave once they are answered.
 * @param {string} route
 * @param {string} nothing
 */
async function loadInPages(route, nothing) {
  const cards = await load(route, {}, nothing);
  if (cards.length === LIST_LENGTH)
    fill(byId("end"), [button({}, () => loadInPages(route, nothing), "Show those that are left")]);
}

export function openSearch() {
  const field = element("input", {
    id: "query",
    type: "search",
    placeholder: "Search the rows",
    ariaLabel: "Search the rows",
    required: true,
    maxLength: 1000,
  });
  const byMeaning = about.has_meaning && element("button", { value: "meaning" }, "By meaning");
  const form = element(
    "form",
    { role: "search" },
    field,
    element("button", { value: "words", className: "primary" }, "By words"),
    byMeaning,
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    byId("main").focus();
    const by = event.submitter?.getAttribute("value") ?? "words";
    load("search", { query: field.value, by }, "No row was found.");
  };
  introduce(form);
  field.focus();
}

/** @param {Events["open"]} options */
export async function openSimilar({ card }) {
  introduce(element("p", {}, `The rows most like #${card?.id}.`));
  await load("similar", { row: card?.row }, "No row was found.");
}

/** @param {Events["open"]} options */
export async function openRow({ card }) {
  introduce(element("p", {}, `Row #${card?.id}, as it stands now.`));
  await load("row", { row: card?.row }, "No row was found.");
}
