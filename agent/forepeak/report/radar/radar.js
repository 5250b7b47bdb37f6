// The radar plot with its controls. The bridge display and the incident report both show it.

import { button, element, fill } from "./dom.js";
import { capitalised } from "./format.js";
import { hasKnownMotion, rangeBearing, trafficCentre } from "./geo.js";
import { followGestures } from "./gestures.js";
import { apart, plus } from "./pen.js";
import { drawPlot, findBlips, layOut } from "./plot.js";
import { RANGES_NM, ringSpacingNm } from "./scales.js";
import { facingDeg } from "./symbols.js";

const VECTORS_MIN = [3, 6, 12, 20];
const DEFAULT_CHOICES = {
  range_nm: 6,
  headUp: false,
  relative: false,
  vector_min: 6,
  names: true,
  trails: true,
  predictions: true,
  lanes: true,
  tracks: false,
};
const SHORTEST_FRAMED_NM = 0.75;
const FINGER_PX = 26;
const CROWDING_OWN_SHIP_PX = 40;

export class Radar {
  selectedMmsi = null;
  flash = true;
  #situation = { own: null, targets: [], alerts: [] };
  #position = null;
  #pan = [0, 0];
  #blips = [];
  #layersOpen = false;
  #plot;

  /** `layers` names the choices that get a button. `onselect` is given an MMSI or null. */
  constructor(root, { layers, onselect, onchoice }) {
    Object.assign(this, { layers, onchoice });
    this.choices = { ...DEFAULT_CHOICES, ...JSON.parse(localStorage.radar ?? "{}") };
    this.canvas = Object.assign(element("canvas"), { role: "img", ariaLabel: "Plot of the traffic" });
    this.controls = element("div.controls");
    root.append(this.canvas, this.controls);
    followGestures(this.canvas, {
      tap: (point) => onselect(this.#nearest(point)),
      drag: (pixels) => this.#panTo(plus(this.#pan, pixels, 1 / this.#plot.pixelsPerNm)),
      zoom: (steps) => this.#zoom(steps),
    });
    new ResizeObserver(() => this.draw()).observe(root);
  }

  show(situation) {
    this.#situation = situation;
    this.#position = situation.own ?? this.#watchedWaters();
    this.draw();
  }

  /** Without own ship the plot stays put, unless the bulk of the traffic has left it. */
  #watchedWaters() {
    const centre = trafficCentre(this.#situation.targets);
    if (!centre || !this.#position) return centre ?? this.#position;
    const left = rangeBearing(this.#position, centre).range_nm > Math.max(this.choices.range_nm, 6);
    return left && !this.#offCentre && this.selectedMmsi == null ? centre : this.#position;
  }

  get #offCentre() {
    return this.#pan.some(Boolean);
  }

  draw() {
    const situation = this.#situation;
    const position = this.#position ?? { lat: 0, lon: 0 };
    this.#plot = layOut(this.canvas, position, situation.own, { ...this.choices, flash: this.flash }, this.#pan);
    this.#blips = findBlips(this.#plot, situation, this.selectedMmsi);
    drawPlot(this.#plot, situation, this.#blips);
    fill(this.controls, this.#corners());
  }

  /** Change the range only for a vessel that is beyond it, or too near own ship to be told apart. */
  reveal(vessel) {
    const point = this.#plot.point(vessel.lat, vessel.lon);
    const crowding = this.#situation.own && apart(point, this.#plot.origin) < CROWDING_OWN_SHIP_PX;
    if (!this.#plot.shows(point) || (crowding && this.choices.range_nm > SHORTEST_FRAMED_NM)) this.frame(vessel);
  }

  /** Choose the range that suits a vessel and own ship. Without own ship, centre on the vessel. */
  frame(vessel) {
    const { own } = this.#situation;
    [this.#pan, this.#position] = [[0, 0], own ?? vessel];
    const wanted_nm = own
      ? Math.max(1.15 * rangeBearing(own, vessel).range_nm, SHORTEST_FRAMED_NM)
      : this.choices.range_nm;
    this.choose({ range_nm: RANGES_NM.find((range) => range >= wanted_nm) ?? RANGES_NM.at(-1) });
  }

  choose(changes) {
    localStorage.radar = JSON.stringify(Object.assign(this.choices, changes));
    this.onchoice?.();
    this.draw();
  }

  #panTo(pan) {
    this.#pan = pan;
    this.draw();
  }

  #zoom(steps) {
    this.choose({ range_nm: RANGES_NM[RANGES_NM.indexOf(this.choices.range_nm) + steps] ?? this.choices.range_nm });
  }

  #corners() {
    const { range_nm, headUp, relative, vector_min } = this.choices;
    const { own, targets } = this.#situation;
    const toggle = (label, pressed, changes) =>
      Object.assign(
        button("", label, () => this.choose(changes)),
        { ariaPressed: pressed },
      );
    const nextVector = VECTORS_MIN[(VECTORS_MIN.indexOf(vector_min) + 1) % VECTORS_MIN.length];
    const openLayers = () => {
      this.#layersOpen = !this.#layersOpen;
      this.draw();
    };
    const layer = (name) => toggle(capitalised(name), this.choices[name], { [name]: !this.choices[name] });
    const turned = headUp && own && facingDeg(own) != null;
    return [
      element(
        "div.corner.top.left",
        element(
          "div.group",
          button(".step", "−", () => this.#zoom(-1), "Shorter range"),
          element("output.range", range_nm, element("small", "NM")),
          button(".step", "+", () => this.#zoom(1), "Longer range"),
        ),
        element("span.label", `Rings ${ringSpacingNm(range_nm)} NM`),
        this.#offCentre && button("", "Centre", () => this.#panTo([0, 0])),
      ),
      element(
        "div.corner.top.right",
        element(
          "div.group",
          toggle("North up", !headUp, { headUp: false }),
          toggle("Head up", headUp, { headUp: true }),
        ),
        headUp && !turned && element("span.label.notice", "No heading: north up"),
        turned && own.heading_deg == null && element("span.label.notice", "No heading: COG up"),
      ),
      element(
        "div.corner.bottom.left",
        relative && !hasKnownMotion(own)
          ? element("span.label.notice", "Vectors are true")
          : element("span.label", "Vectors"),
        button("", `${vector_min} min`, () => this.choose({ vector_min: nextVector })),
        element(
          "div.group",
          toggle("True", !relative, { relative: false }),
          toggle("Relative", relative, { relative: true }),
        ),
      ),
      element(
        "div.corner.bottom.right",
        Object.assign(element("div.layers", this.layers.map(layer)), { hidden: !this.#layersOpen }),
        Object.assign(button("", "Layers", openLayers), { ariaExpanded: this.#layersOpen }),
      ),
      !own &&
        element(
          "p.remark",
          targets.length ? "No own position: centred on the traffic" : "No own position and no targets",
        ),
    ];
  }

  #nearest(point) {
    const near = this.#blips.filter((blip) => apart(blip.point, point) < FINGER_PX);
    return near.sort((a, b) => apart(a.point, point) - apart(b.point, point))[0]?.vessel.mmsi ?? null;
  }
}
