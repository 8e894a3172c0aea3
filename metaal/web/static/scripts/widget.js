// The widget for this project's kind of label.

import { about } from "./project.js";
import { classification } from "./widgets/classification.js";
import { entities } from "./widgets/entities.js";
import { multilabel } from "./widgets/multilabel.js";
import { regression } from "./widgets/regression.js";
import { screening } from "./widgets/screening.js";

const BY_TASK = { classification, entities, multilabel, regression };

/** @type {Widget} */
export const widget = about.find === null ? BY_TASK[about.task]() : screening(about.find);
