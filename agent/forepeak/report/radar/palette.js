// Day, dusk and night. The colours are in palettes.css, where canvases read them too.

import { button } from "./dom.js";
import { capitalised } from "./format.js";

const PALETTES = ["day", "dusk", "night"];
const COLOUR_NAMES = ["sea", "ring", "ink", "dim", "own", "target", "predicted", "lane", "zone", "accent"];
export const PRIORITIES = ["caution", "warning", "alarm", "emergency"];

export const colours = {};
export const font = (size, weight = 400) => `${weight} ${size}px ${colours.family}`;

/** The buttons that choose a palette. It is remembered, so that a reload at night does not blind the watch. */
export function paletteButtons(onchange) {
  const buttons = PALETTES.map((name) =>
    button("", capitalised(name), () => {
      localStorage.palette = name;
      use(name);
      onchange();
    }),
  );
  function use(name) {
    document.documentElement.dataset.palette = name;
    buttons.forEach((node, index) => (node.ariaPressed = PALETTES[index] === name));
    const style = getComputedStyle(document.body);
    for (const colour of [...COLOUR_NAMES, ...PRIORITIES]) colours[colour] = style.getPropertyValue(`--${colour}`);
    colours.family = style.fontFamily;
  }
  use(localStorage.palette ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dusk" : "day"));
  return buttons;
}
