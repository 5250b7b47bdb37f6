"""Everything that readers ask of the database."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
import sqlalchemy as sa

from forepeak import PRIORITIES, Priority, Record
from forepeak_shore.batch import CLOCK_SLACK_S, DAY_S
from forepeak_shore.glance import Condition, Glance
from forepeak_shore.store.database import Database
from forepeak_shore.store.schema import PRESSING, days, records, ships, tokens

RECENT_DAYS = 30
PAGE_RECORDS = 1000
PAGE_BYTES = 16 << 20


class Ship(NamedTuple):
    id: int
    name: str
    glance: Glance
    condition: Condition

    @property
    def is_watching(self) -> bool:
        """Whether what she last said of her surroundings can be taken as current."""
        return self.condition in ("quiet", "alerts", "fault", "alerts_off")


class Selection(msgspec.Struct, frozen=True):
    ship_id: int | None = None
    since: float | None = None
    until: float | None = None
    kind: str | None = None
    priority: Priority | None = None
    events: Sequence[str] = ()


class Page(NamedTuple):
    records: list[Record]
    cursor: int
    more: bool


class Passage(NamedTuple):
    """Miles run with the collision watch on, and the close passes in them."""

    watched_nm: float = 0.0
    close_passes: int = 0

    @property
    def per_1000_nm(self) -> float | None:
        """None over so short a distance that one pass would swing it wildly."""
        return 1000 * self.close_passes / self.watched_nm if self.watched_nm >= 50 else None


def fleet(database: Database, now: float, *, ship_id: int | None = None, name: str | None = None) -> list[Ship]:
    has_token = sa.exists().where(tokens.c.name == ships.c.name, tokens.c.role == "ship")
    query = sa.select(ships.c.id, ships.c.name, ships.c.glance, has_token).order_by(ships.c.id)
    for column, value in ((ships.c.id, ship_id), (ships.c.name, name)):
        query = query if value is None else query.where(column == value)
    decode = msgspec.json.Decoder(Glance).decode
    with database.read() as connection:
        return [
            Ship(number, ship_name, glance := decode(stored), glance.condition(now) if enrolled else "revoked")
            for number, ship_name, stored, enrolled in connection.execute(query).all()
        ]


def latest_summary(database: Database, ship_id: int) -> Record:
    with database.read() as connection:
        stored = connection.execute(sa.select(ships.c.summary).where(ships.c.id == ship_id)).scalar_one()
    return msgspec.json.decode(stored, type=Record)


def passages(database: Database, group: str, now: float) -> dict[int, Passage]:
    """The sums of the recent days, by "ship_id" or by "day"."""
    first_day = int(now // DAY_S) + 1 - RECENT_DAYS
    query = sa.select(days.c[group], sa.func.sum(days.c.watched_nm), sa.func.sum(days.c.close_passes))
    with database.read() as connection:
        rows = connection.execute(query.where(days.c.day >= first_day).group_by(days.c[group])).all()
    return {key: Passage(watched_nm, close_passes) for key, watched_nm, close_passes in rows}


def time_span(database: Database, ship_id: int) -> tuple[int | None, int | None]:
    """The times of a ship's first and last records."""
    ends = (sa.select(end(records.c.time)).where(records.c.ship_id == ship_id) for end in (sa.func.min, sa.func.max))
    with database.read() as connection:
        first, last = connection.execute(sa.select(*(end.scalar_subquery() for end in ends))).one()
    return first, last


def history(database: Database, ship_id: int, since: int, until: int, most: int) -> list[tuple[int, Record]]:
    """The last `most` of a ship's records in a period, by its own time."""
    query = sa.select(records.c.time, records.c.body).where(records.c.ship_id == ship_id)
    query = query.where(records.c.time >= since, records.c.time < until)
    with database.read() as connection:
        rows = connection.execute(query.order_by(records.c.time.desc(), records.c.cursor.desc()).limit(most)).all()
    return [(time, msgspec.json.decode(body)) for time, body in reversed(rows)]


def page(database: Database, selection: Selection, after: int, limit: int = PAGE_RECORDS) -> Page:
    """Records in the order of their arrival, with the shore's word for whose they are."""
    name = sa.select(ships.c.name).where(ships.c.id == records.c.ship_id).scalar_subquery()
    query = sa.select(records.c.cursor, name, records.c.body).order_by(records.c.cursor).limit(limit + 1)
    found: list[Record] = []
    room = PAGE_BYTES
    with database.read() as connection:
        rows = connection.execute(query.where(*_cursor_range(connection, selection, after), *_filters(selection))).all()
    for cursor, ship, body in rows[:limit]:
        found.append(msgspec.json.decode(body) | {"ship": ship, "cursor": cursor})
        if (room := room - len(body)) < 0:
            break
    return Page(found, found[-1]["cursor"] if found else after, len(rows) > len(found))


def all_records(database: Database, selection: Selection, after: int) -> Iterator[list[Record]]:
    """Page after page, holding no connection while the reader takes its time."""
    more = True
    while more:
        found, after, more = page(database, selection, after)
        yield found


def _cursor_range(connection: sa.Connection, selection: Selection, after: int) -> Iterator[sa.ColumnElement[bool]]:
    """Narrow a period to the cursors that can hold it, so that the search need not start at the first record."""
    if selection.since is not None:
        after = max(after, int(selection.since - CLOCK_SLACK_S) * 1000)
    yield records.c.cursor > after
    if selection.until is not None and selection.ship_id is None:
        period = days.c.day.between(int((selection.since or 0) // DAY_S), int(selection.until // DAY_S))
        yield records.c.cursor <= (connection.scalar(sa.select(sa.func.max(days.c.last_cursor)).where(period)) or 0)


def _filters(selection: Selection) -> Iterator[sa.ColumnElement[bool] | sa.TextClause]:
    if selection.ship_id is not None:
        yield records.c.ship_id == selection.ship_id
    if selection.since is not None:
        yield records.c.time >= math.ceil(selection.since)
    if selection.until is not None:
        yield records.c.time < math.ceil(selection.until)
    if selection.kind is not None:
        yield (records.c.subkind if "." in selection.kind else records.c.family) == selection.kind
    if selection.priority is not None:
        yield PRESSING.get(selection.priority, records.c.priority >= PRIORITIES.index(selection.priority))
    if selection.events:
        yield records.c.event.in_(selection.events)
