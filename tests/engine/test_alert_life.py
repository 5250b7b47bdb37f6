import numpy as np
import pytest

from forepeak import Analyser, EntryField, Fact, Finding, InputError, Settings
from forepeak.testing import Scenario

ALPHA = 244000002


def scripted(script, name="script", **declared):
    """An analyser whose results are `script(seconds since its first run, picture)`."""

    def analyse(self, picture):
        self.start = getattr(self, "start", picture.now)
        return script(picture.now - self.start, picture)

    return type("Scripted", (Analyser,), {"name": name, "analyse": analyse, **declared})


def sea():
    scenario = Scenario()
    scenario.own_ship(sog_kn=10)
    return scenario


def story(scenario, plugin, minutes=2, kind="squall", **settings):
    outcome = scenario.run(minutes, plugins=[plugin], only=[], settings=settings)
    return [(e["after_s"], e["event"], e.get("reason", e["priority"])) for e in outcome.events(kind)]


def squall(priority="warning", **more):
    return [Finding("squall", priority, "A squall", **more)]


def test_a_finding_must_last_its_onset_and_a_flicker_within_its_hold_is_one_alert():
    plugin = scripted(lambda t, _: squall(onset_s=10, hold_s=20) if t < 5 or 20 <= t < 40 or 50 <= t <= 60 else [])
    assert story(sea(), plugin) == [(30, "raised", "warning"), (80, "cleared", "ended")]


def test_an_acknowledgement_lasts_until_an_escalation_and_priority_never_falls():
    scenario = sea()
    scenario.acknowledge(10)
    scenario.acknowledge(20)
    scenario.acknowledge(50)
    plugin = scripted(lambda t, _: squall("alarm" if t == 30 else "caution"))
    assert story(scenario, plugin) == [
        (0, "raised", "caution"),
        (10, "acknowledged", "caution"),
        (30, "escalated", "alarm"),
        (50, "acknowledged", "alarm"),
    ]


def test_a_reminder_asks_for_another_acknowledgement():
    scenario = sea()
    scenario.acknowledge(10)
    assert story(scenario, scripted(lambda *_: squall(remind_s=60)))[1:] == [
        (10, "acknowledged", "warning"),
        (70, "reminded", "warning"),
    ]


def test_a_failed_analyser_is_named_and_its_alert_does_not_clear():
    outcome = sea().run(2, plugins=[scripted(lambda t, _: squall() if t < 10 else 1 / 0)], only=[])
    assert [event["event"] for event in outcome.events("squall")] == ["raised"]
    squalls = [alert for alert in outcome.view.alerts if alert.finding.kind == "squall"]
    assert squalls[0].unconfirmed
    assert "script has failed" in outcome.alerts("agent.plugin")[0]["text"]
    assert outcome.view.plugins[0].state == "quarantined"


def test_an_analyser_that_fails_once_carries_on():
    outcome = sea().run(2, plugins=[scripted(lambda t, _: 1 / 0 if t == 10 else squall())], only=[])
    assert [event["event"] for event in outcome.events("agent.plugin")] == ["raised", "cleared"]
    assert not outcome.view.alerts[0].unconfirmed


def test_an_alert_says_when_it_ended_only_because_the_target_was_lost():
    scenario = sea()
    scenario.target(ALPHA, range_nm=5, bearing_deg=90, sog_kn=10).go_silent(1)
    plugin = scripted(lambda _, picture: squall(mmsi=ALPHA) if ALPHA in picture.targets else [])
    assert story(scenario, plugin, minutes=12)[-1][1:] == ("cleared", "target lost")


def test_without_own_position_an_alert_stands_unconfirmed_and_facts_are_withdrawn():
    scenario = Scenario()
    scenario.own_ship(sog_kn=10).go_silent(30)
    scenario.target(ALPHA, range_nm=5, bearing_deg=90, sog_kn=10)
    plugin = scripted(lambda *_: [*squall(), Fact("wind", 30)], needs_own_ship=True)
    view = scenario.run(2, plugins=[plugin], only=[]).view
    assert {alert.finding.kind: alert.unconfirmed for alert in view.alerts}["squall"]
    assert view.facts["wind"] == {}


