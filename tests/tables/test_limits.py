"""Huge and hostile files, given to the real commands under a cap on memory."""

import gzip
import lzma
import zipfile

import pytest

from daemon import forepeak, json_lines
from forepeak.testing import ais_sentences

CAP_BYTES = 300 * 10**6
REPORT = ais_sentences(type=1, mmsi=244000002, lat=50, lon=-1)
TRACKS, COUNTS = b"mmsi,time,lat,lon\n", b"time,count\n"


def capped(*arguments):
    return forepeak(*arguments, check=False, prefix=["prlimit", f"--as={CAP_BYTES}"])


def with_endless_line(path, before, after=b""):
    """The gigabyte is a hole in the file, and takes no room on disk."""
    with path.open("wb") as file:
        file.write(before)
        file.seek(10**9)
        file.write(b"\n" + after)
    return path


def test_a_gigabyte_line_in_a_log_is_skipped(tmp_path):
    done = capped("replay", "--json", with_endless_line(tmp_path / "log.nmea", REPORT, REPORT))
    assert "1 line too long" in done.stderr
    assert json_lines(done.stdout)[-1]["health"]["reports"] == 2


@pytest.mark.parametrize(("command", "header"), [("replay", TRACKS), ("flow", COUNTS), ("flow", b"")])
def test_a_gigabyte_line_in_a_table_is_refused(tmp_path, command, header):
    done = capped(command, with_endless_line(tmp_path / "table.csv", header))
    assert "longer than 65,536 characters" in done.stderr
    assert done.returncode == 1


def write_bomb(path, header, line):
    """Streams of gzip and xz may be joined, which makes ten gigabytes cheap."""
    block = line * (10**7 // len(line))
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("bomb", header + block * 3)
    else:
        pack = gzip.compress if path.suffix == ".gz" else lambda data: lzma.compress(data, preset=0)
        path.write_bytes(pack(header) + pack(block) * 1000)
    return path


@pytest.mark.parametrize(
    ("command", "name", "header", "line"),
    [
        ("replay", "log.gz", b"", b"\0"),
        ("replay", "log.xz", b"", REPORT),
        ("replay", "log.zip", b"", b"\n"),
        ("replay", "tracks.csv.gz", TRACKS, b"1,1711368000,0,0\n"),
        ("flow", "counts.csv.xz", COUNTS, b"2024-03-25,1\n"),
        ("flow", "counts.csv.zip", COUNTS, b",\n"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_compression_bomb_is_refused(tmp_path, command, name, header, line):
    done = capped(command, write_bomb(tmp_path / name, header, line))
    assert "compression bomb" in done.stderr
    assert done.returncode == 1
