import csv
import io
import json
import time

import pytest

from forepeak import iso_time
from forepeak.uplink.protocol import Link
from forepeak_shore.batch import read_line
from forepeak_shore.store import ingest, reading, tokens
from shore.rig import bearer
from shore.synthetic import HOUR_S, SyntheticShip

NOW = int(time.time())


@pytest.fixture
def sent(shore):
    """Three days from two ships, of which the first day arrives last."""
    records = []
    for ship in map(SyntheticShip, range(2)):
        token = shore.enrol(ship.name)
        for hours in (range(48), range(48, 72)):
            batch = [record for ago in reversed(hours) for record in ship.hour(NOW - ago * HOUR_S)]
            batch += ship.alert(NOW - hours[-1] * HOUR_S, "anomaly.loitering", "alarm", "Loitering")
            shore.post(token, batch).raise_for_status()
            records += [record | {"ship": ship.name} for record in batch]
    return records


def table(answer):
    return list(csv.DictReader(io.StringIO(answer.raise_for_status().text)))


def test_each_filter_gives_exactly_its_records_page_by_page(shore, sent):
    since, until = iso_time(NOW - 60 * HOUR_S), iso_time(NOW - 30 * HOUR_S)
    for path, filters, wanted in [
        ("records", {}, lambda r: True),
        ("records", {"ship": "Gannet"}, lambda r: r["ship"] == "Gannet"),
        ("records", {"since": since, "until": until}, lambda r: since <= r["time"] < until),
        ("records", {"until": since}, lambda r: r["time"] < since),
        ("records", {"kind": "summary", "since": until}, lambda r: r["event"] == "summary" and r["time"] >= until),
        ("summaries", {"ship": "Fulmar"}, lambda r: r["event"] == "summary" and r["ship"] == "Fulmar"),
        ("alerts", {}, lambda r: "kind" in r),
        ("alerts", {"kind": "anomaly"}, lambda r: r.get("kind", "").startswith("anomaly.")),
        ("alerts", {"kind": "anomaly.loitering"}, lambda r: r.get("kind") == "anomaly.loitering"),
        ("alerts", {"priority": "alarm"}, lambda r: r.get("priority") == "alarm"),
        ("alerts", {"priority": "warning"}, lambda r: r.get("priority") in ("warning", "alarm")),
    ]:
        found = shore.records(f"/v1/{path}", limit=40, **filters)
        cursors = [record.pop("cursor") for record in found]
        assert found == list(filter(wanted, sent)) != [], (path, filters)
        assert cursors == sorted(set(cursors))


def test_tables_and_maps_hold_everything_or_link_to_their_next_page(shore, sent, monkeypatch):
    monkeypatch.setattr(reading, "PAGE_BYTES", 20_000)
    ids = [record["id"] for record in sent]
    assert [row["id"] for row in table(shore.get("/v1/records", format="csv"))] == ids
    features = shore.get("/v1/records", format="geojson").json()["features"]
    assert [feature["properties"]["id"] for feature in features] == ids

    rows = table(answer := shore.get("/v1/records", format="csv", limit=50))
    while "next" in answer.links:
        answer = shore.http.get(answer.url.join(answer.links["next"]["url"]), headers=bearer(shore.reader_file))
        rows += table(answer)
    assert [row["id"] for row in rows] == ids and answer.headers["Forepeak-Cursor"] == rows[-1]["cursor"]


def test_the_fleets_miles_and_close_passes_count_once_and_only_under_watch(shore):
    token, ship = shore.enrol("ALPHA"), SyntheticShip(0)

    def summary(ago_s, miles, passes, off=()):
        plugins = {"collision": {"close_passes": [ship.close_pass(NOW)] * passes}}
        return ship.record("summary", NOW - ago_s, distance_nm=miles, health={"off": off}, plugins=plugins)

    records = [
        summary(0, 300, 2),
        summary(90_000, 200, 1),
        summary(9, 70, 0, ["collision"]),
        summary(40 * 86_400, 9, 5),
    ]
    shore.post(token, records, used=1234)
    shore.post(token, records, used=2345, waiting=7)
    (row,) = table(shore.get("/v1/ships", format="csv"))
    assert (row["watched_nm_30_days"], row["close_passes_30_days"]) == ("500.0", "3")
    assert (row["bytes_30_days"], row["waiting"]) == ("2345", "7")


