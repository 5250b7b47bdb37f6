// Names beside the targets, for as many as fit without covering one another or a symbol.

import { miles } from "./format.js";
import { RADIAN } from "./geo.js";
import { colours, font } from "./palette.js";
import { write } from "./pen.js";
import { blipColour, isMoving } from "./symbols.js";

const MOST_LABELS = 30;
const LINE_PX = 14;

const box = ([x, y], half) => ({ left: x - half, right: x + half, top: y - half, bottom: y + half });
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** The places for a label, starting on the side away from the target's vector. */
function places(plot, { vessel, point: [x, y] }, width, height, gap) {
  const goingRight = isMoving(vessel) && Math.sin(vessel.cog_deg * RADIAN - plot.up) > 0;
  const lefts = goingRight ? [x - gap - width, x + gap] : [x + gap, x - gap - width];
  const beside = [y - height / 2, y - height - gap / 2, y + gap / 2].flatMap((top) => lefts.map((left) => [left, top]));
  return [...beside, [x - width / 2, y + gap], [x - width / 2, y - gap - height]]
    .map(([left, top]) => ({ left, top, right: left + width, bottom: top + height }))
    .filter(({ left, right, top, bottom }) => [left, right].every((x) => plot.shows([x, top]) && plot.shows([x, bottom])));
}

/** The blips come most important first. */
export function drawLabels(plot, blips, names) {
  const symbols = blips.map((blip) => box(blip.point, 6));
  const taken = [box(plot.origin, 12), ...blips.filter((blip) => blip.alert || blip.selected).map((blip) => box(blip.point, 16))];
  for (const blip of blips.slice(0, MOST_LABELS)) {
    const { vessel, alert, cpa, selected } = blip;
    const prominent = alert || selected;
    if (!prominent && !(names && vessel.particulars.name)) continue;
    const lines = [vessel.label];
    if (prominent && cpa?.tcpa_min > 0 && (selected || alert.kind === "collision")) {
      lines.push(`${miles(cpa.cpa_nm)} NM · ${Math.round(cpa.tcpa_min)} min`);
    }
    const style = { size: prominent ? 12 : 11, weight: prominent ? 700 : 400, align: "left", halo: true };
    plot.pen.font = font(style.size, style.weight);
    const width = Math.max(...lines.map((line) => plot.pen.measureText(line).width));
    const free = places(plot, blip, width, lines.length * LINE_PX, selected ? 27 : prominent ? 22 : 12).filter(
      (place) => !taken.some((other) => overlap(place, other)),
    );
    const place = free.find((place) => !symbols.some((other) => overlap(place, other))) ?? (prominent && free[0]);
    if (!place) continue;
    taken.push(place);
    lines.forEach((line, row) => {
      const colour = alert && !row ? blipColour(blip) : prominent ? colours.ink : colours.dim;
      write(plot.pen, line, [place.left, place.top + (row + 0.5) * LINE_PX], colour, row ? { ...style, weight: 400 } : style);
    });
  }
}
