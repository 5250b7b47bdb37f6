"""Tables of decoded positions, read as the reports that they came from."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from forepeak.api.errors import InputError
from forepeak.api.messages import Position
from forepeak.recordings.files import open_file
from forepeak.recordings.sorting import Strings, in_order
from forepeak.recordings.track_layouts import settle_layout, track_table
from forepeak.recordings.track_rows import RowPacker
from forepeak.tables import Table

_SENTENCE = re.compile(rb'[!$][A-Z]{4,6}"?[,;\t]')
_PEEK_BYTES = 1 << 16
_BATCH_ROWS = 4096
_ENOUGH_TO_JUDGE_ROWS = 100_000
_SORTING_SHARE = 0.2


def is_track_table(path: Path) -> bool:
    """True also for a CSV file with the wrong columns and no NMEA, so that its error will name a column."""
    if not path.is_file():  # A look into a pipe would use it up.
        return False
    try:
        with track_table(path):
            return True
    except InputError:
        with open_file(path) as file:
            start = file.read(_PEEK_BYTES)
        return not _SENTENCE.search(start) and (".csv" in path.name.lower() or b"mmsi" in start.lower())


def read_track_table(
    path: Path, dropped: Counter[str], progress: Callable[[int], None]
) -> Iterator[tuple[float, Position]]:
    """UTC seconds and positions, in time order whatever the order of the rows.

    The whole file is read before the first position is known. So that a bar keeps moving, `progress` is told of a fifth
    of the bytes on disk as they are read, and of the rest as their rows are handed on.
    """
    with track_table(path) as table:
        settle_layout(table)
        intake = _Intake(table, dropped, progress)
        handed_on = 0
        for packed in in_order(intake):
            for start in range(0, len(packed), _BATCH_ROWS):
                batch = packed[start : start + _BATCH_ROWS]
                yield from intake.packer.unpack(batch)
                handed_on += len(batch)
                share = _SORTING_SHARE + (1 - _SORTING_SHARE) * handed_on / intake.good_rows
                progress(round(share * table.file.disk_bytes_read))


class _Intake:
    """A table's good rows, packed. It counts the bad ones, and gives up on a table in which they are the most."""

    def __init__(self, table: Table, dropped: Counter[str], progress: Callable[[int], None]) -> None:
        self._table, self._dropped, self._progress = table, dropped, progress
        self.packer = RowPacker(table)
        self.good_rows = self._refused_rows = 0
        self._first_fault: InputError | None = None

    def __iter__(self) -> Iterator[Strings]:
        for chunk in self._table:
            packed = self.packer.pack(chunk)
            self.good_rows += len(packed)
            self._refused_rows += len(chunk.faults)
            self._dropped.update(f"bad {name}" for name, _ in chunk.faults.values())
            if chunk.faults and not self._first_fault:
                self._first_fault = chunk.error(row := min(chunk.faults), *chunk.faults[row])
            self._refuse_if_mostly_bad(_ENOUGH_TO_JUDGE_ROWS)
            self._progress(round(_SORTING_SHARE * self._table.file.disk_bytes_read))
            yield packed
        self._refuse_if_mostly_bad(0)
        if not self.good_rows:
            raise InputError(f"{self._table.path} has a header but no rows")
        if self._table.ragged_lines:
            self._dropped["wrong number of cells"] += self._table.ragged_lines

    def _refuse_if_mostly_bad(self, least_rows: int) -> None:
        table = self._table
        bad = self._refused_rows + table.ragged_lines
        if bad > max(self.good_rows, least_rows):
            ragged = f"{table.path}: rows do not have the header's {len(table.header)} cells"
            cause = ragged if table.ragged_lines > self._refused_rows else self._first_fault
            raise InputError(f"{cause}. Most rows are unusable: {bad:,} of {bad + self.good_rows:,} read.")
