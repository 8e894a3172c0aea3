// Talking to the server.

// Kept across reloads, so that a tab gets its own rows back.
sessionStorage.tab ??= crypto.getRandomValues(new Uint32Array(1))[0].toString(36);

export const visit = { tab: sessionStorage.tab, who: localStorage.who };

export async function call(path, body) {
  const headers = { "Content-Type": "application/json" };
  const post = body && { method: "POST", headers, body: JSON.stringify({ ...visit, ...body }) };
  const response = await fetch(`api/${path}`, post).catch(() => {
    throw new Error("metaal doesn't answer. Check that `metaal label` is still running.");
  });
  if (response.ok) return response.json();
  const reply = await response.json().catch(() => ({}));
  throw new Error(reply.error ?? "metaal failed. The terminal that runs `metaal label` says why.");
}

let latest = Promise.resolve();
let waiting = 0;

// Changes go out one at a time, so that an undo can't overtake its answer.
export function inTurn(task) {
  waiting++;
  const result = latest.then(task).finally(() => waiting--);
  latest = result.catch(() => {});
  return result;
}

export const allSent = () => latest;

addEventListener("beforeunload", (event) => waiting && event.preventDefault());
