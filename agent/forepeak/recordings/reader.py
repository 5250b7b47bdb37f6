"""Any recordings as one stream in time order."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter
from pathlib import Path

from forepeak.api.messages import Report
from forepeak.recordings.files import open_file
from forepeak.recordings.raw_logs import read_raw_log
from forepeak.recordings.track_tables import is_track_table, read_track_table

Progress = Callable[[Path, int], None]


def read_reports(
    paths: Sequence[Path], dropped: Counter[str] | None = None, progress: Progress = lambda path, done: None
) -> Iterator[tuple[float, Report]]:
    """Each checked report with its time in seconds since 1970. `progress` is told the bytes read of each file."""
    streams = [_read(Path(path), Counter() if dropped is None else dropped, progress) for path in paths]
    return streams[0] if len(streams) == 1 else heapq.merge(*streams, key=itemgetter(0))


def _read(path: Path, dropped: Counter[str], progress: Progress) -> Iterator[tuple[float, Report]]:
    if path.is_file() and is_track_table(path):  # A pipe cannot be read twice.
        return read_track_table(path, dropped, lambda done: progress(path, done))
    return read_raw_log(str(path), _blocks(path, progress), dropped)


def _blocks(path: Path, progress: Progress) -> Iterator[bytes]:
    with open_file(path) as file:
        while block := file.read1(1 << 16):
            progress(path, file.disk_bytes_read)
            yield block
