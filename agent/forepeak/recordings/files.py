"""A file as a stream of bytes, whether plain or packed with gzip, xz or zip."""

import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from forepeak.api.errors import InputError

MAX_RATIO = 200
"""Bytes unpacked per byte on disk. Busy logs reach about 10 and idle ones 50; a bomb has 300 to 7,000."""
FREE_BYTES = 1 << 20
"""So much may be unpacked at any ratio."""
_XZ_MEMORY_BYTES = 100 << 20  # `xz -9` needs 65 MiB.
_BLOCK_BYTES = 1 << 16
_DAMAGE = (OSError, EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError)


class _Disk(io.FileIO):
    """Counts what is read, since a pipe cannot tell its position."""

    bytes_read = 0

    def readinto(self, buffer: Any) -> int:
        count = super().readinto(buffer) or 0
        self.bytes_read += count
        return count


class _Xz:
    """`lzma.open` takes no memory limit, and a file's header may ask for gigabytes."""

    def __init__(self, packed: io.BufferedIOBase) -> None:
        self._packed = packed
        self._stream = lzma.LZMADecompressor(memlimit=_XZ_MEMORY_BYTES)

    def read(self, size: int) -> bytes:
        while True:
            block = b""
            if self._stream.eof:  # Another stream may follow, after padding.
                if not (block := self._stream.unused_data.lstrip(b"\0") or self._packed.read1().lstrip(b"\0")):
                    return b""
                self._stream = lzma.LZMADecompressor(memlimit=_XZ_MEMORY_BYTES)
            elif self._stream.needs_input and not (block := self._packed.read1()):
                raise EOFError
            if data := self._stream.decompress(block, size):
                return data


class _Unpacked(io.RawIOBase):
    def __init__(self, path: Path, disk: _Disk, read: Callable[[int], bytes]) -> None:
        self._path, self._disk, self._read = path, disk, read
        self._bytes = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _explaining_damage(self._path):
            data = self._read(len(buffer))
        self._bytes += len(data)
        if self._bytes > FREE_BYTES + MAX_RATIO * self._disk.bytes_read:
            raise InputError(
                f"{self._path} unpacks to over {MAX_RATIO} times its size, as a compression bomb does. "
                "If you trust it, unpack it first."
            )
        buffer[: len(data)] = data
        return len(data)


class OpenFile(io.BufferedReader):
    """The unpacked bytes of a file. Reading raises InputError where it is damaged."""

    def __init__(self, path: Path, disk: _Disk, read: Callable[[int], bytes]) -> None:
        super().__init__(_Unpacked(path, disk, read), _BLOCK_BYTES)
        self._disk = disk

    @property
    def disk_bytes_read(self) -> int:
        """How far the file on disk has been read, for a progress bar."""
        return self._disk.bytes_read


@contextmanager
def open_file(path: Path) -> Iterator[OpenFile]:
    """The first bytes of the file say how it is packed, whatever its name."""
    with ExitStack() as stack:
        try:
            disk = _Disk(path)
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from error
        packed = stack.enter_context(io.BufferedReader(disk))
        read: Callable[[int], bytes] = packed.read1
        with _explaining_damage(path):
            start = packed.peek()
            if start.startswith(b"\x1f\x8b\x08"):
                read = stack.enter_context(gzip.GzipFile(fileobj=packed)).read1
            elif start.startswith(b"\xfd7zXZ\0"):
                read = _Xz(packed).read
            elif start.startswith((b"PK\3\4", b"PK\5\6")):
                archive = stack.enter_context(zipfile.ZipFile(packed))
                read = stack.enter_context(archive.open(_only_member(path, archive))).read
        yield stack.enter_context(OpenFile(path, disk, read))


def _only_member(path: Path, archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        raise InputError(f"{path} is a workbook or document. Save it as CSV.")
    members = [m for m in archive.infolist() if m.filename[-1:] != "/" and not Path(m.filename).name.startswith(".")]
    if len(members) != 1:
        raise InputError(f"{path} holds {len(members)} files, not one. Unpack it, and name the files that you want.")
    # zipfile unpacks its other methods without a bound on memory.
    if members[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or members[0].flag_bits & 1:
        raise InputError(f"{path} is encrypted or packed by an unusual method. Unpack it first.")
    return members[0]


@contextmanager
def _explaining_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        cause = "it ends too soon" if isinstance(error, EOFError) else error
        raise InputError(f"{path} is damaged or cut short: {cause}") from error
