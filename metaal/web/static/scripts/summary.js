// How far the work is and how good the model, in brief.

import { accuracyChart, findingChart } from "./chart.js";
import { element } from "./dom.js";
import { about, counts, isStatusStale, status } from "./project.js";
import { count, counted, percentBelow, range } from "./wording.js";

/** @param {{ brief: boolean }} options */
export function summary({ brief }) {
  // Agreement has a section of its own.
  const remarks = status?.remarks.filter(([heading]) => heading !== "People") ?? [];
  const notes = remarks.slice(0, brief ? 1 : undefined).map(([, sentence]) => sentence);
  return [
    element("div", "figures", ...(about.find === null ? labelingFigures() : findingFigures())),
    progressBar(),
    chart(),
    ...notes.map((note) => element("p", "status-note", note)),
    element("p", "hint as-of", lag()),
  ];
}

/**
 * @param {string} value
 * @param {string} caption
 */
export function figure(value, caption, name = "") {
  return element("p", `figure ${name}`, element("strong", {}, value), element("span", {}, caption));
}

function labelingFigures() {
  const done = counts.budget
    ? figure(count(Math.round(counts.spent)), `of a budget of ${count(counts.budget)}`, "done")
    : figure(count(counts.labeled), `of ${count(counts.rows)} labeled`, "done");
  // The interval is the headline, and only once it says something: the estimate alone would mislead.
  const accuracy = status?.informative && status.accuracy;
  return [done, accuracy && figure(range(accuracy), "accuracy on open rows", "accuracy")];
}

function findingFigures() {
  const found = counts.classes.find(({ name }) => name === about.find)?.count ?? 0;
  const { recall = null, low = null } = status?.finding ?? {};
  return [
    figure(count(found), `found in ${count(counts.labeled)} read, of ${count(counts.rows)}`, "done"),
    recall !== null &&
      low !== null &&
      figure(`${percentBelow(recall)}%`, `recall; at least ${percentBelow(low)}%`, "recall"),
  ];
}

function progressBar() {
  const [value, max] = counts.budget ? [counts.spent, counts.budget] : [counts.labeled, counts.rows];
  return element("progress", { max, value, ariaLabel: "Progress" });
}

function chart() {
  if (status?.finding) return findingChart(status.finding);
  return status?.informative && accuracyChart(status);
}

function lag() {
  if (!status?.labeled || !isStatusStale()) return "";
  return `As of ${counted(status.labeled, "label")}; updated after each batch.`;
}
