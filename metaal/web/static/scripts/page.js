// Putting the page together.

import { reject, skip, undo } from "./answers.js";
import * as board from "./board.js";
import { drawCards } from "./cards.js";
import { button, byId, fill, kbd } from "./dom.js";
import { on } from "./events.js";
import { changeName, identify } from "./identity.js";
import { onKey } from "./keys.js";
import { resume } from "./outbox.js";
import { about } from "./project.js";
import { drawConnection, onRefused, onSaved } from "./replies.js";
import { visit } from "./server.js";
import { summary } from "./summary.js";
import { currentView, drawTabs, openView } from "./views/navigation.js";
import { drawProgress } from "./views/progress.js";
import { advance, renew } from "./views/queue.js";
import { widget } from "./widget.js";

const RENEWAL_MS = 10_000;
/** With more classes than this, a small screen gives the chart's room to their list. */
const CLASSES_BESIDE_CHART = 5;

function drawFrame() {
  document.title = `${about.name} · metaal`;
  document.body.classList.add(about.find === null ? about.task : "screening");
  document.body.classList.toggle("picture", about.form === "picture");
  document.body.classList.toggle("crowded", about.counts.classes.length > CLASSES_BESIDE_CHART);
  byId("name").textContent = about.name;
  byId("guidelines").toggleAttribute("open", matchMedia("(min-width: 761px)").matches);
  byId("widget").replaceWith(widget.panel);
  const rejectKey = widget.erases ? "⇧ Del" : "Del";
  fill(byId("actions"), [
    button({ id: "skip", title: "Put this row off" }, skip, "Skip", kbd("Space")),
    button({ id: "reject", title: "This row doesn't belong in the data" }, reject, "Reject", kbd(rejectKey)),
    button({ id: "undo", title: "Take back your latest answer" }, undo, "Undo", kbd("Ctrl Z")),
  ]);
}

function drawBoard() {
  drawCards();
  widget.show(board.active);
}

function drawProject() {
  drawTabs();
  fill(byId("summary"), summary({ brief: true }));
  byId("guidelines").hidden = !about.guidelines.trim();
  fill(byId("guidelines-text"), [about.guidelines]);
  if (currentView() === "progress") drawProgress();
}

function goOnward() {
  if (currentView() === "label") return advance();
  return board.move(1) || drawBoard();
}

/** A hidden tab doesn't renew its rows, so those of a forgotten one go to others. */
async function keepRenewing() {
  for (;;) {
    await new Promise((resolve) => {
      setTimeout(resolve, RENEWAL_MS);
      window.onfocus = resolve;
    });
    if (!document.hidden) await renew().catch(reportError);
  }
}

drawFrame();
await identify();
fill(byId("who"), [button({ className: "link", title: "Change your name" }, changeName, visit.who)]);

on("board", drawBoard);
on("counts", drawBoard);
on("counts", drawProject);
on("status", drawProject);
on("connection", drawConnection);
on("saved", onSaved);
on("refused", onRefused);
on("onward", goOnward);
on("open", openView);
addEventListener("keydown", onKey);

resume();
drawProject();
drawConnection();
openView({ view: "label" });
keepRenewing();
