"""A series of hourly or daily counts, and the `time,count` table that holds one."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from forepeak import InputError, Table

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

HOUR_S, DAY_S = 3600, 86_400
STEPS_S = {"hour": HOUR_S, "day": DAY_S}
STEP_WORDS = {HOUR_S: "hour", DAY_S: "day"}
MAX_STEPS = 2_000_000
MAX_COUNT = 1e12
_SLACK_S = {HOUR_S: 60, DAY_S: HOUR_S}  # A local day is 23 or 25 hours long when the clocks change.
_ALIASES = {"time": ("date", "datetime", "timestamp", "day"), "count": ("counts", "vessels", "ships")}


class Counts(NamedTuple):
    start_utc: float
    step_s: int
    values: Floats
    """One for each step, with NaN for unknown."""

    @property
    def season(self) -> int:
        """The steps in which traffic repeats itself, a day of hours or a week of days. Forecasts reach so far."""
        return 24 if self.step_s == HOUR_S else 7

    def times(self) -> Floats:
        return self.start_utc + self.step_s * np.arange(len(self.values), dtype=np.float64)

    def extended(self, steps: int) -> "Counts":
        return self._replace(values=np.concatenate([self.values, np.full(steps, np.nan)]))

    def steps_before(self, utc: float) -> int:
        return int(np.searchsorted(self.times(), utc))


def read_counts(path: Path | str) -> Counts:
    """Rows may come in any order. A missing row or an empty count is unknown."""
    with Table(path, ["time", "count"], aliases=_ALIASES) as table:
        parts = []
        for chunk in table:
            parts.append((chunk.times("time"), chunk.numbers("count", 0, MAX_COUNT), np.array(chunk.lines)))
            if chunk.lines[-1] > 2 * MAX_STEPS:
                raise InputError(f"{path} has more than {MAX_STEPS:,} rows")
    if not parts:
        raise InputError(f"{path} has a header but no rows")
    times, values, lines = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(times, kind="stable")
    times, values, lines = times[order], values[order], lines[order]
    step_s = _step_s(path, times, lines)
    steps = np.rint((times - times[0]) / step_s).astype(np.intp)
    if steps[-1] >= MAX_STEPS:
        raise InputError(f"{path}: lines {lines[0]} and {lines[-1]} are over {MAX_STEPS:,} {STEP_WORDS[step_s]}s apart")
    series = np.full(steps[-1] + 1, np.nan)
    series[steps] = values
    return Counts(float(times[-1] - steps[-1] * step_s), step_s, series)


def _step_s(path: Path | str, times: Floats, lines: Indices) -> int:
    gaps_s = np.diff(times)
    if not len(gaps_s):
        return HOUR_S if times[0] % DAY_S else DAY_S
    usual_s = np.quantile(gaps_s[gaps_s > 0], 0.25, method="lower") if gaps_s.any() else 0
    step_s = DAY_S if usual_s > DAY_S / 2 else HOUR_S
    steps = np.rint(gaps_s / step_s)
    odd = (steps == 0) | (np.abs(gaps_s - steps * step_s) > _SLACK_S[step_s])
    if not odd.any() and steps.min() == 1:
        return step_s
    at = odd.argmax()
    problem = f"are {gaps_s[at] / HOUR_S:.3g} hours apart" if gaps_s[at] else "have the same time"
    raise InputError(f"{path}: lines {lines[at]} and {lines[at + 1]} {problem}. Give one count for each hour or day.")
