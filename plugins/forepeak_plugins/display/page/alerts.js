// The standing alerts, and the log of what lately became of them.

import { order } from "./daemon.js";
import { alertText, button, byId, element, eventHeading, fill, keyed, priorityMark } from "./radar/dom.js";
import { capitalised, clockTime, words } from "./radar/format.js";

const MOST_LISTED = 100;

export const callsForAnswer = (alert) => !alert.acknowledged && alert.priority !== "caution";

/** The second half of a double tap would land on whichever alert has moved up. */
function acknowledge(event, alerts) {
  if (event.detail < 2) order("acknowledge", { alerts: alerts.map((alert) => alert.number) });
}

function alertRow(alert, selectedMmsi, select) {
  const heading = element(
    "span.label",
    element("b", alert.priority),
    ` · ${alert.kind === "test" ? "drill" : words(alert.kind.split(".")[0].replace("agent", "system"))}`,
    ` · ${clockTime(alert.since).slice(0, 5)}`,
    alert.acknowledged && " · acknowledged",
  );
  const doubt = alert.unconfirmed && element("span.doubt", "Unconfirmed: this cannot be checked at present");
  const row = element(
    `li.alert.${alert.priority}`,
    priorityMark(alert.priority, alert.acknowledged),
    button(".what", [heading, alertText(alert.text), doubt], () => select(alert)),
    !alert.acknowledged && button(".acknowledge", "ACK", (event) => acknowledge(event, [alert]), "Acknowledge"),
  );
  row.classList.toggle("calling", callsForAnswer(alert));
  row.classList.toggle("brief", alert.kind === "collision" && !callsForAnswer(alert));
  row.classList.toggle("chosen", alert.mmsi != null && alert.mmsi === selectedMmsi);
  return keyed(alert.number, row);
}

/** An alert that is sounding comes first, so that it is never out of sight below those already answered. */
export function showAlerts({ alerts }, selectedMmsi, select) {
  const listed = alerts.toSorted((a, b) => callsForAnswer(b) - callsForAnswer(a)).slice(0, MOST_LISTED);
  const waiting = listed.filter((alert) => !alert.acknowledged);
  fill(byId("alert-count"), alerts.length ? `Alerts · ${alerts.length}` : "Alerts");
  Object.assign(byId("acknowledge-all"), {
    disabled: !waiting.length,
    onclick: (event) => acknowledge(event, waiting),
  });
  fill(
    byId("alert-list"),
    listed.map((alert) => alertRow(alert, selectedMmsi, select)),
    !alerts.length && element("li.empty", "No alerts"),
    alerts.length > listed.length && element("li.empty", `and ${alerts.length - listed.length} less pressing`),
  );
  document.title = waiting.length ? `(${waiting.length}) ${capitalised(waiting[0].priority)} · Forepeak` : "Forepeak";
}

export function showLog({ events }) {
  const row = (event) => element("li", eventHeading(event), alertText(event.text));
  fill(
    byId("log"),
    element("ol", events.map(row), !events.length && element("li.empty", "Nothing since Forepeak started")),
  );
}
