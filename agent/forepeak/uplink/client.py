"""Requests to the shore: verified, never redirected, and with every failure put into words."""

import contextlib
import email.utils
import http.client
import os
import socket
import ssl
import struct
import time
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from forepeak.api.findings import iso_time
from forepeak.uplink.protocol import TOKEN_PATTERN

CREDENTIAL = "shore-token"
TIMEOUT_S = 60.0
LONGEST_RETRY_AFTER_S = 86_400.0
UNSEEN_BYTES = 400
"""What a connection costs outside its socket's counters: the name look-up, and its closing or failed opening."""

_TCP_COUNTERS = struct.Struct("128xQII56xQ")  # Linux's tcp_info: bytes_received, segs_out, segs_in, bytes_sent.
_PACKET_HEADER_BYTES = {socket.AF_INET: 52, socket.AF_INET6: 72}
_CERTIFICATE_OUT_OF_DATE = (9, 10)  # OpenSSL's X509_V_ERR_CERT_NOT_YET_VALID and X509_V_ERR_CERT_HAS_EXPIRED.


class LinkError(Exception):
    """A request came to nothing. It is `mendable` if waiting will not help, and somebody has to act."""

    def __init__(self, text: str, *, mendable: bool = False, retry_after_s: float = 0.0) -> None:
        super().__init__(text)
        self.mendable = mendable
        self.retry_after_s = retry_after_s


def read_token(token_file: str | Path | None) -> str:
    """The token from a file, or else from systemd's credential. No message quotes what the file holds."""
    if token_file is None:
        if "CREDENTIALS_DIRECTORY" not in os.environ:
            raise LinkError("There is no token for the shore: set shore.token_file", mendable=True)
        token_file = Path(os.environ["CREDENTIALS_DIRECTORY"], CREDENTIAL)
    try:
        with Path(token_file).expanduser().open(encoding="utf-8-sig", errors="replace") as file:
            token = file.read(1000).strip()
    except OSError as error:
        raise LinkError(f"The token file cannot be read: {error.strerror}", mendable=True) from None
    if not TOKEN_PATTERN.fullmatch(token):
        raise LinkError(f"{token_file} must hold the shore's token and nothing else, as UTF-8 text", mendable=True)
    return token


class Client:
    """Keeps its connection until `close`, and its TLS session beyond that, which spares the next the certificates."""

    def __init__(self, url: str, token_file: str | Path | None, ca_file: str | Path | None) -> None:
        self._url = urlsplit(url)
        self._token_file = token_file
        self._ca_file = ca_file
        self._context: ssl.SSLContext | None = None
        self._session: ssl.SSLSession | None = None
        self._http: http.client.HTTPConnection | None = None
        self._meter: socket.socket | None = None
        self._earlier_bytes = 0
        self.requests = 0
        """How many got as far as being written to a connection."""

    @property
    def connected(self) -> bool:
        return self._http is not None and self._http.sock is not None

    def wire_bytes(self) -> int:
        """All that it has cost so far, both ways, with packet headers, handshakes and retransmissions."""
        if self._meter is None or not hasattr(socket, "TCP_INFO"):
            return self._earlier_bytes
        info = self._meter.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _TCP_COUNTERS.size)
        received, packets_out, packets_in, sent = _TCP_COUNTERS.unpack(info.ljust(_TCP_COUNTERS.size, b"\0"))
        headers = (packets_out + packets_in) * _PACKET_HEADER_BYTES[self._meter.family]
        return self._earlier_bytes + int(received + sent + headers)

    def request(self, path: str, headers: Mapping[str, str], body: bytes | None, most_bytes: int) -> bytes:
        """Post `body`, or get if there is none, and return up to `most_bytes` of a 200 answer."""
        headers = {**headers, "Authorization": f"Bearer {read_token(self._token_file)}"}  # Read anew: tokens rotate.
        try:
            connection = self._http if self._http and self.connected else self._connect()
            self.requests += 1
            connection.request("POST" if body else "GET", self._url.path.rstrip("/") + path, body, headers)
            stream = connection.sock
            with connection.getresponse() as response:
                if isinstance(stream, ssl.SSLSocket):
                    self._session = stream.session  # TLS 1.3 gives its ticket only after the handshake.
                answer = response.read(most_bytes if response.status == 200 else 500)
                complete = response.isclosed()
        except (OSError, http.client.HTTPException) as error:
            self.close()
            if isinstance(error, ssl.SSLCertVerificationError):
                self._context = None  # Read the authority again next time: somebody may have mended it.
            raise _failure(error) from error
        if not complete:
            self.close()
        if response.status != 200:
            raise _refusal(response, answer)
        return answer

    def close(self) -> None:
        self._earlier_bytes = self.wire_bytes()
        for opened in (self._http, self._meter):
            if opened is not None:
                opened.close()
        self._http = self._meter = None

    def _connect(self) -> http.client.HTTPConnection:
        self.close()
        context = self._tls_context() if self._url.scheme == "https" else None
        host = self._url.hostname or ""
        self._earlier_bytes += UNSEEN_BYTES
        stream = socket.create_connection((host, self._url.port or (443 if context else 80)), TIMEOUT_S)
        stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._meter = stream.dup()  # Keeps the counters readable after a failed handshake has closed the stream.
        if context:
            stream = context.wrap_socket(stream, server_hostname=host, session=self._session)
        self._http = http.client.HTTPConnection(self._url.netloc)
        self._http.sock, self._http.auto_open = stream, False
        return self._http

    def _tls_context(self) -> ssl.SSLContext:
        if self._context is None:
            try:
                self._context = ssl.create_default_context(cafile=self._ca_file and Path(self._ca_file).expanduser())
            except OSError as error:
                text = f"{self._ca_file} is not a usable PEM certificate: {error.strerror}"
                raise LinkError(text, mendable=True) from error
            self._session = None
        return self._context


