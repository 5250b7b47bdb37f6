"""Which plugin was running when the process died: the only way to blame a crash or hang in native code."""

import contextlib
import faulthandler
import mmap
import os
import sys
from collections.abc import Iterable
from pathlib import Path

import msgspec

from forepeak.api.findings import Finding
from forepeak.plugins.sources import Source
from forepeak.store.keeper import Keeper

STRIKES = 2
"""A stack dump that points at an outsider counts twice. A marker alone may be chance, as after a kill.

So it counts once, and not at all after a reboot, and is forgotten at the next death that does not point the same way.
"""
BUILT_IN_STRIKES = 6
_INDISPENSABLE = ("collision", "ports")
_MARKER_BYTES = 64
_STATE = "crashes.v1"
_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


class Crashes:
    def __init__(self, keeper: Keeper, sources: Iterable[Source]) -> None:
        self.notice: Finding | None = None
        self.dump_fd = sys.stderr.fileno()
        self._keeper = keeper
        self._marker_path, self._dump_path = keeper.state_dir / "running", keeper.state_dir / "stack-dump.txt"
        self._marker = mmap.mmap(-1, _MARKER_BYTES)
        self._strikes: dict[str, int] = {}
        with contextlib.suppress(msgspec.DecodeError):
            self._strikes = msgspec.json.decode(keeper.state(_STATE) or b"{}", type=dict[str, int])
        with contextlib.suppress(OSError):
            self._investigate({source.name: source for source in sources})
        with contextlib.suppress(OSError):  # On a failing disk the watch goes on without them.
            self._marker_path.write_bytes(bytes(_MARKER_BYTES) + _BOOT_ID.read_bytes())
            with self._marker_path.open("r+b") as file:
                self._marker = mmap.mmap(file.fileno(), _MARKER_BYTES)  # Marking is then no system call.
            self.dump_fd = os.open(self._dump_path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o640)
        faulthandler.enable(self.dump_fd)

    def mark(self, name: str) -> None:
        self._marker[:] = name.encode()[:_MARKER_BYTES].ljust(_MARKER_BYTES, b"\0")

    def barred(self, name: str, built_in: bool) -> bool:
        return self._strikes.get(name, 0) >= (BUILT_IN_STRIKES if built_in else STRIKES)

    def stopped_cleanly(self, *, forgive: bool) -> None:
        if forgive and self._strikes:
            self._keeper.store([], {_STATE: b"{}"})
        with contextlib.suppress(OSError):
            self._marker_path.unlink()

    def _investigate(self, sources: dict[str, Source]) -> None:
        marker = self._marker_path.read_bytes()
        rebooted = marker[_MARKER_BYTES:] != _BOOT_ID.read_bytes()
        marked = "" if rebooted else marker[:_MARKER_BYTES].rstrip(b"\0").decode(errors="replace")
        dump = self._dump_path.read_text(errors="replace") if self._dump_path.exists() else ""
        culprit = _in_crashed_thread(dump, sources.values()) or sources.get(marked)
        cause = "a crash" if dump else "a power cut" if rebooted else "being killed"
        if dump:
            self._dump_path.replace(self._dump_path.with_name("last-crash.txt"))
        earlier = self._strikes
        self._strikes = {name: strikes for name, strikes in earlier.items() if strikes >= STRIKES}
        if culprit is not None and culprit.name not in _INDISPENSABLE and (dump or not culprit.built_in):
            cause += f" while plugin {culprit.name} was running"
            self._strikes[culprit.name] = earlier.get(culprit.name, 0) + (2 if dump else 1)
        if self._strikes != earlier:
            self._keeper.store([], {_STATE: msgspec.json.encode(self._strikes)})
        self.notice = Finding("agent.restart", "caution", f"The watch is back after {cause}", hold_s=300)


def _in_crashed_thread(dump: str, sources: Iterable[Source]) -> Source | None:
    """Inputs and outputs have threads of their own and set no marker, so their files must give them away."""
    stack = dump.partition("Current thread")[2].partition("\n\n")[0]
    for source in sources:
        path = str(source.file) if source.file else str(Path("/", *source.module.split(".")))
        if any(f"{path}{after}" in stack for after in ('"', "/", '.py"')):
            return source
    return None
