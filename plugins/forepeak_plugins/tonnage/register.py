"""A fleet's own register: known tonnages, which override the estimates."""

import re
from pathlib import Path
from typing import NamedTuple

from forepeak import Chunk, InputError
from forepeak_plugins.tonnage.kinds import family_of
from forepeak_plugins.tonnage.tables import MAX_TONNAGE, ship_table

IDENTITIES = ("imo", "mmsi")
MAX_SHIPS = 200_000


class Registered(NamedTuple):
    gt: int
    dwt: int | None
    family: str | None


class Register:
    def __init__(self, path: Path | str | None) -> None:
        self._ships: dict[str, dict[int | None, Registered]] = {identity: {} for identity in IDENTITIES}
        if path is None:
            return
        with ship_table(path, ["gt"], [*IDENTITIES, "dwt", "subtype"]) as table:
            if not any(identity in table for identity in IDENTITIES):
                raise InputError(f"{path} has no column named 'mmsi' or 'imo', so its ships cannot be recognised")
            for chunk in table:
                self._add(chunk)
                if max(map(len, self._ships.values())) > MAX_SHIPS:
                    raise InputError(f"{path} holds more than {MAX_SHIPS:,} ships")

    def __bool__(self) -> bool:
        return any(self._ships.values())

    def find(self, imo: int | None, mmsi: int | None) -> Registered | None:
        """The IMO number counts first: it stays with the hull, while an MMSI passes to other ships."""
        return self._ships["imo"].get(imo) or self._ships["mmsi"].get(mmsi)

    def _add(self, chunk: Chunk) -> None:
        gts, dwts = (chunk.numbers(name, low=0, high=MAX_TONNAGE).tolist() for name in ("gt", "dwt"))
        families = chunk.converted("subtype", family_of)
        for row, numbers in enumerate(read_identities(chunk)):
            if not gts[row] > 0:
                continue
            if not any(numbers):
                raise chunk.error(row, "gt", "belongs to a ship with no MMSI or IMO number")
            ship = Registered(round(gts[row]) or 1, round(dwts[row]) if dwts[row] > 0 else None, families[row])
            for identity, number in zip(IDENTITIES, numbers, strict=True):
                if number and self._ships[identity].setdefault(number, ship) != ship:
                    raise chunk.error(row, identity, "is listed twice, with different particulars")


def read_identities(chunk: Chunk) -> list[tuple[int | None, int | None]]:
    """Each row's IMO number and MMSI."""
    return list(zip(chunk.converted("imo", _number), chunk.converted("mmsi", _number), strict=True))


def _number(cell: str) -> int | None:
    if not any(map(str.isdigit, cell)):
        return None
    if found := re.fullmatch(r"(?:IMO ?)?(\d{1,9})(?:[.,]0+)?", cell, re.ASCII | re.IGNORECASE):
        return int(found[1])
    if re.fullmatch(r"\d{1,3}(?:[.,'\s]\d{3}){2}", cell):  # As a spreadsheet groups thousands.
        return int(re.sub(r"\D", "", cell))
    raise ValueError("is not a whole number of up to nine digits")
