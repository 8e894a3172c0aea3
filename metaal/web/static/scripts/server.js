// Talking to the server, and knowing when it doesn't answer.

import { announce } from "./events.js";

const WORRY_MS = 2500;
const RETRY_MS = { first: 300, most: 2000 };
const SAVING_TIMEOUT_MS = { first: 6000, most: 15_000 };
const THINKING_TIMEOUT_MS = { first: 15_000, most: 600_000 };
const FINAL_STATUSES = [400, 409, 413];
const LOCKED_OUT_STATUSES = [401, 403, 412];
const SILENT = "metaal doesn't answer. Check the network, and that metaal is still running.";

/** Every request names these. @type {Visit} */
export const visit = { project: "", tab: "", who: "" };

export class Failure extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 if no reply came.
   */
  constructor(message, status = 0) {
    super(message);
    /** The server has decided, and asking again would change nothing. */
    this.isFinal = FINAL_STATUSES.includes(status);
    /** The link was revoked, or another project is served here now. */
    this.isLockout = LOCKED_OUT_STATUSES.includes(status);
  }
}

/** What is wrong with each request that is still being tried. @type {Map<symbol, Failure>} */
const troubles = new Map();

export function trouble() {
  const all = [...troubles.values()];
  return all.find((failure) => failure.isLockout) ?? all[0];
}

/**
 * Send a request once.
 * @param {string} route
 * @param {object} body
 * @param {RequestInit & { from?: Visit }} options
 */
export async function send(route, body = {}, { from = visit, ...options } = {}) {
  const request = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(`api/${route}?${new URLSearchParams(from)}`, { ...request, ...options }).catch(
    silence,
  );
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw new Failure(error ?? "metaal failed. Its terminal says why.", response.status);
}

/**
 * Send a request once, and read its reply.
 * @param {Parameters<typeof send>} request
 * @returns {Promise<any>}
 */
export async function call(...request) {
  const response = await send(...request);
  return response.json().catch(silence);
}

/**
 * Send a request until the server accepts or refuses it. It must be safe to repeat.
 * @param {string} route
 * @param {object} body
 * @param {{ from?: Visit, thinks?: boolean }} options A route that `thinks` may wait for a model to be fitted.
 */
export async function insist(route, body = {}, { from = visit, thinks = false } = {}) {
  const request = Symbol(route);
  const worry = thinks
    ? undefined
    : setTimeout(() => troubles.has(request) || report(request, new Failure(SILENT)), WORRY_MS);
  try {
    for (let attempt = 0; ; attempt++) {
      const signal = AbortSignal.timeout(doubled(thinks ? THINKING_TIMEOUT_MS : SAVING_TIMEOUT_MS, attempt));
      try {
        return await call(route, body, { from, signal });
      } catch (error) {
        if (!(error instanceof Failure) || error.isFinal) throw error;
        // A long fit is no fault. If it is the network that hangs, the tab's renewals say so.
        if (!(thinks && signal.aborted)) report(request, error);
      }
      await new Promise((resolve) => setTimeout(resolve, doubled(RETRY_MS, attempt)));
    }
  } finally {
    clearTimeout(worry);
    if (troubles.delete(request)) announce("connection");
  }
}

/**
 * @param {symbol} request
 * @param {Failure} failure
 */
function report(request, failure) {
  troubles.set(request, failure);
  announce("connection");
}

/**
 * @param {{ first: number, most: number }} wait
 * @param {number} times
 */
function doubled({ first, most }, times) {
  return Math.min(first * 2 ** times, most);
}

/** @returns {never} */
function silence() {
  throw new Failure(SILENT);
}

/** Not `crypto.randomUUID`, which a page that is shared over plain HTTP doesn't have. */
export function randomName() {
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("");
}
