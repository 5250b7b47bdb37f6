// Vessels and their motion, in the symbols that radars and chart displays use for AIS.
// A blip is a vessel on the plot: {vessel, point, alert, cpa, selected, sleeping}.

import { hasKnownMotion, MOVING_KN, NM_M, RADIAN, run } from "./geo.js";
import { colours } from "./palette.js";
import { apart, circle, corners, paint, placed, plus, polyline, stroke } from "./pen.js";

const SILENT_S = 200;
const SHORTEST_HULL_PX = 26;
const TRIANGLE = corners("0,1.15 0.6,-0.75 -0.6,-0.75");
const CROSS = corners("-0.7,-0.7 0.7,0.7 0,0 -0.7,0.7 0.7,-0.7 0,0");
const OVER_GROUND_ARROWS = ["-4.5,-6 0,0 4.5,-6", "-4.5,-11 0,-5 4.5,-11"].map(corners);
const SHAPES = {
  aid: corners("0,0.9 0.9,0 0,-0.9 -0.9,0"),
  base_station: corners("-0.6,0.6 0.6,0.6 0.6,-0.6 -0.6,-0.6"),
  aircraft: corners("0,1.2 0.2,0.3 1.1,-0.3 0.2,-0.2 0,-1 -0.2,-0.2 -1.1,-0.3 -0.2,0.3"),
};

export const isMoving = (vessel) => vessel.sog_kn >= MOVING_KN && vessel.cog_deg != null;
export const facingDeg = (vessel) => vessel.heading_deg ?? (isMoving(vessel) ? vessel.cog_deg : null);
export const blipColour = ({ alert }) => colours[alert?.priority ?? "target"];

function drawHull(plot, vessel, point, colour) {
  const { length_m, beam_m, to_bow_m, to_starboard_m } = vessel.particulars;
  const scale = plot.pixelsPerNm / NM_M;
  if (vessel.heading_deg == null || !beam_m || !(length_m * scale > SHORTEST_HULL_PX)) return;
  const [bow, side] = [to_bow_m ?? length_m / 2, to_starboard_m ?? beam_m / 2];
  const [stern, port, shoulder] = [bow - length_m, side - beam_m, bow - Math.min(beam_m, length_m / 4)];
  const shape = [
    [side - beam_m / 2, bow],
    [side, shoulder],
    [side, stern],
    [port, stern],
    [port, shoulder],
  ];
  const hull = polyline(placed(shape, point, vessel.heading_deg * RADIAN - plot.up, scale), true);
  paint(plot.pen, hull, colour, 0.15);
  stroke(plot.pen, hull, colour, { alpha: 0.7 });
}

function outline(plot, { vessel, point, alert }, size) {
  if (alert?.kind === "distress") return circle(point, size, polyline(placed(CROSS, point, 0, size)));
  if (vessel.lost) return polyline(placed(CROSS, point, 0, 1.4 * size));
  const facing = facingDeg(vessel);
  const shape = SHAPES[vessel.station] ?? (facing == null ? null : TRIANGLE);
  if (!shape) return circle(point, size * 0.5);
  return polyline(placed(shape, point, facing == null ? 0 : facing * RADIAN - plot.up, size), true);
}

export function drawTarget(plot, blip, own) {
  const { pen } = plot;
  const { vessel, point, alert, selected, sleeping } = blip;
  const colour = blipColour(blip);
  const prominent = alert || selected;
  const moving = isMoving(vessel);
  const size = prominent ? 10 : sleeping ? 4.5 : moving ? 8 : 6;
  const alpha = prominent ? 1 : sleeping ? 0.55 : 0.9;
  drawHull(plot, vessel, point, colour);
  if (!sleeping && (plot.relative ? hasKnownMotion(vessel) : moving)) {
    const motion = plus(run(vessel, plot.vector_min), run(own, plot.vector_min), plot.relative ? -1 : 0);
    const vector = polyline([point, plus(point, plot.pixels(motion))]);
    stroke(pen, vector, colour, { width: prominent ? 2 : 1, dash: [6, 3], alpha });
  }
  const symbol = outline(plot, blip, size);
  paint(pen, symbol, alert && alert.kind !== "distress" ? colour : colours.sea);
  const dash = vessel.particulars.virtual ? [2, 2] : [];
  stroke(pen, symbol, colour, { width: prominent ? 2 : sleeping ? 1 : 1.3, alpha, dash });
  if (moving && vessel.age_s > SILENT_S) {
    stroke(pen, polyline(placed(corners("-1.2,-1.2 1.2,1.2"), point, 0, size)), colour, { width: 1.5 });
  }
  if (alert && alert.priority !== "caution") {
    stroke(pen, circle(point, 17), colour, { width: plot.flash && !alert.acknowledged ? 3.5 : 1.25 });
  }
  if (!selected) return;
  for (let corner = 0; corner < 4; corner++) {
    const bracket = placed(corners("13,22 22,22 22,13"), point, (corner * Math.PI) / 2);
    stroke(pen, polyline(bracket), colours.ink, { width: 1.5 });
  }
}

/** A target with an alert stays in sight when it is beyond the range: an arrow at the edge points to it. */
export function drawEdgePointer(plot, blip) {
  const arrow = placed(corners("0,12 9,-4 0,1 -9,-4"), blip.point, blip.beyond);
  paint(plot.pen, polyline(arrow, true), blipColour(blip));
}

export function drawOwnShip(plot, own) {
  const { pen, origin } = plot;
  drawHull(plot, own, origin, colours.own);
  if (own.heading_deg != null) {
    const lines = [[0, apart(origin, plot.centre) + plot.radius], ...corners("0,0 -13,0 13,0")];
    stroke(pen, polyline(placed(lines, origin, own.heading_deg * RADIAN - plot.up)), colours.own, { alpha: 0.55 });
  }
  if (isMoving(own) && !plot.relative) {
    const tip = plus(origin, plot.pixels(run(own, plot.vector_min)));
    stroke(pen, polyline([origin, tip]), colours.own, { width: 2, dash: [6, 3] });
    for (const arrow of OVER_GROUND_ARROWS) {
      const head = placed(arrow, tip, own.cog_deg * RADIAN - plot.up);
      stroke(pen, polyline(head), colours.own, { width: 1.75 });
    }
  }
  stroke(pen, circle(origin, 8, circle(origin, 3.5)), colours.own, { width: 1.75 });
}
