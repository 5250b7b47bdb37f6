"""`forepeak sync`: send the outbox now, or write it to a file."""

import contextlib
import math
import sqlite3
import time
from pathlib import Path

import click
import msgspec

from forepeak.api.errors import InputError
from forepeak.cli.options import stored
from forepeak.config import Config
from forepeak.store.database import FILE_NAME, connect, connect_to_read
from forepeak.uplink.bundle import write_bundle
from forepeak.uplink.client import LinkError, read_token
from forepeak.uplink.courier import Courier, sole_sender
from forepeak.uplink.outbox import Outbox
from forepeak.uplink.settings import ShoreSettings

PAUSES_S = (0.5, 1.0, 2.0)
"""After failures in a row. Somebody is waiting, so it gives up far sooner than the daemon."""
LONGEST_PAUSE_S = 10.0


@click.command()
@stored
@click.option("--unmetered", is_flag=True, help="Ignore the daily limit, as on a harbour's network.")
@click.option("--resend", is_flag=True, help="Send the whole log again, to fill a new shore.")
@click.option("--bundle", type=Path, metavar="PATH", help="Send nothing, but write a file for `forepeak shore import`.")
def sync(config: Config, state_dir: Path, unmetered: bool, resend: bool, bundle: Path | None) -> None:
    """Send what is waiting to the shore, now. The exit status is 1 if any is left."""
    if not (bundle or config.shore.url):
        raise InputError("no shore is set: give shore.url and shore.token_file, or write a file with --bundle")
    if not state_dir.is_dir():
        raise InputError(f"there is no log in {state_dir}: name the daemon's folder with --state-dir")
    try:
        if resend:
            with sole_sender(state_dir), contextlib.closing(connect(state_dir)) as connection:
                Outbox(connection).requeue(after_receipt=0)
        if bundle:
            _export(config.shore, state_dir, bundle)
        else:
            _send(msgspec.structs.replace(config.shore, daily_kb=math.inf) if unmetered else config.shore, state_dir)
    except sqlite3.Error as error:
        raise InputError(f"cannot use {state_dir / FILE_NAME}: {error}. Run this as the daemon's user") from error
    except OSError as error:
        raise InputError(f"cannot use {error.filename or bundle}: {error.strerror}") from error
    except LinkError as error:
        raise InputError(str(error)) from error


def _send(settings: ShoreSettings, state_dir: Path) -> None:
    courier = Courier(settings)
    with sole_sender(state_dir), contextlib.closing(connect(state_dir)) as connection:
        outbox = Outbox(connection)
        try:
            complete = _deliver_with_retries(courier, outbox)
        finally:
            click.echo(f"Sent {courier.sent:,} records; {outbox.backlog().records:,} are waiting.")
    if not complete:
        raise InputError("today's limit is reached. Raise shore.daily_kb, or use --unmetered on a free link")


def _deliver_with_retries(courier: Courier, outbox: Outbox) -> bool:
    pauses_s = iter(PAUSES_S)
    while True:
        sent_before = courier.sent
        try:
            return courier.deliver(outbox, paced=False)
        except LinkError as error:
            pauses_s = iter(PAUSES_S) if courier.sent > sent_before else pauses_s
            pause_s = max(next(pauses_s, math.inf), error.retry_after_s)
            if error.mendable or pause_s > LONGEST_PAUSE_S:
                raise
            click.echo(f"{error}. Trying again.", err=True)
            time.sleep(pause_s)


def _export(settings: ShoreSettings, state_dir: Path, path: Path) -> None:
    if path.is_dir():
        path /= time.strftime("forepeak-%Y%m%d-%H%M%S.jsonl.gz", time.gmtime())
    try:
        token = read_token(settings.token_file)
    except LinkError as error:
        token = None
        click.echo(f"{error}. The bundle is unsigned, so its import will need --ship.", err=True)
    with contextlib.closing(connect_to_read(state_dir)) as connection:
        click.echo(f"Wrote {write_bundle(connection, path, token):,} records to {path}.")
