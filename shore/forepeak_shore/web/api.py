"""The readers' API."""

import time
from collections.abc import Iterable, Iterator
from typing import Annotated, Literal

import msgspec
from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict, Field

from forepeak import InputError, Priority, Record, iso_time, parse_time
from forepeak_shore import formats
from forepeak_shore.batch import ALERT_EVENTS
from forepeak_shore.store import reading
from forepeak_shore.store.database import Database
from forepeak_shore.store.reading import Passage, Selection, Ship
from forepeak_shore.web.access import Store, reader

Format = Literal["json", "csv", "geojson"]
PRINTABLE = r"^[^\x00-\x1f]+$"

router = APIRouter(prefix="/v1", dependencies=[Depends(reader)])


class Filters(BaseModel):
    model_config = ConfigDict(extra="forbid")  # A mistyped filter must not quietly return everything.

    ship: str | None = Field(None, pattern=PRINTABLE, description="The name under which the ship is enrolled.")
    since: str | None = Field(None, description="From this time on, by the ship's clock, as in 2026-01-31T12:00Z.")
    until: str | None = Field(None, description="Up to this time, and not including it.")
    after: int = Field(0, ge=0, lt=1 << 62, description="The cursor that the last answer gave.")
    limit: int | None = Field(
        None, ge=1, le=10_000, description="Records on a page. Without it JSON has 1,000, and CSV and GeoJSON have all."
    )
    format: Format = Field("json", description="A page of JSON, a table, or a FeatureCollection.")


class KindFilters(Filters):
    kind: str | None = Field(
        None, pattern=PRINTABLE, description="A kind, as in anomaly.drifting, or all that start alike, as in anomaly."
    )
    priority: Priority | None = Field(None, description="This priority and those above it.")


class Answer(BaseModel):
    """The cursor is also in the header Forepeak-Cursor, and the next page, if any, in the header Link."""

    records: list[Record]
    cursor: int = Field(description="Give this as `after` to get what comes next, now or later.")
    more: bool = Field(description="Whether more is there already.")


@router.get("/ships", summary="Ships")
def ships(database: Store, format: Annotated[Format, Query(description="As for records.")] = "json") -> Response:
    """Every enrolled ship as it stands now: condition, last contact, position, open alerts and data used."""
    now = time.time()
    passages = reading.passages(database, "ship_id", now)
    found = [_described(ship, passages.get(ship.id, Passage())) for ship in reading.fleet(database, now)]
    return _json({"ships": found}) if format == "json" else _file("ships", formats.SHIPS, format, [found])


@router.get("/records", summary="Records", response_model=Answer)
def records(request: Request, database: Store, filters: Annotated[KindFilters, Query()]) -> Response:
    """Everything that ships have sent, in the order of its arrival. Other events count as kinds: summary, gap."""
    selection = _selection(database, filters, kind=filters.kind, priority=filters.priority)
    return _answer(request, database, filters, selection, formats.RECORDS)


@router.get("/alerts", summary="Alerts", response_model=Answer)
def alerts(request: Request, database: Store, filters: Annotated[KindFilters, Query()]) -> Response:
    """Each time that an alert was raised, escalated, repeated, acknowledged or cleared."""
    selection = _selection(database, filters, kind=filters.kind, priority=filters.priority, events=ALERT_EVENTS)
    return _answer(request, database, filters, selection, formats.ALERTS)


@router.get("/summaries", summary="Summaries", response_model=Answer)
def summaries(request: Request, database: Store, filters: Annotated[Filters, Query()]) -> Response:
    """The periodic summaries: position, distance run, traffic met, close passes, safety level and health."""
    return _answer(request, database, filters, _selection(database, filters, kind="summary"), formats.SUMMARIES)


@router.get("/tracks", summary="Tracks", response_model=Answer)
def tracks(request: Request, database: Store, filters: Annotated[Filters, Query()]) -> Response:
    """The positions in the summaries, or in GeoJSON a line for each summary. Times and limits select summaries."""
    return _answer(request, database, filters, _selection(database, filters, kind="summary"), formats.TRACKS)


def _selection(database: Database, filters: Filters, **more: object) -> Selection:
    ship_id = None
    if filters.ship is not None:
        if not (found := reading.fleet(database, time.time(), name=filters.ship)):
            raise HTTPException(422, f"No ship is enrolled as {filters.ship}")
        ship_id = found[0].id
    try:
        since, until = (None if text is None else parse_time(text) for text in (filters.since, filters.until))
    except InputError as error:
        raise HTTPException(422, str(error)) from error
    return msgspec.structs.replace(Selection(ship_id, since, until), **more)


def _answer(
    request: Request, database: Database, filters: Filters, selection: Selection, layout: formats.Layout
) -> Response:
    name = request.url.path.rpartition("/")[2]
    if filters.format != "json" and filters.limit is None:
        return _file(name, layout, filters.format, reading.all_records(database, selection, filters.after))
    found, cursor, more = reading.page(database, selection, filters.after, filters.limit or reading.PAGE_RECORDS)
    if filters.format == "json":
        found = [point for record in found for point in layout.rows(record)] if layout is formats.TRACKS else found
        response = _json({"records": found, "cursor": cursor, "more": more})
    else:
        response = _file(name, layout, filters.format, [found])
    response.headers["Forepeak-Cursor"] = str(cursor)
    if more:
        response.headers["Link"] = f'<?{request.url.include_query_params(after=cursor).query}>; rel="next"'
    return response


def _json(value: object) -> Response:
    return Response(msgspec.json.encode(value), media_type="application/json")


def _file(name: str, layout: formats.Layout, format: Format, pages: Iterable[list[Record]]) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}.{format}"'}
    if format == "csv":
        return StreamingResponse(_csv(layout, pages), headers=headers, media_type="text/csv")
    return StreamingResponse(_geojson(layout, pages), headers=headers, media_type="application/geo+json")


def _csv(layout: formats.Layout, pages: Iterable[list[Record]]) -> Iterator[str]:
    yield layout.csv_header()
    yield from map(layout.csv_lines, pages)


def _geojson(layout: formats.Layout, pages: Iterable[list[Record]]) -> Iterator[bytes]:
    yield b'{"type":"FeatureCollection","features":['
    for number, page in enumerate(filter(None, pages)):
        yield (b"," if number else b"") + msgspec.json.encode(list(layout.features(page)))[1:-1]
    yield b"]}"


def _described(ship: Ship, passage: Passage) -> Record:
    glance = ship.glance
    return {
        "ship": ship.name,
        "condition": ship.condition,
        "last_contact": glance.contact_at and iso_time(glance.contact_at),
        "name": glance.vessel_name,
        "mmsi": glance.mmsi,
        "position": msgspec.to_builtins(glance.fix),
        "position_time": glance.fix_at and iso_time(glance.fix_at),
        "safety_level": glance.safety_level,
        "open_alerts": glance.open_alerts,
        "faults": glance.faults,
        "off": glance.off,
        "waiting": glance.waiting,
        "bytes_30_days": glance.used_bytes,
        "watched_nm_30_days": round(passage.watched_nm, 1),
        "close_passes_30_days": passage.close_passes,
    }
