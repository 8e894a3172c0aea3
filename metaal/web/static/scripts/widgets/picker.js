// The list of classes, with its search box, its number keys and the likeliest classes on top.

import * as board from "../board.js";
import { addClass } from "../changes.js";
import { button, element, fill, kbd } from "../dom.js";
import { counts } from "../project.js";
import { count } from "../wording.js";
import { assignKeys, FIT, fit, freeDigits } from "./names.js";

/** With more classes than this, the likeliest are listed first. */
const FEW_CLASSES = 10;
/** With more than this, the number keys belong to the likeliest. */
const MANY_CLASSES = 20;
const MOST_LIKELY = 5;

/** @typedef {{ name: string, isNew?: boolean }} Entry */

export class Picker {
  // Both are settled when the page loads, so that a new class changes neither the layout nor a key's meaning.
  #listsLikely = counts.classes.length > FEW_CLASSES;
  #keysFollowLikely = counts.classes.length > MANY_CLASSES;
  /** @type {Map<string, string>} */
  #keys = new Map();
  /** @type {string[]} */
  #likely = [];
  /** @type {string[] | undefined} */
  #chosen;
  #cursor = 0;
  #isArmed = false;
  #likelyList = element("ul", { id: "likely" });
  #list = element("ul", { id: "classes" });

  /**
   * @param {string} noun What a class is called.
   * @param {(name: string) => void} onPick
   * @param {(name: string) => string} colorOf
   */
  constructor(noun, onPick, colorOf = () => "") {
    this.noun = noun;
    this.onPick = onPick;
    this.colorOf = colorOf;
    const placeholder = `Type to find or add a ${noun}`;
    this.field = element("input", {
      id: "search",
      placeholder,
      ariaLabel: placeholder,
      autocomplete: "off",
      maxLength: 200,
    });
    this.field.spellcheck = false;
    this.field.oninput = () => this.#restart();
    this.node = element("div", "picker", this.field, element("div", "lists", this.#likelyList, this.#list));
  }

  get query() {
    return this.field.value.trim().replace(/\s+/g, " ");
  }

  /** While the search box is in use, digits, Space and Backspace are text. */
  get isInUse() {
    return this.query !== "" || document.activeElement === this.field;
  }

  /**
   * @param {Card | null} card
   * @param {string[]} [chosen] The classes that are switched on, where several can be.
   */
  show(card, chosen) {
    const names = counts.classes.map(({ name }) => name);
    this.#likely = (card?.likely ?? []).filter((name) => names.includes(name)).slice(0, MOST_LIKELY);
    this.#chosen = chosen;
    if (this.#keysFollowLikely) {
      const digits = freeDigits(names);
      this.#keys = new Map(this.#likely.slice(0, digits.length).map((name, place) => [name, digits[place]]));
    } else {
      this.#keys = assignKeys(names, this.#keys);
    }
    this.#draw();
  }

  /**
   * @param {KeyboardEvent} event
   * @returns {Command}
   */
  commandFor({ key }) {
    if (!this.isInUse) {
      const [name] = [...this.#keys].find(([, own]) => own === key) ?? [];
      return name !== undefined && (() => this.onPick(name));
    }
    if (key === "Escape" || (key === "Enter" && !this.query)) return () => this.#clear();
    if (!this.query) return undefined;
    return { ArrowUp: () => this.#move(-1), ArrowDown: () => this.#move(1), Enter: () => this.#enter() }[key];
  }

  /**
   * What the search finds, the best first. A class that has the text only inside a word comes after the
   * offer to add a class, so that Enter never takes "refund" for "fund".
   * @returns {Entry[]}
   */
  #found() {
    if (!this.query) return counts.classes;
    const likelihood = (/** @type {string} */ name) => this.#likely.toReversed().indexOf(name);
    const fitting = counts.classes
      .map(({ name }) => ({ name, fit: fit(name, this.query) }))
      .filter((entry) => entry.fit > FIT.none)
      .sort((a, b) => b.fit - a.fit || likelihood(b.name) - likelihood(a.name));
    const offer = fitting[0]?.fit >= FIT.same ? [] : [{ name: this.query, isNew: true }];
    return [
      ...fitting.filter((entry) => entry.fit > FIT.inside),
      ...offer,
      ...fitting.filter((entry) => entry.fit === FIT.inside),
    ];
  }

  #draw() {
    const infos = new Map(counts.classes.map((info) => [info.name, info]));
    const item = (/** @type {Entry} */ entry, isCursor = false) =>
      this.#item(entry, infos.get(entry.name), isCursor);
    const none = element(
      "li",
      "hint",
      "The likeliest are listed here once there is a model. Some rows get none, so that quality can be measured fairly.",
    );
    this.#likelyList.hidden = !this.#listsLikely || this.query !== "";
    fill(this.#likelyList, this.#likely.length ? this.#likely.map((name) => item({ name })) : [none]);
    fill(
      this.#list,
      this.#found().map((entry, place) => item(entry, this.query !== "" && place === this.#cursor)),
    );
  }

  /**
   * @param {Entry} entry
   * @param {ClassInfo | undefined} info
   * @param {boolean} isCursor
   */
  #item(entry, info, isCursor) {
    const { name } = entry;
    const offer = this.#isArmed && isCursor ? `Enter again adds “${name}”` : `Add the ${this.noun} “${name}”`;
    const key = this.#keys.get(name);
    const pick = button(
      { className: `pick ${entry.isNew ? "new" : this.colorOf(name)}`, title: info?.description || name },
      () => this.#pick(entry),
      key ? kbd(key) : element("span", "no-key"),
      element(
        "span",
        "title",
        entry.isNew ? offer : name,
        info?.description && element("small", {}, info.description),
      ),
      info && element("span", "count", count(info.count)),
    );
    if (this.#chosen && info) pick.ariaPressed = String(this.#chosen.includes(name));
    return element("li", isCursor ? "cursor" : "", pick);
  }

  /** @param {1 | -1} step */
  #move(step) {
    const { length } = this.#found();
    this.#restart((this.#cursor + step + length) % length);
  }

  #restart(cursor = 0) {
    this.#cursor = cursor;
    this.#isArmed = false;
    this.#draw();
    this.#list.querySelector(".cursor")?.scrollIntoView({ block: "nearest" });
  }

  /** A slip of the fingers followed by Enter must not make a class, so a new one takes a second Enter. */
  #enter() {
    const entry = this.#found()[this.#cursor];
    if (entry.isNew && !this.#isArmed) {
      this.#isArmed = true;
      this.#draw();
    } else {
      this.#pick(entry);
    }
  }

  /** @param {Entry} entry */
  async #pick({ name, isNew }) {
    const card = board.target();
    if (!card) return;
    this.#clear();
    const meant = isNew ? await board.pausedFor(addClass(name)) : name;
    if (meant && card === board.active) this.onPick(meant);
  }

  #clear() {
    if (this.query) this.#list.parentElement?.scrollTo(0, 0);
    this.field.value = "";
    this.field.blur();
    this.#restart();
  }
}
