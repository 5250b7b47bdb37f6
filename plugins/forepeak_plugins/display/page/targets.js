// The list of the targets that matter most, or the card of the selected one.

import { approach, targetCard } from "./card.js";
import { button, byId, element, fill, keyed, priorityMark } from "./radar/dom.js";
import { counted, degrees, miles, tenths, whole } from "./radar/format.js";

const MOST_LISTED = 40;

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
    if (row.opening) cells.splice(-2, 2, Object.assign(element("td.note", "opening"), { colSpan: 2 }));
    return keyed(
      vessel.mmsi,
      Object.assign(element("tr", element("td", name), cells), { onclick: () => select(vessel.mmsi) }),
    );
  };
  const units = situation.own ? "Ranges in NM, TCPA in minutes. Threats first, then the nearest." : "Speeds in knots.";
  const rest = rows.length > MOST_LISTED ? ` Beyond these ${MOST_LISTED}, tap a target on the plot.` : "";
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
    element("p.empty.note", rows.length ? units + rest : "No vessel is being received."),
  );
}

export function showTargets(situation, selectedMmsi, select) {
  const vessel = situation.targets.find((target) => target.mmsi === selectedMmsi);
  fill(byId("targets"), vessel ? targetCard(situation, vessel, select) : targetList(situation, select));
}