def test_no_cell_is_a_formula_and_no_row_is_two(shore):
    ship = SyntheticShip(0)
    records = [*ship.alert(NOW, "@kind", "alarm", "=1+1\r\n=2+2"), ship.record("summary", NOW, name="+CMD()")]
    records[1]["position"] = {"lat": -33.5, "lon": -70.25}
    shore.post(shore.enrol("-ALPHA"), records)
    (alert,), (summary,) = (table(shore.get(f"/v1/{path}", format="csv")) for path in ("alerts", "summaries"))
    assert (alert["ship"], alert["kind"], alert["text"]) == ("'-ALPHA", "'@kind", "'=1+1 =2+2")
    assert (summary["name"], summary["lat"]) == ("'+CMD()", "-33.5")


def test_a_track_has_its_times_and_is_cut_at_180_degrees(shore):
    summary = {"id": "1", "event": "summary", "time": "2026-01-01T01:00:00Z", "track": [[3600, 10, 179.5]]}
    shore.post(shore.enrol("ALPHA"), [summary | {"position": {"lat": 12, "lon": -179.5}}])
    points = [(point["time"], point["lat"], point["lon"]) for point in shore.records("/v1/tracks")]
    assert points == [("2026-01-01T00:00:00Z", 10, 179.5), ("2026-01-01T01:00:00Z", 12, -179.5)]
    (feature,) = shore.get("/v1/tracks", format="geojson").json()["features"]
    assert feature["geometry"]["coordinates"] == [[[179.5, 10], [180, 11]], [[-180, 11], [-179.5, 12]]]


def test_a_mistaken_request_is_told_what_is_wrong(shore):
    for parameters, message in [
        ({"shipp": "ALPHA"}, "shipp"),
        ({"ship": "NOBODY"}, "No ship is enrolled as NOBODY"),
        ({"ship": "\0"}, "ship"),
        ({"since": "01/02/2026"}, "day or the month"),
        ({"after": 10**30}, "after"),
        ({"limit": 10**6}, "limit"),
    ]:
        answer = shore.get("/v1/records", **parameters)
        assert answer.status_code == 422 and message in answer.json()["detail"]


def leaves(value, path=()):
    if path:
        yield path
    if isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else list(enumerate(value))[:1]:
            yield from leaves(child, (*path, key))


def replaced(value, path, new):
    if not path:
        return new
    copy = value.copy()
    copy[path[0]] = replaced(value[path[0]], path[1:], new)
    return copy


@pytest.mark.parametrize("db_url", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    "nonsense", [None, "0001-01-01T00:00:00+23:00", 0, 10**400, []], ids=lambda value: str(value)[:9]
)
def test_nonsense_in_any_field_breaks_no_page_or_download(shore, nonsense):
    ship = SyntheticShip(0)
    alert = ship.alert(NOW - 9, "collision", "alarm", "ALPHA")[0]
    summary = ship.hour(NOW, standing=[{key: alert[key] for key in ("kind", "text", "since", "alert")}])[-1]
    summary["plugins"]["collision"]["close_passes"] = [ship.close_pass(NOW)]
    cases = [replaced(record, path, nonsense) for record in (alert, summary) for path in leaves(record)]
    for number, record in enumerate(cases, 1):
        arrival = read_line(json.dumps(record).encode(), NOW)
        tokens.issue(shore.database, "ship", str(number))
        ingest.store(shore.database, str(number), [arrival], Link(), NOW)
        assert shore.get(f"/ships/{number}").status_code == 200, record
    assert shore.get("/").status_code == shore.get("/", page=2).status_code == 200
    for path in ("ships", "records", "alerts", "summaries", "tracks"):
        for format in ("json", "csv", "geojson"):
            assert shore.get(f"/v1/{path}", format=format).status_code == 200
