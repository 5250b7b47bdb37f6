// The list of the targets that matter most, and the card of the selected one.

import { alertText, button, byId, element, fill, keyed, pairs, priorityMark, reading } from "./radar/dom.js";
import {
  capitalised,
  counted,
  degrees,
  duration,
  evidenceRows,
  miles,
  mmsiText,
  tenths,
  UNKNOWN,
  whole,
  words,
} from "./radar/format.js";
import { closestApproach, rangeBearing } from "./radar/geo.js";

const MOST_LISTED = 40;
const STATIONS = {
  class_a: "Class A",
  class_b: "Class B",
  aid: "Aid to navigation",
  base_station: "Base station",
  aircraft: "Aircraft",
};
// ITU-R M.1371, navigational status.
const STATUSES = {
  0: "Under engine",
  1: "At anchor",
  2: "Not under command",
  3: "Restricted in manoeuvre",
  4: "Constrained by draught",
  5: "Moored",
  6: "Aground",
  7: "Fishing",
  8: "Under sail",
  11: "Towing astern",
  12: "Pushing or towing",
  14: "Beacon active",
};

/** Range and bearing, with the closest approach if that still lies ahead. */
function approach({ own, cpa }, vessel) {
  const known = cpa?.[vessel.mmsi] ?? closestApproach(own, vessel);
  const closing = known?.tcpa_min >= 0;
  const ahead = closing ? { closing } : { cpa_nm: null, tcpa_min: null, opening: known?.tcpa_min < 0 };
  return { ...known, ...(own && rangeBearing(own, vessel)), ...ahead };
}

function targetList(situation, select) {
  const alerts = situation.alerts.map((alert) => alert.mmsi);
  const rows = situation.targets.map((vessel) => {
    const rank = alerts.indexOf(vessel.mmsi);
    return {
      vessel,
      alert: situation.alerts[rank],
      rank: rank < 0 ? alerts.length : rank,
      ...approach(situation, vessel),
    };
  });
  const distance = (row) => row.range_nm ?? -row.vessel.sog_kn;
  rows.sort((a, b) => a.rank - b.rank || (b.urgency ?? 0) - (a.urgency ?? 0) || distance(a) - distance(b));
  const columns = situation.own
    ? {
        BRG: (row) => degrees(row.bearing_deg),
        RNG: (row) => miles(row.range_nm),
        CPA: (row) => miles(row.cpa_nm),
        TCPA: (row) => whole(row.tcpa_min),
      }
    : { COG: (row) => degrees(row.vessel.cog_deg), SOG: (row) => tenths(row.vessel.sog_kn) };
  const line = (row) => {
    const { vessel, alert } = row;
    const name = button(".name", [
      alert && priorityMark(alert.priority, alert.acknowledged),
      element("span", vessel.label),
    ]);
    const cells = Object.values(columns).map((cell) => element("td", cell(row)));
    return keyed(
      vessel.mmsi,
      Object.assign(element("tr", element("td", name), cells), { onclick: () => select(vessel.mmsi) }),
    );
  };
  const units = situation.own ? "Ranges in NM, TCPA in minutes. Threats first, then the nearest." : "Speeds in knots.";
  return element(
    "div",
    element(
      "table.listing",
      element(
        "thead",
        element(
          "tr",
          [counted(situation.target_count, "target"), ...Object.keys(columns)].map((text) => element("th", text)),
        ),
      ),
      element("tbody", rows.slice(0, MOST_LISTED).map(line)),
    ),
    element("p.empty.note", rows.length ? units : "No vessel is being received."),
  );
}

function tonnageRows({ gt, gt_low, gt_high, dwt, tonnage_class, source }) {
  const estimated = source === "estimate";
  const about = (value) => (estimated ? whole(Number(value.toPrecision(2))) : whole(value));
  return [
    gt != null && [
      "Gross tonnage",
      estimated ? `about ${about(gt)} (${about(gt_low)} to ${about(gt_high)})` : `${about(gt)} (register)`,
    ],
    dwt != null && ["Deadweight", `${estimated ? "about " : ""}${about(dwt)} t`],
    tonnage_class != null && ["Tonnage class", tonnage_class.toLocaleString("en-GB")],
  ];
}

