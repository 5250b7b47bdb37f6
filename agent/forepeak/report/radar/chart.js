// A small chart of values over time.

import { blankContext } from "./dom.js";
import { clockTime, isoTime } from "./format.js";
import { colours } from "./palette.js";
import { circle, paint, polyline, stroke, write } from "./pen.js";

const MARGIN = { left: 34, right: 16, top: 8, bottom: 18 };
const TIME_STEPS_S = [60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400];
const DAY_S = 86400;

/** A round step, of which three reach the value. */
function roundStep(highest) {
  const decade = 10 ** Math.floor(Math.log10(highest / 3));
  return decade * [1, 2, 5, 10].find((factor) => 3 * factor * decade >= highest);
}

/**
 * Times are UTC seconds. A line is {points: [[time, value], ...], colour, dash}, broken where a value is null.
 * A band is [[time, low, high], ...]. Returns the function from a pixel to its time.
 */
export function drawChart(canvas, { from, to, lines, band, cursor, least = 1 }) {
  const pen = blankContext(canvas);
  const [right, bottom] = [canvas.clientWidth - MARGIN.right, canvas.clientHeight - MARGIN.bottom];
  const rows = [...lines.flatMap((line) => line.points), ...(band ?? [])];
  const highest = rows.reduce((most, row) => Math.max(most, row.at(-1)), least);
  const step = roundStep(highest);
  const steps = Math.ceil(highest / step);
  const x = (time) => MARGIN.left + ((time - from) / (to - from || 1)) * (right - MARGIN.left);
  const y = (value) => bottom - (value / (steps * step)) * (bottom - MARGIN.top);

  for (let row = 0; row <= steps; row++) {
    const level = Math.round(y(row * step)) + 0.5;
    stroke(
      pen,
      polyline([
        [MARGIN.left, level],
        [right, level],
      ]),
      colours.ring,
    );
    write(pen, String(Number((row * step).toPrecision(3))), [MARGIN.left - 6, level], colours.dim, { align: "right" });
  }
  const shortest_s = (to - from) / Math.max(2, (right - MARGIN.left) / 55);
  const tick_s = TIME_STEPS_S.find((seconds) => seconds >= shortest_s) ?? Math.ceil(shortest_s / DAY_S) * DAY_S;
  for (let time = Math.ceil(from / tick_s) * tick_s; time <= to; time += tick_s) {
    const text = tick_s < DAY_S ? clockTime(isoTime(time)).slice(0, 5) : isoTime(time).slice(5, 10);
    write(pen, text, [x(time), bottom + 11], colours.dim);
  }
  if (band) {
    const edges = [
      ...band.map(([time, low]) => [x(time), y(low)]),
      ...band.map(([time, , high]) => [x(time), y(high)]).reverse(),
    ];
    paint(pen, polyline(edges, true), colours.predicted, 0.18);
  }
  for (const { points, colour, dash } of lines) {
    const path = new Path2D();
    points.forEach(([time, value], index) => {
      if (value == null) return;
      if (points[index - 1]?.[1] == null) path.moveTo(x(time) - 2, y(value)); // So that a lone point shows.
      path.lineTo(x(time), y(value));
    });
    stroke(pen, path, colours[colour], { width: 1.75, dash });
  }
  if (cursor >= from && cursor <= to) {
    stroke(
      pen,
      circle(
        [x(cursor), MARGIN.top - 3],
        2,
        polyline([
          [x(cursor), MARGIN.top],
          [x(cursor), bottom],
        ]),
      ),
      colours.accent,
    );
  }
  return (pixel) => from + ((pixel - MARGIN.left) / (right - MARGIN.left)) * (to - from);
}
