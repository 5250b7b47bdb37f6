"""Who may read the watch and acknowledge its alerts."""

import hmac
import re
from email.message import Message
from http import HTTPStatus
from pathlib import Path

from forepeak import InputError

_TOKEN = re.compile(r"[!-~]{16,200}")
_LOOPBACK_HOST = re.compile(r"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.IGNORECASE)


class RefusedError(Exception):
    def __init__(self, status: HTTPStatus, reason: str) -> None:
        super().__init__(reason)
        self.status = status


def read_token(path: str) -> str:
    try:
        token = Path(path).read_text(encoding="utf-8-sig").strip()
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot read display.token_file {path}: {error}") from error
    if not _TOKEN.fullmatch(token):
        raise InputError(f"display.token_file {path} must hold 16 to 200 ASCII characters without spaces")
    return token


def admit(headers: Message, token: str | None) -> None:
    """Refuse a request that another web site made through the user's browser, or that lacks the token.

    The page sends the token in a header. A cookie would also go to every other service on the same computer.
    """
    host = headers.get("Host", "")
    origin = headers.get("Origin")
    foreign = origin is not None and origin.partition("://")[2] != host
    if foreign or headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none"):
        raise RefusedError(HTTPStatus.FORBIDDEN, "Other web sites may not use the display.")
    if token is None:
        # A site can point its own name at 127.0.0.1 (DNS rebinding), but the browser still sends that name.
        if not _LOOPBACK_HOST.fullmatch(host):
            raise RefusedError(HTTPStatus.FORBIDDEN, "Open the display as localhost, or set display.token_file.")
    elif not hmac.compare_digest(headers.get("Authorization", "").encode(), f"Bearer {token}".encode()):
        raise RefusedError(HTTPStatus.UNAUTHORIZED, "The display needs its token.")
