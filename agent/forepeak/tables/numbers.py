"""Numbers with a decimal point or a decimal comma, and with or without marks between thousands."""

import math
import re
import unicodedata
from collections.abc import Iterable

UNKNOWN = frozenset({"", "-", "?", "na", "n/a", "#n/a", "nan", "none", "null", "unknown"})
"""How tables say that a value is not known."""

_GROUPED = re.compile(
    r"[+-]?[1-9]\d{0,2}(?P<group>[., '])\d{3}(?:(?P=group)\d{3})*(?P<fraction>(?!(?P=group))[.,]\d*)?"
)
_PLAIN = re.compile(r"[+-]?(?:\d+|(?=[.,]\d))(?P<mark>[.,])?\d*(?:e[+-]?\d+)?")


def parse_number(cell: str, decimal_mark: str | None) -> float:
    """NaN for unknown. The table's decimal mark settles 1,234 and 1.234. A ValueError says what is wrong."""
    text = unicodedata.normalize("NFKC", cell).strip().lower().replace("\N{MINUS SIGN}", "-")
    if text in UNKNOWN:
        return math.nan
    if grouped := _GROUPED.fullmatch(text):
        either = _PLAIN.fullmatch(text)
        if either and decimal_mark is None:
            raise ValueError(
                "could have a decimal mark or a mark between thousands. Save the numbers without thousands marks, "
                "with commas between the columns and decimal points"
            )
        if not either or grouped["group"] != decimal_mark:
            text = text.replace(grouped["group"], "")
    if not _PLAIN.fullmatch(text) or math.isinf(number := float(text.replace(",", "."))):
        raise ValueError("is not a number")
    return number


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The marks that these cells use in a way that can only be decimal."""
    marks = set()
    for text in {cell.strip() for cell in cells}:
        if grouped := _GROUPED.fullmatch(text):
            marks.add((grouped["fraction"] or "")[:1])
        elif plain := _PLAIN.fullmatch(text):
            marks.add(plain["mark"] or "")
    return marks - {""}
