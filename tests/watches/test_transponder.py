import pytest
from hypothesis import given
from hypothesis import strategies as st

from forepeak import Sentence
from forepeak.simulator.encoding import rmc_sentence
from forepeak_plugins.transponder.faults import MOST_FAULTS, Faults


def watch(sea, minutes, **own):
    sea.own_ship(**own)
    return sea.run(minutes, only=["transponder"])


def test_a_repeated_fault_is_one_alert_until_the_transponder_withdraws_it(sea):
    for at_s in range(5, 300, 30):
        sea.say(at_s, f"AIALR,101500.00,002,{'A' if at_s < 150 else 'V'},V,AIS: VSWR too high^2C check antenna")
        sea.say(at_s, "AIALR,101500.00,001,V,V,AIS: transmitter")
    raised, cleared = watch(sea, 5).events()
    assert (raised["kind"], raised["priority"]) == ("transponder", "warning")
    assert raised["text"] == "Transponder: VSWR too high, check antenna"
    assert 155 <= cleared["after_s"] <= 215


@pytest.mark.parametrize(
    ("sentence", "said"),
    [
        ("AIALR,,088,A,A,Fan stopped", [("caution", "Transponder: Fan stopped")]),
        ("AIALR,,3,A,V,", [("warning", "Transponder: receiver 1 fault")]),
        ("AITXT,01,01,07,AIS: UTC lost", [("caution", "Transponder: UTC lost")]),
        ("AITXT,01,01,61,AIS: silent mode on", [("caution", "Transponder: silent mode on")]),
        ("AITXT,01,01,61,AIS: silent mode off", []),
        ("AITXT,01,01,21,AIS: external DGNSS in use", []),
        ("AITXT,01,01,62,TX attempt failed (slot busy)", []),
        ("AIALR,,,V,V,", []),
        ("RAALR,,001,A,V,Radar guard zone", []),
        ("GPTXT,01,01,02,no valid fix", []),
    ],
)
def test_which_sentences_are_faults(sea, sentence, said):
    sea.say(5, sentence)
    assert [(alert["priority"], alert["text"]) for alert in watch(sea, 0.5).alerts()] == said


def test_one_fault_told_in_txt_and_in_alr_is_one_alert(sea):
    sea.say(5, "AITXT,01,01,50,AIS: no valid fix")
    sea.say(20, "AIALR,,26,A,V,AIS: no position")
    assert len(watch(sea, 1).alerts()) == 1


@pytest.mark.parametrize("ending", ["AIALF,1,1,3,101900.00,B,A,N,,3008,1,3,0,Transceiver fail", "AIALC,01,01,04,0"])
def test_an_alf_alert_is_described_escalated_and_ended(sea, ending):
    sea.say(5, "AIALF,2,1,1,101500.00,B,W,V,,3008,1,1,0,Transceiver fail")
    sea.say(5, "AIALF,2,2,1,,,,,,3008,1,1,0,Not transmitting")
    sea.say(30, "AIALC,01,01,03,1,,3008,1,1")
    sea.say(60, "AIALF,1,1,2,101600.00,B,A,V,,3008,1,2,1,Transceiver fail")
    sea.say(1000, ending)
    raised, escalated, cleared = watch(sea, 17).events()
    assert (raised["priority"], raised["text"]) == ("warning", "Transponder: Transceiver fail: Not transmitting")
    assert (escalated["priority"], cleared["after_s"]) == ("alarm", 1000)


@given(st.lists(st.tuples(st.sampled_from(["ALR", "ALF", "ALC", "TXT"]), st.lists(st.sampled_from(
    ["", "1", "2", "01", "A", "V", "N", "^", "^0A", "VSWR", "3008"]), max_size=15))))  # fmt: skip
def test_no_sentence_breaks_the_reader_or_gives_unprintable_text(sentences):
    faults = Faults()
    for formatter, fields in sentences:
        faults.hear(Sentence("AI", formatter, tuple(fields)), 0)
    assert all(fault.text and fault.text.isprintable() for fault in faults.active.values())


def test_the_faults_kept_are_bounded(sea):
    for number in range(100, 400):
        sea.say(5, f"AIALR,,{number},A,V,Fault")
    assert len(watch(sea, 0.5).alerts()) == MOST_FAULTS


def test_own_report_going_stale_while_gnss_goes_on(sea):
    sea.own_ship(sog_kn=10, sentences=("VDO",)).go_silent(60, until_s=500)
    for at_s in range(540):
        sea.say(at_s, rmc_sentence(50 + at_s / 21600, -1, 10, 0, sea.start_utc + at_s))
    raised, cleared = sea.run(9, only=["transponder"]).events("transponder")
    assert (raised["kind"], raised["after_s"], cleared["after_s"]) == ("transponder.stale", 300, 500)


def test_a_plain_receiver_is_not_a_stale_transponder(sea):
    assert watch(sea, 12, sog_kn=10, sentences=("RMC",)).alerts() == []


@pytest.mark.parametrize(("sog_kn", "nav_status", "kinds"), [(12, 5, ["transponder.status"]), (1, 1, []), (12, 0, [])])
def test_saying_moored_while_under_way(sea, sog_kn, nav_status, kinds):
    assert [alert["kind"] for alert in watch(sea, 5, sog_kn=sog_kn, nav_status=nav_status).alerts()] == kinds
