import contextlib
import json

import pytest

from forepeak import iso_time
from forepeak.store.database import connect
from forepeak.store.log import Log
from forepeak.uplink.outbox import Outbox
from forepeak.uplink.settings import ShoreSettings
from shore import rig


class Ship:
    """A state folder and a token, with a clock that the test sets."""

    def __init__(self, folder, shore):
        self.state_dir, self.url, self.token_file = folder, shore.url, shore.enrol("ALPHA")
        self.connection = connect(folder)
        self.outbox = Outbox(self.connection)
        self.now = 1_700_006_400.0  # Midnight.

    def settings(self, **changes):
        return ShoreSettings(**{"url": self.url, "token_file": str(self.token_file)} | changes)

    def event(self, priority="warning", **fields):
        return {"event": "raised", "time": iso_time(self.now), "kind": "collision", "priority": priority} | fields

    def log(self, *records):
        Log(self.connection).append(records)
        return records

    def logged(self):
        return [json.loads(body) for (body,) in self.connection.execute("SELECT body FROM records ORDER BY seq")]


@pytest.fixture
def shore(tmp_path):
    with contextlib.closing(rig.Shore(f"sqlite:///{tmp_path}/shore.db", tmp_path)) as running:
        yield running


@pytest.fixture
def ship(tmp_path, shore):
    aboard = Ship(tmp_path / "aboard", shore)
    yield aboard
    aboard.connection.close()


@pytest.fixture(scope="session")
def tls(program, tmp_path_factory):
    return rig.certificates(program("openssl"), tmp_path_factory.mktemp("tls"))


@pytest.fixture
def tls_shore(shore, tls):
    """A second receiver on the same database."""
    with contextlib.closing(rig.Shore(shore.db_url, shore.folder, tls)) as running:
        yield running
