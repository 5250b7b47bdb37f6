"""Some rows of a table, read a column at a time."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from numpy.typing import NDArray

from forepeak.api.errors import InputError
from forepeak.tables.header import plain_name
from forepeak.tables.numbers import UNKNOWN, decimal_marks, parse_number
from forepeak.tables.times import DayOrMonthError, read_time

if TYPE_CHECKING:
    from forepeak.tables.table import Table

Value = TypeVar("Value")
Floats = NDArray[np.float64]

_ISO_TIMES = re.compile(r"(?:\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d(?:\.\d+)?Z?)?\n)*+", re.ASCII)
_SAMPLE_ROWS = 200


class Chunk:
    """A column that the table lacks reads as empty cells. A bad cell raises InputError, unless the table is lenient."""

    def __init__(self, table: Table, columns: Sequence[Sequence[str]], lines: Sequence[int]) -> None:
        self._table = table
        self.columns = columns
        """Every column of the file, as it was written."""
        self.lines = lines
        """Each row's line number."""
        self.faults: dict[int, tuple[str, str]] = {}
        """In a lenient table, the column and the problem of each row that was refused so far."""

    def __len__(self) -> int:
        return len(self.lines)

    def rows(self, *added: Iterable[object]) -> Iterable[tuple[object, ...]]:
        """The rows as they came, with further columns added, ready for `csv_writer`."""
        return zip(*(map(str.strip, column) for column in self.columns), *added, strict=True)

    def texts(self, name: str) -> list[str]:
        return list(map(str.strip, self.cells(name)))

    def numbers(self, name: str, low: float = -math.inf, high: float = math.inf) -> Floats:
        """NaN stands for an empty cell, "n/a" and the like."""
        if name not in self._table.places:
            return np.full(len(self), np.nan)
        values = self._plain_numbers(self.cells(name))
        if values is None:
            mark = self._decimal_mark()
            values = np.array(self.converted(name, lambda cell: parse_number(cell, mark)), dtype=np.float64)
        self.refuse(values < low, name, f"is below {low:g}")
        self.refuse(values > high, name, f"is above {high:g}")
        return values

    def times(self, name: str) -> Floats:
        """Seconds since 1970. An empty cell is a bad one."""
        text = "\n".join(self.cells(name)) + "\n"
        if _ISO_TIMES.fullmatch(text) and text.count("\n") == len(self):
            with suppress(ValueError):
                return np.array(text.replace("Z", "").splitlines(), dtype="datetime64[us]").astype(np.int64) / 1e6
        day_first = self._table.date_order(name, self)
        return np.array(self.converted(name, lambda cell: read_time(cell, day_first)), dtype=np.float64)

    def choices(self, name: str, meanings: Mapping[str, Value]) -> list[Value | None]:
        """What each cell means, whatever its case and spacing. None stands for unknown."""
        by_plain_name = {plain_name(word): meaning for word, meaning in meanings.items()}

        def meaning(cell: str) -> Value | None:
            if plain_name(cell) not in by_plain_name and cell.lower() not in UNKNOWN:
                raise ValueError(f"is not one of: {', '.join(meanings)}")
            return by_plain_name.get(plain_name(cell))

        return self.converted(name, meaning)

    def converted(self, name: str, convert: Callable[[str], Value]) -> list[Value | None]:
        """Converts each distinct cell once. A ValueError's words follow the value, as in "is not a colour"."""
        cells = self.cells(name)
        values: dict[str, Value | None] = dict.fromkeys(cells)
        problems = {}
        for cell in values:
            try:
                values[cell] = convert(cell.strip())
            except ValueError as error:
                if not self._table.lenient or isinstance(error, DayOrMonthError):
                    raise self.error(cells.index(cell), name, str(error)) from error
                problems[cell] = str(error)
        if problems:
            self.faults = {row: (name, problems[c]) for row, c in enumerate(cells) if c in problems} | self.faults
        return list(map(values.__getitem__, cells))

    def refuse(self, wrong: NDArray[np.bool_], name: str, problem: str) -> None:
        """Treat the marked cells of a column as bad."""
        for row in wrong.nonzero()[0].tolist():
            if not self._table.lenient:
                raise self.error(row, name, problem)
            self.faults.setdefault(row, (name, problem))

    def error(self, row: int, name: str, problem: str) -> InputError:
        """An error that names the file, the line, the column and the value."""
        table = self._table
        title = table.header[table.places[name]] if name in table.places else name
        value = self.cells(name)[row].strip()[:60]
        return InputError(f"{table.path}, line {self.lines[row]}, column {title!r}: {value!r} {problem}")

    def cells(self, name: str) -> Sequence[str]:
        """A column as it was written."""
        place = self._table.places.get(name)
        return [""] * len(self) if place is None else self.columns[place]

    def _plain_numbers(self, cells: Sequence[str]) -> Floats | None:
        """The quick way, where `float` gives what `parse_number` would."""
        text = "".join(cells)
        if "_" in text or ("." in text and self._decimal_mark() != "."):
            return None
        if "," in text and self._decimal_mark() == ",":
            cells = [cell.replace(",", ".") for cell in cells]
        with suppress(ValueError):
            values = np.array(cells if all(cells) else [cell or "nan" for cell in cells], dtype=np.float64)
            return None if np.isinf(values).any() else values
        return None

    def _decimal_mark(self) -> str | None:
        """Settled once for the table, by the first numbers that leave no doubt, or else by commas between columns."""
        table, marks = self._table, set[str]()
        if table.decimal_mark is None:
            for rows in (_SAMPLE_ROWS, len(self)):
                marks = marks or decimal_marks(cell for name in table.places for cell in self.cells(name)[:rows])
            if len(marks) == 1:
                table.decimal_mark = marks.pop()
            elif table.separator == "," and not marks:
                table.decimal_mark = "."
        return table.decimal_mark
