"""What systemd is told: log lines with their priority, readiness, and the watchdog."""

import contextlib
import logging
import os
import socket
import sys
import threading
import time

from forepeak.api.findings import Record

MAX_LINES_A_MINUTE = 300
"""For diagnostics. Alerts have limits of their own, and are never left out."""
MAX_LINE_CHARACTERS = 4000

_SYSLOG_BY_PRIORITY = {"emergency": 1, "alarm": 2, "warning": 4, "caution": 5}
_SYSLOG_BY_LEVEL = {logging.CRITICAL: 2, logging.ERROR: 3, logging.WARNING: 4}
_SYSLOG_INFO = 6


class Journal(logging.Handler):
    """Writes to stderr, where journald reads a leading "<N>" as the priority."""

    def __init__(self) -> None:
        super().__init__()
        self.engine_thread_lines = 0
        """Counted before the limit, so that a flood can be traced to the plugin that was running."""
        self._stream, self._prefixed = sys.stderr, "JOURNAL_STREAM" in os.environ
        self._minute, self._lines = 0, 0

    def emit(self, record: logging.LogRecord) -> None:
        self.engine_thread_lines += record.thread == threading.main_thread().ident
        minute = int(time.monotonic() // 60)
        self._minute, self._lines = minute, self._lines + 1 if minute == self._minute else 1
        if self._lines < MAX_LINES_A_MINUTE:
            self._write(_SYSLOG_BY_LEVEL.get(record.levelno, _SYSLOG_INFO), self.format(record))
        elif self._lines == MAX_LINES_A_MINUTE:
            self._write(_SYSLOG_BY_LEVEL[logging.WARNING], "Too many log lines: the rest of this minute's are left out")

    def tell(self, records: list[Record]) -> None:
        for record in records:
            if (event := record["event"]) in ("raised", "escalated", "reminded", "acknowledged", "cleared"):
                pressing = event not in ("acknowledged", "cleared")
                text = f"{record['priority'].upper()} {event} #{record['alert']} {record['kind']}: {record['text']}"
                self._write(_SYSLOG_BY_PRIORITY[record["priority"]] if pressing else _SYSLOG_INFO, text)

    def _write(self, syslog_priority: int, text: str) -> None:
        prefix = f"<{syslog_priority}>" if self._prefixed else time.strftime("%H:%M:%S ")
        with contextlib.suppress(OSError, ValueError):
            self._stream.write("".join(f"{prefix}{line}\n" for line in text[-MAX_LINE_CHARACTERS:].splitlines()))
            self._stream.flush()


class Printed:
    """Stands in for stdout and stderr, so that what a plugin prints is limited like what it logs."""

    def write(self, text: str) -> int:
        if text.strip():
            logging.getLogger("forepeak.printed").info("%s", text.rstrip())
        return len(text)

    def flush(self) -> None:
        pass

    def isatty(self) -> bool:
        return False


class Supervisor:
    """The sd_notify protocol. Outside systemd it does nothing."""

    def __init__(self) -> None:
        address = os.environ.get("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK) if address else None

    def notify(self, message: str) -> None:
        if self._socket is not None:
            with contextlib.suppress(OSError):
                self._socket.sendto(message.encode(), self._address)
