"""`forepeak shore`. The server's libraries are imported by the commands that need them, so `pull` works without."""

from __future__ import annotations

import functools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from forepeak import InputError, iso_time
from forepeak.cli.options import stored
from forepeak.uplink.settings import is_loopback
from forepeak_shore.pull import pull

if TYPE_CHECKING:
    from forepeak_shore.store.database import Database

Command = Callable[..., None]


@click.group(commands=[pull])
def shore() -> None:
    """Receive a fleet's records, and pull them."""


def with_database(create: bool) -> Callable[[Command], Command]:
    """Add --db to a command, which gets the open `database`."""

    def decorate(command: Command) -> Command:
        @click.option(
            "--db",
            metavar="URL",
            envvar="FOREPEAK_SHORE_DB",
            show_envvar=True,
            help="sqlite:///FILE or postgresql://HOST/NAME. By default, shore.db in the state folder.",
        )
        @stored
        @functools.wraps(command)
        def opened(db: str | None, config: object, state_dir: Path, **options: Any) -> None:
            from forepeak_shore.store.database import Database

            database = Database(db or str(state_dir / "shore.db"), create)
            try:
                command(database, **options)
            finally:
                database.close()

        return opened

    return decorate


@shore.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on; 0.0.0.0 for all.")
@click.option("--port", type=click.IntRange(0, 65535), default=8470, show_default=True)
@click.option("--tls-cert", type=Path, metavar="FILE", help="The certificate chain, as PEM.")
@click.option("--tls-key", type=Path, metavar="FILE", help="Its key, unless that is in the same file.")
@click.option("--behind-proxy", is_flag=True, help="Allow plain HTTP on a private network, behind a proxy with TLS.")
@with_database(create=True)
def serve(
    database: Database, host: str, port: int, tls_cert: Path | None, tls_key: Path | None, behind_proxy: bool
) -> None:
    """Receive from ships, and serve the API and the pages."""
    from forepeak_shore.web import server

    if tls_key and not tls_cert:
        raise InputError("--tls-key needs --tls-cert")
    if not (tls_cert or behind_proxy or is_loopback(host)):
        raise InputError(f"plain HTTP on {host} would show tokens to others: give --tls-cert, or --behind-proxy")
    server.serve(database, host, port, tls_cert, tls_key, https_only=bool(tls_cert) or behind_proxy)


@shore.command()
@click.argument("ship")
@with_database(create=True)
def enrol(database: Database, ship: str) -> None:
    """Add a ship, and print its token, which can only send."""
    from forepeak_shore.store import tokens

    click.echo(tokens.issue(database, "ship", ship))


@shore.command()
@click.argument("name")
@with_database(create=True)
def add_reader(database: Database, name: str) -> None:
    """Add a person or a program, and print its token, which can only read."""
    from forepeak_shore.store import tokens

    click.echo(tokens.issue(database, "reader", name))


@shore.command()
@click.argument("name")
@with_database(create=False)
def rotate(database: Database, name: str) -> None:
    """Print a new token for a ship or reader. The old one works until the new one is first used."""
    from forepeak_shore.store import tokens

    click.echo(tokens.rotate(database, name))


@shore.command()
@click.argument("name")
@with_database(create=False)
def revoke(database: Database, name: str) -> None:
    """End the tokens and logins of a ship or reader, at once. A ship's records stay."""
    from forepeak_shore.store import tokens

    tokens.revoke(database, name)
    click.echo(f"Revoked {name}.")


@shore.command("list")
@with_database(create=False)
def list_tokens(database: Database) -> None:
    """List who has a token."""
    from forepeak_shore.store import tokens

    click.echo(f"{'ROLE':8}{'ISSUED':12}{'FIRST USED':12}NAME")
    for name, role, issued_at, first_used_at in tokens.all_tokens(database):
        used = iso_time(first_used_at)[:10] if first_used_at else "never"
        click.echo(f"{role:8}{iso_time(issued_at)[:10]:12}{used:12}{name}")


@shore.command("import")
@click.argument("bundles", nargs=-1, required=True, type=Path)
@click.option("--ship", help="Whose records they are, if the bundle is not signed with a current token.")
@with_database(create=False)
def import_bundles(database: Database, bundles: tuple[Path, ...], ship: str | None) -> None:
    """Store the files that `forepeak sync --bundle` wrote. Nothing is stored twice."""
    from forepeak_shore.store.bundles import import_bundle

    for path in bundles:
        imported = import_bundle(database, path, ship)
        click.echo(f"{path}: {imported.records:,} records from {imported.ship}, {imported.new:,} of them new.")
