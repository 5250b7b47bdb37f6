// What the crew can tell the analysers. Each analyser declares its fields, so a plugin's appear here by themselves.

import { order } from "./daemon.js";
import { byId, element } from "./radar/dom.js";
import { capitalised, duration, words } from "./radar/format.js";

let builtFor = null;
let rows = [];

function entryRow({ name, label, choices }) {
  const options = choices.map((choice) => new Option(capitalised(words(choice)), choice));
  const control = choices.length
    ? element("select", new Option("Not set", ""), options)
    : Object.assign(element("input"), { type: "text", placeholder: "Not set", maxLength: 200, enterKeyHint: "send" });
  const [, title, hint] = /^(.+?)(?: \((.{12,})\))?$/.exec(label); // A long remark in brackets goes in small print.
  const expiry = element("small");
  const row = {
    name,
    control,
    expiry,
    node: element("label.entry", element("span", title, hint && element("small", hint), expiry), control),
  };
  control.name = name;
  control.oninput = () => (row.editing = true);
  control.onblur = () => (row.editing = false);
  control.onchange = async () => {
    await order("enter", { name, value: control.value.trim() || null });
    row.editing = false;
  };
  return row;
}

/** A control always returns to what the daemon holds, so a refused entry never looks accepted. */
export function showEntries({ entry_fields, entries, now }) {
  if (builtFor !== JSON.stringify(entry_fields)) {
    builtFor = JSON.stringify(entry_fields);
    rows = entry_fields.map(entryRow);
    byId("entries").replaceChildren(element("h2", "Crew entries"), ...rows.map((row) => row.node));
    byId("entries").hidden = !rows.length;
  }
  for (const { name, node, control, expiry, editing } of rows) {
    const { value = "", expires_at } = entries[name] ?? {};
    if (!editing && control.value !== value) control.value = value;
    node.classList.toggle("set", value !== "");
    expiry.textContent = expires_at == null ? "" : `${duration(expires_at - now)} left`;
  }
}
