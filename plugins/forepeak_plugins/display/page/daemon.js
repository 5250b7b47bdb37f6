// The link to the daemon: a frame for each request, and the crew's orders.

import { byId } from "./radar/dom.js";

const PATIENCE_MS = 3500;
const RETRY_MS = 500;

// A kiosk is given the token as "#token=...", which a browser never sends.
if (location.hash.startsWith("#token=")) {
  localStorage.token = decodeURIComponent(location.hash.slice("#token=".length));
  history.replaceState(null, "", location.pathname);
}

async function call(path, options = {}) {
  const headers = { "Content-Type": "application/json", Authorization: `Bearer ${localStorage.token ?? ""}` };
  const response = await fetch(`api/${path}`, { ...options, headers, signal: AbortSignal.timeout(PATIENCE_MS) });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

const explain = (error) => (error.status ? error.message : "Forepeak cannot be reached.");

function askForToken() {
  const dialog = byId("sign-in");
  byId("token-refused").hidden = !localStorage.token;
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      localStorage.token = byId("token").value.trim();
      resolve();
    };
  });
}

const isMmsi = (name) => /^\d+$/.test(name);

/** A frame holds only what changed. `onframe` gets the whole, and `onloss` a reason while no frames come. */
export async function follow(onframe, onloss) {
  const parts = {};
  let [frame, targets] = [0, new Map()];
  for (;;) {
    try {
      const answer = await call(`frame?after=${frame}`);
      for (const [name, part] of Object.entries(answer.parts)) {
        if (isMmsi(name)) targets.set(Number(name), part);
        else parts[name] = part;
      }
      frame = answer.frame;
      targets = new Map(parts.watch.targets.map((mmsi) => [mmsi, targets.get(mmsi)]));
      onframe(parts, [...targets.values()]);
    } catch (error) {
      onloss(explain(error));
      await (error.status === 401 ? askForToken() : new Promise((resolve) => setTimeout(resolve, RETRY_MS)));
    }
  }
}

let refusalTimer;

/** An order that fails says so on the screen. The page itself changes only when a frame shows the result. */
export async function order(name, details = {}) {
  const banner = byId("refusal");
  try {
    await call(name, { method: "POST", body: JSON.stringify(details) });
    banner.hidden = true;
  } catch (error) {
    Object.assign(banner, { textContent: `Not done. ${explain(error)}`, hidden: false });
    clearTimeout(refusalTimer);
    refusalTimer = setTimeout(() => (banner.hidden = true), 8000);
  }
}
