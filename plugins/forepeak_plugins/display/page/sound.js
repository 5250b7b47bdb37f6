// The audible signals. IMO MSC.302(87), 7.3: an alarm never sounds like a warning, and a silence ends after 30 s.

import { PRIORITIES } from "./radar/palette.js";

const SIGNALS = {
  warning: { tones: 2, pitch_hz: 740, every_s: 15 },
  alarm: { tones: 3, pitch_hz: 990, every_s: 7 },
  emergency: { tones: 5, pitch_hz: 1320, every_s: 3 },
};
const TONE_S = 0.18;
const BEAT_S = 0.3;
const SILENCE_MS = 30000;

export class Sounder {
  #audio = new AudioContext();
  #source = null;
  #playing = null;
  #calls = [];
  #silencedUntil = new Map();

  /** Browsers allow sound only once the user has touched the page. */
  constructor(onchange) {
    this.#audio.onstatechange = onchange;
    for (const gesture of ["click", "keydown"]) addEventListener(gesture, () => this.#audio.resume());
  }

  get able() {
    return this.#audio.state === "running";
  }

  get sounding() {
    return this.#playing != null;
  }

  get silencedFor_s() {
    return Math.max(0, ...[...this.#silencedUntil.values()].map((until) => (until - performance.now()) / 1000));
  }

  /** Each call is {key, priority}. A new key sounds at once, even during a silence. */
  sound(calls) {
    const before = new Set(this.#calls.map((call) => call.key));
    this.#calls = calls;
    for (const [key, until] of this.#silencedUntil) {
      if (until <= performance.now() || !calls.some((call) => call.key === key)) this.#silencedUntil.delete(key);
    }
    const audible = calls.filter((call) => !this.#silencedUntil.has(call.key));
    const priority = PRIORITIES.findLast((name) => audible.some((call) => call.priority === name)) ?? null;
    if (priority !== this.#playing || audible.some((call) => !before.has(call.key))) this.#play(priority);
  }

  silence() {
    for (const { key } of this.#calls) this.#silencedUntil.set(key, performance.now() + SILENCE_MS);
    this.#play(null);
  }

  /** A looped buffer keeps sounding in a background tab, where timers are held back. */
  #play(priority) {
    this.#source?.stop();
    [this.#source, this.#playing] = [null, priority];
    if (!priority) return;
    this.#source = new AudioBufferSourceNode(this.#audio, { buffer: signalBuffer(SIGNALS[priority]), loop: true });
    this.#source.connect(this.#audio.destination);
    this.#source.start();
  }
}

function signalBuffer({ tones, pitch_hz, every_s }, sampleRate = 22050) {
  const buffer = new AudioBuffer({ length: every_s * sampleRate, sampleRate });
  const samples = buffer.getChannelData(0);
  for (let index = 0; index < tones * BEAT_S * sampleRate; index++) {
    const time = index / sampleRate;
    const intoBeat = time % BEAT_S;
    const loudness = Math.max(0, Math.min(1, intoBeat / 0.01, (TONE_S - intoBeat) / 0.01)); // Ramps, against clicks.
    samples[index] = 0.8 * loudness * Math.sin(2 * Math.PI * pitch_hz * time);
  }
  return buffer;
}
