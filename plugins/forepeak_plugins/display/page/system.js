// Own ship's readings, and the health of the inputs, the plugins and the link to the shore.

import { order } from "./daemon.js";
import { button, byId, element, fill, pairs, reading } from "./radar/dom.js";
import {
  capitalised,
  clockTime,
  counted,
  degrees,
  duration,
  isoTime,
  latitude,
  longitude,
  mmsiText,
  tenths,
  whole,
  words,
} from "./radar/format.js";
import { toneOf } from "./safety.js";

const STALE_FIX_S = 35;

const isSound = (plugin) => ["running", "shadow"].includes(plugin.state);
const verdict = (good, text) =>
  element(good ? "span.verdict" : "span.verdict.notice", element("i", good ? "✓" : "✕"), text);

export function showOwnShip({ own_ship: own, utc, utc_trusted, pace, inputs }) {
  byId("replay").hidden = inputs.length > 0; // The daemon always has an input.
  fill(byId("own-name"), own && (own.particulars.name ?? (own.mmsi ? mmsiText(own.mmsi) : null)));
  fill(
    byId("own-ship"),
    reading("HDG", degrees(own?.heading_deg)),
    reading("COG", degrees(own?.cog_deg)),
    reading("SOG", tenths(own?.sog_kn), "kn"),
    element(
      "div.position",
      own ? [element("p", latitude(own.lat)), element("p", longitude(own.lon))] : verdict(false, "No position"),
    ),
    own?.age_s > STALE_FIX_S && verdict(false, `Fix ${duration(own.age_s)} old`),
  );
  const iso = isoTime(utc);
  const label = ["UTC", utc_trusted ? element("span.date", ` ${iso.slice(0, 10)}`) : " unverified"];
  fill(byId("clock"), reading([label, pace >= 2 && ` · ×${pace}`], clockTime(iso)));
}

/** A link at sea comes and goes, so only what the daemon calls a fault is marked as one. */
function linkInBrief(link) {
  if (!link) return "Not set up";
  if (link.fault) return verdict(false, "Fault");
  if (link.waiting) return `${whole(link.waiting)} waiting`;
  return link.last_contact && !link.error ? verdict(true, "All sent") : "No contact";
}

function linkInFull(link) {
  if (!link) return element("p.note", "Not set up. Nothing leaves the ship.");
  const sentences = link.text.replace(/(\d)T(\d\d:\d\d):\d\dZ/, "$1 $2 UTC").split(/(?<=\.) /);
  return element(
    "ul.reasons",
    sentences.map((sentence) => element("li", capitalised(sentence))),
  );
}

/** The strip along the foot, which is in sight whichever tab is open. */
export function showStatus({ inputs, plugins, link, risk, profile, targets, target_count }, openTab) {
  const item = (label, tab, content) => button(`.${tab}`, [element("span.label", label), content], () => openTab(tab));
  const badInput = inputs.find((input) => input.state !== "ok");
  const failed = plugins.filter((plugin) => !isSound(plugin));
  fill(
    byId("status"),
    risk && item("Safety", "situation", element(`b.${toneOf(risk)}`, `${risk.level} · ${capitalised(risk.label)}`)),
    profile && item("Profile", "situation", capitalised(words(profile.name))),
    targets.length < target_count &&
      item("Targets", "targets", `Nearest ${whole(targets.length)} of ${whole(target_count)}`),
    inputs.length
      ? item("Input", "system", verdict(!badInput, badInput ? capitalised(badInput.state) : "Receiving"))
      : item("Input", "system", "Recording"),
    item(
      "Plugins",
      "system",
      verdict(!failed.length, failed.length ? `${failed.length} failed` : `${plugins.length} running`),
    ),
    item("Shore", "system", linkInBrief(link)),
  );
}

export function showSystem({ inputs, plugins, link, reports, dropped }) {
  const inputRow = ({ port, state, detail, sentences }) => [
    pairs([[port, verdict(state === "ok", state === "ok" ? counted(sentences, "sentence") : capitalised(state))]]),
    detail && state !== "ok" && element("p.note", capitalised(detail)),
  ];
  const pluginRow = (plugin) => [
    pairs([
      [
        plugin.name,
        [
          plugin.runs > 0 && element("small", `${plugin.mean_ms.toFixed(2)} ms`),
          verdict(isSound(plugin), plugin.state),
        ],
      ],
    ]),
    plugin.last_error && element("p.note", plugin.last_error),
  ];
  const drops = Object.entries(dropped).map(([reason, count]) => [`Dropped: ${words(reason)}`, whole(count)]);
  fill(
    byId("system"),
    element(
      "section.bar",
      element("p.note", "For drills. It sounds here and on every output, is labelled as a test, and clears by itself."),
      button("", "Test alarm", () => order("drill")),
    ),
    element(
      "section",
      element("h2", "Inputs"),
      inputs.map(inputRow),
      pairs([["Reports taken in", whole(reports)], ...drops]),
    ),
    element("section", element("h2", "Shore link"), linkInFull(link)),
    element("section", element("h2", "Plugins"), plugins.toSorted((a, b) => isSound(a) - isSound(b)).map(pluginRow)),
    element("p.empty.note", "An aid to the watch, not type-approved equipment. Vessels without AIS are not shown."),
  );
}
