"""Reading in blocks. Waking for each sentence would cost more than analysing it."""

import select
import time
from collections.abc import Callable, Iterator

BLOCK_BYTES = 65_536
GATHER_S = 0.1
"""How long bytes gather between two reads, and so the most that an urgent report is delayed."""
BACKLOG_BYTES = 2_048
"""Half of a terminal's buffer. After a block this large there is no pause, or a fast source would overflow."""
QUIET_MS = 1_000


def paced(descriptor: int, receive: Callable[[], bytes]) -> Iterator[bytes]:
    """Yield what `receive` gives whenever the descriptor is ready, and b"" for each quiet second."""
    ready = select.poll()
    ready.register(descriptor, select.POLLIN)
    while True:
        if not ready.poll(QUIET_MS):
            yield b""
            continue
        block = receive()
        yield block
        if len(block) < BACKLOG_BYTES:
            time.sleep(GATHER_S)
