// The view "Setup": the guidelines, the keywords, and the classes with their descriptions.

import { addClass, change, deleteClass, mergeClass, renameClass } from "../changes.js";
import { askText } from "../dialog.js";
import { button, byId, element, fill } from "../dom.js";
import { mention } from "../notices.js";
import { about, counts } from "../project.js";
import { counted } from "../wording.js";
import { section } from "./progress.js";
import { forgetQueue } from "./queue.js";

export function openSetup() {
  const hasClasses = counts.classes.length > 0 || about.task !== "regression";
  fill(byId("report"), [
    section("Guidelines", element("p", "hint", "Everyone sees these beside the rows."), guidelines()),
    about.find !== null &&
      section(
        "Keywords",
        element(
          "p",
          "hint",
          "Words that start with one of these are highlighted. Separate them with commas.",
        ),
        keywords(),
      ),
    hasClasses && section("Classes", ...classList()),
  ]);
}

function guidelines() {
  const field = element("textarea", {
    id: "edit-guidelines",
    rows: 5,
    value: about.guidelines,
    ariaLabel: "Guidelines",
  });
  return savedOnChange(field, async () => {
    about.guidelines = field.value;
    await change("settings", { guidelines: field.value });
  });
}

function keywords() {
  const field = element("input", {
    id: "edit-keywords",
    value: about.keywords.join(", "),
    ariaLabel: "Keywords",
  });
  return savedOnChange(field, async () => {
    about.keywords = field.value
      .split(",")
      .map((keyword) => keyword.trim())
      .filter(Boolean);
    forgetQueue();
    await change("settings", { keywords: about.keywords });
  });
}

/**
 * @param {HTMLElement} field
 * @param {() => Promise<unknown>} save
 */
function savedOnChange(field, save) {
  field.onchange = () => save().then(() => mention("Saved."));
  return field;
}

function classList() {
  const list = element("ul", { id: "class-list" });
  const draw = () => list.replaceChildren(...counts.classes.map(item));

  /** @param {Promise<unknown>} edit */
  async function redrawAfter(edit) {
    await edit;
    forgetQueue();
    draw();
  }

  /** @param {ClassInfo} info */
  function item(info) {
    const { name } = info;
    const field = element("input", {
      value: info.description ?? "",
      placeholder: "Description",
      ariaLabel: `Description of ${name}`,
    });
    const actions = Object.entries({ Rename: renameClass, Merge: mergeClass, Delete: deleteClass }).map(
      ([verb, action]) =>
        button(
          { className: verb.toLowerCase(), ariaLabel: `${verb} ${name}` },
          () => redrawAfter(action(info)),
          verb,
        ),
    );
    const title = element(
      "p",
      {},
      element("strong", {}, name),
      " ",
      element("span", "hint", counted(info.count, "label")),
    );
    savedOnChange(field, () => change("classes/describe", { name, description: field.value }));
    return element("li", {}, title, field, element("div", "buttons", ...actions));
  }

  async function add() {
    const name = await askText({ title: "Add a class", choice: "Add" }, { maxLength: 200 });
    if (name) await addClass(name);
  }

  draw();
  return [
    list,
    element(
      "div",
      "buttons",
      button({ id: "add-class" }, () => redrawAfter(add()), "Add a class"),
    ),
  ];
}
