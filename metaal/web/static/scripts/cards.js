// Drawing the rows.

import { agree } from "./answers.js";
import * as board from "./board.js";
import { button, byId, element, fill, kbd } from "./dom.js";
import { announce } from "./events.js";
import { answerOn, unsavedAnswer } from "./outbox.js";
import { about } from "./project.js";
import { widget } from "./widget.js";

const SHORT_FIELD = 48;

export function drawCards() {
  const nodes = board.cards.map(drawCard);
  const list = byId("cards");
  if (nodes.length !== list.children.length || nodes.some((node, place) => node !== list.children[place])) {
    list.replaceChildren(...nodes);
  }
}

export function zoom(on = !byId("cards").classList.contains("zoomed")) {
  byId("cards").classList.toggle("zoomed", on && about.form === "picture");
  board.reveal();
}

/** @param {Card} card */
function drawCard(card) {
  card.node ??= newCard(card);
  const { node } = card;
  node.ariaCurrent = String(card === board.active);
  node.dataset.state = unsavedAnswer(card)
    ? "saving"
    : (card.answer?.state ?? (card.released ? "released" : "pending"));
  const text = node.querySelector(".text");
  if (text instanceof HTMLElement) widget.annotate?.(card, text);
  fill(/** @type {HTMLElement} */ (node.lastElementChild), footer(card));
  return node;
}

/** @param {Card} card */
function newCard(card) {
  const node = element("li", "card", element("div", "content", ...content(card)), element("footer"));
  node.dataset.id = card.id;
  node.onclick = ({ target }) => {
    if (target instanceof Element && target.closest("button")) return;
    if (card !== board.active) board.activate(card);
    else if (target instanceof HTMLImageElement) zoom();
  };
  return node;
}

/** Pictures, then the title, then the main text, then the other fields. @param {Card} card */
function content(card) {
  const fields = new Map(card.fields);
  const mainText = mainTextOf(fields);
  const title = fields.get(about.title ?? "");
  const others = card.fields.filter(([name]) => name !== about.title && name !== mainText);
  return [
    ...card.pictures.map((src) => element("img", { src, alt: `Row ${card.id}` })),
    title && element("h2", { dir: "auto" }, ...decorated(title)),
    mainText && element("p", { className: "text", dir: "auto" }, ...decorated(fields.get(mainText) ?? "")),
    others.length > 0 && element("dl", {}, ...others.map(field)),
  ];
}

/** The column that is shown as running text, without its name. @param {Map<string, string>} fields */
function mainTextOf(fields) {
  if (about.text !== null) return about.text;
  if (about.form === "text") return about.prose[0];
  return [...fields.keys()].find((name) => name.toLowerCase() === "abstract");
}

/** @param {[string, string]} field */
function field([name, text]) {
  const width = text.length > SHORT_FIELD ? "long" : about.prose.includes(name) ? "prose" : "";
  return element("div", width, element("dt", {}, name), element("dd", { dir: "auto" }, ...decorated(text)));
}

/** @param {string} text */
const decorated = (text) => widget.decorate?.(text) ?? [text];

/** @param {Card} card */
function footer(card) {
  const similar = () => announce("open", { view: "similar", card });
  const isActive = card === board.active;
  return [
    element("span", { className: "id", title: card.id }, card.id),
    element("span", "tools", isActive && button("link similar", similar, "More like this")),
    element("span", "note", note(card)),
    element("span", "labels", ...labels(card)),
  ];
}

/** @param {Card} card */
function note(card) {
  if (unsavedAnswer(card)) return "not saved yet";
  if (!card.answer) return card.released ? "released to others" : "";
  if (card.answer.state === "disputed") return "";
  const { who, time, reason } = card.answer;
  const when = time && new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const isListed = document.body.dataset.view !== "label";
  return [isListed && who, isListed && when, reason].filter(Boolean).join(" · ");
}

/** @param {Card} card */
function labels(card) {
  const answer = answerOn(card);
  if (card.draft !== undefined) return [suggestion(card), ...chips(card.draft, card, "draft")];
  if (answer?.state === "disputed") {
    return card.opinions.map((opinion) =>
      element("span", "opinion", `${opinion.who}: `, ...answerChips(opinion, card)),
    );
  }
  return [suggestion(card), ...(answer ? answerChips(answer, card) : [])];
}

/** @param {Card} card */
function suggestion(card) {
  if (card.suggested === null || unsavedAnswer(card)) return null;
  const words = `${card.answer ? "Looks like" : "Suggested:"} ${widget.describe(card.suggested, card).join(", ")}`;
  if (card !== board.active) return element("span", "suggested", words);
  return button({ className: "suggested", title: "Give this label" }, agree, words, kbd("="));
}

/**
 * @param {Answer} answer
 * @param {Card} card
 */
function answerChips({ state, label }, card) {
  return label === null || state !== "labeled"
    ? [element("span", "answer", state)]
    : chips(label, card, "answer");
}

/**
 * @param {Label} label
 * @param {Card} card
 * @param {string} className
 */
function chips(label, card, className) {
  return widget.describe(label, card).map((part) => element("bdi", className, part));
}
