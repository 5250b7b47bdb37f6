"""Real shores, databases, certificates and bad links on loopback, for the tests and the benchmarks."""

import contextlib
import gzip
import http.client
import http.server
import json
import os
import shutil
import socket
import ssl
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from pathlib import Path

import httpx
import psycopg
import uvicorn
from click.testing import CliRunner

from forepeak import cli
from forepeak_shore.store import tokens
from forepeak_shore.store.database import Database
from forepeak_shore.web.app import create_app

FOREPEAK = [sys.executable, "-m", "forepeak"]
POSTGRES_FOLDERS = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
PATIENCE_S = 120


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def forepeak(*arguments):
    return subprocess.run([*FOREPEAK, *map(str, arguments)], capture_output=True, text=True, timeout=PATIENCE_S)


def in_process(*arguments):
    """A command's output, without the cost of a process. Its InputError comes through."""
    result = CliRunner().invoke(cli.forepeak, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@contextlib.contextmanager
def postgres(initdb, port, *settings):
    """A server of its own. Yields a function that makes an empty schema and returns its URL."""
    folder = Path(tempfile.mkdtemp(prefix="forepeak-postgres-"))
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    if user:
        shutil.chown(folder, user)
    as_user = {"user": user, "cwd": folder, "stdout": subprocess.DEVNULL}
    subprocess.run(
        [initdb, "-A", "trust", "-U", "shore", "-E", "UTF8", "--no-locale", "-N", "data"], check=True, **as_user
    )
    options = [f"--{setting}" for setting in (f"port={port}", "listen_addresses=127.0.0.1", *settings)]
    command = [Path(initdb).resolve().with_name("postgres"), "-D", "data", "-k", folder, *options]
    address = f"postgresql://shore@127.0.0.1:{port}"

    def administer():
        with contextlib.suppress(psycopg.OperationalError):
            return psycopg.connect(f"{address}/postgres", autocommit=True)

    def new_database():
        name = f"fleet_{uuid.uuid4().hex}"
        with wait_for(administer) as connection:
            connection.execute(f"CREATE SCHEMA {name}")
        return f"{address}/postgres?options=-csearch_path%3D{name}"

    server = subprocess.Popen(command, stderr=subprocess.DEVNULL, **as_user)
    try:
        yield new_database
    finally:
        server.send_signal(3)  # Its signal for stopping without a checkpoint.
        server.wait()
        shutil.rmtree(folder)


def certificates(openssl, folder, days=2, names="IP:127.0.0.1"):
    """A private authority, an intermediate and a server, all RSA 2048."""
    folder.mkdir(exist_ok=True)

    def run(arguments):
        subprocess.run([openssl, *arguments.split()], cwd=folder, check=True, capture_output=True)

    run("req -x509 -newkey rsa:2048 -nodes -keyout ca.key -out ca.pem -subj /CN=ca -addext keyUsage=keyCertSign")
    for name, signer, lasts, extensions in [
        ("between", "ca", 2, "basicConstraints=critical,CA:TRUE\nkeyUsage=keyCertSign"),
        ("server", "between", days, f"subjectAltName={names}"),
    ]:
        (folder / "extensions").write_text(extensions)
        run(f"req -newkey rsa:2048 -nodes -keyout {name}.key -out request -subj /CN={name}")
        signing = f"-CA {signer}.pem -CAkey {signer}.key -days {lasts}"
        run(f"x509 -req -in request {signing} -extfile extensions -out {name}.pem")
    (folder / "chain.pem").write_text((folder / "server.pem").read_text() + (folder / "between.pem").read_text())
    return folder


class Shore:
    """The real application under uvicorn, on a thread, with a reader enrolled."""

    def __init__(self, db_url, folder, tls=None):
        self.db_url, self.folder, self.database = db_url, folder, Database(db_url)
        keys = {"ssl_certfile": tls / "chain.pem", "ssl_keyfile": tls / "server.key"} if tls else {}
        config = uvicorn.Config(create_app(self.database), log_level="warning", server_header=False, **keys)
        self._server, listener = uvicorn.Server(config), socket.create_server(("127.0.0.1", 0))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{listener.getsockname()[1]}"
        self._thread = threading.Thread(target=self._server.run, args=[[listener]], daemon=True)
        self._thread.start()
        self.reader_file = self.enrol(f"office {uuid.uuid4().hex[:4]}", "reader")
        self.reader = self.reader_file.read_text().strip()
        trusted = tls and ssl.create_default_context(cafile=tls / "ca.pem")
        self.http = httpx.Client(
            base_url=self.url,
            verify=trusted or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            trust_env=False,
            timeout=PATIENCE_S,
        )

    def close(self):
        self.http.close()
        self._server.should_exit = True
        self._thread.join()
        self.database.close()

    def enrol(self, name, role="ship"):
        """Returns the file that holds the token."""
        file = self.folder / f"{uuid.uuid4().hex}.token"
        file.write_text(tokens.issue(self.database, role, name) + "\n")
        return file

    def post(self, token_file, records, **link):
        lines = [record if isinstance(record, bytes) else json.dumps(record).encode() for record in records]
        headers = bearer(token_file) | {"Content-Encoding": "gzip", "Forepeak-Link": json.dumps(link)}
        return self.http.post("/v1/records", content=gzip.compress(b"\n".join(lines)), headers=headers)

    def get(self, path, **parameters):
        return self.http.get(path, params=parameters, headers=bearer(self.reader_file))

    def records(self, path="/v1/records", **parameters):
        found, page = [], {"cursor": parameters.pop("after", 0), "more": True}
        while page["more"]:
            page = self.get(path, after=page["cursor"], **parameters).raise_for_status().json()
            found += page["records"]
        return found


def bearer(token_file):
    return {"Authorization": f"Bearer {token_file.read_text().strip()}"}


def serve(db_url, port=0, *options):
    """`forepeak shore serve` as a process, with its address as `url`."""
    command = [*FOREPEAK, "shore", "serve", "--db", db_url, "--port", str(port), *map(str, options)]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    announcement = process.stderr.readline()
    assert announcement.startswith("The shore is at "), announcement + process.stderr.read()
    process.url = announcement.split()[-1].rstrip("/")
    threading.Thread(target=sys.stderr.writelines, args=[process.stderr], daemon=True).start()
    return process


class Proxy(http.server.ThreadingHTTPServer):
    """A link whose `fate(body)` decides for each request: "pass", "lose request", "lose reply", or an answer of its
    own as (status, headers, body)."""

    def __init__(self, target_url, fate):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.target, self.fate, self.fates = target_url.removeprefix("http://"), fate, []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


LOGIN_PAGE = (200, {"Content-Type": "text/html"}, b"<html><h1>Welcome aboard. Please log in.</h1></html>")


class _Relay(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(OSError, http.client.HTTPException):  # Either end may be killed at any moment.
            super().handle()

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.fates.append(fate := self.server.fate(body))
        answer = self._forward(body) if fate in ("pass", "lose reply") else fate
        if fate in ("lose request", "lose reply"):
            self.close_connection = True
            return
        status, headers, content = answer
        self.send_response_only(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def do_GET(self):
        self.do_POST()

    def _forward(self, body):
        with contextlib.closing(http.client.HTTPConnection(self.server.target, timeout=PATIENCE_S)) as connection:
            connection.request(self.command, self.path, body, dict(self.headers))
            response = connection.getresponse()
            return response.status, {}, response.read()
