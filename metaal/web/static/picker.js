// The list of classes, with its search box and its number keys.

import { $, classElement } from "./draw.js";

const words = (text) => text.toLowerCase().split(/[\s_\-/.]+/).filter(Boolean);

export class Picker {
  classes = [];
  found = [];
  cursor = 0;

  constructor({ onPick, onRename }) {
    this.onPick = onPick;
    $("search").oninput = () => this.search();
    $("classes").onclick = ({ target }) => {
      const entry = this.found[[...$("classes").children].indexOf(target.closest("li"))];
      if (entry) target.closest(".rename") ? onRename(entry.name) : this.pick(entry);
    };
  }

  get query() {
    return $("search").value.trim().replace(/\s+/g, " ");
  }

  update(counts) {
    const keys = numberKeys(counts.map(([name]) => name));
    this.classes = counts.map(([name, labels], place) => ({ name, labels, key: keys[place] }));
    this.search(this.cursor);
  }

  search(cursor = 0) {
    const ranked = this.classes.map((entry) => [rank(entry.name, this.query), entry]).filter(([rank]) => rank);
    this.found = ranked.sort(([a], [b]) => b - a).map(([, entry]) => entry);
    if (this.query && !ranked.some(([rank]) => rank >= SAME)) this.found.push({ name: this.query, isNew: true });
    const most = Math.max(1, ...this.classes.map((entry) => entry.labels));
    $("classes").replaceChildren(...this.found.map((entry) => classElement(entry, most)));
    this.cursor = 0;
    this.move(cursor);
  }

  move(step) {
    if (!this.query) return;
    const items = $("classes").children;
    items[this.cursor].classList.remove("cursor");
    this.cursor = (this.cursor + step + items.length) % items.length;
    items[this.cursor].classList.add("cursor");
    items[this.cursor].scrollIntoView({ block: "nearest" });
  }

  // A slip of the fingers followed by Enter must not make a class, so a new one takes a second Enter.
  enter() {
    const [entry, item] = [this.found[this.cursor], $("classes").children[this.cursor]];
    if (!entry.isNew || item.classList.contains("armed") || !this.classes.length) return this.pick(entry);
    item.classList.add("armed");
    item.querySelector(".title").textContent = `Enter again adds “${entry.name}”`;
  }

  pick(entry) {
    this.clear();
    this.onPick(entry);
  }

  clear() {
    $("search").value = "";
    this.search();
  }
}

const SAME = 4;

// How well a class fits what was typed; 0 for not at all.
function rank(name, query) {
  const [own, typed] = [words(name), words(query)];
  if (!query || name === query) return SAME + 1;
  if (name.toLowerCase() === query.toLowerCase()) return SAME;
  if (own.join(" ").startsWith(typed.join(" "))) return 3;
  if (typed.every((part) => own.some((word) => word.startsWith(part)))) return 2;
  return typed.every((part) => name.toLowerCase().includes(part)) ? 1 : 0;
}

// The key 1 must never mean the class "0", and a digit must be free to start the search for "17".
function numberKeys(names) {
  if (names.every((name) => /^\d$/.test(name))) return names;
  return names.length > 10 || names.some((name) => /^\d/.test(name)) ? [] : [..."1234567890"];
}
