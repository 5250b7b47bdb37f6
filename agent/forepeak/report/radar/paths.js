// Where vessels have been and will be: trails, predicted paths and closest approaches.

import { NM_M, run } from "./geo.js";
import { colours } from "./palette.js";
import { apart, circle, paint, plus, polyline, stroke, towards, write } from "./pen.js";
import { blipColour } from "./symbols.js";

// Wider bands would wash over the plot, so only the selected target shows them.
const WIDEST_BAND = 0.1;

export function drawTrail(plot, { vessel, point }, colour) {
  if (!vessel.trail?.length) return;
  const points = [...vessel.trail.map(([lat, lon]) => plot.point(lat, lon)), point];
  if (apart(points[0], point) > 6)
    stroke(plot.pen, polyline(points), colour, { width: 1.5, dash: [1.5, 3.5], alpha: 0.5 });
}

/** The predicted path, in a band as wide as the circles that should hold the vessel nine times in ten. */
export function drawPrediction(plot, { vessel, point, alert, selected }) {
  const steps = vessel.prediction
    .filter((step) => step.after_s > vessel.age_s)
    .map((step) => ({ at: plot.point(step.lat, step.lon), radius: (step.radius_m / NM_M) * plot.pixelsPerNm, step }))
    .filter(({ radius }) => selected || radius < WIDEST_BAND * plot.radius);
  if (!steps.length) return;
  const band = new Path2D();
  let last = { at: point, radius: 0 };
  for (const next of steps) {
    const angle = Math.atan2(next.at[0] - last.at[0], last.at[1] - next.at[1]);
    const side = towards(angle + Math.PI / 2);
    const shape = [
      [last, -1],
      [next, -1],
      [next, 1],
      [last, 1],
    ].map(([end, sign]) => plus(end.at, side, sign * end.radius));
    circle(next.at, next.radius, polyline(shape, true, band));
    last = next;
  }
  const bold = alert || selected;
  paint(plot.pen, band, colours.predicted, bold ? 0.16 : 0.07);
  stroke(plot.pen, polyline([point, ...steps.map(({ at }) => at)]), colours.predicted, { alpha: bold ? 0.9 : 0.4 });
  for (const { at, radius, step } of selected ? steps : steps.slice(-1)) {
    stroke(plot.pen, circle(at, radius), colours.predicted, { alpha: bold ? 0.6 : 0.3 });
    if (selected && radius > 12) write(plot.pen, `${step.after_s / 60}′`, at, colours.predicted, { halo: true });
  }
}

/** Both ships' places at the closest approach, joined by the distance that will be left. */
export function drawApproach(plot, blip, own) {
  const minutes = blip.cpa.tcpa_min;
  const theirs = plus(blip.point, plot.pixels(run(blip.vessel, minutes)));
  const ours = plus(plot.origin, plot.pixels(run(own, minutes)));
  const colour = blipColour(blip);
  stroke(plot.pen, polyline([blip.point, theirs], false, polyline([plot.origin, ours])), colour, { alpha: 0.45 });
  const gap = circle(ours, 2.5, circle(theirs, 2.5, polyline([ours, theirs])));
  stroke(plot.pen, gap, colour, { width: 2 });
}
