"""Alerts as IEC 61162-1 sentences."""

import itertools
import re
import time
import unicodedata
import zlib
from collections.abc import Collection, Iterator, Sequence

import msgspec

from forepeak import Alert, Priority, frame_sentence

BODY_CHARACTERS = 76
"""A sentence has at most 82, with its start, checksum and line end."""
TITLE_CHARACTERS = 16
ALC_ENTRIES = 2
"""As many as always fit in a sentence."""
PROPRIETARY_IDS = range(10_000, 10_000_000)
CATEGORY = "A"
"""Acknowledged only where the picture is, so on Forepeak's own display."""

_RESERVED = re.compile(r"[^ -}]|[$*!\\^]")


class Told(msgspec.Struct, frozen=True):
    """An alert as the other side last heard of it."""

    kind: str
    priority: Priority
    acknowledged: bool
    text: str
    active: bool = True
    changed_at: str = ""
    revision: int = 0
    escalations: int = 0

    @property
    def state(self) -> str:
        """V, unacknowledged, makes the other side sound. A caution must not, so it goes as A."""
        return "A" if self.acknowledged or self.priority == "caution" else "V"


class AlertTalker:
    """Keeps the counters that the sentences need, and says what has changed."""

    def __init__(self, talker: str, maker: str, formatters: Collection[str]) -> None:
        self._talker, self._maker, self._formatters = talker, maker, formatters
        self._told: dict[int, Told] = {}
        self._alf_sequence, self._alc_sequence = itertools.cycle(range(10)), itertools.cycle(range(100))

    def tell(self, alerts: Sequence[Alert], utc: float | None, repeat: bool) -> list[bytes]:
        """Sentences for the alerts that were raised, escalated, acknowledged or cleared; with `repeat`, for all."""
        clock = "" if utc is None else time.strftime("%H%M%S.00", time.gmtime(utc))
        before = self._told
        self._told = {alert.number: _revised(before.get(alert.number), alert, clock, repeat) for alert in alerts}
        news = {number: told for number, told in self._told.items() if repeat or told != before.get(number)}
        for number, told in before.items():
            if number not in self._told:
                news[number] = _next_revision(told, clock, active=False)
        bodies: list[str] = []
        if "ALF" in self._formatters and (news or repeat):
            bodies += [body for number, told in news.items() for body in self._alf(number, told)]
            bodies += self._alc()
        if "ALR" in self._formatters:
            bodies += [_alr(number, told) for number, told in news.items()]
            if repeat and not news:
                bodies.append("ALR,,,V,V,")  # The custom among transponders for "alive, and no alarm".
        return [frame_sentence((self._talker + body)[:BODY_CHARACTERS]) for body in bodies]

    def _alf(self, number: int, told: Told) -> Iterator[str]:
        sequence, identity = next(self._alf_sequence), f"{self._entry(number, told)},{told.escalations}"
        state = told.state if told.active else "N"
        title = _field(re.sub("[._]", " ", told.kind).upper())[:TITLE_CHARACTERS]
        yield f"ALF,2,1,{sequence},{told.changed_at},{CATEGORY},{told.priority[0].upper()},{state},{identity},{title}"
        yield f"ALF,2,2,{sequence},,,,,{identity},{_field(told.text)}"

    def _alc(self) -> Iterator[str]:
        entries = [self._entry(number, told) for number, told in self._told.items()][: 99 * ALC_ENTRIES]
        parts = [entries[first : first + ALC_ENTRIES] for first in range(0, len(entries), ALC_ENTRIES)] or [[]]
        sequence = next(self._alc_sequence)
        for index, part in enumerate(parts, 1):
            yield ",".join([f"ALC,{len(parts):02d},{index:02d},{sequence:02d},{len(part)}", *part])

    def _entry(self, number: int, told: Told) -> str:
        return f"{self._maker},{alert_identifier(told.kind)},{_wrapped(number, 999_999)},{told.revision}"


def alert_identifier(kind: str) -> int:
    """Made from the kind's name, so that it is the same on every ship and for any plugin."""
    return PROPRIETARY_IDS[zlib.crc32(kind.encode()) % len(PROPRIETARY_IDS)]


def _revised(told: Told | None, alert: Alert, clock: str, with_text: bool) -> Told:
    """The text changes with every report, which would fill a slow line, so by itself it waits for the repeat."""
    finding = alert.finding
    if told is None:
        return Told(finding.kind, alert.priority, alert.acknowledged, finding.text, changed_at=clock, revision=1)
    same = (told.priority, told.acknowledged) == (alert.priority, alert.acknowledged)
    if same and (told.text == finding.text or not with_text):
        return told
    escalations = told.escalations if told.priority == alert.priority else _wrapped(told.escalations + 1, 9)
    return _next_revision(
        told,
        clock,
        priority=alert.priority,
        acknowledged=alert.acknowledged,
        text=finding.text,
        escalations=escalations,
    )


def _next_revision(told: Told, clock: str, **changes: object) -> Told:
    return msgspec.structs.replace(told, changed_at=clock, revision=_wrapped(told.revision + 1, 99), **changes)


def _alr(number: int, told: Told) -> str:
    condition = "A" if told.active else "V"
    return f"ALR,{told.changed_at},{_wrapped(number, 999):03d},{condition},{told.state},{_field(told.text)}"


def _wrapped(count: int, highest: int) -> int:
    return (count - 1) % highest + 1


def _field(text: str) -> str:
    """Vessels name themselves, and must not be able to end a field or start a sentence."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return _RESERVED.sub(" ", plain.replace(",", ";"))
