import json
import time

import pytest

from browser import chromium, page  # noqa: F401
from forepeak.uplink.protocol import Link
from forepeak_shore.batch import read_line
from forepeak_shore.pages.charts import Encounter
from forepeak_shore.pages.wording import position
from forepeak_shore.store import ingest, tokens
from forepeak_shore.summary import ClosePass, Fix
from shore.synthetic import HOUR_S, SyntheticShip

MARKUP = "</script><img src=x onerror=alert(1)>\"'&{{7*7}}"

on_sqlite = pytest.mark.parametrize("db_url", ["sqlite"], indirect=True)


def report(shore, name, records, ago_s=0):
    shore.enrol(name)
    then = time.time() - ago_s
    ingest.store(
        shore.database, name, [read_line(json.dumps(r).encode(), then) for r in records], Link(used=2_500_000), then
    )


def hour(number=0, ago_s=0, **state):
    return SyntheticShip(number).hour(int(time.time() - ago_s), **state)


def log_in(page, shore, path="/"):
    page.goto(shore.url + path)
    page.get_by_label("Your reader's token").fill(shore.reader)
    page.get_by_role("button", name="Log in").click()
    page.wait_for_url(shore.url + path)


def conditions(page):
    rows = page.locator(".ships tbody tr").all()
    return [(row.locator(".name").inner_text(), row.locator(".pill").inner_text()) for row in rows]


def test_the_fleet_page_tells_the_kinds_of_silence_apart(page, shore):
    report(shore, "Quiet", hour(0, ago_s=HOUR_S), ago_s=HOUR_S)
    report(shore, "Far", hour(1, ago_s=3 * HOUR_S), ago_s=3 * HOUR_S)
    report(shore, "Deaf", hour(2, faults=["agent.no_data"]))
    report(shore, "Muted", hour(3, off=["collision"]))
    report(shore, "Lost", hour(7, faults=["agent.no_position"], off=["anomaly"]))
    report(shore, "Quiet without forecasts", hour(4, off=["flow"]))
    report(
        shore, "Troubled", hour(5) + SyntheticShip(6).alert(time.time() + 1, "distress", "emergency", "Man overboard")
    )
    shore.enrol("New")
    log_in(page, shore)
    assert conditions(page) == [
        ("Troubled", "Alerts open"),
        ("Deaf", "AIS dead"),
        ("Muted", "Alerts switched off"),
        ("Far", "No link"),
        ("Lost", "Fault aboard"),
        ("Quiet", "All quiet"),
        ("Quiet without forecasts", "All quiet"),
        ("New", "Never heard"),
    ]
    assert "Man overboard" in (first := page.locator(".ships tbody tr").first.inner_text()) and "2.5 MB" in first

    page.locator(".tiles").get_by_text("No link").click()
    page.wait_for_url("**/?show=no_link")
    assert conditions(page) == [("Far", "No link")]
    page.goto(shore.url)
    for width in (1024, 820, 390):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.locator("#ships .scroll").evaluate("table => table.scrollWidth <= table.clientWidth")
    page.get_by_role("searchbox").fill("235000004")
    page.keyboard.press("Enter")
    page.wait_for_url("**/?search=*")
    assert conditions(page) == [("Muted", "Alerts switched off")]


def test_a_ships_page_shows_its_voyage_and_fetches_nothing_from_elsewhere(page, shore):
    ship, now, fetched = SyntheticShip(1), int(time.time()), []
    records = [record for ago in range(100, -1, -1) for record in ship.hour(now - ago * HOUR_S)]
    summaries = [record for record in records if record["event"] == "summary"]
    passes = [close for summary in summaries for close in summary["plugins"]["collision"]["close_passes"]]
    report(shore, "Gannet", records)
    page.on("request", lambda request: fetched.append(request.url))
    log_in(page, shore, "/ships/1")
    page.wait_for_selector("[data-drawn=land]")

    miles = sum(summary["distance_nm"] for summary in summaries)
    assert f"{miles:,.0f} NM" in (figures := page.inner_text("#figures"))
    assert f"{1000 * len(passes) / miles:.1f} per 1,000 NM" in figures
    raised = sum(record["event"] == "raised" for record in records)
    assert page.locator("#timeline tbody tr").count() == page.locator(".events rect").count() == raised
    assert (
        f"{min(close['distance_nm'] for close in passes):.2f} NM" in page.locator("#passes figure").first.inner_text()
    )
    assert "Tanker" in page.inner_text("#traffic")
    assert page.locator("#flow .forecast").count() == 1 and page.locator("#flow .plot rect").count() == 48
    with page.expect_download() as download:
        page.get_by_role("link", name="summaries").click()
    assert len(download.value.path().read_text().splitlines()) == 1 + len(summaries)
    assert all(url.startswith(shore.url) for url in fetched)

    page.get_by_role("link", name="24 hours").click()
    page.get_by_role("link", name="Earlier").click()
    page.wait_for_url("**until=*")
    assert f"{sum(summary['distance_nm'] for summary in summaries[-48:-24]):,.0f} NM" in page.inner_text("#figures")
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390


