"""The one reader of users' CSV files."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Self

from forepeak.api.errors import InputError
from forepeak.recordings.files import open_file
from forepeak.tables.chunk import Chunk
from forepeak.tables.header import Wanted
from forepeak.tables.times import has_day_and_month, shows_day_first

if TYPE_CHECKING:
    from _csv import Reader

MAX_LINE_CHARS = 1 << 16
_BLOCK_CHARS = MAX_LINE_CHARS  # So that only the line which ends a block can be too long.
_BLOCKS_PER_CHUNK = 4


class Table:
    """Streams a table, plain or packed, as chunks of some thousand rows.

        with Table(path, ["length"], optional=["name"], aliases={"length": ["loa"]}, units={"length": "m"}) as table:
            for chunk in table:
                lengths_m, names = chunk.numbers("length", low=0), chunk.texts("name")

    Column names match whatever their case and spacing. `units` are "m", "t", "kn", "deg" or "utc"; a header that gives
    another is refused. A lenient table notes bad rows in `Chunk.faults` and `ragged_lines` instead of raising.
    """

    def __init__(
        self,
        path: Path | str,
        required: Sequence[str],
        optional: Sequence[str] = (),
        *,
        aliases: Mapping[str, Sequence[str]] | None = None,
        units: Mapping[str, str] | None = None,
        lenient: bool = False,
    ) -> None:
        self.path = Path(path)
        self.lenient = lenient
        self.day_first: bool | None = None
        """How to read 01/02/2024. Unless it is set, the table's other dates must show it."""
        self.decimal_mark: str | None = None
        self.ragged_lines = 0
        """How many lines a lenient table has skipped for having too many or too few cells."""
        self._wanted = Wanted(required, optional, aliases or {}, units or {})
        self._line = 0
        self._dates_searched = False

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self.file = stack.enter_context(open_file(self.path))
            self._text = io.TextIOWrapper(self.file, "utf-8-sig", "replace" if self.lenient else "strict")
            self._header = self._wanted.find_header(self.path, iter(self._read_line, ""))
            self._close = stack.pop_all().close
        self.header, self.places = self._header.names, self._header.places
        self.separator = self._header.separator
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def __contains__(self, name: str) -> bool:
        return name in self.places

    def __iter__(self) -> Iterator[Chunk]:
        first = self._line + 1
        block = self._read_line()
        if block and self._wanted.is_units_row(self.path, self._header, block.split(self.separator)):
            block, first = "", first + 1
        while block := block + "".join(self._read_block() for _ in range(_BLOCKS_PER_CHUNK)):
            is_blank = not block.strip(f" \n{self.separator}")
            if not is_blank and (chunk := self._split_plain(block, first) or self._split_any(block, first)):
                yield chunk
            block, first = "", self._line + 1

    def whole(self) -> Chunk:
        """All the rows as one chunk, for a table that must fit in memory anyway."""
        columns: list[list[str]] = [[] for _ in self.header]
        lines: list[int] = []
        for chunk in self:
            lines += chunk.lines
            for column, cells in zip(columns, chunk.columns, strict=True):
                column += cells
        if not lines:
            raise InputError(f"{self.path} has a header but no rows")
        return Chunk(self, columns, lines)

    def date_order(self, name: str, chunk: Chunk) -> bool | None:
        """Whether the day comes first. Where this chunk leaves doubt, the rest of the file is searched once."""
        if self.day_first is None and not self._dates_searched and has_day_and_month(chunk.cells(name)):
            self.day_first = shows_day_first(chunk.cells(name))
            if self.day_first is None and self.path.is_file():
                self._dates_searched = True
                with Table(self.path, self._wanted.required, [name], aliases=self._wanted.aliases, lenient=True) as t:
                    shown = (shows_day_first(other.cells(name)) for other in t)
                    self.day_first = next((order for order in shown if order is not None), None)
        return self.day_first

    def _read_line(self) -> str:
        return self._read_block(0)

    def _read_block(self, chars: int = _BLOCK_CHARS) -> str:
        """So many characters and the rest of their line, always with a line end."""
        try:
            block = self._text.read(chars) + self._text.readline(MAX_LINE_CHARS + 1)
        except UnicodeDecodeError as error:
            raise InputError(f'{self.path} is not UTF-8 text. Save it as "CSV UTF-8".') from error
        if block and not block.endswith("\n"):
            block += "\n"
        self._line += block.count("\n")
        if len(block) - block.rfind("\n", 0, -1) - 2 > MAX_LINE_CHARS:
            raise InputError(f"{self.path}, line {self._line}: the line is longer than {MAX_LINE_CHARS:,} characters")
        return block

    def _split_plain(self, block: str, first: int) -> Chunk | None:
        """The quick way, for a block without quotes in which every line is a full row."""
        if '"' in block:
            return None
        separator, width, count = self.separator, len(self.header), self._line - first + 1
        cells = block.replace("\n", f"{separator}\n{separator}").split(separator)
        if cells[width :: width + 1].count("\n") != count or len(cells) != count * (width + 1) + 1:
            return None
        columns = [cells[place : -1 : width + 1] for place in range(width)]
        return Chunk(self, columns, range(first, first + count)) if all(map(str.strip, columns[0])) else None

    def _split_any(self, block: str, first: int) -> Chunk | None:
        width = len(self.header)
        rows, lines = [], []
        for line, row in self._rows(block, first):
            if (len(row) == width and row[0].strip()) or self._mend(row, line):
                rows.append(row)
                lines.append(line)
        return Chunk(self, list(zip(*rows, strict=True)), lines) if rows else None

    def _rows(self, block: str, first: int) -> Iterator[tuple[int, list[str]]]:
        lines = io.StringIO(block).readlines()
        if self.lenient:  # A stray quote must cost one row, so no cell spans lines.
            rows = []
            with suppress(csv.Error):
                rows = list(self._reader(lines))
            if len(rows) != len(lines):
                rows = [next(self._reader([line])) for line in lines]
            yield from enumerate(rows, first)
            return
        reader = self._reader(chain(lines, iter(self._read_line, "")))
        while (done := reader.line_num) < len(lines):
            try:
                yield first + done, next(reader)
            except csv.Error as error:
                raise InputError(f"{self.path}, line {first + done}: a quote is out of place ({error})") from error

    def _reader(self, lines: Iterable[str]) -> "Reader":
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=not self.lenient)

    def _mend(self, row: list[str], line: int) -> bool:
        """Fit a row to the header if it is a row of data, and say whether it is."""
        width, filled = len(self.header), [place for place, cell in enumerate(row) if cell.strip()]
        if not filled or (filled == [0] and row[0].startswith(("#", "```"))):
            return False
        # People who type a table leave out empty cells at the end of a row. A program does so only when cut off.
        least = width if self.lenient else 1 + max((self.places[name] for name in self._wanted.required), default=0)
        if filled[-1] < width and len(row) >= least:
            row[:] = (row + [""] * width)[:width]
            return True
        if self.lenient:
            self.ragged_lines += 1
            return False
        shown = self.separator.join(row)[:80]
        raise InputError(f"{self.path}, line {line}: {shown!r} has {len(row)} cells, but the header has {width}")
