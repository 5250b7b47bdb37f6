"""`forepeak shore pull`: follow the shore's cursor."""

import contextlib
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO
from urllib.parse import urlencode

import click
import msgspec

from forepeak import PRIORITIES, Config, InputError, Record, configured
from forepeak.uplink.client import Client, LinkError
from forepeak.uplink.protocol import MAX_RECORD_BYTES, RECORDS_PATH
from forepeak.uplink.settings import check_url
from forepeak_shore import formats

MOST_PAGE_BYTES = 64 << 20
POLL_S = 2.0
RETRIES = 3
LONGEST_PAUSE_S = 60.0


class Page(msgspec.Struct):
    records: list[Record]
    cursor: int
    more: bool


@click.command()
@click.option("--url", help="The shore's address. By default, shore.url.")
@click.option("--token-file", required=True, type=Path, metavar="FILE", help="Holds a reader's token.")
@click.option("--ca-file", type=Path, metavar="FILE", help="A private authority to trust.")
@click.option("--after", type=click.IntRange(0), default=0, metavar="CURSOR", help="Only what arrived after this.")
@click.option("--out", type=Path, metavar="FILE", help="Append to this file, carrying on from its last record.")
@click.option("--follow", is_flag=True, help="Keep waiting for more.")
@click.option("--csv", "as_csv", is_flag=True, help="A table in place of JSON lines.")
@click.option("--ship", help="Only this ship.")
@click.option("--kind", help="Only this kind, such as collision, anomaly or summary.")
@click.option("--priority", type=click.Choice(PRIORITIES), help="Only this priority and those above it.")
@click.option("--since", metavar="TIME", help="From this time on, by the ship's clock.")
@click.option("--until", metavar="TIME", help="Up to this time.")
@configured
def pull(
    config: Config,
    url: str | None,
    token_file: Path,
    ca_file: Path | None,
    after: int,
    out: Path | None,
    follow: bool,
    as_csv: bool,
    **filters: str | None,
) -> None:
    """Print the fleet's records in the order of their arrival, each with its ship, id and cursor."""
    if not (url := url or config.shore.url):
        raise InputError("name the shore with --url")
    check_url(url)
    layout = (formats.SUMMARIES if filters["kind"] == "summary" else formats.RECORDS) if as_csv else None
    header = layout.csv_header().encode() if layout else b""
    client = Client(url, token_file, ca_file or config.shore.ca_file)
    with contextlib.closing(client), _opened(out) as file:
        written = _resume(file, header) if out else None
        if written is None:
            file.write(header)
        given = {name: value for name, value in filters.items() if value is not None}
        for records in _pages(client, given, max(after, written or 0), follow):
            file.write(layout.csv_lines(records).encode() if layout else msgspec.json.Encoder().encode_lines(records))
            file.flush()


def _opened(out: Path | None) -> contextlib.AbstractContextManager[BinaryIO]:
    try:
        return out.open("a+b") if out else contextlib.nullcontext(sys.stdout.buffer)
    except OSError as error:
        raise InputError(f"cannot write to {out}: {error.strerror}") from error


def _resume(file: BinaryIO, header: bytes) -> int | None:
    """The cursor of the last whole line, or None for an empty file. The file is its own bookmark, so none can drift."""
    size = file.seek(0, os.SEEK_END)
    if not size:
        return None
    file.seek(0)
    first_line = file.readline(len(header))
    file.seek(max(size - 16 * MAX_RECORD_BYTES, 0))
    whole, _, torn = file.read().rpartition(b"\n")
    last_line = whole.rpartition(b"\n")[2]
    try:
        if first_line != header or not whole:
            raise ValueError
        if last_line == header.strip() and len(whole) <= len(header):
            cursor = 0
        else:
            cursor = int(last_line.partition(b",")[0] if header else msgspec.json.decode(last_line)["cursor"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{file.name} was not written by a pull in this format: name another file") from error
    file.truncate(size - len(torn))
    return cursor


def _pages(client: Client, filters: dict[str, str], after: int, follow: bool) -> Iterator[list[Record]]:
    while True:
        page = _fetch(client, f"{RECORDS_PATH}?{urlencode(filters | {'after': after})}", follow)
        yield page.records
        after = page.cursor
        if not page.more:
            if not follow:
                return
            time.sleep(POLL_S)


def _fetch(client: Client, path: str, for_ever: bool) -> Page:
    failures = 0
    while True:
        try:
            return msgspec.json.decode(client.request(path, {}, None, MOST_PAGE_BYTES), type=Page)
        except (msgspec.DecodeError, UnicodeDecodeError):
            failure = LinkError("The answer is cut short, or is not a Forepeak shore's")
        except LinkError as error:
            failure = error
        if failure.mendable or (failures >= RETRIES and not for_ever):
            raise InputError(str(failure))
        click.echo(f"{failure}. Trying again.", err=True)
        time.sleep(max(min(0.5 * 2 ** min(failures, 10), LONGEST_PAUSE_S), failure.retry_after_s))
        failures += 1
