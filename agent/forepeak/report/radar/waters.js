// What lies under the traffic: learned lanes, zones, the anchor circle and whole tracks.

import { NM_M, RADIAN } from "./geo.js";
import { colours } from "./palette.js";
import { circle, corners, paint, placed, polyline, stroke, write } from "./pen.js";

const CHEVRON = corners("-1,-0.6 0,0.6 1,-0.6");

export function drawLanes(plot, lanes) {
  for (const lane of lanes) {
    const point = plot.point(lane.lat, lane.lon);
    if (!plot.shows(point)) continue;
    const chevron = polyline(placed(CHEVRON, point, lane.course_deg * RADIAN - plot.up, 4));
    stroke(plot.pen, chevron, colours.lane, { width: 1.5, alpha: 0.25 + 0.5 * lane.weight });
  }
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
