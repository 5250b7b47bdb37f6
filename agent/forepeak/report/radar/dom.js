// Pages are built from nodes and never from markup, so text from the radio stays text.

import { clockTime, unbroken } from "./format.js";

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** `element("p.note", "text", child)`. Children that are null or false are left out. */
export function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  node.append(...present(children));
  return node;
}

export function button(selector, label, onclick, title) {
  const node = Object.assign(element(`button${selector}`, label), { type: "button", onclick });
  if (title) node.title = node.ariaLabel = title;
  return node;
}

/** Give a node these children, changing only what differs, so that no button is replaced under a finger. */
export function fill(parent, ...children) {
  const wanted = present(children).map((child) => (child instanceof Node ? child : new Text(child)));
  wanted.forEach((fresh, index) => {
    const old = parent.childNodes[index];
    if (!old) parent.append(fresh);
    else if (old.nodeName !== fresh.nodeName || old.dataset?.key !== fresh.dataset?.key) old.replaceWith(fresh);
    else if (old instanceof Element) refresh(old, fresh);
    else if (old.data !== fresh.data) old.data = fresh.data;
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

function refresh(old, fresh) {
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  old.onclick = fresh.onclick;
  fill(old, [...fresh.childNodes]);
}

/** `fill` replaces a node whose key differs, so a press that began on one thing cannot end on another. */
export function keyed(key, node) {
  node.dataset.key = key;
  return node;
}

export const pairs = (rows) =>
  element(
    "dl.pairs",
    rows.filter(Boolean).map(([name, value]) => element("div", element("dt", name), element("dd", value))),
  );

export const reading = (label, value, unit) =>
  element("div.reading", element("span.label", label), element("b", value, unit && element("small", unit)));

/** Each priority has a shape as well as a colour. */
export const priorityMark = (priority, acknowledged) => element(`span.mark.${priority}`, acknowledged ? "✓" : "!");

/** What follows an alert's first semicolon is detail. */
export function alertText(text) {
  const [headline, ...detail] = unbroken(text).split("; ");
  return [element("span.headline", headline), element("span.note", detail.join("; "))];
}

/** The line above an event in the life of an alert. */
export const eventHeading = ({ time, event, priority, reason, alert }) =>
  element("span.label", `${clockTime(time)} · #${alert} ${event} · ${reason ?? priority}`);

/** The canvas's context, cleared and measured in CSS pixels. */
export function blankContext(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d");
  pen.resetTransform();
  pen.clearRect(0, 0, width, height);
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}
