"""What the crew has told the analysers."""

import re
from collections.abc import Iterable

from forepeak.api.bridge import Entry, EntryField
from forepeak.api.errors import InputError


class Entries:
    def __init__(self, fields: Iterable[EntryField]) -> None:
        self.fields = {field.name: field for field in fields}
        self.current: dict[str, Entry] = {}
        self.values: dict[str, str] = {}

    def enter(self, name: str, value: str | None, now: float) -> None:
        field = self.fields.get(name)
        if field is None:
            raise InputError(f"there is no entry {name!r}; there are {', '.join(self.fields) or 'none'}")
        others = {other: entry for other, entry in self.current.items() if other != name}
        if value:
            others[name] = Entry(_valid(field, value.strip()), field.lasts_s and now + field.lasts_s)
        self.replace(others)

    def expire(self, now: float) -> bool:
        """Whether any has expired."""
        lasting = {name: entry for name, entry in self.current.items() if now < (entry.expires_at or now + 1)}
        expired = len(lasting) < len(self.current)
        if expired:
            self.replace(lasting)
        return expired

    def replace(self, entries: dict[str, Entry]) -> None:
        self.current = {name: entry for name, entry in entries.items() if name in self.fields}
        self.values.clear()
        self.values.update({name: entry.value for name, entry in self.current.items()})


def _valid(field: EntryField, value: str) -> str:
    if field.choices:
        for choice in field.choices:
            if choice.lower() == value.lower():
                return choice
        raise InputError(f"{field.name} cannot be {value!r}; it can be {', '.join(field.choices)}")
    if not re.fullmatch(field.pattern, value):
        raise InputError(f"{field.name} cannot be {value!r}; it takes: {field.label}")
    return value
