"""Every sentence is read back by pynmeagps, which shares no code with Forepeak."""

import os
import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pynmeagps import VALCKSUM, VALMSGID, NMEAReader

from forepeak import InputError
from forepeak_plugins.nmea_alerts import NmeaAlerts, NmeaAlertsSettings
from forepeak_plugins.nmea_alerts.sentences import AlertTalker
from outputs.watch import NOON, Watch


def parsed(lines):
    assert all(len(line) <= 82 and line.endswith(b"\r\n") for line in lines)
    return [NMEAReader.parse(line, validate=VALCKSUM | VALMSGID) for line in lines]


def told(talker, watch, formatter, repeat=False):
    sentences = parsed(talker.tell(watch.view().alerts, NOON, repeat))
    return [sentence for sentence in sentences if sentence.msgID == formatter]


def life_of_an_alert(watch):
    yield watch.raise_alert(7, "caution")
    yield watch.escalate(7, "warning")
    yield watch.acknowledge(7)
    yield watch.escalate(7, "alarm")
    yield watch.clear(7)


def test_alf_follows_an_alert_through_its_life():
    watch, talker = Watch(), AlertTalker("U1", "FPK", ["ALF"])
    messages = [told(talker, watch, "ALF") for _ in life_of_an_alert(watch)]
    assert [(one.alertpriority, one.alertstate, one.revisionctr, one.escalationctr) for one, _ in messages] == [
        ("C", "A", "1", "0"),
        ("W", "V", "2", "1"),
        ("W", "A", "3", "1"),
        ("A", "V", "4", "2"),
        ("A", "N", "5", "2"),
    ]
    for title, description in messages:
        assert (title.alerttxt, description.alerttxt) == ("COLLISION", "ALPHA: CPA 0.1 NM")
        assert (title.alertid, title.alertinst, title.seqmid) == (description.alertid, "7", description.seqmid)
        assert str(title.timelastchange) == "12:00:00"


def test_alr_follows_an_alert_through_its_life_and_a_caution_does_not_sound():
    watch, talker = Watch(), AlertTalker("U1", "FPK", ["ALR"])
    sentences = [told(talker, watch, "ALR")[0] for _ in life_of_an_alert(watch)]
    assert [each.alarmnum + each.alarmcond + each.alarmstate for each in sentences] == [
        "007AA", "007AV", "007AA", "007AV", "007VV",
    ]  # fmt: skip


def test_the_cyclic_list_holds_every_alert_even_with_the_longest_numbers():
    watch, talker = Watch(), AlertTalker("U1", "FPK", ["ALF"])
    numbers = range(999_990, 999_995)
    for number in numbers:
        watch.raise_alert(number)
    parts = told(talker, watch, "ALC", repeat=True)
    listed = [getattr(part, f"alertinst_{index + 1:02d}") for part in parts for index in range(part.numAlerts)]
    assert listed == [str(number) for number in numbers]
    assert [(part.senNum, part.numSen) for part in parts] == [(1, 3), (2, 3), (3, 3)]


def test_a_quiet_watch_shows_that_it_is_alive_and_otherwise_says_nothing():
    talker = AlertTalker("U1", "FPK", ["ALF", "ALR"])
    empty_list, no_alarm = parsed(talker.tell([], NOON, repeat=True))
    assert (empty_list.numAlerts, no_alarm.alarmcond) == (0, "V")
    assert talker.tell([], NOON, repeat=False) == []


@given(st.text(max_size=200), st.text(max_size=40))
def test_no_text_can_add_a_field_or_a_sentence(text, kind):
    watch = Watch()
    watch.raise_alert(1, text=text + ',*$!\\^~"\r\n', kind=kind)
    lines = AlertTalker("U1", "FPK", ["ALF", "ALR"]).tell(watch.view().alerts, None, repeat=False)
    assert [sentence.msgID for sentence in parsed(lines)] == ["ALF", "ALF", "ALC", "ALR"]
    assert [line.count(b",") for line in lines] == [13, 13, 8, 5]
    assert all(sum(map(line.count, b"$!*\\^~\r\n")) == 4 for line in lines)


def test_a_client_that_connects_late_gets_the_standing_alert_at_the_next_repeat(free_port):
    watch, port = Watch(), free_port()
    watch.raise_alert(3, "alarm")
    with (
        watch.running(NmeaAlerts(NmeaAlertsSettings(to=f"tcp://127.0.0.1:{port}"))) as output,
        socket.create_connection(("127.0.0.1", port), timeout=30) as client,
    ):
        output.poll()
        _, first = NMEAReader(client.makefile("rb")).read()
    assert (first.msgID, first.alertpriority, first.alertinst) == ("ALF", "A", "3")


@pytest.fixture
def terminal():
    far_end, device = os.openpty()
    yield far_end, os.ttyname(device)
    os.close(far_end)
    os.close(device)


def test_it_writes_to_a_serial_port(terminal):
    far_end, device = terminal
    watch = Watch()
    watch.raise_alert(3, text="BRAVO")
    with watch.running(NmeaAlerts(NmeaAlertsSettings(to=f"{device}?baud=38400", sentences=("ALR",)))):
        assert parsed([os.read(far_end, 200)])[0].alarmtext == "BRAVO"


def test_it_refuses_the_transponders_port_under_any_name(terminal, tmp_path):
    _, device = terminal
    (tmp_path / "ais").symlink_to(device)
    watch = Watch(inputs=[f"{tmp_path}/ais?baud=38400"])
    with pytest.raises(InputError, match="never writes"), watch.running(NmeaAlerts(NmeaAlertsSettings(to=device))):
        pass
