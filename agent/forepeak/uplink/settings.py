"""The `[shore]` table."""

import ipaddress
import math
from urllib.parse import urlsplit

from forepeak.api.errors import InputError
from forepeak.api.plugin import Settings

USUAL_DAILY_KB = 250
LEAST_DAILY_KB = 20  # Less would not pay for one TLS handshake for routine records and another for an alarm.


class ShoreSettings(Settings, frozen=True):
    url: str | None = None
    token_file: str | None = None
    ca_file: str | None = None
    every_s: float = 3600.0
    daily_kb: float | None = None
    alarm_share: float = 0.2

    def __post_init__(self) -> None:
        if self.url is not None:
            check_url(self.url)
        if not 1 <= self.every_s <= 7 * 86_400:
            raise ValueError("every_s must be between 1 second and a week")
        if self.daily_kb is not None and not self.daily_kb >= LEAST_DAILY_KB:
            raise ValueError(f"daily_kb must be at least {LEAST_DAILY_KB}, or inf for no limit")
        if not 0 <= self.alarm_share <= 0.5:
            raise ValueError("alarm_share must be between 0 and 0.5")

    @property
    def daily_bytes(self) -> float:
        if self.daily_kb is not None:
            return self.daily_kb * 1000
        return math.inf if is_loopback(urlsplit(self.url or "").hostname or "") else USUAL_DAILY_KB * 1000


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def check_url(url: str) -> None:
    """Refuse an address that would put a token on the network unprotected. Never quotes it: it may hold one."""
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.port != 0 and url.isascii() and len(url.split()) == 1
        (parts.hostname or "").encode("idna")
    except ValueError:
        usable = False
    if not usable or not parts.hostname:
        raise InputError("the shore's url must look like https://shore.example.com or https://shore.example.com:8443")
    if parts.username is not None or parts.query or parts.fragment:
        raise InputError("the shore's url takes no password or query: the token goes in a file")
    if parts.scheme == "http" and not is_loopback(parts.hostname):
        raise InputError("the shore's url must start with https://, since plain HTTP would show the token to others")
