// The selected words in one row's text, and the drawing of that text with its entities.

import { element } from "../dom.js";
import { overlap, unitsOf } from "./words.js";

/** @import { Extent } from "./words.js" */

export class WordSelection {
  /** The selection runs from the unit `anchor` to the unit `focus`, in either direction. */
  anchor = 0;
  focus = 0;

  /**
   * @param {string} text
   * @param {boolean} byCharacter
   */
  constructor(text, byCharacter) {
    this.characters = [...text];
    this.byCharacter = byCharacter;
    this.units = unitsOf(text, byCharacter);
  }

  /** @returns {Extent} */
  get extent() {
    const [first, last] = [Math.min(this.anchor, this.focus), Math.max(this.anchor, this.focus)];
    return { start: this.units[first]?.start ?? 0, end: this.units[last]?.end ?? 0 };
  }

  /** @param {number} unit */
  moveTo(unit, extend = false) {
    this.focus = Math.max(0, Math.min(unit, this.units.length - 1));
    if (!extend) this.anchor = this.focus;
  }

  /** The same place, selected by characters instead of words or the other way around. */
  switched() {
    const other = new WordSelection(this.characters.join(""), !this.byCharacter);
    other.moveTo(other.units.findIndex((unit) => overlap(unit, this.extent)));
    other.moveTo(
      other.units.findLastIndex((unit) => overlap(unit, this.extent)),
      true,
    );
    return other;
  }

  /** @param {Extent} extent */
  textOf({ start, end }) {
    return this.characters.slice(start, end).join("");
  }

  /**
   * The text as nodes: a mark for each span, and an element for each unit.
   * @param {Span[]} spans Sorted, and without overlaps.
   * @param {(label: string) => string} colorOf
   * @param {boolean} showsSelection
   */
  draw(spans, colorOf, showsSelection) {
    const selected = showsSelection ? this.extent : { start: 0, end: 0 };
    const nodes = [];
    let drawn = 0;
    for (const span of spans) {
      const mark = element("mark", `entity ${colorOf(span.label)}`, ...this.#pieces(span, selected));
      mark.dataset.label = span.label;
      nodes.push(...this.#pieces({ start: drawn, end: span.start }, selected), mark);
      drawn = span.end;
    }
    return [...nodes, ...this.#pieces({ start: drawn, end: this.characters.length }, selected)];
  }

  /**
   * The units within a stretch of text, cut to it, and the spaces between them.
   * @param {Extent} stretch
   * @param {Extent} selected
   */
  #pieces(stretch, selected) {
    /** @type {HTMLElement[]} */
    const pieces = [];
    let drawn = stretch.start;
    const add = (/** @type {number} */ end, /** @type {number | undefined} */ unit = undefined) => {
      if (end <= drawn) return;
      const extent = { start: drawn, end };
      const piece = element("span", overlap(extent, selected) ? "selected" : "", this.textOf(extent));
      if (unit !== undefined) piece.dataset.unit = String(unit);
      pieces.push(piece);
      drawn = end;
    };
    this.units.forEach((unit, place) => {
      if (!overlap(unit, stretch)) return;
      add(unit.start);
      add(Math.min(unit.end, stretch.end), place);
    });
    add(stretch.end);
    return pieces;
  }
}
