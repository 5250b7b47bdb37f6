"""Kinds of ship: the category that AIS gives, and the finer family that has its own table of tonnage classes."""

import re
from contextlib import suppress

from forepeak import ship_category

MAX_TYPE_CODE = 255
CATEGORIES = frozenset(ship_category(code) for code in range(MAX_TYPE_CODE + 1)) - {"unknown"}

# The families of JTS 165, each with its AIS category and the words that registers use for it. The first match counts.
FAMILIES = {
    "lng": ("tanker", r"\blng\b"),
    "lpg": ("tanker", r"\blpg\b|\bgas\b"),
    "chemical": ("tanker", r"chemical"),
    "oil_tanker": ("tanker", r"tanker|crude|vlcc"),
    "cruise": ("passenger", r"cruise\b"),
    "ropax": ("passenger", r"ro.?pax|passenger.*ro.?ro|ro.?ro.*passenger"),
    "ferry": ("passenger", r"ferry"),
    "passenger": ("passenger", r"passenger"),
    "car_carrier": ("cargo", r"\bcar.carrier|vehicles?.carrier|\bpct?c\b"),
    "cargo_roro": ("cargo", r"\bro.?ro\b"),
    "cement": ("cargo", r"cement"),
    "container": ("cargo", r"^container"),
    "bulk": ("cargo", r"bulk|\bore\b"),
    "general_cargo": ("cargo", r"cargo|reefer|container"),
}
_COMMONEST_FAMILY = {"cargo": "general_cargo", "tanker": "oil_tanker", "passenger": "passenger"}
_OTHER_WORDS = {"yacht": "pleasure", "pleasure craft": "pleasure", "trawler": "fishing", "towing": "tug"}
_UNKNOWN_WORDS = ("", "-", "?", "n/a", "na", "nan", "none", "null", "undefined", "unknown", "unspecified")


def family_of(subtype: str, category: str | None = None) -> str | None:
    """The family for a register's word, such as "Bulk Carrier", among those of the category if that is known."""
    for family, (its_category, pattern) in FAMILIES.items():
        if category in (None, its_category) and re.search(pattern, subtype.lower().replace("_", " ")):
            return family
    return _COMMONEST_FAMILY.get(category or "")


def category_of(cell: str) -> str | None:
    """The category for a table's `ship_type`, which is an AIS code or a word. None if the cell says nothing."""
    text = cell.lower()
    with suppress(ValueError):
        code = float(text.replace(",", "."))
        if code.is_integer() and 0 <= code <= MAX_TYPE_CODE:
            return ship_category(int(code)) if code else None
    if text in _UNKNOWN_WORDS:
        return None
    word = re.sub(r"[ -]+", "_", re.sub(r" (vessel|ship|boat|craft)$", "", text))
    if word in CATEGORIES:
        return word
    if text in _OTHER_WORDS:
        return _OTHER_WORDS[text]
    if family := family_of(text):
        return FAMILIES[family][0]
    raise ValueError(f"is not an AIS ship type code such as 70, or one of: {', '.join(sorted(CATEGORIES))}")
