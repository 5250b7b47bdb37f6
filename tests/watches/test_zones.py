import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forepeak import InputError, moved
from forepeak.testing import Scenario
from forepeak_plugins.zones.areas import Chart, read_zones


def box(west, south, east, north):
    return [[west, south], [east, south], [east, north], [west, north], [west, south]]


AHEAD = box(-1.1, 50.005, -0.9, 50.015)  # At 10 kn north from 50 N, entered after 108 s and left after 324 s.


def feature(*rings, shape="Polygon", **properties):
    coordinates = rings if shape == "Polygon" else rings[0]
    return {"type": "Feature", "properties": properties, "geometry": {"type": shape, "coordinates": coordinates}}


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    def write(*features, encoding="utf-8"):
        path = tmp_path_factory.mktemp("zones") / "zones.geojson"
        path.write_text(json.dumps({"type": "FeatureCollection", "features": features}, ensure_ascii=False), encoding)
        return path

    return write


def watch(sea, minutes, path):
    return sea.run(minutes, settings={"zones.file": str(path)}, only=["zones"])


def test_entry_stands_while_inside_and_exit_is_told(sea, save):
    sea.own_ship(sog_kn=10)
    outcome = watch(sea, 7, save(feature(AHEAD, name="Firing range", alert_on="both")))
    assert [(alert["text"], alert["after_s"]) for alert in outcome.alerts()] == [
        ("Own ship is in Firing range", pytest.approx(108, abs=3)),
        ("Own ship has left Firing range", pytest.approx(354, abs=3)),
    ]
    assert [alert.finding.kind for alert in outcome.view.alerts] == ["zone.exit"]
    assert outcome.facts("zones")[0]["value"]["features"][0]["properties"]["name"] == "Firing range"


def test_sailing_along_the_line_is_one_visit(save):
    sea = Scenario(lat=50.005, noise_m=5)
    sea.own_ship(sog_kn=5, cog_deg=90)
    assert len(watch(sea, 10, save(feature(AHEAD, alert_on="both"))).events()) == 1


def test_losing_own_position_is_not_leaving(sea, save):
    sea.own_ship(sog_kn=10).go_silent(150)
    sea.target(244000002, range_nm=5, bearing_deg=90, sog_kn=10)
    assert [event["event"] for event in watch(sea, 6, save(feature(AHEAD))).events("zone")] == ["raised"]


@pytest.mark.parametrize(("limit_kn", "kinds"), [(6, ["zone.speed"]), ("6", ["zone.speed"]), (10, [])])
def test_speed_limit(sea, save, limit_kn, kinds):
    sea.own_ship(sog_kn=10)
    assert [alert["kind"] for alert in watch(sea, 7, save(feature(AHEAD, speed_limit_kn=limit_kn))).alerts()] == kinds


@pytest.mark.parametrize(
    ("applies_to", "mmsis"), [("own_ship", {None}), ("targets", {244000002}), ("all", {None, 244000002})]
)
def test_whom_a_zone_applies_to(sea, save, applies_to, mmsis):
    sea.own_ship(sog_kn=10)
    sea.target(244000002, range_nm=1, bearing_deg=90, sog_kn=10)
    assert {alert["mmsi"] for alert in watch(sea, 3, save(feature(AHEAD, applies_to=applies_to))).alerts()} == mmsis


@given(st.floats(-12, 12), st.floats(-12, 12), st.sampled_from([0, 175, 180, -180]))
def test_a_ring_with_a_hole_anywhere_round_the_globe(save, east, north, centre):
    def wrapped(lon):
        return (lon + centre + 180) % 360 - 180

    rings = [[[wrapped(lon), lat] for lon, lat in box(-size, -size, size, size)] for size in (10, 4)]
    reach = max(abs(east), abs(north))
    if min(abs(reach - 4), abs(reach - 10)) > 1e-6:
        assert bool(Chart(read_zones(save(feature(*rings)))).zones_at(north, wrapped(east))) == (4 < reach < 10)


def test_a_band_right_round_the_globe(save):
    chart = Chart(read_zones(save(feature(box(-180, 60, 180, 90)))))
    assert [bool(chart.zones_at(lat, 20)) for lat in (59, 61)] == [False, True]


@pytest.mark.parametrize(("lat", "lon"), [(50, -1), (80, 179.999)])
def test_a_point_with_a_radius_is_a_circle(save, lat, lon):
    chart = Chart(read_zones(save(feature([lon, lat], shape="Point", radius_m=500))))
    assert [bool(chart.zones_at(*moved(lat, lon, metres, metres))) for metres in (350, 357)] == [True, False]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_drawing_tools_save_it(save, encoding):
    ring = [[*point, 0] for point in AHEAD[:-1]]
    (zone,) = read_zones(save(feature(ring, Name="Île Verte", stroke="#555", speed_limit_kn=None), encoding=encoding))
    assert zone.name == "Île Verte"
    assert Chart([zone]).zones_at(50.01, -1) == {zone}


@pytest.mark.parametrize(
    ("bad", "why"),
    [
        (feature(box(500000, 5500000, 510000, 5510000)), "longitude first"),
        (feature(AHEAD, shape="LineString"), "not a LineString"),
        (feature([0, 50], shape="Point"), "radius_m"),
        (feature(AHEAD, speed_limit=5), "did you mean 'speed_limit_kn'"),
        (feature(AHEAD, alert_on="enter"), "alert_on"),
        (feature([[0, 50], [1, 50]]), "length >= 3"),
        ({"type": "Feature", "geometry": None}, "null"),
    ],
)
def test_a_bad_zone_is_named(save, bad, why):
    with pytest.raises(InputError, match=f"feature 2: .*{why}"):
        read_zones(save(feature(AHEAD), bad))


def test_a_missing_file_is_an_alert_that_says_why(sea, tmp_path):
    sea.own_ship()
    (alert,) = watch(sea, 1, tmp_path / "absent.geojson").alerts("agent.plugin")
    assert "absent.geojson: No such file" in alert["text"]
