// Screening for one class: two keys, and the user's keywords highlighted.

import { answer } from "../answers.js";
import { button, element, fill, kbd } from "../dom.js";
import { announce } from "../events.js";
import { about, counts } from "../project.js";

/**
 * @param {string} wanted The class that is searched for.
 * @returns {Widget}
 */
export function screening(wanted) {
  const choices = element("div", "verdicts");
  const keywords = element("p", "hint");
  const classes = () =>
    counts.classes.toSorted((a, b) => Number(b.name === wanted) - Number(a.name === wanted));
  return {
    panel: element("div", "widget", choices, keywords),
    show() {
      fill(choices, classes().map(verdict));
      const edit = button(
        "link",
        () => announce("open", { view: "setup" }),
        about.keywords.length ? "Edit" : "Add keywords to highlight",
      );
      fill(keywords, [...about.keywords.flatMap((keyword) => [element("mark", {}, keyword), " "]), edit]);
    },
    commandFor({ key }) {
      const chosen = /^[1-9]$/.test(key) && classes()[Number(key) - 1];
      return chosen && (() => answer("labeled", chosen.name));
    },
    describe: (label) => [String(label)],
    decorate: (text) => highlighted(text, about.keywords),
  };
}

/**
 * @param {ClassInfo} info
 * @param {number} place
 */
function verdict({ name, description }, place) {
  const title = element("span", "title", name, description && element("small", {}, description));
  return button(
    place ? "pick" : "pick wanted",
    () => answer("labeled", name),
    place < 9 && kbd(String(place + 1)),
    title,
  );
}

/**
 * Mark each word that starts with a keyword, in any letter case.
 * @param {string} text
 * @param {string[]} keywords
 */
function highlighted(text, keywords) {
  const starts = keywords.map((keyword) => keyword.replace(/\*+$/, "").trim()).filter(Boolean);
  if (!starts.length) return [text];
  const patterns = starts.sort((a, b) => b.length - a.length).map(patternFor);
  const pieces = text.split(new RegExp(`(${patterns.join("|")})`, "iu"));
  return pieces.map((piece, place) => (place % 2 ? element("mark", {}, piece) : piece));
}

/** @param {string} keyword */
function patternFor(keyword) {
  const literal = keyword.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "[\\s-]+");
  const hasWordEdges = /^[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\d]/u.test(keyword);
  return hasWordEdges ? `(?<![\\p{L}\\p{N}])${literal}[\\p{L}\\p{M}]*` : literal;
}
