// Starts the page, and says so when it can't start or something fails later.

import { button, byId } from "./dom.js";
import { complain } from "./notices.js";
import { Failure } from "./server.js";

addEventListener("unhandledrejection", (event) => {
  complain(event.reason.message);
  // A refusal is the server's answer, and no fault of the page.
  if (event.reason instanceof Failure) event.preventDefault();
});

try {
  await import("./page.js");
} catch (error) {
  byId("end").replaceChildren();
  complain(
    `The project can't be opened. ${/** @type {Error} */ (error).message}`,
    button({}, () => location.reload(), "Try again"),
  );
}
