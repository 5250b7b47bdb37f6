// A chart that needs no tiles: land, tracks, close passes and ships on one canvas.

import { bounds, latitudeAt, loadCoastline, mercator, traceCoastline } from "./coastline.js";

const MOST_PIXELS_PER_DEGREE = 8000;
const FIT_PIXELS_PER_DEGREE = 700;
const MARGIN_PX = 36;
const REACH_PX = 12;
const MOST_LABELS = 80;

const wrapped = (degrees) => degrees - 360 * Math.round(degrees / 360);

export class FleetMap {
  #rings = [];
  #view = { x: 0, y: -20, scale: 1, width: 1, height: 1 };
  #content = { ships: [], passes: [], track: [] };
  #placed = [];
  #moved = false;
  #frame = 0;

  constructor(card) {
    this.card = card;
    this.canvas = card.querySelector("canvas");
    this.context = this.canvas.getContext("2d");
    new ResizeObserver(() => this.#resize()).observe(card);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#redraw());
    this.#listen();
    loadCoastline().then((rings) => {
      this.#rings = rings;
      this.#redraw();
    });
  }

  show({ ships, passes = [], track = [] }) {
    this.#content = { ships, passes, track };
    if (!this.#moved) this.#fit();
    this.#redraw();
  }

  #resize() {
    Object.assign(this.#view, { width: this.card.clientWidth, height: this.card.clientHeight });
    this.canvas.width = this.#view.width * devicePixelRatio;
    this.canvas.height = this.#view.height * devicePixelRatio;
    this.show(this.#content);
  }

  /** The widest stretch of longitude with nothing in it is the one to leave out, which may not be at 180°. */
  #fit() {
    const { ships, track } = this.#content, view = this.#view;
    const places = [...ships.map(({ lat, lon }) => [lat, lon]), ...track.flat()];
    if (!places.length) return Object.assign(view, { x: 0, y: -20, scale: view.width / 360 });
    const lons = places.map(([, lon]) => lon).sort((a, b) => a - b);
    const gaps = lons.map((lon, index) => lon - (index ? lons[index - 1] : lons.at(-1) - 360));
    const west = lons[gaps.indexOf(gaps.reduce((a, b) => Math.max(a, b)))];
    const box = bounds(lons.map((lon) => (lon < west ? lon + 360 : lon)), places.map(([lat]) => mercator(lat)));
    const across = (view.width - 2 * MARGIN_PX) / (box.right - box.left);
    const down = (view.height - 2 * MARGIN_PX) / (box.bottom - box.top);
    view.scale = Math.max(Math.min(across, down, FIT_PIXELS_PER_DEGREE), view.width / 420);
    Object.assign(view, { x: (box.left + box.right) / 2, y: (box.top + box.bottom) / 2 });
  }

  #zoom(factor, x = this.#view.width / 2, y = this.#view.height / 2) {
    const view = this.#view;
    const scale = Math.max(view.width / 420, Math.min(view.scale * factor, MOST_PIXELS_PER_DEGREE));
    const kept = scale / view.scale - 1;
    view.scale = scale;
    this.#pan((view.width / 2 - x) * kept, (view.height / 2 - y) * kept);
  }

  #pan(rightPx, downPx) {
    const view = this.#view;
    view.x -= rightPx / view.scale;
    view.y = Math.max(-170, Math.min(view.y - downPx / view.scale, 170));
    this.#moved = true;
    this.#redraw();
  }

  #listen() {
    const { card, canvas } = this;
    let held = null, draggedPx = 0;
    for (const button of card.querySelectorAll("[data-zoom]")) button.onclick = () => this.#zoom(+button.dataset.zoom);
    card.querySelector("[data-fit]").onclick = () => {
      this.#moved = false;
      this.show(this.#content);
    };
    canvas.onpointerdown = (event) => {
      [held, draggedPx] = [event, 0];
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointerup = canvas.onpointercancel = () => (held = null);
    canvas.onpointerleave = () => this.#point(null);
    canvas.onpointermove = (event) => {
      this.#point(held ? null : this.#markAt(event));
      if (!held) return;
      const right = event.clientX - held.clientX, down = event.clientY - held.clientY;
      [held, draggedPx] = [event, draggedPx + Math.hypot(right, down)];
      this.#pan(right, down);
    };
    canvas.onclick = (event) => {
      const found = draggedPx < 5 ? this.#markAt(event) : null;
      if (found?.mark.link) location.assign(found.mark.link);
      else this.#point(found);
    };
    canvas.ondblclick = (event) => this.#zoom(2, event.offsetX, event.offsetY);
    // Until the map has been handled, the wheel scrolls the page past it.
    canvas.addEventListener("wheel", (event) => {
      if (!this.#moved && !event.ctrlKey) return;
      event.preventDefault();
      this.#zoom(event.deltaY < 0 ? 1.25 : 0.8, event.offsetX, event.offsetY);
    }, { passive: false });
  }

  #markAt({ offsetX, offsetY }) {
    let nearest = null, reach = REACH_PX;
    for (const placed of this.#placed) {
      const distance = Math.hypot(placed.x - offsetX, placed.y - offsetY);
      if (distance <= reach) [nearest, reach] = [placed, distance];
    }
    return nearest;
  }

  #point(placed) {
    const tip = this.card.querySelector(".tip");
    tip.hidden = !placed;
    this.canvas.classList.toggle("pointing", Boolean(placed?.mark.link));
    if (!placed) return;
    tip.querySelector("b").textContent = placed.mark.label;
    tip.querySelector("span").textContent = placed.mark.note;
    tip.style.left = `${Math.max(0, Math.min(placed.x + 12, this.#view.width - tip.offsetWidth))}px`;
    tip.style.top = `${Math.min(placed.y + 12, this.#view.height - tip.offsetHeight)}px`;
  }

