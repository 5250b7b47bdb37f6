"""The page in Chromium, on a watch that is set by hand."""

import re

import msgspec
import pytest
from playwright.sync_api import expect

from browser import chromium, page  # noqa: F401
from display.watch import alert, vessel
from forepeak import InputHealth

# Keeps the length in seconds of each looped signal that is playing, which tells the priorities apart.
LISTEN = """
window.signals = new Set();
for (const [method, change] of [["start", "add"], ["stop", "delete"]]) {
  const real = AudioBufferSourceNode.prototype[method];
  AudioBufferSourceNode.prototype[method] = function () { signals[change](this); real.call(this); };
}
window.sounding = () => [...signals].map((signal) => signal.buffer.duration).join();
"""
ALARM, WARNING, SILENCE = "7", "15", ""


def hear(page, signal):
    page.wait_for_function("signal => sounding() === signal", arg=signal)


def tap_plot(page, east, north):
    """Offsets are shares of the plot's radius, right and up."""
    box = page.locator("#radar canvas").bounding_box()
    radius = min(box["width"], box["height"]) / 2 - 36
    page.mouse.click(box["x"] + box["width"] / 2 + east * radius, box["y"] + box["height"] / 2 - north * radius)


def test_silence_lasts_30_seconds_and_an_escalation_breaks_it(page, serve, watch):
    watch.change(alerts=[alert(1, "warning"), alert(2, "caution")])
    page.add_init_script(LISTEN)
    page.clock.install()
    page.goto(serve().url)
    hear(page, WARNING)
    page.click("#silence")
    hear(page, SILENCE)
    watch.change(alerts=[alert(1, "alarm")])
    hear(page, ALARM)
    page.click("#silence")
    hear(page, SILENCE)
    page.clock.fast_forward(30_000)
    hear(page, ALARM)
    watch.change(alerts=[alert(2, "caution")])
    hear(page, SILENCE)
    assert watch.acknowledged == []


def test_a_page_that_may_not_sound_says_so_until_it_is_tapped(page, serve):
    page.goto(serve().url)
    expect(page.locator("#mute")).to_be_visible()
    page.click("#mute")
    expect(page.locator("#mute")).to_be_hidden()


def test_a_stuck_engine_shows_and_sounds_as_a_lost_connection(page, serve, watch):
    page.add_init_script(LISTEN)
    page.goto(serve().url)
    expect(page.locator("#alert-list")).to_have_text("No alerts")
    watch.stuck = True
    expect(page.locator("#lost")).to_contain_text("The watch is not answering")
    hear(page, WARNING)
    watch.stuck = False
    expect(page.locator("#lost")).to_be_hidden()


def test_acknowledge_all_covers_only_the_alerts_on_the_screen(page, serve, watch):
    watch.change(alerts=[alert(4), alert(9, "warning")])
    page.goto(serve().url)
    with page.expect_response("**/acknowledge"):
        page.click("#acknowledge-all:enabled >> visible=true")
    assert watch.acknowledged == [4, 9]


def test_a_sounding_alert_is_listed_above_those_already_answered(page, serve, watch):
    answered = [msgspec.structs.replace(alert(number), acknowledged_at=0.0) for number in range(1, 12)]
    watch.change(alerts=[*answered, alert(12, "warning", text="The new one")])
    page.goto(serve().url)
    expect(page.get_by_text("The new one")).to_be_in_viewport()


@pytest.mark.parametrize("origin", [(50, -1), (78, 179.99)])
def test_a_target_is_plotted_at_its_range_and_bearing_north_up_and_head_up(page, serve, watch, origin):
    target = vessel(244000002, 3, name="ALPHA", cog_deg=270, origin=origin)
    watch.change(own_ship=vessel(1, cog_deg=90, origin=origin), targets=[target])
    page.goto(serve().url)
    expect(page.locator("#targets tbody tr")).to_have_text("ALPHA090°3.000.009")
    tap_plot(page, 0.5, 0)
    expect(page.locator(".card h3")).to_have_text("ALPHA")
    page.get_by_role("button", name="Head up").click()
    tap_plot(page, 0.5, 0)
    expect(page.locator(".card")).to_have_count(0)
    tap_plot(page, 0, 0.5)
    expect(page.locator(".card h3")).to_have_text("ALPHA")


def test_the_list_tells_a_target_that_is_opening_from_one_whose_motion_is_unknown(page, serve, watch):
    astern = vessel(2, 0, -1, name="ASTERN", cog_deg=180)
    watch.change(targets=[astern, vessel(3, 2, name="UNKNOWN", sog_kn=None, cog_deg=None)])
    page.goto(serve().url)
    expect(page.locator("#targets tbody tr")).to_have_text(["ASTERN180°1.00opening", "UNKNOWN090°2.00––"])  # noqa: RUF001


def test_two_fingers_change_the_range_and_one_moves_the_plot(page, serve):
    page.goto(serve().url)
    expect(page.locator(".range")).to_have_text("6NM")
    screen = page.context.new_cdp_session(page)

    def swipe(*places):
        for kind, fingers in zip(("touchStart", "touchMove", "touchEnd"), (*places, []), strict=True):
            screen.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": 450} for x in fingers]}
            )

    swipe([600, 700], [600, 770])
    expect(page.locator(".range")).to_have_text("3NM")
    expect(page.get_by_role("button", name="Centre")).to_have_count(0)
    swipe([600], [700])
    page.get_by_role("button", name="Centre").click()


