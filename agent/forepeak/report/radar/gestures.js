// Taps, drags, pinches and the wheel on the plot.

import { apart, plus } from "./pen.js";

const DRAG_PX = 8;
const PINCH_STEP = 1.5;
const WHEEL_PAUSE_MS = 150;

/** `tap` gets a point, `drag` the pixels moved since its last call, and `zoom` 1 for a longer range or -1. */
export function followGestures(canvas, { tap, drag, zoom }) {
  const place = (event) => [event.offsetX, event.offsetY];
  const fingers = new Map();
  let [gesture, spread, zoomedAt] = [null, 0, -Infinity];

  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    fingers.set(event.pointerId, place(event));
    gesture = fingers.size === 1 ? "tap" : "pinch";
    if (gesture === "pinch") spread = apart(...fingers.values());
  };
  canvas.onpointermove = (event) => {
    const [from, to] = [fingers.get(event.pointerId), place(event)];
    if (!from || (gesture === "tap" && apart(from, to) <= DRAG_PX)) return;
    fingers.set(event.pointerId, to);
    if (gesture !== "pinch") {
      gesture = "drag";
      drag(plus(to, from, -1));
    } else if (fingers.size > 1) {
      const stretch = apart(...fingers.values()) / spread;
      if (Math.max(stretch, 1 / stretch) < PINCH_STEP) return;
      spread = apart(...fingers.values());
      zoom(stretch > 1 ? -1 : 1);
    }
  };
  canvas.onpointerup = (event) => {
    if (fingers.delete(event.pointerId) && gesture === "tap") tap(place(event));
  };
  canvas.onpointercancel = (event) => fingers.delete(event.pointerId);
  canvas.onwheel = (event) => {
    event.preventDefault();
    if (event.timeStamp - zoomedAt < WHEEL_PAUSE_MS) return;
    zoomedAt = event.timeStamp;
    zoom(Math.sign(event.deltaY));
  };
}