  #redraw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#draw());
  }

  #pixel(lat, lon) {
    const { x, y, scale, width, height } = this.#view;
    return { x: wrapped(lon - x) * scale + width / 2, y: (mercator(lat) - y) * scale + height / 2 };
  }

  #colour(name) {
    return getComputedStyle(this.card).getPropertyValue(`--${name}`);
  }

  /** The style sheet knows the colour of each condition. */
  #tone(look) {
    const probe = this.card.querySelector("small");
    probe.className = look;
    return getComputedStyle(probe).getPropertyValue("--tone");
  }

  #draw() {
    const { context } = this, { width, height } = this.#view;
    if (!width) return; // Not laid out, so there is no scale.
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, width, height);
    Object.assign(context, { lineJoin: "round", lineCap: "round", font: "600 11px system-ui, sans-serif" });
    context.beginPath();
    traceCoastline(context, this.#rings, this.#view);
    this.#paint(this.#colour("land"), this.#colour("coast"), 0.8);
    this.#drawTrack();
    const place = (marks) => marks.map((mark) => ({ mark, ...this.#pixel(mark.lat, mark.lon) }))
      .filter(({ x, y }) => x > 0 && x < width && y > 0 && y < height);
    const passes = place(this.#content.passes), ships = place(this.#content.ships);
    this.#drawMarks(passes, 3.5);
    this.#drawMarks(ships, ships.length > 300 ? 3 : 5);
    if (ships.length <= MOST_LABELS) this.#drawLabels(ships, passes);
    this.#drawScale();
    this.#placed = [...passes, ...ships];
    this.canvas.dataset.drawn = this.#rings.length ? "land" : "sea";
  }

  #paint(fill, stroke, lineWidth) {
    Object.assign(this.context, { fillStyle: fill, strokeStyle: stroke, lineWidth });
    if (fill) this.context.fill("evenodd");
    this.context.stroke();
  }

  #drawTrack() {
    const { context } = this;
    context.beginPath();
    for (const leg of this.#content.track) {
      let lastX = Infinity;
      for (const [lat, lon] of leg) {
        const { x, y } = this.#pixel(lat, lon);
        if (Math.abs(x - lastX) > 180 * this.#view.scale) context.moveTo(x, y);
        context.lineTo((lastX = x), y);
      }
    }
    this.#paint(null, this.#colour("accent"), 2);
  }

  #drawMarks(placed, radius) {
    const { context } = this, edge = this.#colour("card"), tones = {};
    for (const { mark: { course = null, look = "warning" }, x, y } of placed) {
      context.save();
      context.translate(x, y);
      context.rotate((course * Math.PI) / 180);
      context.beginPath();
      if (course === null) context.arc(0, 0, radius, 0, 2 * Math.PI);
      else for (const [right, down] of [[0, -2], [1.3, 1.5], [0, 0.7], [-1.3, 1.5], [0, -2]]) context.lineTo(right * radius, down * radius);
      this.#paint((tones[look] ??= this.#tone(look)), edge, 1);
      context.restore();
    }
  }

  /** The ships that matter most come last and get the first choice. A label that fits on neither side is left out. */
  #drawLabels(ships, passes) {
    const { context } = this, taken = [...ships, ...passes].map(({ x, y }) => ({ left: x - 7, right: x + 7, y }));
    Object.assign(context, { fillStyle: this.#colour("text"), strokeStyle: this.#colour("sea"), lineWidth: 3 });
    for (const { mark, x, y } of ships.toReversed()) {
      const { width } = context.measureText(mark.label);
      const isFree = (left) => left > 0 && left + width < this.#view.width
        && !taken.some((box) => Math.abs(box.y - y) < 12 && box.left < left + width && left < box.right);
      const left = [x + 11, x - 11 - width].find(isFree);
      if (left === undefined) continue;
      taken.push({ left, right: left + width, y });
      context.strokeText(mark.label, left, y + 4);
      context.fillText(mark.label, left, y + 4);
    }
  }

  #drawScale() {
    const { context } = this, { y, scale, height } = this.#view;
    const pixelsPerNm = scale / 60 / Math.cos((latitudeAt(y) * Math.PI) / 180);
    const decade = 10 ** Math.floor(Math.log10(110 / pixelsPerNm));
    const miles = [5, 2, 1].map((factor) => factor * decade).find((nm) => nm * pixelsPerNm <= 110);
    context.fillStyle = this.#colour("faint");
    context.fillRect(12, height - 12, miles * pixelsPerNm, 2);
    context.fillText(`${miles.toLocaleString("en")} NM`, 12, height - 17);
  }
}
