// Finding a class by its name, and giving classes their number keys.

const DIGITS = [..."1234567890"];
export const FIT = { none: 0, inside: 1, wordStarts: 2, start: 3, same: 4, exact: 5 };

/** Without letter case and accents, so that "ech" finds "Échange". @param {string} text */
const folded = (text) =>
  text
    .normalize("NFKD")
    .replace(/\p{Diacritic}/gu, "")
    .toLowerCase();

/** @param {string} text */
const wordsOf = (text) =>
  folded(text)
    .split(/[\s_\-/.]+/)
    .filter(Boolean);

/**
 * How well a class fits what was typed, as one of FIT.
 * @param {string} name
 * @param {string} query
 */
export function fit(name, query) {
  const [own, typed] = [wordsOf(name), wordsOf(query)];
  if (name === query) return FIT.exact;
  if (name.toLowerCase() === query.toLowerCase()) return FIT.same;
  if (!typed.length) return name.includes(query) ? FIT.inside : FIT.none;
  if (own.join(" ").startsWith(typed.join(" "))) return FIT.start;
  if (typed.every((part) => own.some((word) => word.startsWith(part)))) return FIT.wordStarts;
  return typed.every((part) => folded(name).includes(part)) ? FIT.inside : FIT.none;
}

/**
 * The digits that can be keys. One that begins a class's name is needed to type that name.
 * @param {string[]} names
 */
export const freeDigits = (names) => DIGITS.filter((digit) => !names.some((name) => name.startsWith(digit)));

/**
 * A key for as many classes as there are digits. A class keeps the key that it had, and the class "7" has 7.
 * @param {string[]} names
 * @param {Map<string, string>} before
 */
export function assignKeys(names, before) {
  const free = new Set(freeDigits(names));
  /** @type {Map<string, string>} */
  const keys = new Map();
  for (const name of names) {
    const isItsOwnKey =
      DIGITS.includes(name) && !names.some((other) => other !== name && other.startsWith(name));
    const key = before.get(name) ?? "";
    if (isItsOwnKey) keys.set(name, name);
    else if (free.delete(key)) keys.set(name, key);
  }
  for (const name of names) {
    const [key] = free;
    if (keys.has(name) || /^\d/.test(name) || !free.delete(key)) continue;
    keys.set(name, key);
  }
  return keys;
}
