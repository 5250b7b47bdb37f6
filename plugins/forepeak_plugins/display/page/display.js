// Ties the page together: frames from the daemon go to the plot, the panels and the sounder.

import { callsForAnswer, showAlerts, showLog } from "./alerts.js";
import { follow } from "./daemon.js";
import { showEntries } from "./entries.js";
import { byId, element, fill } from "./radar/dom.js";
import { duration } from "./radar/format.js";
import { reckoned } from "./radar/geo.js";
import { paletteButtons } from "./radar/palette.js";
import { Radar } from "./radar/radar.js";
import { showSafety } from "./safety.js";
import { showForecast, showProfile } from "./situation.js";
import { Sounder } from "./sound.js";
import { showOwnShip, showStatus, showSystem } from "./system.js";
import { showTargets } from "./targets.js";

const LOST_AFTER_MS = 3500;
const BEAT_MS = 500;
const PACE_OVER_MS = 5000;

let situation = null;
let heardAt = performance.now();
let lossReason = null;
let paceMark = { at: -Infinity, now: 0, pace: 1 };
let beats = 0;

byId("palettes").append(...paletteButtons(render));
const radar = new Radar(byId("radar"), { layers: ["names", "trails", "lanes", "predictions"], onselect: select });
const sounder = new Sounder(keepWatch);

const PANELS = {
  alerts: () => showAlerts(situation, radar.selectedMmsi, lookInto),
  radar: () => radar.show(situation),
  "own-ship": () => showOwnShip(situation),
  status: () => showStatus(situation, openTab),
  targets: () => showTargets(situation, radar.selectedMmsi, selectAndReveal),
  situation: () => [showSafety, showProfile, showForecast, showEntries].forEach((show) => show(situation)),
  log: () => showLog(situation),
  system: () => showSystem(situation),
};

/** A panel that cannot be drawn, perhaps for a plugin's odd fact, is marked as such and spares the others. */
function render() {
  if (!situation) return;
  for (const [id, show] of Object.entries(PANELS)) {
    if (!byId(id).offsetParent) continue;
    try {
      show();
      byId(id).classList.remove("broken");
    } catch (error) {
      byId(id).classList.add("broken");
      reportError(error);
    }
  }
}

function openTab(name) {
  document.querySelector("main").dataset.tab = name;
  for (const tab of byId("tabs").children) tab.ariaPressed = tab.value === name;
  render();
}

function select(mmsi) {
  radar.selectedMmsi = mmsi;
  openTab("targets");
}

function selectAndReveal(mmsi) {
  const vessel = situation.targets.find((target) => target.mmsi === mmsi);
  if (vessel) radar.reveal(vessel);
  select(mmsi);
}

function lookInto({ mmsi, kind }) {
  if (mmsi != null) selectAndReveal(mmsi);
  else if (kind.startsWith("agent.")) openTab("system");
}

/** How many times faster than the wall clock the watch runs, as it does in a demo or a replay. */
function measurePace(now) {
  const elapsed_ms = heardAt - paceMark.at;
  if (elapsed_ms > PACE_OVER_MS) {
    const pace = elapsed_ms < 2 * PACE_OVER_MS ? Math.round((1000 * (now - paceMark.now)) / elapsed_ms) : 1;
    paceMark = { at: heardAt, now, pace };
  }
  return paceMark.pace;
}

function takeFrame({ watch, ...facts }, targets) {
  [heardAt, lossReason] = [performance.now(), null];
  situation = {
    ...watch,
    ...facts,
    own: watch.own_ship && reckoned(watch.own_ship, watch.now),
    targets: targets.map((target) => reckoned(target, watch.now)),
    pace: measurePace(watch.now),
  };
  keepWatch();
  render();
}

/** Runs with or without frames, so that a frozen picture never passes for a live one. */
function keepWatch() {
  const silent_ms = performance.now() - heardAt;
  const lost = silent_ms > LOST_AFTER_MS;
  document.body.classList.toggle("lost", lost);
  byId("lost").hidden = !lost;
  if (lost) {
    const age = situation
      ? `This picture is ${duration(silent_ms / 1000)} old, and no alert can show.`
      : "No alert can show.";
    fill(byId("lost"), element("b", "Connection lost"), `${lossReason ?? "Forepeak is not answering."} ${age}`);
    document.title = "CONNECTION LOST · Forepeak";
  }
  const waiting = situation?.alerts.filter(callsForAnswer) ?? [];
  const calls = waiting.map(({ number, priority }) => ({ key: `${number} ${priority}`, priority }));
  sounder.sound(lost ? [...calls, { key: "lost", priority: "warning" }] : calls);
  byId("mute").hidden = sounder.able;
  byId("silence").disabled = !sounder.sounding;
  fill(
    byId("silence"),
    !sounder.sounding && sounder.silencedFor_s ? `Silent ${duration(sounder.silencedFor_s)}` : "Silence",
  );
}

function beat() {
  keepWatch();
  const flashing = situation?.alerts.some((alert) => alert.mmsi && callsForAnswer(alert));
  radar.flash = !flashing || ++beats % 2 === 0;
  if (flashing) radar.draw();
}

byId("silence").onclick = () => {
  sounder.silence();
  keepWatch();
};
for (const tab of byId("tabs").children) tab.onclick = () => openTab(tab.value);
addEventListener("resize", () =>
  byId("tabs").querySelector("[aria-pressed=true]").offsetParent ? render() : openTab("targets"),
);
openTab("targets");
setInterval(beat, BEAT_MS);
follow(takeFrame, (reason) => {
  lossReason = reason;
  keepWatch(); // In a background tab the beat may come only once a minute.
});
