"""The crew's entries within an exported incident. Without them an anchor alarm, for one, would not come again.

Each is a proprietary sentence, `$PFPK,1,name,value`, of which the 1 is the version. An empty value withdraws the entry.
Only a replay obeys them, so nothing on the wire can make an entry aboard.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple
from urllib.parse import quote, unquote

import forepeak
from forepeak.api.errors import InputError
from forepeak.api.findings import Record
from forepeak.api.messages import Report, Sentence
from forepeak.intake.sentences import frame_sentence
from forepeak.recordings.stamps import stamped

_FORMATTER, _VERSION = "FPK", "1"


class Change(NamedTuple):
    utc: float
    name: str
    value: str


def changes_from(start_utc: float, records: Iterable[Record], lasts_s: Mapping[str, float | None]) -> list[Change]:
    """The entries that stood at a time, then each one that was made, withdrawn or lapsed, in order."""
    changes: list[Change] = []
    lapses: dict[str, Change] = {}
    for record in records:
        made = Change(forepeak.parse_time(record["time"]), record["name"], record["value"] or "")
        if (lapse := lapses.pop(made.name, None)) and lapse.utc < made.utc:
            changes.append(lapse)
        changes.append(made)
        if made.value and (life_s := lasts_s.get(made.name)):
            lapses[made.name] = Change(made.utc + life_s, made.name, "")
    changes = sorted([*changes, *lapses.values()], key=lambda change: change.utc)
    earlier = {change.name: change for change in changes if change.utc <= start_utc}
    return [change for change in changes if change.utc > start_utc or (change.value and change is earlier[change.name])]


def with_entries(lines: Iterable[tuple[float, bytes]], changes: list[Change]) -> Iterator[tuple[float, bytes]]:
    """The timed lines of a raw record, with each change before the first line that followed it."""
    waiting = changes[::-1]
    for utc, line in lines:
        while waiting and waiting[-1].utc <= utc:
            _, name, value = waiting.pop()
            yield utc, stamped(frame_sentence(f"P{_FORMATTER},{_VERSION},{quote(name)},{quote(value)}").rstrip(), utc)
        yield utc, line


def obeying_entries(
    reports: Iterable[tuple[float, Report]], enter: Callable[[str, str], None], dropped: Counter[str]
) -> Iterator[tuple[float, Report]]:
    """Pass the reports on, and make each entry once the replay has reached it."""
    for timed in reports:
        yield timed
        if type(report := timed[1]) is Sentence and report.formatter == _FORMATTER:
            match report.fields:
                case (version, name, value) if version == _VERSION:
                    try:
                        enter(unquote(name), unquote(value))
                    except InputError:
                        dropped["crew entry that no analyser takes"] += 1
                case _:
                    dropped["crew entry of an unknown format"] += 1
