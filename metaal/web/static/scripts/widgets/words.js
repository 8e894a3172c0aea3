// Cutting a text into what can be selected. Offsets count code points, as Python does, and not UTF-16 units.

/** @typedef {{ start: number, end: number }} Extent */

const graphemes = new Intl.Segmenter(undefined, { granularity: "grapheme" });
const LETTER = /^[\p{L}\p{N}]/u;
const UNSPACED =
  /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

/**
 * The words and punctuation of a text, or its characters. An emoji, or a letter with its marks, is never cut.
 * In scripts that are written without spaces, each character is a word.
 * @param {string} text
 * @param {boolean} byCharacter
 */
export function unitsOf(text, byCharacter) {
  /** @type {Extent[]} */
  const units = [];
  let start = 0;
  let isInWord = false;
  for (const { segment } of graphemes.segment(text)) {
    const end = start + [...segment].length;
    const joins = !byCharacter && LETTER.test(segment) && !UNSPACED.test(segment);
    if (joins && isInWord) units[units.length - 1].end = end;
    else if (segment.trim()) units.push({ start, end });
    isInWord = joins;
    start = end;
  }
  return units;
}

/**
 * @param {Extent} first
 * @param {Extent} second
 */
export const overlap = (first, second) => first.start < second.end && second.start < first.end;
