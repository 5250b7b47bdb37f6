// Strokes and text on a canvas. Points are [x, y] in CSS pixels.

import { colours, font } from "./palette.js";

export const plus = ([x, y], [dx, dy], times = 1) => [x + dx * times, y + dy * times];
export const apart = ([x1, y1], [x2, y2]) => Math.hypot(x2 - x1, y2 - y1);

/** One pixel towards an angle in radians, clockwise from the top of the screen. */
export const towards = (angle) => [Math.sin(angle), -Math.cos(angle)];

export function polyline(points, closed = false, path = new Path2D()) {
  points.forEach((point, index) => (index ? path.lineTo(...point) : path.moveTo(...point)));
  if (closed) path.closePath();
  return path;
}

export function circle([x, y], radius, path = new Path2D()) {
  path.moveTo(x + radius, y);
  path.arc(x, y, radius, 0, 2 * Math.PI);
  return path;
}

/** A shape from the text "starboard,ahead starboard,ahead ...". */
export const corners = (text) => text.split(" ").map((corner) => corner.split(",").map(Number));

/** A shape placed at a point and turned to an angle. */
export function placed(shape, point, angle, scale = 1) {
  const [ahead, starboard] = [towards(angle), towards(angle + Math.PI / 2)];
  return shape.map(([across, along]) => plus(plus(point, starboard, across * scale), ahead, along * scale));
}

export function stroke(pen, path, colour, { width = 1, dash = [], alpha = 1, cap = "butt" } = {}) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width, globalAlpha: alpha, lineJoin: "round", lineCap: cap });
  pen.setLineDash(dash);
  pen.stroke(path);
}

export function paint(pen, path, colour, alpha = 1, rule = "nonzero") {
  Object.assign(pen, { fillStyle: colour, globalAlpha: alpha });
  pen.fill(path, rule);
}

export function write(pen, text, [x, y], colour, { size = 11, weight = 400, align = "center", halo = false } = {}) {
  Object.assign(pen, { font: font(size, weight), textAlign: align, textBaseline: "middle", globalAlpha: 1 });
  if (halo) {
    Object.assign(pen, { strokeStyle: colours.sea, lineWidth: 3.5 });
    pen.setLineDash([]);
    pen.strokeText(text, x, y);
  }
  pen.fillStyle = colour;
  pen.fillText(text, x, y);
}
