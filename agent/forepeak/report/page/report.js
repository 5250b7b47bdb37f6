// Ties the report together: the time slider, the list of alerts, the plot and the detail.

import { alertText, blankContext, button, byId, element, fill, priorityMark, reading } from "../radar/dom.js";
import { capitalised, clockTime, counted, duration, isoTime, words } from "../radar/format.js";
import { colours, paletteButtons, PRIORITIES } from "../radar/palette.js";
import { polyline, stroke } from "../radar/pen.js";
import { Radar } from "../radar/radar.js";
import { showDetail, study } from "./detail.js";
import { Recording } from "./recording.js";

const PLAY_STEP_MS = 100;
const NEARBY_TRACKS_S = 1800;

const recording = await Recording.unpack(byId("data").textContent);
let instant = recording.from;
let studied = study(recording, null, null);
let playTimer = null;

byId("palettes").append(...paletteButtons(showAll));
const radar = new Radar(byId("radar"), {
  layers: ["names", "trails", "tracks"],
  onselect: choose,
  onchoice: showInstant,
});

function routesAt(time) {
  const route = (colour, bold) => (track) => ({ points: track.points, colour, bold });
  const nearby = (track) =>
    radar.choices.tracks && track.from < time + NEARBY_TRACKS_S && track.to > time - NEARBY_TRACKS_S;
  return [
    ...recording.targetTracks.filter(nearby).map(route("target", false)),
    ...recording.ownTracks.map(route("own", false)),
    ...recording.tracksOf(radar.selectedMmsi).map(route("target", true)),
  ];
}

function showInstant() {
  const situation = { ...recording.situationAt(instant), routes: routesAt(instant) };
  const iso = isoTime(instant);
  byId("time").value = instant;
  fill(byId("clock"), recording.to > 0 && reading(`UTC ${iso.slice(0, 10)}`, clockTime(iso)));
  radar.show(situation);
  showDetail(studied, situation, instant, seek);
  return situation;
}

function seek(time) {
  instant = Math.min(Math.max(time, recording.from), recording.to);
  return showInstant();
}

function choose(mmsi, alert = null) {
  radar.selectedMmsi = mmsi;
  studied = study(recording, mmsi, alert);
  alertRows.forEach((row, index) => row.classList.toggle("chosen", recording.alerts[index] === alert));
  const vessel = seek(alert?.at ?? instant).targets.find((target) => target.mmsi === mmsi);
  if (vessel && alert) radar.frame(vessel);
}

const alertRows = recording.alerts.map((alert) => {
  const lasted = alert.to < Infinity ? duration(alert.to - alert.at) : "to the end";
  const heading = element("span.label", element("b", alert.priority), ` · ${clockTime(alert.time)} · ${lasted}`);
  const what = button(".what", [heading, alertText(alert.text)], () => choose(alert.mmsi, alert));
  return element(`li.alert.${alert.priority}`, priorityMark(alert.priority), what);
});

/** Lists the alerts of the chosen kind, and marks them above the slider: the more pressing, the taller. */
function showAlerts() {
  const kind = byId("kind").value;
  const wanted = (alert) => !kind || alert.kind === kind;
  alertRows.forEach((row, index) => (row.hidden = !wanted(recording.alerts[index])));
  const { clientWidth, clientHeight } = byId("marks");
  const pen = blankContext(byId("marks"));
  PRIORITIES.forEach((priority, rank) => {
    for (const alert of recording.alerts.filter((alert) => alert.priority === priority && wanted(alert))) {
      const x = 1 + ((clientWidth - 2) * (alert.at - recording.from)) / (recording.to - recording.from || 1);
      stroke(
        pen,
        polyline([
          [x, clientHeight],
          [x, clientHeight - 5 - 5 * rank],
        ]),
        colours[priority],
        { width: 2 },
      );
    }
  });
}

function showAll() {
  showAlerts();
  showInstant();
}

function play() {
  if (!playTimer && instant >= recording.to) seek(recording.from);
  playTimer = playTimer ? clearInterval(playTimer) : setInterval(advance, PLAY_STEP_MS);
  fill(byId("play"), playTimer ? "Pause" : "Play");
}

function advance() {
  seek(instant + (byId("pace").value * PLAY_STEP_MS) / 1000);
  if (instant >= recording.to) play();
}

function describePeriod({ from, to, targetTracks, step_s, crowded, alerts_left_out }) {
  if (!to) return "The recording holds no vessel.";
  const stamp = (time) => isoTime(time).slice(0, 16).replace("T", " ");
  const remarks = [
    `${stamp(from)} to ${stamp(to)} UTC`,
    counted(new Set(targetTracks.map((track) => track.identity.mmsi)).size, "target"),
    step_s && `tracks thinned to a point every ${duration(step_s)}, closer around alerts`,
    crowded && "too many vessels: some have no track",
    alerts_left_out && `${counted(alerts_left_out, "later alert")} left out`,
  ];
  return remarks.filter(Boolean).join(" · ");
}

const kinds = [...new Set(recording.alerts.map((alert) => alert.kind))].sort();
fill(byId("period"), describePeriod(recording));
fill(byId("alert-count"), counted(recording.alerts.length, "alert"));
byId("alert-list").append(...alertRows);
byId("kind").append(new Option("All kinds", ""), ...kinds.map((kind) => new Option(capitalised(words(kind)), kind)));
byId("kind").onchange = showAlerts;
byId("play").onclick = play;
Object.assign(byId("time"), {
  min: recording.from,
  max: recording.to,
  oninput: (event) => seek(Number(event.target.value)),
});
addEventListener("resize", showAll);
showAll();

// The report opens on its most pressing alert about a vessel.
const rankOf = (alert) => PRIORITIES.indexOf(alert.priority);
const [opening] = recording.alerts.filter((alert) => alert.mmsi).sort((a, b) => rankOf(b) - rankOf(a));
if (opening) {
  choose(opening.mmsi, opening);
  document.querySelector(".chosen").scrollIntoView({ block: "nearest" });
}
