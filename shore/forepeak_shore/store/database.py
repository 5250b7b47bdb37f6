"""Opens the database and brings it up to date. All that differs between SQLite and PostgreSQL is here."""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from forepeak import InputError
from forepeak_shore.store import schema

POOL_SIZE = 8
_MIGRATION_LOCK = 0x466F7265


class Database:
    def __init__(self, location: str, create: bool = True) -> None:
        """`location` is a URL or the path of a SQLite file."""
        url = _url_of(location)
        self.is_sqlite = url.drivername == "sqlite"
        try:
            self.engine = _sqlite_engine(url, create) if self.is_sqlite else _postgres_engine(url)
            self._migrate()
        except (sa.exc.DBAPIError, OSError) as error:
            cause = getattr(error, "orig", error)
            raise InputError(f"cannot use the database {url.render_as_string()}: {cause}") from error

    def read(self) -> sa.Connection:
        return self.engine.connect().execution_options(isolation_level="AUTOCOMMIT")

    @contextlib.contextmanager
    def write(self) -> Iterator[sa.Connection]:
        with self.engine.begin() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")  # It cannot lock rows, so writers take turns.
            yield connection

    def upsert(self, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    def close(self) -> None:
        self.engine.dispose()

    def _migrate(self) -> None:
        """In one transaction and under a lock, since several receivers may start at once."""
        latest = len(schema.MIGRATIONS) + 1
        with self.write() as connection:
            if not self.is_sqlite:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            if not sa.inspect(connection).has_table(schema.shore.name):
                schema.metadata.create_all(connection, checkfirst=False)
                connection.execute(schema.shore.insert().values(format=latest, last_cursor=0))
            found = connection.execute(sa.select(schema.shore.c.format)).scalar_one()
            if found > latest:
                raise InputError(f"the database has format {found}, from a newer Forepeak than this one")
            for migrate in schema.MIGRATIONS[found - 1 :]:
                migrate(connection)
                connection.execute(schema.shore.update().values(format=schema.shore.c.format + 1))


def _url_of(location: str) -> sa.URL:
    if "://" not in location:
        return sa.URL.create("sqlite", database=location)
    with contextlib.suppress(sa.exc.ArgumentError, ValueError):
        url = sa.make_url(location)
        if url.get_backend_name() in ("postgres", "postgresql"):
            return url.set(drivername="postgresql+psycopg")
        if url.get_backend_name() == "sqlite":
            return url.set(drivername="sqlite")
    raise InputError("--db must be a file, or a URL such as sqlite:///shore.db or postgresql://HOST/DATABASE")


def _sqlite_engine(url: sa.URL, create: bool) -> sa.Engine:
    if url.database in (None, "", ":memory:"):
        raise InputError("a database in memory would lose the fleet's records: name a file, as in sqlite:///shore.db")
    path = Path(url.database or "").expanduser()
    if not path.exists():
        if not create:
            raise InputError(f"there is no database at {path}: name it with --db")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o640)
    engine = sa.create_engine(url.set(database=str(path)), pool_size=POOL_SIZE, connect_args={"timeout": 30})

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")

    return engine


def _postgres_engine(url: sa.URL) -> sa.Engine:
    # No prepared statements: the best plan depends on the filter's values, and connection poolers dislike them.
    options = {"prepare_threshold": None, "connect_timeout": 10, "client_encoding": "utf8"}
    return sa.create_engine(
        url, pool_size=POOL_SIZE, pool_pre_ping=True, isolation_level="READ COMMITTED", connect_args=options
    )
