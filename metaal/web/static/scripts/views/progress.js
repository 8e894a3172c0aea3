// The view "Progress": where the rows stand, the quality of each class, agreement, and the export.

import { change } from "../changes.js";
import { button, byId, element, fill } from "../dom.js";
import { downloadButtons } from "../download.js";
import { announce } from "../events.js";
import { waiting } from "../notices.js";
import { allSaved } from "../outbox.js";
import { counts, isStatusStale, refreshStatus, status } from "../project.js";
import { figure, summary } from "../summary.js";
import { count, counted, percent, range } from "../wording.js";

export async function openProgress() {
  drawProgress();
  await allSaved();
  await refreshStatus();
}

export function drawProgress() {
  const stop = !isStatusStale() && status?.stop;
  fill(byId("report"), [
    section(
      "Quality",
      stop && element("p", "verdict", stop.message),
      ...summary({ brief: false }),
      !status && waiting("Measuring…"),
    ),
    section(
      "Rows",
      element("div", "figures tiles", ...rowFigures()),
      counts.skipped > 0 && element("div", "buttons", putBack()),
    ),
    counts.classes.length > 0 && section("Classes", ...classQuality()),
    status?.agreement && section("Agreement", ...agreement(status.agreement)),
    section(
      "Export",
      element("p", "hint", "Every row, with its label or the model's prediction."),
      downloadButtons(),
    ),
  ]);
}

/**
 * @param {string} title
 * @param {Child[]} parts
 */
export const section = (title, ...parts) => element("section", {}, element("h2", {}, title), ...parts);

function rowFigures() {
  const listed = /** @type {const} */ (["labeled", "skipped", "rejected"]).map((state) =>
    button(
      { id: `list-${state}`, title: `List the ${state} rows` },
      () => announce("open", { view: "history", state }),
      figure(count(counts[state]), state),
    ),
  );
  return [
    ...listed,
    button({}, () => announce("open", { view: "disagreements" }), figure(count(counts.disputed), "disputed")),
    figure(count(counts.pending), "pending"),
    figure(count(counts.open), "open"),
  ];
}

function putBack() {
  return button(
    {},
    () => change("put-back").then(refreshStatus),
    `Put back the ${counted(counts.skipped, "skipped row")}`,
  );
}

function classQuality() {
  const measured = new Map(Object.entries(status?.by_class ?? {}));
  if (!measured.size)
    return [
      table(
        ["Class", "Labels"],
        counts.classes.map((info) => [info.name, count(info.count)]),
      ),
    ];
  const rows = counts.classes.map(({ name, count: labels }) => {
    const { precision, recall } = measured.get(name) ?? {};
    return [name, count(labels), estimate(precision), estimate(recall)];
  });
  const meaning =
    "Precision is how often the model is right when it says a class, and recall is how much of the class it finds. Both come from the audit sample, with 95% intervals.";
  return [element("p", "hint", meaning), table(["Class", "Labels", "Precision", "Recall"], rows)];
}

/** An interval that spans most of the scale says nothing. @param {Interval | null | undefined} interval */
function estimate(interval) {
  if (!interval || interval.high - interval.low > 2 / 3) return element("span", "hint", "too few yet");
  return element("span", {}, percent(interval.estimate), " ", element("span", "hint", range(interval)));
}

/** @param {NonNullable<Status["agreement"]>} agreement */
function agreement({ alpha, rows, people }) {
  const shared = `${counted(rows, "row")} that several people answered`;
  const headline =
    alpha === null
      ? `There are ${shared}.`
      : `Krippendorff's alpha is ${alpha.toFixed(2)}, on ${shared}. 1 is full agreement, and 0 is chance.`;
  const lines = Object.entries(people).map(([name, own]) => [name, count(own.rows), percent(own.share)]);
  return [element("p", {}, headline), table(["Person", "Shared rows", "Agrees with the rest"], lines)];
}

/**
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
function table(headings, rows) {
  const head = element("tr", {}, ...headings.map((heading) => element("th", {}, heading)));
  return element(
    "table",
    {},
    head,
    ...rows.map((cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell)))),
  );
}
