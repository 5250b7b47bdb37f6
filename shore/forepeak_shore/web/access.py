"""Who is calling, and whether they call too often."""

import asyncio
import math
import threading
import time
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.requests import ClientDisconnect

from forepeak_shore.store.database import Database
from forepeak_shore.store.tokens import Holder, Role, holder_of_session, holder_of_token

COOKIE = "forepeak_session"
RATES = {"ship": (2.0, 120), "reader": (50.0, 1000), "stranger": (1.0, 30)}
"""Requests a second, and how many may come at once. Strangers are counted by address, the others by name."""
MOST_CALLERS = 200_000
BODY_TIMEOUT_S = 600


class Limiter:
    """A token bucket for each caller, in this receiver's memory."""

    def __init__(self) -> None:
        self._full_at: dict[tuple[str, str], float] = {}
        self._lock = threading.Lock()

    def admit(self, role: str, name: str) -> None:
        per_s, burst = RATES[role]
        with self._lock:
            now = time.monotonic()
            if len(self._full_at) >= MOST_CALLERS:
                self._full_at.clear()
            full_at = max(self._full_at.get((role, name), now), now) + 1 / per_s
            if (wait_s := full_at - now - burst / per_s) > 0:
                raise HTTPException(429, "Too many requests", {"Retry-After": str(math.ceil(wait_s))})
            self._full_at[role, name] = full_at


async def _database(request: Request) -> Database:
    database: Database = request.app.state.database
    return database


Store = Annotated[Database, Depends(_database)]
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def admit(request: Request, holder: Holder | None, role: Role) -> Holder:
    limiter: Limiter = request.app.state.limiter
    if holder is None:
        limiter.admit("stranger", request.client.host if request.client else "")
        raise HTTPException(401, "The token is missing, unknown or revoked", {"WWW-Authenticate": "Bearer"})
    limiter.admit(holder.role, holder.name)
    if holder.role != role:
        raise HTTPException(403, f"This needs a {role}'s token, and that is a {holder.role}'s")
    return holder


def _ship(request: Request, database: Store, bearer: Bearer) -> Holder:
    return admit(request, holder_of_token(database, bearer.credentials) if bearer else None, "ship")


def reader(request: Request, database: Store, bearer: Bearer) -> Holder:
    if bearer:
        return admit(request, holder_of_token(database, bearer.credentials), "reader")
    session = request.cookies.get(COOKIE)
    return admit(request, holder_of_session(database, session) if session else None, "reader")


Sender = Annotated[Holder, Depends(_ship)]
Reader = Annotated[Holder, Depends(reader)]


async def read_body(request: Request, most_bytes: int) -> bytes:
    too_large = HTTPException(413, f"The body may have at most {most_bytes:,} bytes", {"Connection": "close"})
    if int(request.headers.get("content-length", 0)) > most_bytes:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_TIMEOUT_S):
            async for block in request.stream():
                body += block
                if len(body) > most_bytes:
                    raise too_large
    except (TimeoutError, ClientDisconnect) as error:
        raise HTTPException(408, "The body did not arrive") from error
    return bytes(body)
