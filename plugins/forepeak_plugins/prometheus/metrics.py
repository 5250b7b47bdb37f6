"""A view in Prometheus's text format."""

from collections import Counter
from collections.abc import Iterable, Iterator

from forepeak import PRIORITIES, View

Sample = tuple[dict[str, str], float]

HELP = {
    "reports_total": "Checked reports since the start.",
    "dropped_total": "Lines and reports that failed a check.",
    "targets": "Stations being tracked.",
    "own_position_known": "Whether own ship has a position.",
    "clock_trusted": "Whether the time of day is trusted.",
    "alerts": "Standing alerts.",
    "alerts_unacknowledged": "Standing alerts that nobody has acknowledged.",
    "alerts_by_kind": "Standing alerts of each kind.",
    "input_up": "Whether good sentences are arriving.",
    "input_sentences_total": "Sentences from each input.",
    "plugin_up": "Whether a plugin is working.",
    "plugin_runs_total": "Calls of each plugin.",
    "plugin_mean_seconds": "A plugin's mean call.",
    "plugin_worst_seconds": "A plugin's longest call.",
}
_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})


def exposition(view: View) -> str:
    lines = []
    for name, samples in _metrics(view):
        lines.append(f"# HELP forepeak_{name} {HELP[name]}")
        lines.append(f"# TYPE forepeak_{name} {'counter' if name.endswith('_total') else 'gauge'}")
        for labels, value in samples:
            pairs = ",".join(f'{label}="{text.translate(_ESCAPES)}"' for label, text in labels.items())
            lines.append(f"forepeak_{name}{{{pairs}}} {float(value)}")
    return "\n".join(lines) + "\n"


def _metrics(view: View) -> Iterator[tuple[str, list[Sample]]]:
    yield "reports_total", [({}, view.reports)]
    yield "dropped_total", [({"reason": reason}, count) for reason, count in view.dropped.items()]
    yield "targets", _counted("station", (target.station for target in view.targets), ("class_a", "class_b"))
    yield "own_position_known", [({}, view.own_ship is not None)]
    yield "clock_trusted", [({}, view.utc_trusted)]
    yield "alerts", _counted("priority", (alert.priority for alert in view.alerts), PRIORITIES)
    unacknowledged = (alert.priority for alert in view.alerts if not alert.acknowledged)
    yield "alerts_unacknowledged", _counted("priority", unacknowledged, PRIORITIES)
    yield "alerts_by_kind", _counted("kind", (alert.finding.kind for alert in view.alerts))
    yield "input_up", [({"port": port.port}, port.state == "ok") for port in view.inputs]
    yield "input_sentences_total", [({"port": port.port}, port.sentences) for port in view.inputs]
    plugins = [({"plugin": plugin.name}, plugin) for plugin in view.plugins]
    yield "plugin_up", [(labels, plugin.state in ("running", "shadow")) for labels, plugin in plugins]
    yield "plugin_runs_total", [(labels, plugin.runs) for labels, plugin in plugins]
    yield "plugin_mean_seconds", [(labels, plugin.mean_ms / 1000) for labels, plugin in plugins]
    yield "plugin_worst_seconds", [(labels, plugin.worst_ms / 1000) for labels, plugin in plugins]


def _counted(label: str, values: Iterable[str], even_if_none: Iterable[str] = ()) -> list[Sample]:
    """A rule such as `> 0` works best on a series that is always there."""
    counts = dict.fromkeys(even_if_none, 0) | Counter(values)
    return [({label: value}, count) for value, count in counts.items()]
