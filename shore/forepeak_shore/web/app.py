"""The shore as one ASGI application. It keeps nothing but its rate limits, so any number can share a database."""

import logging
from importlib.metadata import version
from urllib.parse import urlencode

import sqlalchemy as sa
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.responses import JSONResponse, PlainTextResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from forepeak_shore.pages import routes
from forepeak_shore.store.database import Database
from forepeak_shore.web import api, receiver
from forepeak_shore.web.access import Limiter

POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
BROWSER_HEADERS = [
    (b"content-security-policy", POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]

logger = logging.getLogger(__name__)


def create_app(database: Database, https_only: bool = False) -> FastAPI:
    # FastAPI's own pages of documentation load scripts from elsewhere and need no login, so ours replace them.
    app = FastAPI(title="Forepeak shore", version=version("forepeak"), openapi_url=None)
    app.state.database, app.state.limiter, app.state.https_only = database, Limiter(), https_only
    app.include_router(receiver.router)
    app.include_router(api.router)
    app.include_router(routes.router)
    app.mount("/static", StaticFiles(packages=[("forepeak_shore.pages", "static")]))
    for refusal in (HTTPException, RequestValidationError):
        app.add_exception_handler(refusal, _refused)
    app.add_middleware(GZipMiddleware, compresslevel=3)
    app.add_middleware(_with_browser_headers)
    for trouble in (sa.exc.OperationalError, sa.exc.TimeoutError):
        app.add_exception_handler(trouble, _unavailable)

    @app.get("/health", include_in_schema=False)
    def health() -> Response:
        """For a load balancer: the database answers."""
        with database.read() as connection:
            connection.execute(sa.select(1))
        return PlainTextResponse("ok\n")

    return app


def _with_browser_headers(app: ASGIApp) -> ASGIApp:
    """Not for receipts, since ships pay for every byte."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = b"no-cache" if scope["path"].startswith("/static/") else b"no-store"
                message["headers"] = [*message["headers"], *BROWSER_HEADERS, (b"cache-control", caching)]
            await send(message)

        for_ship = scope.get("method") == "POST" and scope["path"].startswith("/v1/")
        await app(scope, receive, send if for_ship else send_with_headers)

    return guarded


def _refused(request: Request, error: Exception) -> Response:
    """One sentence, in JSON for the API and on a page for people."""
    if isinstance(error, RequestValidationError):
        error = HTTPException(422, "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors()))
    assert isinstance(error, HTTPException)
    if request.url.path.startswith(("/v1/", "/openapi.json")) or request.method != "GET":
        return JSONResponse({"detail": error.detail}, error.status_code, error.headers)
    if error.status_code == 401:
        wanted = f"{request.url.path}?{request.url.query}".rstrip("?")
        return RedirectResponse("/login" if wanted == "/" else f"/login?{urlencode({'next': wanted})}", 303)
    return routes.render(request, "refusal", error.status_code, problem=error.detail)


def _unavailable(_: Request, error: Exception) -> Response:
    logger.error("The database is not available: %s", getattr(error, "orig", error))
    return JSONResponse({"detail": "The database is not available"}, 503, {"Retry-After": "30"})
