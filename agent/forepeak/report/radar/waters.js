// What lies under the traffic: learned lanes, zones, the anchor circle and whole tracks.

import { NM_M, RADIAN } from "./geo.js";
import { colours } from "./palette.js";
import { apart, circle, corners, paint, placed, plus, polyline, stroke, towards, write } from "./pen.js";

const CHEVRON = corners("-1,-0.6 0,0.6 1,-0.6");
const CHEVRONS_APART_PX = 42;
const LANE_WIDTH_M = 450;
const BOLDEST_LANE_PX = 32;
// Each weight adds a coat. Below the first, a mark is one vessel's wake, and no lane.
const LANE_WEIGHTS = [0.3, 0.7];

/** Marks run together into a band, deeper where more vessels have passed, with a chevron here and there. */
export function drawLanes(plot, lanes) {
  const width = Math.max((LANE_WIDTH_M / NM_M) * plot.pixelsPerNm, 3);
  const marks = lanes
    .filter((lane) => lane.weight >= LANE_WEIGHTS[0])
    .map(({ lat, lon, course_deg, weight }) => ({
      point: plot.point(lat, lon),
      angle: course_deg * RADIAN - plot.up,
      weight,
    }))
    .filter(({ point }) => apart(point, plot.centre) < plot.radius + 2 * width);
  const alpha = 0.14 * Math.min(1, (BOLDEST_LANE_PX / width) ** 2); // At short range a band would wash over the plot.
  for (const least of LANE_WEIGHTS) {
    const band = new Path2D();
    for (const { point, angle } of marks.filter((mark) => mark.weight >= least)) {
      polyline([plus(point, towards(angle), -width), plus(point, towards(angle), width)], false, band);
    }
    stroke(plot.pen, band, colours.lane, { width, alpha, cap: "round" });
  }
  const [chevrons, drawn] = [new Path2D(), []];
  for (const mark of marks.toSorted((a, b) => b.weight - a.weight)) {
    const repeats = ({ point, angle }) =>
      apart(point, mark.point) < (Math.cos(angle - mark.angle) > 0 ? CHEVRONS_APART_PX : CHEVRONS_APART_PX / 3);
    if (drawn.some(repeats)) continue;
    drawn.push(mark);
    polyline(placed(CHEVRON, mark.point, mark.angle, 3.5), false, chevrons);
  }
  stroke(plot.pen, chevrons, colours.lane, { width: 1.5, alpha: 0.9 });
}

export function drawZones(plot, zones) {
  for (const { geometry, properties } of zones.features) {
    const polygons = { Polygon: [geometry.coordinates], MultiPolygon: geometry.coordinates }[geometry.type] ?? [];
    for (const polygon of polygons) {
      const rings = polygon.map((ring) => ring.map(([lon, lat]) => plot.point(lat, lon)));
      const outline = rings.reduce((path, ring) => polyline(ring, true, path), new Path2D());
      paint(plot.pen, outline, colours.zone, 0.07, "evenodd");
      stroke(plot.pen, outline, colours.zone, { dash: [8, 4], width: 1.25 });
      const vertices = rings[0].slice(1);
      const middle = [0, 1].map((axis) => vertices.reduce((sum, corner) => sum + corner[axis], 0) / vertices.length);
      write(plot.pen, properties?.name ?? "", middle, colours.zone, { halo: true });
    }
  }
}

export function drawAnchor(plot, anchor) {
  const point = plot.point(anchor.lat, anchor.lon);
  const radius = (anchor.radius_m / NM_M) * plot.pixelsPerNm;
  stroke(plot.pen, circle(point, radius, circle(point, 2)), colours.accent, { dash: [6, 4], width: 1.5 });
  write(plot.pen, "ANCHOR", [point[0], point[1] + Math.max(radius, 12) + 10], colours.accent, { halo: true });
}

/** Each route is {points: [[lat, lon], ...], colour, bold}. */
export function drawRoutes(plot, routes) {
  for (const { points, colour, bold } of routes) {
    const path = polyline(points.map(([lat, lon]) => plot.point(lat, lon)));
    stroke(plot.pen, path, colours[colour], bold ? { width: 1.5, alpha: 0.6 } : { alpha: 0.3 });
  }
}
