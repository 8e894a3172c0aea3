// What the view "Label" says when it has no rows to show, and the ways to go on from there.

import { change } from "../changes.js";
import { ask, askText } from "../dialog.js";
import { button, element } from "../dom.js";
import { downloadButtons } from "../download.js";
import { announce } from "../events.js";
import { counts, status } from "../project.js";
import { counted } from "../wording.js";

/** @param {() => unknown} goOn */
export function ending(goOn) {
  /**
   * @param {string} id
   * @param {string} words
   * @param {() => Promise<unknown>} action
   */
  const way = (id, words, action) => button({ id }, () => action().then(goOn), words);
  const { pending, skipped, disputed } = counts;
  const stop = status?.stop;
  const ways = [
    counts.budget !== null &&
      counts.open > 0 &&
      (!stop || stop.rule === "budget") &&
      way("raise-budget", "Raise the budget", raiseBudget),
    stop &&
      stop.rule !== "budget" &&
      Boolean(status?.settings[stop.rule]) &&
      way("drop-rule", "Go on without this rule", () => dropRule(stop.rule)),
    !stop && pending > 0 && way("release", `Take over the ${counted(pending, "pending row")}`, release),
    !stop &&
      skipped > 0 &&
      way("put-back", `Put back the ${counted(skipped, "skipped row")}`, () => change("put-back")),
    disputed > 0 &&
      button(
        {},
        () => announce("open", { view: "disagreements" }),
        `Settle ${counted(disputed, "disagreement")}`,
      ),
  ];
  return [
    element("p", { id: stop ? "stop" : "nothing", className: "verdict" }, stop?.message ?? whyNoRows()),
    element("div", "buttons", ...ways),
    downloadButtons(),
  ];
}

function whyNoRows() {
  const { pending, skipped, disputed, open, budget } = counts;
  const elsewhere = `${counted(pending, "row is", "rows are")} out with other people, tabs or files.`;
  if (pending && open && budget) return `The rest of the budget is handed out: ${elsewhere}`;
  if (pending) return `No other row is open. ${elsewhere}`;
  return skipped || disputed || open ? "No row is left to ask for." : "Every row has an answer.";
}

async function raiseBudget() {
  const question = {
    title: "Raise the budget",
    text: "It counts labels, or their cost if rows have one, from the start.",
    choice: "Save",
  };
  const budget = await askText(question, {
    type: "number",
    min: String(Math.floor(counts.spent) + 1),
    value: String(counts.budget),
  });
  if (budget) await change("settings", { budget: Number(budget) });
}

/** @param {string} rule */
async function dropRule(rule) {
  const question = {
    title: "Remove this stopping rule?",
    text: "It is removed for everyone on this project.",
    choices: ["Remove"],
  };
  if (await ask(question)) await change("settings", { [rule]: null });
}

async function release() {
  const text = "Someone may be working on them. If they answer a row too, both answers are kept.";
  if (await ask({ title: "Take over the pending rows?", text, choices: ["Take over"] }))
    await change("release");
}
