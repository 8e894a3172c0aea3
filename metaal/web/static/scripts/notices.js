// Messages: those that stay until they are dismissed, and those that pass.

import { button, byId, element } from "./dom.js";

const TOAST_MS = 4000;
let toastTimer = 0;

/**
 * Say what went wrong. It stays, whatever keys are pressed next.
 * @param {string} message
 * @param {Child[]} actions
 */
export function complain(message, ...actions) {
  if ([...byId("problems").querySelectorAll("p")].some((said) => said.textContent === message)) return;
  const dismiss = button({}, () => notice.remove(), "Dismiss");
  const notice = element("div", "notice bad", element("p", {}, message), ...actions, dismiss);
  byId("problems").append(notice);
}

/** @param {string} message */
export function mention(message) {
  byId("toast").textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), TOAST_MS);
}

/**
 * Show that something is under way until it is done.
 * @template T
 * @param {Promise<T>} work
 */
export async function showingWait(work) {
  const sign = element("progress", { ariaLabel: "Waiting" });
  byId("busy").append(sign);
  try {
    return await work;
  } finally {
    sign.remove();
  }
}

/** @param {string} message */
export const waiting = (message) => element("p", { className: "waiting", role: "status" }, message);
