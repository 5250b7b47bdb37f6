"""The seam through which every call into a plugin on the engine's thread passes."""

import signal
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


class Misconduct(BaseException):
    """A plugin broke a limit. Not an Exception, so that the plugin's own `except Exception` does not swallow it."""

    def __init__(self, what: str, *, incurable: bool = False) -> None:
        super().__init__(what)
        self.incurable = incurable


def pass_on_ctrl_c(fault: BaseException) -> None:
    """All else that a plugin raises is its own fault. So is this in the daemon, which has a handler for the signal."""
    if isinstance(fault, KeyboardInterrupt) and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        raise fault


def describe(fault: BaseException) -> str:
    text = str(fault) if isinstance(fault, Misconduct) else f"{type(fault).__name__}: {fault}"
    return " ".join(text.split())[:300]


class Guard:
    """Sets no limits, which suits a replay. The daemon's subclass limits time, memory and logging."""

    def call(self, name: str, built_in: bool, work: Callable[[], T], *, starting: bool = False) -> T:
        return work()
