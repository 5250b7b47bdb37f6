import itertools
import subprocess

import pytest

from daemon import FOREPEAK, daemon, forepeak, json_lines, until  # noqa: F401
from forepeak_shore.store import tokens
from forepeak_shore.store.database import Database


class Ashore:
    """One ship's account on a real shore."""

    def __init__(self, url, database, ship, folder):
        self.ship, self._reader = ship, folder / "reader.token"
        self._reader.write_text(tokens.issue(database, "reader", f"office of {ship}"))
        (folder / "ship.token").write_text(tokens.issue(database, "ship", ship))
        self.settings = {"shore.url": url, "shore.token_file": str(folder / "ship.token"), "shore.every_s": 1}

    def pull(self):
        pulled = forepeak("shore", "pull", "--url", self.settings["shore.url"], "--token-file", self._reader)
        return [record for record in json_lines(pulled.stdout) if record["ship"] == self.ship]

    def alert(self, kind):
        """Wait for an alert of this kind to arrive."""
        return until(lambda: [record for record in self.pull() if record.get("kind") == kind], what=lambda: kind)[0]


@pytest.fixture(scope="session")
def shore_server(tmp_path_factory, free_port):
    folder, port = tmp_path_factory.mktemp("shore"), free_port()
    db_url = f"sqlite:///{folder}/shore.db"
    database = Database(db_url)
    with (folder / "stderr").open("wb") as stderr:
        server = subprocess.Popen([*FOREPEAK, "shore", "serve", "--db", db_url, "--port", str(port)], stderr=stderr)
    until(lambda: "The shore is at" in (folder / "stderr").read_text())
    yield f"http://127.0.0.1:{port}", database, (f"SHIP {number}" for number in itertools.count(1))
    server.terminate()
    server.wait()


@pytest.fixture
def ashore(shore_server, tmp_path):
    url, database, names = shore_server
    return Ashore(url, database, next(names), tmp_path)


@pytest.fixture
def card(daemon, program, root):
    """The state folder on a small file system of its own. Call it with mount options, such as "ro"."""
    daemon.state_dir.mkdir()
    subprocess.run([program("mount"), "-t", "tmpfs", "-o", "size=8m", "card", daemon.state_dir], check=True)
    yield lambda options: subprocess.run([program("mount"), "-o", f"remount,{options}", daemon.state_dir], check=True)
    subprocess.run([program("umount"), "--lazy", daemon.state_dir], check=True)
