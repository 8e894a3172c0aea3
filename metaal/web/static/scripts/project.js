// What the page knows of its project.

import { announce } from "./events.js";
import { call, insist, visit } from "./server.js";

/** @type {About} */
export const about = await call("about", {}, { method: "GET", body: null });
visit.project = about.id;

export let counts = about.counts;

/** @param {Counts} latest */
export function setCounts(latest) {
  counts = latest;
  announce("counts");
}

/** @type {Status | null} */
export let status = null;
let changes = 0;
let changesInStatus = 0;
let latestRefresh = Promise.resolve();
let isRefreshQueued = false;

/** Whether this tab, or anyone else, has answered since the status was made. */
export const isStatusStale = () => changes !== changesInStatus || status?.labeled !== counts.labeled;

export function outdateStatus() {
  changes++;
  announce("status");
}

/** A refresh may fit a model, so they run one at a time, and those that wait are made as one. */
export function refreshStatus() {
  if (!isRefreshQueued) {
    isRefreshQueued = true;
    latestRefresh = latestRefresh.then(fetchStatus, fetchStatus);
  }
  return latestRefresh;
}

async function fetchStatus() {
  isRefreshQueued = false;
  const included = changes;
  status = await insist("status", {}, { thinks: true });
  changesInStatus = included;
  announce("status");
}
