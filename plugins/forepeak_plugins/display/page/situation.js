// The collision profile and the traffic forecast.

import { drawChart } from "./radar/chart.js";
import { byId, element, fill, pairs, reading } from "./radar/dom.js";
import { capitalised, clockTime, duration, isoTime, roughly, whole, words } from "./radar/format.js";

const DAY_S = 86400;

export function showProfile({ profile }) {
  byId("profile").hidden = !profile;
  if (!profile) return;
  const choice = `${capitalised(words(profile.name))}, ${profile.automatic ? "automatic" : "set by hand"}`;
  fill(
    byId("profile"),
    element("h2", "Collision limits"),
    element(
      "div.readings",
      reading("CPA", String(profile.cpa_nm), "NM"),
      reading("TCPA", String(profile.tcpa_min), "min"),
    ),
    element("p.note", [choice, profile.reason].filter(Boolean).join(": ")),
  );
}

function forecastSection([name, { step_s, start, so_far, last_count, forecast, low, high, note }]) {
  const moment = (iso) => (step_s < DAY_S ? clockTime(iso).slice(0, 5) : iso.slice(5, 10));
  const expected = `${whole(forecast[0])} (${whole(low[0])} to ${whole(high[0])})`;
  const end = isoTime(Date.parse(start) / 1000 + step_s);
  return element(
    "section",
    element("h2", `Traffic · ${words(name)}`),
    pairs([
      so_far && [`Vessels since ${moment(start)}`, whole(so_far.seen)],
      so_far?.gt > 0 && [
        so_far.without_gt ? `Tonnage of ${so_far.seen - so_far.without_gt} of them` : "Their tonnage",
        `about ${roughly(so_far.gt)} GT`,
      ],
      forecast.length > 0 && [`Forecast by ${moment(end)}`, expected],
      last_count != null && [`In the ${duration(step_s)} before`, whole(last_count)],
    ]),
    forecast.length > 1 && element("canvas.chart"),
    note && element("p.note", capitalised(note)),
  );
}

export function showForecast({ flow }) {
  const series = Object.entries(flow ?? {});
  fill(byId("forecast"), series.map(forecastSection));
  series.forEach(([, { start, step_s, forecast, low, high }], row) => {
    const canvas = byId("forecast").children[row].querySelector("canvas");
    if (!canvas) return;
    const times = forecast.map((_, step) => Date.parse(start) / 1000 + step * step_s);
    drawChart(canvas, {
      from: times[0],
      to: times.at(-1),
      lines: [{ points: times.map((time, step) => [time, forecast[step]]), colour: "predicted" }],
      band: times.map((time, step) => [time, low[step], high[step]]),
    });
  });
}