@on_sqlite
def test_markup_in_a_vessels_name_stays_text(page, shore):
    ship, now = SyntheticShip(0), int(time.time())
    summary = ship.hour(now)[-1] | {"name": MARKUP, "vessels": {MARKUP: 1}, "track": []}
    summary["plugins"]["collision"]["close_passes"] = [ship.close_pass(now - 9000) | {"name": MARKUP, "lat": 0}]
    report(shore, MARKUP, [summary, *ship.alert(now + 1, MARKUP, "alarm", MARKUP)])
    log_in(page, shore)
    page.wait_for_selector("[data-drawn=land]")
    page.hover("canvas")
    assert page.inner_text(".tip b") == page.inner_text(".name") == MARKUP and page.locator("main img").count() == 0
    page.click("canvas")
    page.wait_for_url("**/ships/1")
    for place in ("h1", "#now .open", "#now dl", "#timeline table", "#passes"):
        assert MARKUP in page.inner_text(place)
    assert page.locator("main img").count() == 0


@on_sqlite
@pytest.mark.parametrize(
    ("lat", "lons", "is_land"),
    [(52.5, [-1.5], True), (55, [3], False), (67, [179.5, -179.4], True), (0, [179.5, -179.5], False),
     (47.7, [-87.5], False)],
    ids=["England", "North Sea", "Chukotka", "Pacific", "Lake Superior"],
)  # fmt: skip
def test_the_map_has_land_where_land_is(page, shore, lat, lons, is_land):
    for lon in lons:
        report(shore, f"at {lon}", [hour()[-1] | {"position": {"lat": lat, "lon": lon}}])
    log_in(page, shore)
    page.wait_for_selector("[data-drawn=land]")
    opacity = "c => c.getContext('2d').getImageData(c.width / 2, c.height / 2 + 30, 1, 1).data[3]"
    assert page.locator("canvas").evaluate(opacity) == (255 if is_land else 0)


@on_sqlite
def test_the_page_keeps_itself_fresh_says_when_it_cannot_and_closes_with_the_token(page, shore):
    refresh = "document.dispatchEvent(new Event('visibilitychange'))"
    log_in(page, shore)
    assert "No ship is enrolled yet" in page.inner_text("#ships")
    report(shore, "Newcomer", hour())
    page.evaluate(refresh)
    page.wait_for_selector("text=Newcomer")

    page.context.set_offline(True)
    page.evaluate(refresh)
    page.wait_for_selector("#stale")
    page.context.set_offline(False)
    tokens.revoke(shore.database, tokens.holder_of_token(shore.database, shore.reader).name)
    page.evaluate(refresh)
    page.wait_for_url("**/login")
    page.fill("#token", shore.reader)
    page.keyboard.press("Enter")
    assert "revoked" in page.inner_text(".problem")


def test_a_close_pass_is_drawn_course_up():
    close = ClosePass(None, 0.2, bearing_deg=0, own_cog_deg=90, own_sog_kn=6, target_cog_deg=270, target_sog_kn=12)
    assert Encounter.of(close) == (-26, 0, 180, 8, 16)


def test_minutes_that_round_up_carry_into_the_degrees():
    assert position(Fix(-49.99999, -1.5)) == "50°00.0\N{PRIME}S 001°30.0\N{PRIME}W"
