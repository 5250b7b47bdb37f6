"""The model in use beside its baselines and its own parts, as tables and plots."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from forepeak_export.anomaly import baselines, scoring
from forepeak_export.anomaly.network import Cell, Weights, initial_weights
from forepeak_export.anomaly.samples import Samples
from forepeak_export.anomaly.scoring import Answers, Detection, false_per_100h, recall, threshold_for_recall
from forepeak_export.anomaly.training import FRESH_RATE, fitted
from forepeak_export.anomaly.voyages import Array
from forepeak_export.plots import GREY, plot
from forepeak_plugins.anomaly.features import HORIZONS_S, KINDS
from forepeak_plugins.anomaly.network import Calibration

IN_USE = "model in use"
_RIVALS: dict[str, Cell] = {"GRU, brief": "gru", "plain RNN, brief": "rnn", "no recurrence, brief": "none"}
_RECALLS = (0.7, 0.8, 0.9)


class Comparison:
    """`runs` and `detections` hold, for each method, its result on each recording."""

    def __init__(self, recordings: dict[str, Samples], weights: Weights, calibration: Calibration) -> None:
        self._recordings, self._calibration = recordings, calibration
        self.runs: dict[str, list[Array]] = {}
        self.detections: dict[str, list[Detection]] = {}
        self._answers = self._add_network(IN_USE, weights, lambda samples: samples)
        self._add_network(f"{IN_USE}, no lanes", weights, baselines.without_lanes)
        self.runs["lanes, no network"] = [baselines.lane_runs(samples) for samples in recordings.values()]
        rules = [
            [Detection(samples, baselines.rule_score(samples, balance)) for samples in recordings.values()]
            for balance in baselines.RULE_BALANCES
        ]
        self.detections["threshold rule"] = min(rules, key=lambda rule: _rate_at_recall(rule, _RECALLS[-1]))

    def add_rivals(self, training: Samples, updates: int, say: Callable[[str], None]) -> None:
        """The three networks differ only in their cell, and get the same training."""
        for name, cell in _RIVALS.items():
            say(f"Training: {name}")
            weights = fitted(initial_weights(0, cell), training, updates, FRESH_RATE, lambda _: None)
            self._add_network(name, weights, lambda samples: samples)
        say("Training: SVM")
        svm = baselines.Svm(training)
        self.detections["SVM"] = [Detection(samples, svm.score(samples)) for samples in self._recordings.values()]

    def tables(self, threshold: float) -> dict[str, pd.DataFrame]:
        names, minutes = list(self._recordings), [f"{after_s // 60} min" for after_s in HORIZONS_S]
        held = [
            (scoring.radii_needed(samples, answers) <= self._calibration.radius_factors).mean(axis=0)
            for samples, answers in zip(self._recordings.values(), self._answers, strict=True)
        ]
        in_use = dict(zip(names, ([found] for found in self.detections[IN_USE]), strict=True))
        alerts = {
            name: {
                "vessel-hours": round(sum(detection.hours for detection in found)),
                "manoeuvres": sum(len(detection.peaks) for detection in found),
                "false per 100 h": false_per_100h(found, threshold),
                "recall": recall(found, threshold),
                **{kind: recall(found, threshold, kind) for kind in KINDS},
            }
            for name, found in (in_use | {"all": self.detections[IN_USE]}).items()
        }
        return {
            "Error of the model in use as a share of dead reckoning's": pd.DataFrame(
                self._error_ratios(IN_USE), names, minutes
            ),
            "Share of outcomes inside the radius": pd.DataFrame(held, names, minutes),
            f"Error at {minutes[-1]} as a share of dead reckoning's": pd.DataFrame(
                [self._error_ratios(method)[:, -1] for method in self.runs], list(self.runs), names
            ),
            "Alerts of the model in use at its threshold": pd.DataFrame.from_dict(alerts, orient="index"),
            "False alerts per 100 vessel-hours, with thresholds set by hindsight": pd.DataFrame(
                [[_rate_at_recall(found, wanted) for wanted in _RECALLS] for found in self.detections.values()],
                list(self.detections),
                [f"recall {wanted}" for wanted in _RECALLS],
            ),
        }

    def draw(self, folder: Path) -> None:
        colours = {method: f"C{number}" for number, method in enumerate(self.detections)}
        styles = {method: {"color": colours.get(method, GREY), "label": method} for method in self.runs | colours}
        styles["SVM"] = {"color": "black", "label": "SVM"}
        with plot(folder / "anomaly-detection.png", inches=(7.5, 4.8)) as (axes,):
            recalls = np.linspace(0.5, 0.95, 19)
            for method, found in self.detections.items():
                axes.plot([_rate_at_recall(found, wanted) for wanted in recalls], recalls, **styles[method])
            axes.set(title="Synthetic manoeuvres caught within 4 minutes", ylabel="recall")
            axes.set(xlabel="alerts on untouched tracks, per 100 vessel-hours", xscale="symlog")
            axes.xaxis.set_major_formatter("{x:g}")
            axes.legend()
        count = len(self._recordings)
        with plot(folder / "anomaly-prediction.png", -(-count // 3), min(count, 3)) as panels:
            for method in self.runs:
                for axes, ratios in zip(panels, self._error_ratios(method), strict=False):
                    axes.plot(np.divide(HORIZONS_S, 60), ratios, marker="o", **styles[method])
            for axes, name in zip(panels, self._recordings, strict=False):
                axes.axhline(1, color=GREY, linestyle=":", label="dead reckoning")
                axes.set(title=name, xlabel="minutes ahead", ylabel="error over dead reckoning's", ylim=(0, None))
            for axes in panels[count:]:
                axes.remove()
            panels[0].legend()

    def _add_network(self, method: str, weights: Weights, shown: Callable[[Samples], Samples]) -> list[Answers]:
        recordings = self._recordings.values()
        answers = [scoring.answers_of(weights, shown(samples)) for samples in recordings]
        self.runs[method] = [found.runs for found in answers]
        self.detections[method] = [Detection(s, found.score) for s, found in zip(recordings, answers, strict=True)]
        return answers

    def _error_ratios(self, method: str) -> Array:
        pairs = zip(self._recordings.values(), self.runs[method], strict=True)
        return np.array([scoring.misses_m(s, runs).mean(0) / scoring.misses_m(s, 0.0).mean(0) for s, runs in pairs])


def _rate_at_recall(detections: list[Detection], wanted: float) -> float:
    return false_per_100h(detections, threshold_for_recall(detections, wanted))
