// Which tab this is, and who is at it.

import { askText } from "./dialog.js";
import { about } from "./project.js";
import { randomName, send, visit } from "./server.js";

const [TAB, NAME] = ["metaal tab", "metaal name"];

export async function identify() {
  // A tab keeps its name, and so its rows, through a reload. A duplicated tab gets a copy of the storage and
  // must not share them, so the name is in the storage only between two loads.
  visit.tab = sessionStorage.getItem(TAB) ?? randomName();
  sessionStorage.removeItem(TAB);
  addEventListener("pageshow", () => sessionStorage.removeItem(TAB));
  addEventListener("pagehide", () => {
    sessionStorage.setItem(TAB, visit.tab);
    send("leave", {}, { keepalive: true }).catch(() => {});
  });

  visit.who = localStorage.getItem(nameKey()) ?? about.host ?? "";
  while (!visit.who) visit.who = await askName();
}

export async function changeName() {
  const name = await askName();
  if (!name || name === visit.who) return;
  // The rows on show were chosen for the other person, and undo would take back their answers.
  send("leave", {}, { keepalive: true }).catch(() => {});
  visit.tab = randomName();
  location.reload();
}

async function askName() {
  const question = {
    title: "What is your name?",
    text: "It is kept with each of your answers. Use the same one on every device.",
    choice: "Start labeling",
    cancel: Boolean(visit.who),
  };
  const name = await askText(question, { id: "name-field", value: visit.who, maxLength: 100 });
  if (name) localStorage.setItem(nameKey(), name);
  return name;
}

/** Starting the page under another name, with --who, overrides a name that was typed before. */
const nameKey = () => `${NAME} ${about.host ?? ""}`;
