// The range rings and the bearing scale.

import { RADIAN } from "./geo.js";
import { colours } from "./palette.js";
import { apart, circle, plus, polyline, stroke, towards, write } from "./pen.js";

export const RANGES_NM = [0.25, 0.5, 0.75, 1.5, 3, 6, 12, 24, 48, 96];

export const ringSpacingNm = (range_nm) => range_nm / (range_nm < 0.75 ? 5 : range_nm === 0.75 ? 3 : 6);

export function drawRings({ pen, origin, centre, radius, pixelsPerNm, range_nm }) {
  const spacing = ringSpacingNm(range_nm) * pixelsPerNm;
  const offCentre = apart(origin, centre);
  const rings = new Path2D();
  const innermost = Math.max(1, Math.floor((offCentre - radius) / spacing));
  for (let ring = innermost; ring * spacing < offCentre + radius - 1; ring++) circle(origin, ring * spacing, rings);
  stroke(pen, rings, colours.ring);
}

/** Where a bearing from the origin meets the edge, as a direction from the centre. */
function edgeDirection({ origin, centre, radius }, angle) {
  const ray = towards(angle);
  const [x, y] = plus(origin, centre, -1).map((pixels) => pixels / radius);
  if (Math.hypot(x, y) > 0.75) return ray; // So far off centre, the marks would crowd into one another.
  const along = x * ray[0] + y * ray[1];
  return plus([x, y], ray, Math.sqrt(along * along + 1 - x * x - y * y) - along);
}

export function drawBearingScale(plot) {
  const { pen, centre, radius } = plot;
  const marks = circle(centre, radius);
  const finest = radius > 300 ? 1 : 5;
  const labelled = radius > 300 ? 10 : 30;
  for (let bearing = 0; bearing < 360; bearing += finest) {
    const out = edgeDirection(plot, bearing * RADIAN - plot.up);
    const length = bearing % 10 === 0 ? 8 : bearing % 5 === 0 ? 5.5 : 2.5;
    polyline([plus(centre, out, radius), plus(centre, out, radius + length)], false, marks);
    if (bearing % labelled) continue;
    const cardinal = "NESW"[bearing / 90];
    const place = plus(centre, out, radius + 17 + 4 * Math.abs(out[0]));
    if (cardinal) write(pen, cardinal, place, colours.ink, { size: 13, weight: 700 });
    else write(pen, String(bearing).padStart(3, "0"), place, colours.dim, { size: 10.5 });
  }
  stroke(pen, marks, colours.dim, { alpha: 0.8 });
}
