import pytest

from forepeak.testing import Scenario


@pytest.fixture
def sea():
    return Scenario(lat=50, lon=-1)
