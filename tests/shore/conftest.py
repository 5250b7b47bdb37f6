import contextlib

import pytest

from shore import rig


@pytest.fixture(scope="session")
def new_postgres_database(program, free_port):
    with rig.postgres(program("initdb", *rig.POSTGRES_FOLDERS), free_port(), "fsync=off") as new_database:
        yield new_database


@pytest.fixture(params=["sqlite", "postgresql"])
def db_url(request, tmp_path):
    """Every test that takes this, or `shore`, runs on both databases."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/shore.db"
    return request.getfixturevalue("new_postgres_database")()


@pytest.fixture
def shore(db_url, tmp_path):
    with contextlib.closing(rig.Shore(db_url, tmp_path)) as running:
        yield running
