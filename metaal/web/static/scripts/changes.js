// Changing the classes and the settings.

import { ask, askText } from "./dialog.js";
import { element } from "./dom.js";
import { showingWait } from "./notices.js";
import { allSaved } from "./outbox.js";
import { counts, outdateStatus, setCounts } from "./project.js";
import { call } from "./server.js";
import { counted } from "./wording.js";

const TIMEOUT_MS = 30_000;

/**
 * Make a change to the project, after the answers that were given before it.
 * @param {string} route
 * @param {object} body
 */
export async function change(route, body = {}) {
  const reply = await showingWait(
    allSaved().then(() => call(route, body, { signal: AbortSignal.timeout(TIMEOUT_MS) })),
  );
  setCounts(reply.counts);
  outdateStatus();
  return reply;
}

/**
 * Add a class, unless the labeler meant one that is spelled almost alike.
 * @param {string} name
 * @returns {Promise<string>} The class that was meant, or "" for none.
 */
export async function addClass(name) {
  const { lookalike } = await change("classes/add", { name });
  if (lookalike === null) return name;
  const [useOld, addNew] = [`Use “${lookalike}”`, `Add “${name}”`];
  const choice = await ask({
    title: `Did you mean “${lookalike}”?`,
    text: `“${name}” may be a typo of it.`,
    choices: [useOld, addNew],
  });
  if (choice !== addNew) return choice && lookalike;
  await change("classes/add", { name, sure: true });
  return name;
}

/** @param {ClassInfo} info */
export async function renameClass(info) {
  const to = await askText(
    { title: `Rename “${info.name}”`, choice: "Rename" },
    { value: info.name, maxLength: 200 },
  );
  if (!to || to === info.name) return;
  if (counts.classes.some(({ name }) => name === to)) await mergeClass(info, to);
  else await change("classes/rename", { name: info.name, to });
}

/** @param {ClassInfo} info */
export async function mergeClass({ name, count }, proposed = "") {
  const others = counts.classes
    .filter((other) => other.name !== name)
    .map((other) => new Option(other.name, other.name));
  const field = element(
    "select",
    { required: true, ariaLabel: "The class to merge into" },
    new Option("Choose a class", ""),
    ...others,
  );
  field.value = proposed;
  const text = `Its ${counted(count, "label")} will move to the class below. This can't be undone.`;
  if (await ask({ title: `Merge “${name}”`, text, field, choices: ["Merge"] })) {
    await change("classes/rename", { name, to: field.value, merge: true });
  }
}

/** @param {ClassInfo} info */
export async function deleteClass({ name, count }) {
  const text = count
    ? `Its ${counted(count, "label")} will be taken back. This can't be undone.`
    : "No row has it.";
  if (
    (await ask({ title: `Delete “${name}”?`, text, choices: ["Keep it", "Delete"], cancel: false })) ===
    "Delete"
  ) {
    await change("classes/delete", { name });
  }
}