function particularRows(vessel) {
  const { callsign, imo, length_m, beam_m, draught_m, destination } = vessel.particulars;
  return [
    STATUSES[vessel.nav_status] && ["Status", STATUSES[vessel.nav_status]],
    length_m && [
      "Size",
      `${whole(length_m)} × ${whole(beam_m)} m${draught_m ? `, draught ${tenths(draught_m)} m` : ""}`,
    ],
    ...(vessel.tonnage ? tonnageRows(vessel.tonnage) : []),
    destination && ["Destination", destination],
    callsign && ["Call sign", callsign],
    imo && ["IMO number", String(imo)],
    ["Last report", `${duration(vessel.age_s)} ago`],
    vessel.motion_derived && ["Course and speed", "worked out from positions"],
    vessel.coarse && ["Position", "long-range report, to 0.1 NM"],
  ];
}

function encounterRows({ closing, geometry, clearance_m, bow_crossing_nm }, risk) {
  return [
    geometry && ["Geometry", capitalised(words(geometry))],
    closing && clearance_m != null && ["Between hulls at CPA", `${whole(Math.max(0, clearance_m))} m`],
    bow_crossing_nm != null && [
      "Crosses",
      `${miles(Math.abs(bow_crossing_nm))} NM ${bow_crossing_nm < 0 ? "astern" : "ahead"}`,
    ],
    risk && ["Encounter risk", `${risk.level} of 5, ${risk.label}`],
  ];
}

function targetCard(situation, vessel, select) {
  const encounter = approach(situation, vessel);
  const kind = [vessel.category !== "unknown" && capitalised(words(vessel.category)), STATIONS[vessel.station]];
  const notOnCard = ([key]) => !(key in encounter || ["name", "age_s"].includes(key));
  const reason = ({ priority, text, evidence }) =>
    element(
      `div.reason.${priority}`,
      alertText(text)[0],
      pairs(evidenceRows(Object.entries(evidence).filter(notOnCard))),
    );
  const reasons = situation.alerts.filter((alert) => alert.mmsi === vessel.mmsi).map(reason);
  const card = element(
    "article.card",
    element(
      "div.bar",
      element(
        "div",
        element("h3", vessel.label),
        element("p.note", [...kind, mmsiText(vessel.mmsi)].filter(Boolean).join(" · ")),
      ),
      button(".step", "×", () => select(null), "Close the card"),
    ),
    element(
      "section.readings",
      reading("CPA", miles(encounter.cpa_nm), encounter.closing && "NM"),
      reading(
        "TCPA",
        encounter.closing ? tenths(encounter.tcpa_min) : encounter.opening ? "past" : UNKNOWN,
        encounter.closing && "min",
      ),
      reading("Range", miles(encounter.range_nm), situation.own && "NM"),
      reading("Bearing", degrees(encounter.bearing_deg)),
      reading("COG", degrees(vessel.cog_deg)),
      reading("SOG", tenths(vessel.sog_kn), "kn"),
      reading("HDG", degrees(vessel.heading_deg)),
      reading("Turn", whole(vessel.turn_deg_min), vessel.turn_deg_min != null && "°/min"),
    ),
    reasons.length > 0 && element("section", element("h2", "Why it is flagged"), reasons),
    element("section", pairs([...encounterRows(encounter, vessel.risk), ...particularRows(vessel)])),
  );
  return keyed(vessel.mmsi, card);
}

export function showTargets(situation, selectedMmsi, select) {
  const vessel = situation.targets.find((target) => target.mmsi === selectedMmsi);
  fill(byId("targets"), vessel ? targetCard(situation, vessel, select) : targetList(situation, select));
}
