// Starts the map, and keeps the parts of the page that are marked data-live up to date.

import { FleetMap } from "./map.js";

const REFRESH_MS = 20_000;

const map = new FleetMap(document.querySelector(".map"));
const showMap = () => map.show(JSON.parse(document.getElementById("map-content").textContent));

async function refresh() {
  const answer = await fetch(location.href, { signal: AbortSignal.timeout(REFRESH_MS) });
  if (answer.redirected) return location.reload(); // The login has ended.
  if (!answer.ok) throw new Error(`HTTP ${answer.status}`);
  const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
  for (const part of fresh.querySelectorAll("[data-live]")) {
    const shown = document.querySelector(`[data-live="${part.dataset.live}"]`);
    if (!shown.isEqualNode(part)) shown.replaceChildren(...part.childNodes);
  }
  showMap();
}

async function keepFresh() {
  if (document.hidden) return;
  document.getElementById("stale").hidden = await refresh().then(() => true, () => false);
}

showMap();
setInterval(keepFresh, REFRESH_MS);
document.addEventListener("visibilitychange", keepFresh);
