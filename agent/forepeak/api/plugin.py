"""The three kinds of plugin, and the one hook that registers them."""

from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

import msgspec
import pluggy

from forepeak.api.bridge import Bridge, EntryField
from forepeak.api.findings import Fact, Finding, Record
from forepeak.api.picture import Picture

API_VERSION = 1

hookimpl = pluggy.HookimplMarker("forepeak")
_hookspec = pluggy.HookspecMarker("forepeak")


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Subclass it with typed fields and defaults. The host adds `enabled` and `shadow` to a plugin's table."""


class Plugin:
    """A subclass declares its settings by annotating them, as in `settings: MySettings`."""

    name: ClassVar[str]
    """Also the name of its table in the config file."""
    api_version: ClassVar[int] = API_VERSION
    on_by_default: ClassVar[bool] = True
    """Whether it runs once its module is loaded. An outsider's module is loaded only when the config enables it."""
    settings: Settings

    def __init__(self, settings: Any) -> None:
        self.settings = settings


class Analyser(Plugin):
    """Turns pictures into facts and findings, on the engine's thread. It must return quickly."""

    every_s: ClassVar[float] = 1.0
    """The least time between two runs."""
    wakes_on: ClassVar[tuple[str, ...]] = ("position", "own_ship")
    """It runs only when one of these has news, a crew entry changed, or its last run had findings.

    "position" and "particulars" fill `Picture.fresh`. "beacon", "safety_text", "jump", "lost" and NMEA formatters
    such as "MWV" fill `Picture.messages`. "own_ship" only wakes it, and "clock" does so while any vessel is known.
    """
    needs_own_ship: ClassVar[bool] = False
    """If so it is not run without one, and its alerts stand unconfirmed meanwhile."""
    needs: ClassVar[tuple[str, ...]] = ()
    """Facts that it reads. The analysers that give them run before it."""
    gives: ClassVar[tuple[str, ...]] = ()
    entries: ClassVar[tuple[EntryField, ...]] = ()
    save_every_s: ClassVar[float] = 60.0
    """How often `save` is called. Large states should be rare, to spare the memory card."""

    def analyse(self, picture: Picture) -> Iterable[Fact | Finding]:
        raise NotImplementedError

    def summarise(self) -> dict[str, Any] | None:
        """Its part of the summary that goes ashore, for the period since the last call."""
        return None

    def save(self) -> bytes | None:
        """State that must outlive a restart, with a version of its own."""
        return None

    def restore(self, state: bytes) -> None:
        """Take back what `save` gave. If this raises, the state is set aside and the analyser starts afresh."""


class Input(Plugin):
    """Reads one kind of port, on a thread of its own for each."""

    schemes: ClassVar[tuple[str, ...]]
    """The URL schemes that it opens. "" stands for a plain path."""

    def read(self, port: str) -> Iterator[bytes]:
        """Yield blocks as they come, and b"" about once a second while none do.

        After an OSError the host reports the port as closed and calls again, for ever. Returning ends the input.
        """
        raise NotImplementedError


class Output(Plugin):
    """Passes the watch on. All its methods are called on one thread of its own, so they may block.

    After an exception the host reports it, calls `stop`, and starts a new instance a little later.
    """

    wants_sentences: ClassVar[bool] = False
    every_s: ClassVar[float | None] = None
    """How often `poll` is called."""

    def start(self, bridge: Bridge) -> None:
        """Open what it needs. Alerts that already stand are in `bridge.view()`."""

    def send(self, record: Record) -> None:
        """An alert event or a summary, already stored."""

    def send_sentences(self, sentences: list[bytes]) -> None:
        """The lines read from the inputs, without their line ends, if it `wants_sentences`."""

    def poll(self) -> None:
        """Periodic work."""

    def stop(self) -> None:
        """Close what `start` opened, even if that got only half way."""


@_hookspec
def forepeak_plugins() -> Iterable[type[Plugin]]:
    """Return the plugin classes of this module."""
    raise NotImplementedError
