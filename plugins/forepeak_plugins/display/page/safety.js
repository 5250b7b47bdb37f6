// The safety level, and how bad an accident would be.

import { byId, element, fill, pairs } from "./radar/dom.js";
import { capitalised, percent } from "./radar/format.js";

const LEVELS = [1, 2, 3, 4, 5];
const TONES = { 3: "caution", 4: "warning", 5: "alarm" };
const OUTCOMES = ["Breakdown", "Damage only", "Injury", "1 or 2 lives lost", "3 or more lost"];
const FIRST_SERIOUS = OUTCOMES.indexOf("Injury");

export const toneOf = (risk) => TONES[risk.level] ?? "calm";

function outcomeRow(share, index) {
  const bar = Object.assign(element("progress"), { value: share });
  return element("div.outcome", element("span", OUTCOMES[index]), bar, element("span", percent(share)));
}

/** The figures never appear without the analyser's note on what they mean. */
export function severity(heading, { severity: shares, serious_range, note }) {
  const serious = shares?.slice(FIRST_SERIOUS).reduce((sum, share) => sum + share, 0);
  const range = serious_range ? ` (${serious_range.map(percent).join(" to ")})` : "";
  return [
    element("h2", heading),
    shares && [element("div.outcomes", shares.map(outcomeRow)), pairs([["Injury or worse", percent(serious) + range]])],
    note && element("p.note", note),
  ];
}

export function showSafety({ risk }) {
  const step = (level) => element(level <= risk.level ? "i.lit" : "i");
  const reason = (text) => element("li", capitalised(text));
  fill(
    byId("safety"),
    element(
      "section",
      element("h2", "Safety level"),
      risk
        ? element(
            `div.level.${toneOf(risk)}`,
            element("b", risk.level, element("small", "of 5")),
            element("strong", capitalised(risk.label)),
            element("div.steps", LEVELS.map(step)),
          )
        : element("p.note", "Not assessed"),
      risk?.reasons.length > 0 && element("ul.reasons", risk.reasons.map(reason)),
    ),
    risk && element("section", severity("If there were an accident", risk)),
  );
}
