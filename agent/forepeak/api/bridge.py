"""What an output can see of the watch, and do to it, from any thread."""

from typing import Any, Literal, Protocol

import msgspec

from forepeak.api.findings import Alert
from forepeak.api.vessel import Vessel


class EntryField(msgspec.Struct, frozen=True):
    """Something that the crew can tell an analyser, on the display or with `forepeak enter`."""

    name: str
    label: str
    choices: tuple[str, ...] = ()
    """Empty for free text, which must match `pattern`."""
    lasts_s: float | None = None
    pattern: str = ".{1,200}"


class Entry(msgspec.Struct, frozen=True):
    value: str
    expires_at: float | None


class InputHealth(msgspec.Struct, frozen=True):
    port: str
    state: Literal["ok", "waiting", "silent", "unreadable", "closed"]
    detail: str
    sentences: int


class PluginHealth(msgspec.Struct, frozen=True):
    name: str
    role: Literal["input", "analyser", "output"]
    version: str
    state: Literal["running", "shadow", "failing", "quarantined"]
    runs: int = 0
    mean_ms: float = 0.0
    worst_ms: float = 0.0
    last_error: str | None = None


class View(msgspec.Struct, frozen=True, kw_only=True):
    """A copy of the watch at one instant. It never changes."""

    now: float
    utc: float
    utc_trusted: bool
    own_ship: Vessel | None
    targets: list[Vessel]
    alerts: list[Alert]
    """The most pressing first."""
    facts: dict[str, dict[int | None, Any]]
    entry_fields: list[EntryField]
    entries: dict[str, Entry]
    plugins: list[PluginHealth]
    reports: int
    dropped: dict[str, int]
    inputs: list[InputHealth] = []
    link: dict[str, Any] | None = None
    """The state of the link to the shore, with a sentence for people under "text". None when no shore is set."""


class Bridge(Protocol):
    """Each call waits for the engine, and raises TimeoutError if that has not answered in two seconds."""

    def view(self) -> View: ...

    def acknowledge(self, number: int | None = None) -> list[int]:
        """Acknowledge one alert, or all. Returns the numbers of those that it changed, once they are stored."""

    def enter(self, name: str, value: str | None) -> None:
        """Make a crew entry, or withdraw it with None. Raises InputError for one that no analyser takes."""

    def drill(self) -> None:
        """Raise a labelled test alarm, which clears by itself."""
