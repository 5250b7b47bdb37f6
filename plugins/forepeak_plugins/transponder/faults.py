"""The faults that the transponder reports about itself, in ALR, ALF, ALC and TXT sentences (IEC 61162-1)."""

import re

import msgspec

from forepeak import Priority, Sentence

AIS_TALKERS = {"AI", "AB", "AD", "AN", "AR", "AS", "AT", "AX", "BS", "SA"}
"""A multiplexer also passes on the alarms of radars and autopilots, which have their own sounders."""
SERIOUS = {"001", "002", "003", "004", "006", "014", "026"}
"""Faults that stop own ship from being seen or from seeing: transmitter, antenna, receivers, position."""
NAMES = {
    "001": "transmitter fault",
    "002": "antenna fault",
    "003": "receiver 1 fault",
    "004": "receiver 2 fault",
    "005": "DSC receiver fault",
    "006": "general failure",
    "007": "UTC lost",
    "008": "display link lost",
    "009": "internal and external positions differ",
    "010": "navigational status is wrong",
    "011": "heading offset",
    "014": "SART heard",
    "025": "external position lost",
    "026": "no position",
    "029": "no speed over ground",
    "030": "no course over ground",
    "032": "no heading",
    "035": "no rate of turn",
}
# Makers number their TXT sentences as they please and most are routine, so faults are known by their words.
TEXT_FAULTS = (
    (re.compile(r"UTC.* (lost|invalid)", re.I), "007"),
    (re.compile(r"no valid fix|no (GPS|GNSS|(sensor )?position)|(GPS|GNSS|position).* lost", re.I), "026"),
    (re.compile(r"TX.*disabled|silent mode(?!.*(off|disabled|inactive))", re.I), "silent"),
    (re.compile(r"TX malfunction", re.I), "001"),
    (re.compile(r"VSWR", re.I), "002"),
)
ALF_PRIORITIES: dict[str, Priority] = {"E": "emergency", "A": "alarm", "W": "warning", "C": "caution"}
FLICKER_S = 75.0
"""A fault is repeated at least once a minute, and ends only when a whole round has gone by without it."""
UNREPEATED_S, ALF_UNREPEATED_S = 900.0, 86_400.0
"""Some units never say that a fault is over. ALF is sent only on a change, so silence there means little."""
MOST_FAULTS = 40


class Fault(msgspec.Struct):
    text: str
    priority: Priority
    active_at: float
    lasts_s: float = UNREPEATED_S


class Faults(msgspec.Struct):
    active: dict[str, Fault] = {}

    def hear(self, sentence: Sentence, now: float) -> None:
        if sentence.talker not in AIS_TALKERS:
            return
        match sentence.formatter, sentence.fields:
            case "ALR", (_, number, "A", _, *words) if number.isdecimal():
                self._report(number.zfill(3), _text(words), now)
            case "ALR", (_, number, "V", *_) if number.zfill(3) in self.active:
                self.active[number.zfill(3)].lasts_s = FLICKER_S
            case "ALF", (_, "1", _, _, _, priority, state, maker, number, instance, _, _, *words) if number.isdecimal():
                key = _alf_key(maker, number, instance)
                if state in ("N", "U"):
                    self.active.pop(key, None)
                elif state in ("V", "S", "A", "O"):
                    level = ALF_PRIORITIES.get(priority, "caution")
                    self._add(key, Fault(_text(words) or f"alert {number}", level, now, ALF_UNREPEATED_S))
            case "ALF", (_, "2", _, _, _, _, _, maker, number, instance, _, _, *words):
                if fault := self.active.get(_alf_key(maker, number, instance)):
                    fault.text = f"{fault.text.partition(': ')[0]}: {_text(words)}"
            case "ALC", ("1" | "01", _, _, _, *entries):
                listed = {_alf_key(*entries[at : at + 3]) for at in range(0, len(entries) - 2, 4)}
                self.active = {key: f for key, f in self.active.items() if key in listed or not key.startswith("ALF")}
                for key in listed & self.active.keys():
                    self.active[key].active_at = now
            case "TXT", (_, _, _, *words):
                text = _text(words)
                if known := next((number for pattern, number in TEXT_FAULTS if pattern.search(text)), None):
                    self._report(known, text, now)

    def _report(self, key: str, text: str, now: float) -> None:
        priority: Priority = "warning" if key in SERIOUS else "caution"
        self._add(key, Fault(text or NAMES.get(key, f"fault {key}"), priority, now))

    def _add(self, key: str, fault: Fault) -> None:
        if key in self.active or len(self.active) < MOST_FAULTS:
            self.active[key] = fault

    def expire(self, now: float) -> None:
        self.active = {key: fault for key, fault in self.active.items() if now - fault.active_at < fault.lasts_s}


def _alf_key(maker: str, number: str, instance: str) -> str:
    return " ".join(filter(None, ("ALF", maker, number.lstrip("0"), instance.lstrip("0"))))


def _text(fields: list[str]) -> str:
    """Reserved characters are sent as ^ and two hexadecimal digits. Only printable ones are taken back."""
    text = re.sub(r"\^([2-7][0-9A-E]|[2-6]F)", lambda code: chr(int(code[1], 16)), ",".join(fields))
    return re.sub(r"^(\d*,)?AIS: *", "", text).strip()
