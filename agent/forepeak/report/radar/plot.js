// Draws one situation, layer by layer.
// A situation is {own, targets, alerts, cpa, lanes, zones, anchor, routes}, of which the last five may be absent.

import { blankContext } from "./dom.js";
import { mmsiText } from "./format.js";
import { closestApproach, hasKnownMotion, projection, RADIAN } from "./geo.js";
import { drawLabels } from "./labels.js";
import { colours } from "./palette.js";
import { drawApproach, drawPrediction, drawTrail } from "./paths.js";
import { apart, circle, paint, plus, towards } from "./pen.js";
import { drawBearingScale, drawRings } from "./scales.js";
import { blipColour, drawEdgePointer, drawOwnShip, drawTarget, facingDeg, isMoving } from "./symbols.js";
import { drawAnchor, drawLanes, drawRoutes, drawZones } from "./waters.js";

const BEARING_SCALE_PX = 36;
// In thick traffic the less important targets sleep, as on a radar: a small symbol, with no vector or trail.
const MOST_AWAKE = 50;
const MOST_PREDICTIONS = 10;
const MOST_APPROACHES = 2;

/** The geometry of one drawing, given the position at the origin and the user's choices. */
export function layOut(canvas, position, own, choices, pan) {
  const centre = [canvas.clientWidth / 2, canvas.clientHeight / 2];
  const radius = Math.max(Math.min(...centre) - BEARING_SCALE_PX, 1);
  const pixelsPerNm = radius / choices.range_nm;
  const up = ((choices.headUp && own && facingDeg(own)) || 0) * RADIAN;
  const [sin, cos] = [Math.sin(up) * pixelsPerNm, Math.cos(up) * pixelsPerNm];
  const pixels = ([east, north]) => [east * cos - north * sin, -east * sin - north * cos];
  const origin = plus(centre, pan, pixelsPerNm);
  const project = projection(position);
  return {
    ...choices,
    canvas,
    centre,
    radius,
    pixelsPerNm,
    up,
    origin,
    pixels,
    relative: choices.relative && hasKnownMotion(own),
    point: (lat, lon) => plus(origin, pixels(project(lat, lon))),
    shows: (point) => apart(point, centre) <= radius,
  };
}

/** A target that has left the picture with an alert standing is shown where it was last heard. */
function lostTargets(worstAlerts, targets) {
  const present = new Set(targets.map((vessel) => vessel.mmsi));
  return [...worstAlerts.values()]
    .filter(({ mmsi, evidence }) => mmsi != null && !present.has(mmsi) && evidence?.lat != null)
    .map(({ mmsi, evidence: { lat, lon, name } }) => ({
      mmsi,
      lat,
      lon,
      label: name ?? mmsiText(mmsi),
      particulars: {},
      lost: true,
    }));
}

/** The targets in sight, most important first. One with an alert is held at the edge if it lies beyond. */
export function findBlips(plot, { own, targets, alerts, cpa }, selectedMmsi) {
  const worstAlerts = new Map(alerts.toReversed().map((alert) => [alert.mmsi, alert]));
  const blips = [];
  for (const vessel of [...targets, ...lostTargets(worstAlerts, targets)]) {
    const [alert, selected] = [worstAlerts.get(vessel.mmsi), vessel.mmsi === selectedMmsi];
    const blip = { vessel, alert, selected, point: plot.point(vessel.lat, vessel.lon) };
    if (alert || selected) blip.cpa = cpa?.[vessel.mmsi] ?? closestApproach(own, vessel);
    if (!plot.shows(blip.point)) {
      if (!alert && !selected) continue;
      blip.beyond = Math.atan2(blip.point[0] - plot.centre[0], plot.centre[1] - blip.point[1]);
      blip.point = plus(plot.centre, towards(blip.beyond), plot.radius - 14);
    }
    const distance = apart(blip.point, plot.origin) * (isMoving(vessel) ? 1 : 2);
    const listed = cpa?.[vessel.mmsi] ? 0.5 : 1;
    blip.order = selected ? -Infinity : alert ? alerts.indexOf(alert) - alerts.length : distance * listed;
    blips.push(blip);
  }
  return blips.sort((a, b) => a.order - b.order);
}

export function drawPlot(plot, situation, blips) {
  const pen = (plot.pen = blankContext(plot.canvas));
  const face = circle(plot.centre, plot.radius);
  paint(pen, face, colours.sea);
  pen.save();
  pen.clip(face);
  drawRings(plot);
  if (plot.lanes && situation.lanes) drawLanes(plot, situation.lanes);
  if (situation.zones) drawZones(plot, situation.zones);
  if (situation.anchor) drawAnchor(plot, situation.anchor);
  if (situation.routes) drawRoutes(plot, situation.routes);
  drawTraffic(plot, situation.own, blips);
  pen.restore();
  drawBearingScale(plot);
}

function drawTraffic(plot, own, blips) {
  const inside = blips.filter((blip) => blip.beyond == null);
  for (const blip of inside.slice(MOST_AWAKE)) blip.sleeping = !blip.alert;
  if (plot.trails) {
    for (const blip of inside.slice(0, MOST_AWAKE)) drawTrail(plot, blip, blipColour(blip));
    if (own) drawTrail(plot, { vessel: own, point: plot.origin }, colours.own);
  }
  if (plot.predictions) {
    const predicted = inside.filter(({ vessel, selected }) => vessel.prediction && (selected || isMoving(vessel)));
    for (const blip of predicted.slice(0, MOST_PREDICTIONS)) drawPrediction(plot, blip);
  }
  if (own && !plot.relative) {
    const closing = inside.filter(
      (blip) => blip.cpa?.tcpa_min > 0 && (blip.selected || blip.alert?.kind === "collision"),
    );
    for (const blip of closing.slice(0, MOST_APPROACHES)) drawApproach(plot, blip, own);
  }
  for (const blip of blips.toReversed()) (blip.beyond == null ? drawTarget : drawEdgePointer)(plot, blip, own);
  if (own) drawOwnShip(plot, own);
  drawLabels(plot, blips, own);
}
