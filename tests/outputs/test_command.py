import subprocess

import pytest

from forepeak import InputError
from forepeak_plugins.command import Command, CommandSettings
from outputs.watch import Watch


@pytest.fixture
def log(tmp_path):
    return tmp_path / "buzzer.log"


def buzzer(log, on="on $FOREPEAK_ALERT $FOREPEAK_PRIORITY"):
    def writing(words):
        return ("sh", "-c", f'printf "%s\\n" "{words}" >> {log}')

    return Command(CommandSettings(run=writing(on), run_when_quiet=writing("off")))


def test_the_buzzer_sounds_for_each_alarm_and_stops_after_the_last(log):
    watch = Watch()
    with watch.running(buzzer(log)):
        watch.raise_alert(1, "warning")
        watch.escalate(1, "alarm")
        watch.raise_alert(2, "emergency")
        watch.acknowledge(2)
        watch.clear(1)
        watch.remind(2)
    assert log.read_text().splitlines() == ["off", "on 1 alarm", "on 2 emergency", "off", "on 2 emergency"]


def test_after_a_restart_only_an_unacknowledged_alarm_sounds(log):
    watch = Watch()
    watch.raise_alert(1, "alarm")
    watch.raise_alert(2, "alarm")
    watch.acknowledge(1)
    with watch.running(buzzer(log)):
        assert log.read_text() == "on 2 alarm\n"


def test_a_vessels_name_stays_text_and_the_daemons_variables_stay_behind(log, monkeypatch):
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", "/somewhere")
    watch, name = Watch(), "$(echo X); `echo Y` \"' --help"
    watch.raise_alert(1, "alarm", text=name)
    with watch.running(buzzer(log, "$FOREPEAK_TEXT$CREDENTIALS_DIRECTORY")):
        assert log.read_text() == name + "\n"


@pytest.mark.parametrize(
    ("run", "timeout_s", "fault"),
    [
        ((), 30, InputError),
        (("false",), 30, subprocess.CalledProcessError),
        (("no-such-buzzer",), 30, FileNotFoundError),
        (("sleep", "60"), 0.1, subprocess.TimeoutExpired),
    ],
)
def test_a_buzzer_that_does_not_work_is_a_fault(run, timeout_s, fault):
    watch = Watch()
    watch.raise_alert(1, "alarm")
    with pytest.raises(fault), watch.running(Command(CommandSettings(run=run, timeout_s=timeout_s))):
        pass
