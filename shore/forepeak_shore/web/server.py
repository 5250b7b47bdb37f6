"""Runs the application under uvicorn."""

import logging
import socket
from pathlib import Path

import uvicorn

from forepeak import InputError
from forepeak_shore.store.database import Database
from forepeak_shore.web.app import create_app

logger = logging.getLogger(__name__)


def serve(
    database: Database, host: str, port: int, certificate: Path | None, key: Path | None, https_only: bool
) -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    config = uvicorn.Config(
        create_app(database, https_only),
        ssl_certfile=certificate,
        ssl_keyfile=key,
        log_level="warning",
        server_header=False,
        timeout_keep_alive=30,  # A ship on a slow link sends its backlog over one connection.
        timeout_graceful_shutdown=5,
    )
    try:
        config.load()
    except OSError as error:
        raise InputError(f"cannot use the certificate {certificate} and its key, which must be PEM: {error}") from error
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048, dualstack_ipv6=host == "::")
    except OSError as error:
        raise InputError(f"cannot listen on {host} port {port}: {error.strerror}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address = f"[{host}]" if ":" in host else host
    logger.info("The shore is at %s://%s:%d/", "https" if certificate else "http", address, listener.getsockname()[1])
    uvicorn.Server(config).run([listener])
