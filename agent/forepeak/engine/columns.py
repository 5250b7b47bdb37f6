"""The targets as arrays, written only when an analyser asks, and then only where they changed."""

import numpy as np

from forepeak.api.picture import Columns
from forepeak.api.vessel import Vessel

_WIDTH = len(Columns._fields) - 1


class ColumnStore:
    def __init__(self) -> None:
        self.changed: dict[int, Vessel] = {}
        """Vessels still to be written, by MMSI, or by minus the MMSI for a twin."""
        self._rows: dict[int, int] = {}
        self._keys: list[int] = []
        self._vessels: list[Vessel] = []
        self._table = np.empty((_WIDTH, 64))
        self._columns: Columns | None = None

    def remove(self, key: int) -> None:
        """The last row fills the gap."""
        self.changed.pop(key, None)
        row = self._rows.pop(key, None)
        if row is None:
            return
        last_key, last_vessel = self._keys.pop(), self._vessels.pop()
        if last_key != key:
            self._rows[last_key], self._keys[row], self._vessels[row] = row, last_key, last_vessel
            self._table[:, row] = self._table[:, len(self._keys)]
        self._columns = None

    def columns(self) -> Columns:
        if self.changed:
            self._write()
        if self._columns is None:
            view = self._table[:, : len(self._keys)]
            view.flags.writeable = False
            self._columns = Columns(self._vessels, *view)
        return self._columns

    def _write(self) -> None:
        rows, values = [], []
        for key, vessel in self.changed.items():
            row = self._rows.setdefault(key, len(self._keys))
            if row == len(self._keys):
                self._keys.append(key)
                self._vessels.append(vessel)
                self._columns = None
            self._vessels[row] = vessel
            rows.append(row)
            place = vessel.mmsi, vessel.fix_time, vessel.lat, vessel.lon
            size = vessel.particulars.length_m, vessel.particulars.beam_m
            values.append((*place, vessel.sog_kn, vessel.cog_deg, vessel.heading_deg, *size))
        self.changed.clear()
        if len(self._keys) > self._table.shape[1]:
            self._table = np.hstack([self._table, np.empty((_WIDTH, len(self._keys)))])
        self._table.T[rows] = np.array(values, dtype=float)  # None becomes NaN.
