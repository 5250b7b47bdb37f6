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
import { LEVEL_TONES } from "./situation.js";

const STALE_FIX_S = 35;

const isSound = (plugin) => ["running", "shadow"].includes(plugin.state);
const verdict = (good, text) =>
  element(good ? "span.verdict" : "span.verdict.notice", element("i", good ? "✓" : "✕"), text);

export function showOwnShip({ own_ship: own, utc, utc_trusted, pace }) {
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
  const label = [utc_trusted ? `UTC ${iso.slice(0, 10)}` : "UTC unverified", pace >= 2 && `×${pace}`];
  fill(byId("clock"), reading(label.filter(Boolean).join(" · "), clockTime(iso)));
}

/** The strip along the foot, which is in sight whichever tab is open. */
export function showStatus({ inputs, plugins, link, risk, profile, targets, target_count }, openTab) {
  const item = (label, tab, content) => button(`.${tab}`, [element("span.label", label), content], () => openTab(tab));
  const badInput = inputs.find((input) => input.state !== "ok");
  const failed = plugins.filter((plugin) => !isSound(plugin));
  const shown = targets.length < target_count ? `nearest ${whole(targets.length)} of ` : "";
  fill(
    byId("status"),
    risk &&
      item(
        "Safety",
        "situation",
        element(`b.${LEVEL_TONES[risk.level] ?? "calm"}`, `${risk.level} · ${capitalised(risk.label)}`),
      ),
    profile && item("Profile", "situation", capitalised(words(profile.name))),
    item("Targets", "targets", shown + whole(target_count)),
    inputs.length > 0 &&
      item("Input", "system", verdict(!badInput, badInput ? capitalised(badInput.state) : "Receiving")),
    item(
      "Plugins",
      "system",
      verdict(!failed.length, failed.length ? `${failed.length} failed` : `${plugins.length} running`),
    ),
    item(
      "Shore",
      "system",
      link?.fault ? verdict(false, "Fault") : element("span.link", capitalised(link?.text ?? "not set up")),
    ),
  );
}

export function showSystem({ inputs, plugins, link, reports, dropped }) {
  const inputRow = ({ port, state, detail, sentences }) => [
    pairs([[port, verdict(state === "ok", state === "ok" ? counted(sentences, "sentence") : capitalised(state))]]),
    detail && element("p.note", detail),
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
    element(
      "section",
      element("h2", "Shore link"),
      element("p", link ? capitalised(link.text) : "Not set up. Nothing leaves the ship."),
    ),
    element("section", element("h2", "Plugins"), plugins.toSorted((a, b) => isSound(a) - isSound(b)).map(pluginRow)),
    element("p.empty.note", "An aid to the watch, not type-approved equipment. Vessels without AIS are not shown."),
  );
}
