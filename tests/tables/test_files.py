import gzip
import io
import lzma
import random
import struct
import tracemalloc
import zipfile
import zlib

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from forepeak import InputError
from forepeak.recordings.files import open_file

TEXT = "".join(f"{random.Random(line).random()}\n" for line in range(5000)).encode()


def zipped(data, names=("log.nmea",), method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name in names:
            archive.writestr(zipfile.ZipInfo(name), data, method)
    return buffer.getvalue()


PACKERS = {
    "gz": lambda data: gzip.compress(data, mtime=0),
    "xz": lambda data: lzma.compress(data, preset=0),
    "zip": zipped,
}
PACKED = {name: pack(TEXT) for name, pack in PACKERS.items()}


def read(tmp_path, data):
    (path := tmp_path / "file").write_bytes(data)
    with open_file(path) as file:
        return file.read()


@pytest.mark.parametrize("data", [TEXT, *PACKED.values()], ids=["plain", *PACKED])
def test_a_file_gives_its_bytes_and_tells_how_far_it_has_been_read(tmp_path, data):
    (path := tmp_path / "file").write_bytes(data)
    with open_file(path) as file:
        assert file.disk_bytes_read < len(data) / 2
        assert b"".join(file) == TEXT
        assert file.disk_bytes_read >= len(data)


@pytest.mark.parametrize("kind", ["gz", "xz"])
def test_packed_files_joined_end_to_end_are_read_in_full(tmp_path, kind):
    assert read(tmp_path, PACKED[kind] * 3) == TEXT * 3


@pytest.mark.parametrize("kind", PACKED)
def test_a_cut_off_download_is_an_error_and_not_a_shorter_file(tmp_path, kind):
    with pytest.raises(InputError, match="damaged or cut short"):
        read(tmp_path, PACKED[kind][:-100])


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(list(PACKED)), st.integers(6, 60) | st.integers(-120, -1), st.integers(1, 255))
def test_a_damaged_byte_gives_the_right_bytes_or_a_clear_error(tmp_path, kind, place, flip):
    data = bytearray(PACKED[kind])
    data[place] ^= flip
    try:
        assert read(tmp_path, data) == TEXT
    except InputError as error:
        assert "file" in str(error)


@pytest.mark.parametrize("kind", PACKERS)
def test_a_compression_bomb_is_refused_in_little_memory(tmp_path, kind):
    (path := tmp_path / "bomb").write_bytes(PACKERS[kind](bytes(48 << 20)))
    tracemalloc.start()
    with pytest.raises(InputError, match="compression bomb"), open_file(path) as file:
        while file.read(1 << 16):
            pass
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 << 20


def test_an_xz_header_that_asks_for_gigabytes_is_refused(tmp_path):
    data = bytearray(PACKED["xz"])
    data[16] = 40  # The first block's dictionary size: 4 GiB.
    data[20:24] = struct.pack("<I", zlib.crc32(data[12:20]))
    with pytest.raises(InputError, match="Memory usage limit"):
        read(tmp_path, data)


def test_the_hidden_files_of_a_zip_from_a_mac_are_passed_over(tmp_path):
    assert read(tmp_path, zipped(TEXT, ["__MACOSX/._log.nmea", "log.nmea"])) == TEXT


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (zipped(b"x", ["a.csv", "b.csv"]), "holds 2 files"),
        (zipped(b"x", ["", "b.csv"]), "holds 2 files"),
        (zipped(b"x", ["[Content_Types].xml", "xl/workbook.xml"]), "Save it as CSV"),
        (zipped(b"x", method=zipfile.ZIP_BZIP2), "unusual method"),
    ],
    ids=["two files", "one with no name", "workbook", "bzip2"],
)
def test_a_zip_that_is_not_one_file_says_what_to_do(tmp_path, data, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, data)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"nowhere\.csv: No such file"), open_file(tmp_path / "nowhere.csv"):
        pass
