import os
import shutil
import socket
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def missing(what):
    """CI installs everything, so there a skip would hide a test."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and independent scorers beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "data").is_dir():
        missing("the reference data in ../shared")
    return folder


@pytest.fixture(scope="session")
def program():
    """Finds a system program on the PATH, in the sbin folders, or in the folders given."""

    def find(name, *folders):
        path = os.pathsep.join([os.environ["PATH"], "/usr/sbin", "/sbin", *map(str, folders)])
        return shutil.which(name, path=path) or missing(f"the program {name}")

    return find


@pytest.fixture(scope="session")
def root():
    if os.geteuid():
        missing("root")


@pytest.fixture(scope="session")
def free_port():
    def find():
        with socket.create_server(("127.0.0.1", 0)) as server:
            return server.getsockname()[1]

    return find
