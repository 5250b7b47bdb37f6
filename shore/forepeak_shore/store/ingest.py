"""Stores a ship's records exactly once, in one transaction with all that follows from them."""

from collections.abc import Sequence
from typing import Any

import msgspec
import sqlalchemy as sa

from forepeak.uplink.protocol import Link
from forepeak_shore.batch import ALERT_EVENTS, DAY_S, Arrival
from forepeak_shore.glance import Glance
from forepeak_shore.store.database import Database
from forepeak_shore.store.schema import days, records, ships, shore
from forepeak_shore.summary import Summary

MOST_EVENTS_SINCE_SUMMARY = 2000

_LOCK_SHIP = ships.select().where(ships.c.name == sa.bindparam("name")).with_for_update(key_share=True)
_UPDATE_SHIP = ships.update().where(ships.c.id == sa.bindparam("ship_id"))
_OF_SHIP = records.c.ship_id == sa.bindparam("ship_id")
_KNOWN_IDS = sa.select(records.c.id).where(_OF_SHIP, records.c.id.in_(sa.bindparam("ids", expanding=True)))
_EVENTS_SINCE = (
    sa.select(records.c.time, records.c.body)
    .where(_OF_SHIP, records.c.time >= sa.bindparam("since"), records.c.event.in_(ALERT_EVENTS))
    .order_by(records.c.time.desc())
    .limit(MOST_EVENTS_SINCE_SUMMARY)
)
_NOW_MS = sa.bindparam("now_ms", type_=sa.BigInteger)
_TAKE_CURSORS = (
    shore.update()
    .values(
        last_cursor=sa.case((shore.c.last_cursor > _NOW_MS, shore.c.last_cursor), else_=_NOW_MS) + sa.bindparam("n")
    )
    .returning(shore.c.last_cursor)
)
_ADD_TO_DAY = sa.text(
    f"INSERT INTO {days.name} VALUES (:day, :ship_id, :watched_nm, :close_passes, :last_cursor)"
    " ON CONFLICT (day, ship_id) DO UPDATE SET watched_nm = days.watched_nm + excluded.watched_nm,"
    " close_passes = days.close_passes + excluded.close_passes, last_cursor = excluded.last_cursor"
)


class Stored(msgspec.Struct, frozen=True):
    new: int
    receipt: int
    refill: bool


def store(database: Database, name: str, arrivals: Sequence[Arrival], link: Link | None, now: float) -> Stored:
    """`link` is None for records that came by bundle, which are no sign of contact."""
    with database.write() as connection:
        ship = connection.execute(_LOCK_SHIP, {"name": name}).one()
        known = set(connection.scalars(_KNOWN_IDS, {"ship_id": ship.id, "ids": [new.id for new in arrivals]}))
        fresh = list({arrival.id: arrival for arrival in arrivals if arrival.id not in known}.values())
        summaries = [(arrival, Summary.of(arrival.record)) for arrival in fresh if arrival.event == "summary"]

        glance = msgspec.json.decode(ship.glance, type=Glance)
        latest = _take_summaries(glance, summaries, link.newest if link else None) or msgspec.json.decode(ship.summary)
        if fresh:
            glance.take_alerts(Summary.of(latest), _events_since(connection, ship.id, glance.summary_at or 0, fresh))
        if link:
            glance.contact_at, glance.every_s = now, link.every_s
            glance.waiting, glance.used_bytes = link.waiting, link.used
        # The count stands still while a refill is asked for, so that the request is repeated if the answer is lost.
        refill = link is not None and link.receipt > ship.receipt
        receipt = ship.receipt + (link is not None and not refill)
        changes = {"ship_id": ship.id, "receipt": receipt, "glance": _json(glance), "summary": _json(latest)}
        connection.execute(_UPDATE_SHIP, changes)
        if fresh:
            _append(
                connection, [_row(ship.id, arrival) for arrival in fresh], _day_sums(ship.id, fresh, summaries), now
            )
    return Stored(len(fresh), receipt, refill)


def _take_summaries(glance: Glance, summaries: list[tuple[Arrival, Summary]], newest_id: str | None) -> Any:
    """Returns the record of the ship's latest summary, if that is among these."""
    latest = None
    for arrival, summary in summaries:
        if arrival.id == newest_id if newest_id else arrival.time >= (glance.summary_at or 0):
            latest = arrival.record
            glance.take_latest(arrival.time, summary)
        elif glance.fix_at is None or arrival.time < (glance.summary_at or 0):
            glance.take_position(arrival.time, summary)
    return latest


def _events_since(connection: sa.Connection, ship_id: int, since: int, fresh: list[Arrival]) -> list[tuple[int, Any]]:
    rows = connection.execute(_EVENTS_SINCE, {"ship_id": ship_id, "since": since})
    events = [(time, msgspec.json.decode(body)) for time, body in rows]
    return events + [(new.time, new.record) for new in fresh if new.event in ALERT_EVENTS and new.time >= since]


def _row(ship_id: int, arrival: Arrival) -> dict[str, Any]:
    family, dot, _ = arrival.kind.partition(".")
    return {
        "ship_id": ship_id,
        "id": arrival.id,
        "time": arrival.time,
        "event": arrival.event,
        "family": family,
        "subkind": arrival.kind if dot else None,
        "priority": arrival.priority,
        "body": _json(arrival.record),
    }


def _day_sums(ship_id: int, fresh: list[Arrival], summaries: list[tuple[Arrival, Summary]]) -> list[dict[str, Any]]:
    sums: dict[int, dict[str, Any]] = {
        day: {"ship_id": ship_id, "day": day, "watched_nm": 0.0, "close_passes": 0}
        for day in {arrival.time // DAY_S for arrival in fresh}
    }
    for arrival, summary in summaries:
        sums[arrival.time // DAY_S]["watched_nm"] += summary.watched_nm
        sums[arrival.time // DAY_S]["close_passes"] += summary.close_pass_count
    return list(sums.values())


def _append(connection: sa.Connection, rows: list[dict[str, Any]], sums: list[dict[str, Any]], now: float) -> None:
    """Comes last, since the one row that hands out cursors stays locked until the commit.

    That makes cursor order commit order, which a sequence would not, so a reader never passes a record that is
    still to appear. Cursors also keep up with the clock, in milliseconds, so that a database restored from a backup
    gives out none that a reader has already passed.
    """
    last = connection.execute(_TAKE_CURSORS, {"now_ms": int(now * 1000), "n": len(rows)}).scalar_one()
    connection.execute(records.insert(), [row | {"cursor": at} for at, row in enumerate(rows, last - len(rows) + 1)])
    connection.execute(_ADD_TO_DAY, [day | {"last_cursor": last} for day in sums])


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
