// The card of the selected target.

import { alertText, button, element, keyed, pairs, reading } from "./radar/dom.js";
import {
  capitalised,
  degrees,
  duration,
  evidenceRows,
  miles,
  mmsiText,
  roughly,
  tenths,
  UNKNOWN,
  whole,
  words,
} from "./radar/format.js";
import { closestApproach, rangeBearing } from "./radar/geo.js";
import { severity } from "./safety.js";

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
export function approach({ own, cpa }, vessel) {
  const known = cpa?.[vessel.mmsi] ?? closestApproach(own, vessel);
  const now = { ...known, ...(own && rangeBearing(own, vessel)) };
  // The analyser's figures may be some seconds old, and a CPA is never beyond the range.
  return known?.tcpa_min > 0
    ? { ...now, closing: true, cpa_nm: Math.min(known.cpa_nm, now.range_nm ?? Infinity) }
    : { ...now, opening: known?.tcpa_min != null, cpa_nm: null, tcpa_min: null };
}

function tonnageRows({ tonnage, station }) {
  if (!tonnage) return station.startsWith("class_") ? [["Gross tonnage", "no estimate"]] : [];
  const { gt, gt_low, gt_high, dwt, dwt_low, dwt_high, tonnage_class, source } = tonnage;
  const amount = (value, low, high) =>
    source === "estimate"
      ? `about ${roughly(value)} (${roughly(low)} to ${roughly(high)})`
      : `${whole(value)} (register)`;
  return [
    ["Gross tonnage", amount(gt, gt_low, gt_high)],
    dwt != null && ["Deadweight, t", amount(dwt, dwt_low, dwt_high)],
    tonnage_class && ["Tonnage class", tonnage_class],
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
    ...tonnageRows(vessel),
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

export function targetCard(situation, vessel, select) {
  const encounter = approach(situation, vessel);
  const kind = [vessel.category !== "unknown" && capitalised(words(vessel.category)), STATIONS[vessel.station]];
  const notOnCard = ([key]) => !(key in encounter || ["name", "age_s"].includes(key));
  const reason = ({ kind, priority, text, evidence }) => {
    const [headline, detail] = alertText(capitalised(text.replace(`${vessel.label}: `, "")));
    const rows = evidenceRows(Object.entries(evidence).filter(notOnCard));
    return element(`div.reason.${priority}`, headline, kind !== "collision" && detail, pairs(rows));
  };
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
    vessel.risk && element("section", severity("If there were a collision", vessel.risk)),
  );
  return keyed(vessel.mmsi, card);
}
