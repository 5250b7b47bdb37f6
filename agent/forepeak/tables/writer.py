"""CSV output in which no cell can act as a spreadsheet formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import TextIO

_NUMBER = r"[\d.]+(?:[eE][+-]?\d+)?"
_FORMULA = re.compile(rf"\s*(?:[=@]|[+-](?!{_NUMBER}\Z))|[\t\r]")
# Finds in written rows at least whatever `_defused` would change, so that most batches need no look at each cell.
_SUSPECT = re.compile(rf'[=@+\t\r-](?:(?<=\r)|(?<![^,"\s].)(?:(?<=[=@\t])|(?<=["\s].)|(?!{_NUMBER}[,\n])))')
_BATCH_ROWS = 2000


class SafeWriter:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def writerow(self, row: Sequence[object]) -> None:
        self.writerows([row])

    def writerows(self, rows: Iterable[Sequence[object]]) -> None:
        remaining = iter(rows)
        while batch := list(islice(remaining, _BATCH_ROWS)):
            text = _written(batch)
            if _SUSPECT.search(text):
                text = _written([_defused(cell) if isinstance(cell, str) else cell for cell in row] for row in batch)
            self._stream.write(text)


def csv_writer(stream: TextIO) -> SafeWriter:
    """Like `csv.writer`, but text that starts as a formula does gets a leading apostrophe. None is an empty cell."""
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(encoding="utf-8")  # Whatever the locale, since `Table` reads nothing else.
    return SafeWriter(stream)


def _written(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _defused(cell: str) -> str:
    """The csv module leaves a carriage return unquoted, where it would start a new row."""
    return ("'" + cell if _FORMULA.match(cell) else cell).replace("\r", "\n")
