// How modules hear of each other's changes without importing each other. types.d.ts lists the events.

const hub = new EventTarget();

/**
 * @template {keyof Events} Name
 * @param {Name} name
 * @param {(detail: Events[Name]) => unknown} listener
 */
export function on(name, listener) {
  hub.addEventListener(name, (event) => listener(/** @type {CustomEvent} */ (event).detail));
}

/**
 * @template {keyof Events} Name
 * @param {Name} name
 * @param {Events[Name]} [detail]
 */
export function announce(name, detail) {
  hub.dispatchEvent(new CustomEvent(name, { detail }));
}
