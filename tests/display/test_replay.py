"""`forepeak replay --speed` in Chromium, which also holds the page to the real analysers' facts."""

import json
import re
import socket
import subprocess

import pytest
from playwright.sync_api import expect

from browser import chromium, page  # noqa: F401
from daemon import FOREPEAK, forepeak, head_on, until
from forepeak import iso_time
from forepeak.testing import Scenario

# Notes each colour that the plot is stroked in, by its name in the palette.
WATCH_THE_PEN = """
const [used, stroke] = [new Set(), CanvasRenderingContext2D.prototype.stroke];
CanvasRenderingContext2D.prototype.stroke = function (path) {
  if (this.canvas.closest("#radar")) used.add(this.strokeStyle);
  stroke.call(this, path);
};
window.drawnIn = (name) => used.has(getComputedStyle(document.body).getPropertyValue(`--${name}`));
"""


@pytest.fixture
def recording(tmp_path):
    (tmp_path / "log.nmea").write_bytes(b"".join(head_on().log(600)))
    return tmp_path / "log.nmea"


@pytest.fixture
def passage_url(tmp_path, free_port):
    """Three ships come down one lane, past a zone, in a recording that is played 40 times as fast."""
    scenario = Scenario(start="2027-01-02T12:00:00Z")
    scenario.own_ship(sog_kn=2, length_m=135, beam_m=21)
    for place, name in enumerate(["ALPHA", "BRAVO", "CHARLIE"]):
        hull = {"name": name, "length_m": 182, "beam_m": 28}
        scenario.target(244000002 + place, range_nm=4 + place / 2, bearing_deg=1, sog_kn=10, cog_deg=180, **hull)
    (tmp_path / "log.nmea").write_bytes(b"".join(scenario.log(3600)))
    zone = {"properties": {"radius_m": 900}, "geometry": {"type": "Point", "coordinates": [-0.95, 50]}}
    (tmp_path / "zones.json").write_text(json.dumps({"type": "Feature"} | zone))
    hours = [f"{iso_time(scenario.start_utc - 3600 * hour)},{10 + hour % 3}" for hour in range(336, 0, -1)]
    (tmp_path / "counts.csv").write_text("\n".join(["time,count", *hours]))
    port, journal = free_port(), tmp_path / "stderr"
    settings = f"display.port={port}", "zones.file=zones.json", 'flow.history={"around own ship" = "counts.csv"}'
    command = [*FOREPEAK, "replay", "log.nmea", "--speed", "40", *(f"--set={setting}" for setting in settings)]
    with journal.open("w") as output, subprocess.Popen(command, cwd=tmp_path, stdout=output, stderr=output) as replay:
        try:
            until(lambda: f"127.0.0.1:{port}" in journal.read_text(), what=journal.read_text)
            yield f"http://127.0.0.1:{port}/"
        finally:
            replay.kill()


def test_a_replay_drives_the_display_with_every_analysers_facts_and_is_marked_as_a_replay(page, passage_url):
    page.add_init_script(WATCH_THE_PEN)
    page.goto(passage_url)
    expect(page.locator("#replay")).to_be_visible()
    expect(page.locator("#clock")).to_contain_text("2027-01-02")
    expect(page.locator("#safety")).to_contain_text(re.compile(r"\dof 5.*Injury or worse\d+%.*not of how likely"))
    expect(page.locator("#profile")).to_contain_text("automatic")
    expect(page.locator("#forecast")).to_contain_text(re.compile(r"Forecast by 13:00\d+ \(\d+ to \d+\)"))
    page.locator(".name", has_text="CHARLIE").click()
    expect(page.locator(".card")).to_contain_text(re.compile(r"Head-on.*Gross tonnageabout \d\d,000 \("))
    page.wait_for_function("() => ['zone', 'predicted', 'lane'].every(drawnIn)")
    page.locator(".alert", has_text="ALPHA").first.get_by_role("button", name="Acknowledge").click()
    expect(page.locator("#alert-list")).to_contain_text("acknowledged")


def test_a_replay_whose_port_is_taken_ends_and_says_what_to_do(recording):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = forepeak("replay", recording, "--speed", 1, "--set", f"display.port={port}", check=False)
    assert done.returncode == 1
    assert re.search("Address already in use.*--set display.port", done.stderr.splitlines()[-1])


@pytest.mark.parametrize(("path", "cause"), [("log.nmea", "overwrite the recording"), ("no/r.html", "that exists")])
def test_a_report_that_cannot_be_written_is_refused_before_the_replay(recording, path, cause):
    done = forepeak("replay", recording, "--report", path, cwd=recording.parent, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr
