"""The pages, and the login that guards them."""

import time
from typing import Annotated, Any
from urllib.parse import parse_qs

import jinja2
from fastapi import APIRouter, HTTPException, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, RedirectResponse

from forepeak import iso_time
from forepeak_shore.batch import DAY_S, LAST_TIME
from forepeak_shore.pages import fleet, wording
from forepeak_shore.pages.charts import Axis, Encounter
from forepeak_shore.pages.voyage import Voyage
from forepeak_shore.store import reading, tokens
from forepeak_shore.store.database import Database
from forepeak_shore.summary import Seconds, Summary, part
from forepeak_shore.web.access import COOKIE, Reader, Store, admit, read_body

MOST_RECORDS = 10_000
"""On one ship's page. A default ship sends fewer in 90 days."""

router = APIRouter(include_in_schema=False)

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True,
    lstrip_blocks=True,
)  # fmt: skip
_FILTERS = (wording.duration, wording.moment, wording.number, wording.plural, wording.position, wording.size, iso_time)
_templates.filters.update({function.__name__: function for function in _FILTERS})
_templates.globals.update(
    CONDITIONS=wording.CONDITIONS, LEVELS=wording.SAFETY_LEVELS, explanation=wording.explanation, encounter=Encounter.of
)


def render(request: Request, template: str, status: int = 200, **context: Any) -> Response:
    def link(**changes: object) -> str:
        """This page with other options. None removes one."""
        url = request.url.remove_query_params([name for name, value in changes.items() if value is None])
        return "?" + url.include_query_params(**{k: value for k, value in changes.items() if value is not None}).query

    context = {"now": time.time(), "reader": None, "link": link} | context
    return HTMLResponse(_templates.get_template(f"{template}.html").render(context), status)


@router.get("/")
def fleet_page(
    request: Request,
    reader: Reader,
    database: Store,
    show: str = "",
    search: str = "",
    order: fleet.Order = "attention",
    page: Annotated[int, Query(ge=1)] = 1,
) -> Response:
    overview = fleet.overview(database, time.time(), show, search.strip(), order, page)
    return render(request, "fleet", reader=reader, show=show, search=search, order=order, **overview)


@router.get("/ships/{ship_id}")
def ship_page(
    request: Request,
    reader: Reader,
    database: Store,
    ship_id: Annotated[int, Path(ge=1, lt=1 << 31)],
    days: Annotated[int, Query(ge=1, le=90)] = 7,
    until: Annotated[int | None, Query(ge=0, lt=LAST_TIME)] = None,
) -> Response:
    """The period ends with the ship's last record unless told otherwise, so a silent ship still has a page."""
    if not (found := reading.fleet(database, time.time(), ship_id=ship_id)):
        raise HTTPException(404, "There is no such ship")
    (ship,), (first, last) = found, reading.time_span(database, ship_id)
    end = until or (last or int(time.time())) + 1
    since = end - days * DAY_S
    history = reading.history(database, ship_id, since, end, MOST_RECORDS)
    is_cut = len(history) == MOST_RECORDS
    if is_cut:
        since = history[0][0]
    has_earlier, has_later = first is not None and first < since, last is not None and last >= end
    if history and not has_earlier:
        since = max(since, int(min(at - part(record, "period_s", Seconds, 0) for at, record in history)))
    voyage = Voyage(history, Axis(since, end))
    marks = [fleet.map_mark(ship)] if ship.glance.fix and not has_later else []
    return render(
        request,
        "ship",
        reader=reader,
        ship=ship,
        voyage=voyage,
        latest=Summary.of(reading.latest_summary(database, ship_id)),
        map={
            "ships": [mark | {"link": None} for mark in marks],
            "track": voyage.track(),
            "passes": voyage.pass_marks(),
        },
        days=days,
        is_cut=is_cut,
        earlier=since if has_earlier else None,
        later=end + days * DAY_S if has_later else None,
    )


@router.get("/docs")
def api_page(request: Request, reader: Reader) -> Response:
    return render(request, "api", reader=reader, schema=request.app.openapi(), origin=str(request.base_url))


@router.get("/openapi.json")
def api_schema(request: Request, _: Reader) -> Any:
    return request.app.openapi()


@router.get("/login")
def login_page(request: Request) -> Response:
    return render(request, "login", problem=None)


@router.post("/login")
async def log_in(request: Request, database: Store) -> Response:
    form = parse_qs((await read_body(request, 1000)).decode(errors="replace"))
    return await run_in_threadpool(_log_in, request, database, form.get("token", [""])[0].strip())


def _log_in(request: Request, database: Database, token: str) -> Response:
    try:
        reader = admit(request, tokens.holder_of_token(database, token), "reader")
    except HTTPException as refusal:
        return render(request, "login", refusal.status_code, problem=refusal.detail)
    wanted = request.query_params.get("next", "")
    response = RedirectResponse(wanted if wanted.startswith(("/ships/", "/docs", "/?")) else "/", 303)
    secure = request.app.state.https_only or request.url.scheme == "https"
    response.set_cookie(COOKIE, tokens.open_session(database, reader), tokens.SESSION_S, httponly=True, secure=secure)
    return response


@router.post("/logout")
def log_out(request: Request, database: Store) -> Response:
    response = RedirectResponse("/login", 303)
    if session := request.cookies.get(COOKIE):
        tokens.close_session(database, session)
        response.delete_cookie(COOKIE)
    return response