def _failure(error: OSError | http.client.HTTPException) -> LinkError:
    if isinstance(error, ssl.SSLCertVerificationError):
        if error.verify_code in _CERTIFICATE_OUT_OF_DATE:
            advice = f"This computer's clock says {iso_time(time.time())[:10]}: if that is wrong, set it"
        else:
            advice = "Log in to the network, or name a private authority in shore.ca_file"
        cause = error.verify_message.rstrip(".")
        return LinkError(f"The shore's certificate is refused ({cause}). {advice}", mendable=True)
    if isinstance(error, http.client.HTTPException):
        return LinkError("The shore's answer was lost")
    return LinkError(f"The shore cannot be reached: {error.strerror or error}")


def _refusal(response: http.client.HTTPResponse, answer: bytes) -> LinkError:
    status = response.status
    if status == 401:
        return LinkError("The shore refuses the token: it is mistyped, replaced or revoked", mendable=True)
    if status == 403:
        return LinkError("The token is of the wrong kind: a ship's only sends, a reader's only reads", mendable=True)
    if 300 <= status < 400:
        text = "The answer is a redirect, which is never followed: check shore.url, or log in to the network"
        return LinkError(text, mendable=True)
    if status in (404, 405):
        return LinkError(f"There is no Forepeak shore at this address (HTTP {status})", mendable=True)
    if status == 422:
        with contextlib.suppress(ValueError, KeyError, TypeError):
            return LinkError(f"The shore refuses the request: {msgspec.json.decode(answer)['detail']!r}", mendable=True)
    text = f"The shore answers HTTP {status} {http.client.responses.get(status, '')}".rstrip()
    return LinkError(text, retry_after_s=_retry_after_s(response))


def _retry_after_s(response: http.client.HTTPResponse) -> float:
    """Seconds or a date (RFC 9110, 10.2.3). A date is measured from the answer's own, as our clock may be wrong."""
    value, wait_s = response.getheader("Retry-After", ""), 0.0
    with contextlib.suppress(ValueError, OverflowError):
        if value.isdigit():
            wait_s = float(value)
        else:
            now = email.utils.parsedate_to_datetime(response.getheader("Date") or email.utils.formatdate(usegmt=True))
            wait_s = email.utils.parsedate_to_datetime(value).timestamp() - now.timestamp()
    return min(max(wait_s, 0.0), LONGEST_RETRY_AFTER_S)
