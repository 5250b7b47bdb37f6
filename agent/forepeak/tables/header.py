"""Find a table's header, its separator and the wanted columns in it."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from forepeak.api.errors import InputError

MAX_TITLE_LINES = 30
_SEPARATORS = ",;\t|"
_UNIT_SPELLINGS = {
    "m": "m metre metres meter meters",
    "t": "t mt tonne tonnes ton tons",
    "kn": "kn kt kts knot knots",
    "deg": "deg degree degrees dd degt true t",
    "utc": "utc gmt z s ms iso epoch unix",
}
_OTHER_UNITS = "ft feet foot in cm dm mm km nm kg lb lbs lt kmh kph mph mps ms rad radians local"
_UNITS = frozenset(" ".join([*_UNIT_SPELLINGS.values(), _OTHER_UNITS]).split())
_BRACKETED = re.compile(r"(.+?)[(\[](.*)[)\]]\s*")
_LAST_WORD = re.compile(r"(.+)[ _.,/-](\w+)\s*")


def plain_name(text: str) -> str:
    """The same for "Ship Type", "ship_type" and "shipType"."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


class Header(NamedTuple):
    line: int
    separator: str
    names: list[str]
    places: dict[str, int]
    """Where each wanted column that the table has is."""


class Wanted(NamedTuple):
    required: Sequence[str]
    optional: Sequence[str]
    aliases: Mapping[str, Sequence[str]]
    units: Mapping[str, str]

    def find_header(self, path: Path, lines: Iterator[str]) -> Header:
        """The first line that names every required column. Whatever is above it is a title."""
        nearest = Header(0, ",", [], {})
        for number, line in enumerate(islice(lines, MAX_TITLE_LINES + 1), 1):
            for separator in sorted(_SEPARATORS, key=line.count, reverse=True):
                names = [name.strip() for name in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
                while names and not names[-1]:
                    names.pop()
                header = Header(number, separator, names, self._places(names))
                if header.places and header.places.keys() >= set(self.required):
                    self._check(path, header)
                    return header
                nearest = max(nearest, header, key=lambda one: (len(one.places), len(one.names) > 1, bool(one.names)))
        if not nearest.names:
            raise InputError(f"{path} is empty")
        missing = " or ".join(repr(name) for name in self.required or self.optional if name not in nearest.places)
        found = ", ".join(nearest.names)[:200]
        raise InputError(f"{path} has no column named {missing}. Line {nearest.line} has: {found!r}")

    def is_units_row(self, path: Path, header: Header, row: Sequence[str]) -> bool:
        """Whether the row under the header gives only units, which must then be the right ones."""
        cells = {name: row[place].strip() for name, place in header.places.items() if place < len(row)}
        if not any(cells.values()) or not all(plain_name(cell) in _UNITS | {""} for cell in cells.values()):
            return False
        for name, unit in cells.items():
            self._check_unit(path, header.names[header.places[name]], name, unit)
        return True

    def _places(self, names: Sequence[str]) -> dict[str, int]:
        """A column's own name comes before its aliases, and a bare name before one with a unit."""
        spelled = [(plain_name(name), place) for place, name in enumerate(names)]
        spelled += [(plain_name(_stem_and_unit(name)[0]), place) for place, name in enumerate(names)]
        known = dict(reversed(spelled))
        places = {}
        for name in (*self.required, *self.optional):
            for spelling in map(plain_name, (name, *self.aliases.get(name, ()))):
                if spelling in known:
                    places[name] = known[spelling]
                    break
        return places

    def _check(self, path: Path, header: Header) -> None:
        plain_names = [plain_name(name) for name in header.names]
        for name, place in header.places.items():
            title = header.names[place]
            if plain_names.count(plain_names[place]) > 1:
                raise InputError(f"{path}, line {header.line}: two columns are named {title!r}. Remove one.")
            self._check_unit(path, title, name, _stem_and_unit(title)[1])

    def _check_unit(self, path: Path, title: str, name: str, unit: str) -> None:
        wanted, given = self.units.get(name), plain_name(unit)
        if wanted and given and given not in _UNIT_SPELLINGS.get(wanted, plain_name(wanted)).split():
            shown = "UTC" if wanted == "utc" else wanted
            raise InputError(f"{path}: column {title!r} is in {unit!r}, but {name} must be in {shown}. Convert it.")


def _stem_and_unit(title: str) -> tuple[str, str]:
    title = unicodedata.normalize("NFKC", title)
    if found := _BRACKETED.fullmatch(title):
        return found[1], found[2]
    if (found := _LAST_WORD.fullmatch(title)) and found[2].lower() in _UNITS:
        return found[1], found[2]
    return title, ""