def test_tapping_the_alert_of_a_ship_close_aboard_shortens_the_range(page, serve, watch):
    watch.change(targets=[vessel(2, 0.2)], alerts=[alert(1, mmsi=2)])
    page.goto(serve().url)
    page.click("#alert-list .what")
    expect(page.locator(".range")).to_have_text("0.75NM")


def test_the_strip_tells_the_state_of_the_link_and_of_the_input(page, serve, watch):
    link = {"waiting": 0, "error": None, "fault": None, "last_contact": "2027-01-15T11:00:00Z", "text": ""}
    watch.change(link=link)
    page.goto(serve().url)
    expect(page.locator("#status")).to_contain_text("All sent")
    watch.change(link=link | {"waiting": 12}, inputs=[InputHealth("/dev/ais", "silent", "nothing for 40 s", 5)])
    expect(page.locator("#status")).to_contain_text(re.compile("✕Silent.*12 waiting"))
    expect(page.locator("#replay")).to_be_hidden()


def test_the_card_tells_the_encounter_the_tonnage_and_why_it_is_flagged(page, serve, watch):
    cpa = {"cpa_nm": 0.25, "tcpa_min": 7.5, "bow_crossing_nm": -0.3, "geometry": "overtaking", "urgency": 0.5}
    tonnage = {"gt": 9123, "gt_low": 7040, "gt_high": 11200, "dwt": None, "tonnage_class": None, "source": "estimate"}
    watch.change(
        targets=[vessel(2, 20, name="ALPHA", sog_kn=None, cog_deg=None)],
        alerts=[alert(1, mmsi=2, text="ALPHA: stopped dead", evidence={"speed_before_kn": 14.2})],
        facts={"cpa": {None: {2: cpa}}, "tonnage": {2: tonnage}},
    )
    page.goto(serve().url)
    page.click("#alert-list .what")
    for text in ("CPA0.25", "TCPA7.5", "SOG–", "Overtaking", "0.30 NM astern", "about 9,100", "Speed before14.2 kn"):  # noqa: RUF001
        expect(page.locator(".card")).to_contain_text(text)
    expect(page.locator(".range")).to_have_text("24NM")


def test_without_own_ship_the_plot_centres_on_the_traffic_and_says_so(page, serve, watch):
    watch.change(own_ship=None, targets=[vessel(2, -3, name="WEST"), vessel(3, 3), vessel(4, 300)])
    page.goto(serve().url)
    expect(page.locator("#radar")).to_contain_text("No own position: centred on the traffic")
    tap_plot(page, -0.5, 0)
    expect(page.locator(".card h3")).to_have_text("WEST")


def test_a_refused_entry_says_why_and_does_not_stay_in_its_box(page, serve):
    page.goto(serve().url)
    page.get_by_label("Escorts").fill("the tug")
    page.keyboard.press("Enter")
    expect(page.locator("#refusal")).to_contain_text("escorts must be digits")
    expect(page.get_by_label("Escorts")).to_have_value("")


def test_an_odd_fact_marks_its_panel_and_spares_the_alerts(chromium, serve, watch):
    watch.change(alerts=[alert(1, text="Still shown")], facts={"flow": {None: {"gate": 5}}})
    with chromium.new_page(viewport={"width": 1440, "height": 900}) as tab:
        tab.goto(serve().url)
        expect(tab.locator("#situation")).to_have_class(re.compile("broken"))
        expect(tab.locator("#alert-list")).to_contain_text("Still shown")


def test_the_token_and_the_night_palette_are_asked_for_once(page, serve, token_file):
    page.goto(serve(token_file=token_file).url)
    page.fill("#token", "a-wrong-one")
    page.keyboard.press("Enter")
    expect(page.locator("#token-refused")).to_be_visible()
    page.fill("#token", "a-secret-of-some-length ")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Night").click()
    page.reload()
    expect(page.locator("#alert-list")).to_have_text("No alerts")
    expect(page.locator("body")).to_have_css("background-color", "rgb(0, 0, 0)")


def test_a_kiosk_takes_the_token_from_its_address_and_hides_it(page, serve, token_file):
    page.goto(serve(token_file=token_file).url + "/#token=a-secret-of-some-length")
    expect(page.locator("#alert-list")).to_have_text("No alerts")
    assert "secret" not in page.url


def test_a_page_of_another_site_can_neither_read_nor_acknowledge(page, serve, watch):
    url = serve().url
    other_site = url.replace("127.0.0.1", "localhost") + "/other-site"
    page.route(other_site, lambda route: route.fulfill(body="<p>Another site", content_type="text/html"))
    page.goto(other_site)
    attempts = """async (url) => {
        const order = {method: "POST", body: '{"alerts": [1]}'};
        const results = await Promise.allSettled([
            fetch(`${url}/api/frame`),
            fetch(`${url}/api/acknowledge`, {...order, headers: {"Content-Type": "application/json"}}),
            fetch(`${url}/api/acknowledge`, {...order, mode: "no-cors"}),
        ]);
        return results.filter((result) => result.value?.ok).length;
    }"""
    assert (page.evaluate(attempts, url), watch.views, watch.acknowledged) == (0, 0, [])


@pytest.mark.parametrize(("width", "height"), [(1920, 1080), (1024, 768), (768, 1024), (390, 844)])
def test_the_alerts_are_in_sight_and_nothing_overflows_at_any_size(page, serve, watch, width, height):
    watch.change(alerts=[alert(1, text="W" * 160)], own_ship=vessel(1, name="W" * 20))
    page.set_viewport_size({"width": width, "height": height})
    page.goto(serve().url)
    expect(page.locator(".acknowledge")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("button", name="Night")).to_be_in_viewport(ratio=1)
    assert page.evaluate("() => document.documentElement.scrollWidth") == width
