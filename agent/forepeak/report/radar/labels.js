// Names beside the targets, for as many as fit without covering one another or a symbol.

import { miles } from "./format.js";
import { RADIAN, run } from "./geo.js";
import { colours, font } from "./palette.js";
import { plus, polyline, stroke, towards, write } from "./pen.js";
import { blipColour, isMoving } from "./symbols.js";

const MOST_LABELS = 24;
const LINE_PX = 14;
const ALONG_PX = [15, 30, 45, 60];

const box = ([x, y], half) => ({ left: x - half, right: x + half, top: y - half, bottom: y + half });
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** The places for a label, starting with those that leave the target's vector and trail clear. */
function places(plot, { vessel, point: [x, y] }, width, height, gap) {
  const course = isMoving(vessel) ? vessel.cog_deg * RADIAN - plot.up : null;
  const [before, after, above, below] = [x - 0.75 * gap - width, x + 0.75 * gap, y - 0.5 * gap - height, y + 0.5 * gap];
  const [middle, level] = [x - width / 2, y - height / 2];
  const corners = [
    [x + gap, level],
    [x - gap - width, level],
    [after, above],
    [before, above],
    [after, below],
    [before, below],
    [middle, y - gap - height],
    [middle, y + gap],
  ];
  const hindrance = (place) => {
    const crosses = (pixels) => overlap(place, box(plus([x, y], towards(course), pixels), 2));
    return course == null
      ? 0
      : 2 * ALONG_PX.filter(crosses).length + ALONG_PX.filter((pixels) => crosses(-pixels)).length;
  };
  return corners
    .map(([left, top]) => ({ left, top, right: left + width, bottom: top + height }))
    .filter(({ left, right, top, bottom }) =>
      [left, right].every((side) => plot.shows([side, top]) && plot.shows([side, bottom])),
    )
    .sort((a, b) => hindrance(a) - hindrance(b));
}

/** In a knot of targets, a line shows whose label it is. */
function drawLeader(plot, blip, { left, right, top, bottom }) {
  const [x, y] = blip.point;
  const corner = [Math.min(Math.max(x, left - 2), right + 2), Math.min(Math.max(y, top), bottom)];
  stroke(plot.pen, polyline([blip.point, corner]), blipColour(blip), { alpha: 0.7 });
}

/** The blips come most important first. */
export function drawLabels(plot, blips, own) {
  const ownVector = plot.pixels(run(own, plot.vector_min));
  const symbols = blips.filter((blip) => !blip.sleeping).map((blip) => box(blip.point, 6));
  const taken = [
    ...[0, 0.25, 0.5, 0.75, 1].map((share) => box(plus(plot.origin, ownVector, share), 9)),
    ...blips.filter((blip) => blip.alert || blip.selected).map((blip) => box(blip.point, blip.selected ? 23 : 16)),
  ];
  for (const blip of blips.slice(0, MOST_LABELS)) {
    const { vessel, alert, cpa, selected } = blip;
    const prominent = alert || selected;
    if (!prominent && !(plot.names && vessel.particulars.name)) continue;
    const lines = [vessel.label];
    if (prominent && cpa?.tcpa_min > 0 && (selected || alert.kind === "collision")) {
      lines.push(`${miles(cpa.cpa_nm)} NM · ${Math.round(cpa.tcpa_min)} min`);
    }
    const style = { size: prominent ? 12 : 11, weight: prominent ? 700 : 400, align: "left", halo: true };
    plot.pen.font = font(style.size, style.weight);
    const width = Math.max(...lines.map((line) => plot.pen.measureText(line).width));
    const all = places(plot, blip, width, lines.length * LINE_PX, selected ? 34 : prominent ? 28 : 12);
    const free = all.filter((place) => !taken.some((other) => overlap(place, other)));
    const place =
      free.find((place) => !symbols.some((other) => overlap(place, other))) ??
      (prominent && (free[0] ?? (blip === blips[0] && all[0])));
    if (!place) continue;
    taken.push(place);
    if (prominent) drawLeader(plot, blip, place);
    lines.forEach((line, row) => {
      const colour = alert && !row ? blipColour(blip) : prominent ? colours.ink : colours.dim;
      write(
        plot.pen,
        line,
        [place.left, place.top + (row + 0.5) * LINE_PX],
        colour,
        row ? { ...style, weight: 400 } : style,
      );
    });
  }
}
