"""Check what an analyser returns, so that its nonsense is its own fault and not the log's or the display's."""

import itertools
from collections.abc import Collection, Iterable
from typing import Any

import msgspec

from forepeak.api.findings import Fact, Finding
from forepeak.plugins.guard import Misconduct

MAX_FINDINGS = 2000
MAX_RESULTS = 250_000
MAX_TEXT_CHARACTERS = 500
MAX_JSON_BYTES = 16_000
"""For an outsider's finding, and for its part of a summary, which cross a metered link."""


def plain(value: Any) -> Any:
    """As JSON data, with numpy's numbers and arrays as Python's."""
    return msgspec.to_builtins(value, enc_hook=_from_numpy, str_keys=True)


def small(value: Any) -> Any:
    if len(msgspec.json.encode(value)) > MAX_JSON_BYTES:
        raise Misconduct(f"it gave a finding or summary of over {MAX_JSON_BYTES} bytes")
    return value


def checked(results: Iterable[Any] | None, reserved: Collection[str] | None) -> tuple[list[Fact], list[Finding]]:
    """`reserved` holds the built-ins' kinds and fact names, and is None for a built-in."""
    facts: list[Fact] = []
    findings: list[Finding] = []
    for result in itertools.islice(results or (), MAX_RESULTS + 1):
        if type(result) is Fact:
            facts.append(result if reserved is None else _outsiders_fact(result, reserved))
        elif type(result) is Finding:
            findings.append(_finding(result, reserved))
            if reserved is not None and len(findings) > MAX_FINDINGS:
                raise Misconduct(f"it gave over {MAX_FINDINGS} findings at once")
        else:
            raise TypeError(f"analyse gave a {type(result).__name__}, not a Fact or a Finding")
    if len(facts) + len(findings) > MAX_RESULTS:
        raise Misconduct(f"it gave over {MAX_RESULTS} results at once")
    return facts, findings


def _finding(finding: Finding, reserved: Collection[str] | None) -> Finding:
    finding = msgspec.convert(plain(finding), Finding)
    if len(finding.text) > MAX_TEXT_CHARACTERS or not finding.text.isprintable():
        text = "".join(filter(str.isprintable, " ".join(finding.text[:MAX_TEXT_CHARACTERS].split())))
        finding = msgspec.structs.replace(finding, text=text)
    if reserved is not None:
        if finding.kind.partition(".")[0] in reserved:
            raise ValueError(f"the kind {finding.kind!r} belongs to a built-in")
        if not 0 <= (finding.mmsi or 0) < 2**30:
            raise ValueError(f"{finding.mmsi} is not an MMSI")
        small(finding)
    return finding


def _outsiders_fact(fact: Fact, reserved: Collection[str]) -> Fact:
    fact = msgspec.convert(plain(fact), Fact)
    if fact.name in reserved:
        raise ValueError(f"the fact {fact.name!r} belongs to a built-in")
    return fact


def _from_numpy(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise TypeError(f"a {type(value).__name__} cannot be written as JSON")
    return value.tolist()
