"""Files and named pipes."""

import os
from collections.abc import Iterator
from pathlib import Path

from forepeak_plugins.ports.pacing import BLOCK_BYTES, paced


def read_file(path: Path) -> Iterator[bytes]:
    """Once, to its end, which also ends its last line."""
    with path.open("rb") as file:
        yield from iter(lambda: file.read(BLOCK_BYTES), b"")
    yield b"\n"


def read_pipe(path: Path) -> Iterator[bytes]:
    """For ever, since another writer may follow the one that left."""
    # Without O_NONBLOCK the open would wait for a writer, and the silence would go unreported.
    with open(path, "rb", buffering=0, opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as pipe:
        yield from paced(pipe.fileno(), lambda: pipe.read(BLOCK_BYTES) or b"")
