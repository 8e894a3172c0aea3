// Going from one view to another.

import * as board from "../board.js";
import { button, byId, element, fill } from "../dom.js";
import { about, counts } from "../project.js";
import { count } from "../wording.js";
import {
  abandonList,
  openDisagreements,
  openHistory,
  openMistakes,
  openRow,
  openSearch,
  openSimilar,
} from "./lists.js";
import { openProgress } from "./progress.js";
import { openQueue } from "./queue.js";
import { openSetup } from "./setup.js";

const FINDS_MISTAKES = about.task !== "regression" && about.find === null;

/** @type {Record<string, { open: (options: Events["open"]) => unknown, tab?: string, isReport?: boolean }>} */
const VIEWS = {
  label: { open: openQueue, tab: "Label" },
  search: { open: openSearch, tab: "Search" },
  history: { open: openHistory, tab: "History" },
  disagreements: { open: openDisagreements, tab: "Disagreements" },
  mistakes: { open: openMistakes, tab: FINDS_MISTAKES ? "Likely mistakes" : undefined },
  progress: { open: openProgress, tab: "Progress", isReport: true },
  setup: { open: openSetup, tab: "Setup", isReport: true },
  similar: { open: openSimilar },
  row: { open: openRow },
};

export const currentView = () => document.body.dataset.view;

/** @param {Events["open"]} options */
export function openView(options) {
  const view = VIEWS[options.view];
  // This also ends the editing of any field, which saves it.
  byId("main").focus();
  abandonList();
  board.show([]);
  document.body.dataset.view = options.view;
  byId("side").hidden = Boolean(view.isReport);
  for (const id of ["intro", "end", "report"]) byId(id).replaceChildren();
  drawTabs();
  return view.open(options);
}

export function drawTabs() {
  const tabs = Object.entries(VIEWS).map(([view, { tab }]) => {
    const badge =
      view === "disagreements" && counts.disputed > 0 && element("span", "badge", count(counts.disputed));
    return (
      tab &&
      button(
        { id: `to-${view}`, ariaPressed: String(view === currentView()) },
        () => openView({ view }),
        tab,
        badge,
      )
    );
  });
  fill(byId("tabs"), tabs);
}
