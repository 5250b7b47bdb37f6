"""The tables. Times are seconds since 1970."""

from collections.abc import Callable

from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    SmallInteger,
    Table,
    Text,
    text,
)

metadata = MetaData()

MIGRATIONS: list[Callable[[Connection], None]] = []
"""The Nth takes a database from format N to N + 1. A new database is made from the tables below."""

shore = Table(
    "shore",
    metadata,
    Column("format", Integer, nullable=False),
    Column("last_cursor", BigInteger, nullable=False),
)

ships = Table(
    "ships",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("receipt", BigInteger, nullable=False, default=0),
    Column("glance", Text, nullable=False, default="{}"),
    Column("summary", Text, nullable=False, default="{}"),
)

tokens = Table(
    "tokens",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("role", Text, nullable=False),
    Column("name", Text, nullable=False, index=True),
    Column("issued_at", Double, nullable=False),
    Column("first_used_at", Double),
)

sessions = Table(
    "sessions",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("token", ForeignKey(tokens.c.digest, ondelete="CASCADE"), nullable=False, index=True),
    Column("expires_at", Double, nullable=False),
)

PRESSING = {"alarm": text("priority >= 2"), "emergency": text("priority >= 3")}
"""The rare priorities, each in the very words of its index, as SQLite needs to use it."""

records = Table(
    "records",
    metadata,
    Column("cursor", BigInteger().with_variant(Integer, "sqlite"), primary_key=True, autoincrement=False),
    Column("time", BigInteger, nullable=False),
    Column("ship_id", Integer, nullable=False),
    Column("priority", SmallInteger),
    Column("id", Text, nullable=False),
    Column("event", Text, nullable=False),
    Column("family", Text, nullable=False),
    Column("subkind", Text),
    Column("body", Text, nullable=False),
    Index("records_once", "ship_id", "id", unique=True),
    Index("records_by_ship", "ship_id", "cursor"),
    Index("records_by_ship_time", "ship_id", "time"),
    Index("records_by_family", "family", "cursor"),
    *(
        Index(name, *columns, sqlite_where=where, postgresql_where=where)
        for name, columns, where in [
            ("records_by_subkind", ("subkind", "cursor"), text("subkind IS NOT NULL")),
            *((f"records_from_{priority}", ("cursor",), where) for priority, where in PRESSING.items()),
        ]
    ),
)

# Sums that are kept up as records arrive, so that no page has to read the whole fleet's records.
days = Table(
    "days",
    metadata,
    Column("day", Integer, primary_key=True),
    Column("ship_id", Integer, primary_key=True),
    Column("watched_nm", Double, nullable=False),
    Column("close_passes", Integer, nullable=False),
    Column("last_cursor", BigInteger, nullable=False),
    sqlite_with_rowid=False,
)