@pytest.mark.parametrize(
    "nonsense",
    [
        42,
        ["a string"],
        [Finding("squall", "loud", "A squall")],
        [Finding("squall", "alarm", None)],
        [Finding("squall", "alarm", "A squall", evidence={"x": object()})],
        [Finding("squall", "alarm", "A squall", mmsi=2**70)],
        [Finding("collision", "caution", "Not mine to say", ALPHA)],
        [Fact("cpa", {})],
        [Fact("wind", object())],
        [Finding("squall", "alarm", "A squall", subject=str(index)) for index in range(3000)],
    ],
)
def test_nonsense_is_the_plugins_fault_and_collision_alerts_are_unchanged(nonsense):
    scenario = sea()
    scenario.target(ALPHA, range_nm=2, bearing_deg=0, sog_kn=10, cog_deg=180)
    alone = scenario.run(2, only=["collision"])
    beside = scenario.run(2, only=["collision"], plugins=[scripted(lambda *_: nonsense)])
    assert [(e["time"], e["text"]) for e in beside.events("collision")] == [
        (e["time"], e["text"]) for e in alone.events("collision")
    ]
    assert {alert["kind"] for alert in beside.alerts()} == {"collision", "agent.plugin"}


def test_numpy_values_and_control_characters_become_plain():
    finding = Finding("squall", "warning", "Gusts\r\n\x1b[31m", np.int64(ALPHA), {"kn": np.float32(40)})
    (alert,) = sea().run(0.1, plugins=[scripted(lambda *_: [finding])], only=[]).alerts("squall")
    assert (alert["text"], alert["mmsi"], alert["evidence"]) == ("Gusts [31m", ALPHA, {"kn": 40})


def test_a_new_alert_every_second_is_a_flood():
    plugin = scripted(lambda t, _: squall(subject=str(t)))
    outcome = sea().run(10, plugins=[plugin], only=[])
    assert (len(outcome.alerts("squall")), outcome.view.plugins[0].state) == (300, "quarantined")


def test_in_shadow_mode_findings_are_logged_and_nothing_alerts():
    outcome = sea().run(1, plugins=[scripted(lambda *_: squall())], only=[], settings={"script.shadow": True})
    assert [(e["event"], e["change"]) for e in outcome.events()] == [("shadow", "raised")]
    assert outcome.view.alerts == []


def test_an_analyser_runs_after_the_one_whose_fact_it_needs():
    reader = scripted(lambda _, picture: [Fact("seen", picture.fact("wind"))], "reader", needs=("wind",))
    giver = scripted(lambda t, _: [Fact("wind", t)], "giver", gives=("wind",))
    seen = sea().run(0.1, plugins=[reader, giver], only=[]).facts("seen")
    assert [fact["value"] for fact in seen] == [fact["after_s"] for fact in seen] != []


def test_an_analyser_with_nothing_new_is_not_run():
    scenario = sea()
    scenario.say(30, "WIMWV,20,T,35,N,A")
    plugin = scripted(lambda _, picture: [Fact("heard", len(picture.messages))], wakes_on=("MWV",))
    assert [(f["after_s"], f["value"]) for f in scenario.run(2, plugins=[plugin], only=[]).facts("heard")] == [
        (0, 0),
        (30, 1),
    ]


def test_a_crew_entry_expires_and_a_wrong_one_is_refused():
    fog = EntryField("visibility", "Visibility", ("good", "fog"), lasts_s=60)
    plugin = scripted(lambda _, p: squall() if p.entries.get("visibility") == "fog" else [], entries=(fog,))
    scenario = sea()
    scenario.enter(10, "visibility", "FOG")
    assert story(scenario, plugin) == [(11, "raised", "warning"), (70, "cleared", "ended")]
    scenario.enter(20, "visibility", "murky")
    with pytest.raises(InputError, match="it can be good, fog"):
        story(scenario, plugin)


def test_a_summary_gives_the_hour():
    class Counting(Analyser):
        name = "counting"
        settings: Settings

        def analyse(self, picture):
            return squall()

        def summarise(self):
            return {"gusts": np.int32(3)}

    scenario = Scenario()
    scenario.own_ship(sog_kn=10, name="WAYFARER")
    scenario.target(ALPHA, range_nm=8, bearing_deg=90, sog_kn=10, ship_type=80, length_m=100)
    summary = scenario.run(61, plugins=[Counting], only=[]).summaries()[0]
    assert (summary["time"], summary["name"], summary["period_s"]) == ("2027-01-02T13:00:00Z", "WAYFARER", 3600)
    assert (summary["distance_nm"], summary["coverage_h"], len(summary["track"])) == pytest.approx((10, 1, 7), abs=0.02)
    assert (summary["vessels"], summary["alerts"]["raised"]) == ({"tanker": 1}, {"squall": 1})
    assert summary["plugins"] == {"counting": {"gusts": 3}}
