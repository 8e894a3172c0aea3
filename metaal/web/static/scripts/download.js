// Downloading the export.

import { button, element } from "./dom.js";
import { showingWait } from "./notices.js";
import { allSaved } from "./outbox.js";
import { about } from "./project.js";
import { send } from "./server.js";

const TABLES = { csv: "CSV", xlsx: "Excel", jsonl: "JSON Lines", parquet: "Parquet" };
const FORMATS = about.find === null ? TABLES : { ris: "RIS", ...TABLES };
const SECONDS_TO_SAVE = 60;

export function downloadButtons() {
  const buttons = Object.entries(FORMATS).map(([format, name]) =>
    button({ id: `download-${format}` }, () => showingWait(download(format)), `Download ${name}`),
  );
  return element("div", "buttons downloads", ...buttons);
}

/** @param {string} format */
async function download(format) {
  await allSaved();
  const response = await send("export", { format });
  const href = URL.createObjectURL(await response.blob());
  element("a", { href, download: `${about.name}-labeled.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 1000 * SECONDS_TO_SAVE);
}
