// The safety level, the collision profile and the traffic forecast.

import { drawChart } from "./radar/chart.js";
import { byId, element, fill, pairs, reading } from "./radar/dom.js";
import { capitalised, clockTime, duration, whole, words } from "./radar/format.js";

const LEVELS = [1, 2, 3, 4, 5];
export const LEVEL_TONES = { 3: "caution", 4: "warning", 5: "alarm" };

export function showSafety({ risk }) {
  const step = (level) => element(level <= risk.level ? "i.lit" : "i");
  const chance = (share, index) => element("div", element("span.label", index + 1), `${Math.round(100 * share)}%`);
  fill(
    byId("safety"),
    element("h2", "Safety level"),
    !risk && element("p.note", "Not assessed"),
    risk && [
      element(
        `div.level.${LEVEL_TONES[risk.level] ?? "calm"}`,
        element("b", risk.level, element("small", "of 5")),
        element("strong", capitalised(risk.label)),
        element("div.steps", LEVELS.map(step)),
      ),
      element(
        "ul.reasons",
        risk.reasons.map((reason) => element("li", capitalised(reason))),
      ),
      risk.severity && element("h2.severity", "Accident severity, 5 worst"),
      risk.severity && element("div.chances", risk.severity.map(chance)),
      risk.note && element("p.note", risk.note),
    ],
  );
}

export function showProfile({ profile }) {
  byId("profile").hidden = !profile;
  if (!profile) return;
  fill(
    byId("profile"),
    element("h2", "Collision limits"),
    element(
      "div.readings",
      reading("CPA", String(profile.cpa_nm), "NM"),
      reading("TCPA", String(profile.tcpa_min), "min"),
    ),
    pairs([["Profile", `${capitalised(words(profile.name))}, ${profile.automatic ? "automatic" : "set by hand"}`]]),
    element("p.note", capitalised(profile.reason ?? "")),
  );
}

export function showForecast({ flow }) {
  const series = Object.entries(flow ?? {});
  const section = ([name, { step_s, start, so_far, last_count, forecast, low, high, note }]) =>
    element(
      "section",
      element("h2", "Traffic forecast"),
      element("p", `${capitalised(words(name))}, vessels in ${duration(step_s)}`),
      pairs([
        last_count != null && ["Last period", whole(last_count)],
        so_far && ["So far in this period", whole(so_far.seen)],
        forecast.length > 0 && [
          `From ${clockTime(start).slice(0, 5)}`,
          `${whole(forecast[0])} (${whole(low[0])} to ${whole(high[0])})`,
        ],
      ]),
      forecast.length > 1 && element("canvas.chart"),
      note && element("p.note", capitalised(note)),
    );
  fill(byId("forecast"), series.map(section));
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
