"""Cut a stream of bytes into lines of bounded length."""

from collections import Counter

MAX_LINE_BYTES = 1024
"""A sentence has at most 82 characters. The rest is room for tag blocks and time stamps."""


class LineSplitter:
    def __init__(self, dropped: Counter[str]) -> None:
        self._dropped = dropped
        self._rest = b""
        self._overlong = False

    def feed(self, block: bytes) -> list[bytes]:
        """The lines that this block completes, without their line ends."""
        lines = (self._rest + block).splitlines()
        self._rest = lines.pop() if lines and not block.endswith((b"\n", b"\r")) else b""
        if lines:
            self._overlong = False
        if len(self._rest) > MAX_LINE_BYTES:
            if not self._overlong:
                self._dropped["line too long"] += 1
            # The end is kept, as a good sentence may follow noise without a line end between them.
            self._rest, self._overlong = self._rest[-MAX_LINE_BYTES // 2 :], True
        return [line[-MAX_LINE_BYTES:] for line in lines if line]
