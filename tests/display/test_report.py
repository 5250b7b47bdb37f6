import re

import numpy as np
import pytest
from playwright.sync_api import expect

from browser import chromium, page  # noqa: F401
from daemon import forepeak
from display.watch import NOON, alert, vessel, view
from forepeak import InputError, iso_time, report
from forepeak.report import Report, tracks
from forepeak.report.tracks import Tracks
from forepeak.testing import Scenario

MARKUP = "</script><img src=x onerror=alert(1)>$data"


def event(name, number, at_s, priority="alarm", mmsi=2, text="Head-on", kind="collision"):
    record = {"event": name, "alert": number, "time": iso_time(NOON + at_s), "kind": kind, "priority": priority}
    return record | {"mmsi": mmsi, "text": text, "evidence": {"cpa_nm": 0.2}}


def passing(now, name="ALPHA", origin=(50, -1)):
    """Own ship goes east and the target west, each at 10 kn. They pass 0.2 NM apart after nine minutes."""
    run_nm = 10 * now / 3600
    own = vessel(1, run_nm, now=now, cog_deg=90, origin=origin)
    return view(now, own_ship=own, targets=[vessel(2, 3 - run_nm, 0.2, name=name, now=now, cog_deg=270, origin=origin)])


def show(page, made, tmp_path):
    made.write(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())


@pytest.mark.parametrize("origin", [(50, -1), (0, 179.98)])
def test_the_report_opens_on_the_worst_alert_and_its_slider_moves_the_ships(page, tmp_path, origin):
    made = Report("passage.nmea")
    for now in range(0, 1200, 10):
        made.watch(passing(now, origin=origin))
    made.note(event("raised", 1, 30, "caution", None, "Antenna", "transponder"))
    made.note(event("raised", 2, 180))
    made.note(event("cleared", 2, 600))
    made.note(event("shadow", 3, 200))
    made.note({"event": "summary", "time": iso_time(NOON)})
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    show(page, made, tmp_path)
    expect(page.locator("#alert-count")).to_have_text("2 alerts")
    expect(page.locator("#clock")).to_contain_text("12:03:00")
    expect(page.locator("#vessel")).to_contain_text("Range2.01NM")
    expect(page.locator("#range-legend")).to_contain_text("Closest 0.20 NM at 12:09:00")
    page.fill("#time", str(NOON + 905))
    expect(page.locator("#vessel")).to_contain_text("Range2.04NMBearing276°")
    page.select_option("#kind", "transponder")
    expect(page.locator(".alert:visible")).to_have_count(1)
    page.select_option("#pace", "600")
    page.click("#play")
    expect(page.locator("#clock")).to_contain_text("12:19:50")
    assert requests == [page.url]


def test_markup_in_a_title_a_name_or_an_alert_stays_text(page, tmp_path):
    made = Report(MARKUP)
    made.watch(passing(0, name=MARKUP))
    made.note(event("raised", 1, 0, text=MARKUP))
    show(page, made, tmp_path)
    for place in ("h1", "#vessel h3", ".alert .headline"):
        expect(page.locator(place)).to_have_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)


def test_replay_writes_a_report_in_which_the_alarm_and_the_miss_are_those_of_the_log(page, tmp_path):
    scenario = Scenario()
    scenario.own_ship(sog_kn=10)
    scenario.target(244000002, name="ALPHA", range_nm=2, bearing_deg=2, sog_kn=10, cog_deg=180, length_m=120)
    (tmp_path / "near miss.nmea").write_bytes(b"".join(scenario.log(600)))
    forepeak("replay", "near miss.nmea", "--report", "report.html", cwd=tmp_path)
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".alert.alarm.chosen")).to_contain_text("ALPHA")
    expect(page.locator("#range-legend")).to_contain_text(re.compile("Closest 0.07 NM at 12:0(5:59|6:00)"))


def test_an_empty_recording_says_so(page, tmp_path):
    show(page, Report("empty.nmea"), tmp_path)
    expect(page.locator("#period")).to_have_text("The recording holds no vessel.")


def test_a_flood_of_cautions_leaves_room_for_an_alarm_and_is_owned_up_to(page, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "MOST_CAUTIONS", 2)
    made = Report("flood")
    made.watch(passing(0))
    for number in range(5):
        made.note(event("raised", number, 0, "caution"))
    made.note(event("escalated", 4, 0, text="Now an alarm"))
    show(page, made, tmp_path)
    expect(page.locator(".alert.alarm")).to_contain_text("Now an alarm")
    expect(page.locator("#period")).to_contain_text("2 later alerts left out")


def test_long_recordings_stay_within_the_budget_and_keep_the_lead_up_to_an_alert(monkeypatch):
    monkeypatch.setattr(tracks, "MOST_POINTS", 4000)
    kept, spans = Tracks(NOON), {}
    for now in range(0, 20_000, 10):
        if now == 9000:
            spans[3] = [[9000, 9300]]
        kept.watch(view(now, targets=[vessel(mmsi, now=now) for mmsi in range(1, 11)]), spans)
        assert sum(len(track.rows()) for track in kept.all) <= 4000
    seconds = {track.latest.mmsi: track.rows()[:, 0] for track in kept.all}
    assert (seconds[4][0], seconds[4][-1]) == (0, 19_990)
    flagged, other = (times[(times > 7900) & (times < 10_000)] for times in (seconds[3], seconds[4]))
    assert np.diff(flagged).max() <= 20 < 100 < np.diff(other).min()


def test_past_the_limit_of_tracks_a_vessel_with_an_alert_still_gets_one(monkeypatch):
    monkeypatch.setattr(tracks, "MOST_TRACKS", 2)
    kept = Tracks(NOON)
    kept.watch(view(own_ship=None, targets=[vessel(mmsi) for mmsi in range(1, 6)]), {5: [[0, 0]]})
    assert ([track.latest.mmsi for track in kept.all], kept.crowded) == ([1, 2, 5], True)


def test_no_line_is_drawn_across_an_absence_or_a_step_of_the_clock():
    kept = Tracks(NOON)
    for now, present, step_s in [(0, 1, 0), (10, 1, 0), (20, 0, 0), (30, 1, 0), (40, 1, -3600), (50, 1, -3600)]:
        kept.watch(view(now, utc=NOON + now + step_s, own_ship=None, targets=[vessel(2, now=now)] * present), {})
    assert [track.rows()[:, 0].tolist() for track in kept.all] == [[0, 10], [30], [-3560, -3550]]


def test_a_path_that_cannot_be_written_is_named(tmp_path):
    made = Report("passage")
    made.watch(view(alerts=[alert(1)]))
    with pytest.raises(InputError, match=r"missing/report\.html: No such file"):
        made.write(tmp_path / "missing" / "report.html")
