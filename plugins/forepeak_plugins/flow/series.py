"""One place's counts: the step in progress, the history, and the forecast made from it."""

import math
from typing import Any

import msgspec
import numpy as np

from forepeak import Finding, InputError, iso_time
from forepeak_plugins.flow.counts import STEP_WORDS, Counts, read_counts
from forepeak_plugins.flow.forecaster import Forecaster, lack_of_history
from forepeak_plugins.flow.tally import Tally

KEPT_STEPS = 1500
"""Two months of hours or four years of days, which holds the windows of every feature."""
_LEAST_EXCESS = 5  # Fewer extra vessels are no congestion, however quiet the place.
_CONGESTION_HOLD_S = 3600


class Ledger(msgspec.Struct):
    """What outlives a restart. Steps are numbered from 1970."""

    step: int | None = None
    tally: Tally = msgspec.field(default_factory=Tally)
    history: dict[int, float] = {}
    clock_trusted: bool = False
    """Whether `step` is the true one. If not, its count would bend the daily shape, and stays out of the history."""
    period: Tally = msgspec.field(default_factory=Tally)
    """Since the last summary."""


class Series:
    def __init__(self, name: str, step_s: int, forecaster: Forecaster, history_file: str | None) -> None:
        self.name, self._step_s, self._forecaster = name, step_s, forecaster
        self.ledger = Ledger()
        self.outlook: dict[str, Any] = {}
        """The forecast from the step in progress on."""
        self._given = self._read_history(history_file) if history_file else {}
        self._finished: dict[str, Any] | None = None
        self._congested = math.inf

    def advance(self, utc: float, trusted: bool, covered_s: float) -> bool:
        """Add the coverage that ends at `utc`, and say whether there is a new forecast."""
        ledger, step, into_step_s = self.ledger, int(utc // self._step_s), utc % self._step_s
        ledger.period.covered_s += covered_s
        if step == ledger.step:
            ledger.tally.covered_s += covered_s
        else:
            if ledger.step is not None:
                ledger.tally.covered_s += max(covered_s - into_step_s, 0) if step == ledger.step + 1 else 0
                self._finish(ledger.step)
            ledger.step, ledger.tally = step, Tally(min(covered_s, into_step_s))
            self.outlook = {}
        ledger.clock_trusted = trusted
        if renewed := not self.outlook:
            self._forecast(step)
        return renewed

    def summarise(self, period_s: float) -> dict[str, Any]:
        period, self.ledger.period = self.ledger.period, Tally()
        return period.report(period_s) | self.outlook

    def fact(self) -> dict[str, Any]:
        return self.outlook | {"so_far": self.ledger.tally.report(self._step_s), "finished": self._finished}

    def congestion(self) -> Finding | None:
        """As soon as the step in progress has passed what its whole should bring once in a thousand steps."""
        if (count := len(self.ledger.tally.vessels)) <= self._congested:
            return None
        expected, word = self.outlook["forecast"][0], STEP_WORDS[self._step_s]
        text = f"Unusually heavy traffic, {self.name}: {count} vessels this {word}, about {expected:.0f} expected"
        evidence = {"place": self.name, "count": count, "forecast": expected, "high": self.outlook["high"][0]}
        return Finding("flow.congestion", "caution", text, None, evidence, self.name, hold_s=_CONGESTION_HOLD_S)

    def _finish(self, step: int) -> None:
        tally, history = self.ledger.tally, self.ledger.history
        self._finished = {"time": iso_time(step * self._step_s), **tally.report(self._step_s)}
        if (count := tally.count(self._step_s)) is not None and self.ledger.clock_trusted:
            history[step] = count
        while len(history) > KEPT_STEPS:  # By the order of entry, so that a wrong clock cannot empty it.
            del history[next(iter(history))]

    def _forecast(self, step: int) -> None:
        known = self._given | self.ledger.history
        values = np.array([known.get(earlier, np.nan) for earlier in range(step - KEPT_STEPS, step)])
        counts = Counts((step - KEPT_STEPS) * self._step_s, self._step_s, values)
        note = lack_of_history(counts)
        likely, low, high, congested = np.empty((4, 0)) if note else self._forecaster.ahead(counts)
        self._congested = math.inf if note else max(congested[0], likely[0] + _LEAST_EXCESS)
        self.outlook = {
            "step_s": self._step_s,
            "start": iso_time(step * self._step_s),
            "last_count": known.get(step - 1),
            "forecast": likely.round(1).tolist(),
            "low": low.round(1).tolist(),
            "high": high.round(1).tolist(),
            "note": note or "an estimate, with its 90% range",
        }

    def _read_history(self, path: str) -> dict[int, float]:
        counts = read_counts(path)
        if counts.step_s != self._step_s:
            word = STEP_WORDS[counts.step_s]
            raise InputError(f'{path} counts by the {word}, so it needs flow.step = "{word}"')
        steps = enumerate(counts.values.tolist(), round(counts.start_utc / self._step_s))
        return {step: count for step, count in list(steps)[-KEPT_STEPS:] if not math.isnan(count)}
