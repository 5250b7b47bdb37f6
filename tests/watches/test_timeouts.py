"""A target leaves the picture after a silence that suits her class and speed."""

import pytest


@pytest.mark.parametrize(
    ("ship", "minutes"),
    [
        ({"sog_kn": 20}, 6),
        ({"sog_kn": 10}, 8),
        ({"sog_kn": 20, "station": "class_b"}, 8),
        ({"sog_kn": 1.5, "station": "class_b"}, 10),
        ({"sog_kn": 0, "nav_status": 1}, 18),
    ],
)
def test_time_out(sea, ship, minutes):
    sea.own_ship(sog_kn=0, sentences=("RMC",))
    sea.target(244000002, range_nm=8, bearing_deg=0, **ship).go_silent(1)
    assert len(sea.run(minutes - 0.2, only=[]).view.targets) == 1
    assert sea.run(minutes + 0.3, only=[]).view.targets == []
