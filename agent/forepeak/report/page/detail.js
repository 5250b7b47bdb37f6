// The selected vessel or alert: its readings, its speed and range over time, and the alert's events.

import { drawChart } from "../radar/chart.js";
import { alertText, byId, element, eventHeading, fill, pairs, reading } from "../radar/dom.js";
import {
  capitalised,
  clockTime,
  degrees,
  evidenceRows,
  isoTime,
  miles,
  mmsiText,
  tenths,
  words,
} from "../radar/format.js";
import { LONGEST_RECKONING_S, rangeBearing } from "../radar/geo.js";

const AROUND_ALERT_S = 900;
const RANGE_SAMPLES = 10000;

/** What is charted. It changes only with the selection, so it is worked out once and not for each instant. */
export function study(recording, mmsi, alert) {
  const tracks = recording.tracksOf(mmsi);
  const whole = tracks.length ? { from: tracks[0].from, to: tracks.at(-1).to } : recording;
  const around = alert && tracks.length;
  const from = around ? Math.max(whole.from, alert.from - AROUND_ALERT_S) : whole.from;
  const to = around ? Math.min(whole.to, alert.to + AROUND_ALERT_S) : whole.to;
  const speeds = (ofTracks) =>
    ofTracks
      .flatMap((track) => [...track.fixes.map((fix) => [fix.fix_time, fix.sog_kn]), [track.to, null]])
      .filter(([time]) => time >= from && time <= to);
  const ranges = tracks.flatMap((track) => {
    const known = Math.min(track.to, track.fixes.at(-1).fix_time + LONGEST_RECKONING_S);
    return rangesOf(recording, track, Math.max(from, track.from), Math.min(to, known));
  });
  const closest = ranges.filter(([, range]) => range != null).reduce((a, b) => (a && a[1] <= b[1] ? a : b), null);
  return {
    identity: tracks[0]?.identity,
    alert,
    from,
    to,
    ranges,
    closest,
    ownSpeeds: speeds(recording.ownTracks),
    speeds: speeds(tracks),
  };
}

function rangesOf(recording, track, from, to) {
  const points = [];
  for (let time = from; time <= to; time += Math.ceil((to - from + 1) / RANGE_SAMPLES)) {
    const own = recording.ownTrackAt(time)?.at(time);
    points.push([time, own ? rangeBearing(own, track.at(time)).range_nm : null]);
  }
  return [...points, [to, null]];
}

function showVessel({ identity }, { own, targets }) {
  const vessel = identity ? targets.find((target) => target.mmsi === identity.mmsi) : own;
  const seen = identity && vessel && own ? rangeBearing(own, vessel) : {};
  const about = identity ?? own;
  const { length_m, beam_m } = about?.particulars ?? {};
  const facts = [
    about && about.category !== "unknown" && capitalised(words(about.category)),
    length_m && `${length_m} × ${beam_m ?? "?"} m`,
    about?.mmsi && mmsiText(about.mmsi),
    identity ? !vessel && "not received at this time" : "Select an alert or a target",
  ];
  fill(
    byId("vessel"),
    element(
      "div",
      element("h3", identity?.label ?? (own ? "Own ship" : "No own ship")),
      element("p.note", facts.filter(Boolean).join(" · ")),
    ),
    about &&
      element(
        "div.readings",
        reading("COG", degrees(vessel?.cog_deg)),
        reading("SOG", tenths(vessel?.sog_kn), "kn"),
        identity &&
          own && [reading("Range", miles(seen.range_nm), "NM"), reading("Bearing", degrees(seen.bearing_deg))],
      ),
  );
}

function showChart(id, studied, time, seek, options) {
  const canvas = byId(id);
  const timeAt = drawChart(canvas, { from: studied.from, to: studied.to, cursor: time, ...options });
  canvas.onclick = (event) => seek(timeAt(event.offsetX));
}

export function showDetail(studied, situation, time, seek) {
  const { identity, alert, speeds, ownSpeeds, ranges, closest } = studied;
  showVessel(studied, situation);
  byId("speeds").hidden = !speeds.length && !ownSpeeds.length;
  fill(
    byId("speed-legend"),
    element("h2", "Speed, kn"),
    identity && element("span.key.target", identity.label),
    ownSpeeds.length > 0 && element("span.key.own", "Own ship"),
  );
  const lines = [
    { points: ownSpeeds, colour: "own", dash: [4, 3] },
    { points: speeds, colour: "target" },
  ];
  showChart("speed-chart", studied, time, seek, { lines });
  byId("ranges").hidden = !closest;
  if (closest) {
    const summary = `Closest ${miles(closest[1])} NM at ${clockTime(isoTime(closest[0]))}`;
    fill(byId("range-legend"), element("h2", "Range, NM"), element("span", summary));
    showChart("range-chart", studied, time, seek, { lines: [{ points: ranges, colour: "target" }], least: 0.1 });
  }
  const told = (event) =>
    element(
      `div.event.${event.priority}`,
      eventHeading(event),
      ["raised", "escalated"].includes(event.event) && [
        alertText(event.text),
        pairs(evidenceRows(Object.entries(event.evidence))),
      ],
    );
  fill(byId("story"), alert?.events.map(told));
}
