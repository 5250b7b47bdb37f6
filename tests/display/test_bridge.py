"""Chromium on the real daemon, which reads a pseudo-terminal."""

import signal
import time

import pytest
from playwright.sync_api import expect

from browser import chromium, page  # noqa: F401
from daemon import daemon, head_on, until  # noqa: F401
from forepeak.testing import ais_sentences

# Notes when the page first shows each thing, so that the test's own delays are not counted.
STOPWATCH = """
window.firstShown = {};
new MutationObserver(() => {
  for (const selector of [".alert.alarm", "body.lost"]) {
    if (document.querySelector(selector)) firstShown[selector] ??= Date.now() / 1000;
    else delete firstShown[selector];
  }
}).observe(document, {subtree: true, childList: true, attributes: true});
"""


@pytest.fixture
def bridge(page, daemon, free_port):
    port = free_port()
    daemon.start({"display.port": port})
    until(lambda: f"127.0.0.1:{port}" in daemon.stderr, what=lambda: daemon.stderr)
    page.add_init_script(STOPWATCH)
    page.goto(f"http://127.0.0.1:{port}/")
    expect(page.locator("#status")).to_contain_text("Plugins")
    return page


def first_shown(bridge, selector):
    bridge.wait_for_selector(selector)
    return bridge.evaluate("selector => firstShown[selector]", selector)


def test_an_alarm_shows_within_a_second_and_stays_acknowledged_through_a_reload_and_a_restart(bridge, daemon):
    daemon.sail(head_on())
    until(lambda: [alert for alert in daemon.standing("collision") if alert.priority == "alarm"])
    raised_at = time.time()
    assert first_shown(bridge, ".alert.alarm") - raised_at < 1

    row = bridge.locator(".alert.alarm", has_text="ALPHA")
    row.get_by_role("button", name="Acknowledge").click()
    expect(row).to_contain_text("acknowledged")
    bridge.reload()
    expect(row).to_contain_text("acknowledged")

    daemon.kill()
    expect(bridge.locator("#lost")).to_be_visible()
    daemon.restart()
    expect(bridge.locator("#lost")).to_be_hidden()
    expect(row).to_contain_text("acknowledged")
    events = [record["event"] for record in daemon.logged() if record.get("kind") == "collision"]
    assert (events.count("raised"), events[-1]) == (1, "acknowledged")


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_the_loss_of_the_daemon_is_unmistakable_within_five_seconds(bridge, daemon, how):
    daemon.process.send_signal(how)
    ended_at = time.time()
    assert first_shown(bridge, "body.lost") - ended_at < 5
    expect(bridge.locator("#lost")).to_contain_text("Connection lost")
    expect(bridge).to_have_title("CONNECTION LOST · Forepeak")


def test_markup_in_a_name_or_a_safety_text_stays_text(bridge, daemon):
    name, text = "<IMG SRC=X><B>&LT;", "<SCRIPT>ALERT(1)</SCRIPT><IMG SRC=X ONERROR=ALERT(1)>"
    scenario = head_on(name)
    scenario.say(3, ais_sentences(type=14, mmsi=244000002, text=text))
    daemon.sail(scenario)
    expect(bridge.locator("#alert-list")).to_contain_text(text)
    bridge.locator(".name", has_text=name).click()
    expect(bridge.locator(".card h3")).to_have_text(name)
    bridge.get_by_role("button", name="Log").click()
    expect(bridge.locator("#log")).to_contain_text(text)
    expect(bridge.locator("body img, body script")).to_have_count(0)


def test_the_crew_can_choose_a_profile_and_hold_a_drill(bridge, daemon):
    daemon.sail(head_on())
    bridge.get_by_label("Collision profile").select_option("harbour")
    expect(bridge.locator("#profile")).to_contain_text("Harbour, set by hand")
    expect(bridge.locator("#replay")).to_be_hidden()
    bridge.get_by_role("button", name="System", exact=True).click()
    expect(bridge.locator("#system")).to_contain_text(str(daemon.port))
    bridge.get_by_role("button", name="Test alarm").click()
    expect(bridge.locator(".alert.alarm", has_text="TEST")).to_contain_text("drill")
