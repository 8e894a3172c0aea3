// Numbers in words.

/** @param {number} number */
export const count = (number) => number.toLocaleString("en");

/**
 * @param {number} number
 * @param {string} one
 */
export const counted = (number, one, many = `${one}s`) => `${count(number)} ${number === 1 ? one : many}`;

/** @param {number} share */
export const percent = (share) => `${Math.round(100 * share)}%`;

/**
 * A lower bound is rounded down, so that it never claims more than is known.
 * @param {number} share
 */
export const percentBelow = (share) => Math.floor(100 * share + 1e-9);

/** @param {Interval} interval */
export const range = ({ low, high }) => `${percentBelow(low)}–${Math.ceil(100 * high - 1e-9)}%`;
