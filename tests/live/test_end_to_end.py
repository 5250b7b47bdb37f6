"""From the wire to the shore, through the commands that users type."""

import contextlib
import csv
import json
import re
import signal
import socket

import psutil

from daemon import forepeak, head_on, json_lines, until


def test_an_alert_outlives_a_kill_and_reaches_the_shore(daemon, ashore):
    daemon.start().sail(head_on())
    shown = daemon.alert("collision")
    daemon.kill()
    [logged] = [record for record in daemon.logged("--kind", "collision") if record["event"] == "raised"]
    assert (logged["alert"], logged["mmsi"], logged["priority"]) == (shown.number, 244000002, "alarm")
    assert ashore.pull() == []
    daemon.command("sync", *(f"--set={key}={value}" for key, value in ashore.settings.items()))
    assert ashore.alert("collision").items() > logged.items()


def test_after_a_power_cut_the_ship_and_her_acknowledgement_are_back_and_nothing_is_raised_twice(daemon, ashore):
    daemon.start({"summary.every_min": 0.05, **ashore.settings}).sail(head_on())
    number = daemon.alert("collision").number
    assert "Acknowledged" in daemon.command("ack").stdout
    until(lambda: [record for record in daemon.logged("--all") if record.get("vessels")])
    daemon.fall_silent()
    daemon.kill()
    daemon.restart()
    assert daemon.bridge.status().target_count == 1
    daemon.sail(head_on())
    until(lambda: not daemon.alert("collision").unconfirmed and daemon.view().targets)
    assert (daemon.alert("collision").number, daemon.alert("collision").acknowledged) == (number, True)
    assert [record["event"] for record in daemon.logged("--kind", "collision")] == ["raised", "acknowledged"]
    assert "being killed" in ashore.alert("agent.restart")["text"]


def test_status_shows_the_watch_and_fails_while_it_is_blind(daemon):
    assert "no watch is being kept" in daemon.command("status", check=False).stderr
    daemon.start()
    blind = daemon.command("status", check=False)
    assert (blind.returncode, "no own position" in blind.stdout) == (1, True)
    daemon.sail(head_on("[RED]ALPHA"))
    daemon.alert("collision")
    until(lambda: daemon.view().facts["tonnage"] and daemon.view().facts["risk"] and daemon.view().facts["flow"])
    shown = daemon.command("status").stdout
    for part in ("Healthy", "WAYFARER", "Profile", "Safety level", "Traffic", "[RED]ALPHA", "head-on", "GT", "Outbox"):
        assert part in shown
    assert json.loads(daemon.command("status", "--json").stdout)["healthy"]


def test_the_log_is_filtered_and_a_name_stays_text_in_a_spreadsheet(daemon):
    daemon.start().sail(head_on("=1+1"))
    until(lambda: "=1+1" in daemon.alert("collision").finding.text)
    daemon.command("drill")
    daemon.command("ack")
    assert {record["kind"] for record in daemon.logged("--priority", "alarm")} == {"collision", "test"}
    assert {record["kind"] for record in daemon.logged("--mmsi", 244000002, "--since", "1h")} == {"collision"}
    assert daemon.logged("--until", "1h") == daemon.logged("--priority", "emergency") == []
    assert len(daemon.logged("--last", 2)) == 2
    rows = list(csv.DictReader(daemon.command("alerts", "--csv", "--kind", "collision").stdout.splitlines()))
    assert rows[-1]["text"].startswith("'=1+1")


def test_several_inputs_make_one_picture(daemon, free_port):
    own_ship, target = (head_on().seconds() for _ in range(2))
    udp_port = free_port()
    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        ports = f"tcp://127.0.0.1:{server.getsockname()[1]}", f"udp://127.0.0.1:{udp_port}"
        daemon.start(None, "--port", ports[0], "--port", ports[1])
        with server.accept()[0] as link:

            def heard():
                lines = next(own_ship)[1].splitlines(keepends=True)
                daemon.write(b"".join(line for line in lines if b"RMC" in line))
                datagrams.sendto(b"".join(line for line in lines if b"VDO" in line), ("127.0.0.1", udp_port))
                link.sendall(b"".join(line for line in next(target)[1].splitlines(keepends=True) if b"VDM" in line))
                return daemon.standing("collision") and all(port.sentences for port in daemon.view().inputs)

            until(heard)
            assert daemon.view().own_ship.mmsi == 235000001


def test_systemd_hears_of_readiness_and_a_watchdog_that_only_a_turning_loop_feeds(daemon, tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(address := f"\0forepeak-test-{tmp_path.name}-{id(systemd)}")
        systemd.settimeout(60)
        daemon.start(env={"NOTIFY_SOCKET": "@" + address[1:], "JOURNAL_STREAM": "8:1"}, wait=False)
        assert [systemd.recv(100) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
        daemon.sail(head_on())
        daemon.alert("collision")
        assert daemon.stop() == 0
        assert b"STOPPING=1" in iter(lambda: systemd.recv(100), None)
    assert re.search(r"^<2>ALARM raised #\d+ collision: ", daemon.stderr, re.MULTILINE)


def test_a_reload_takes_a_good_config_and_keeps_the_running_one_over_a_bad(daemon, tmp_path):
    config = tmp_path / "config.toml"
    config.write_text("[collision]\ncpa_nm = 0.7\n")
    daemon.start(None, "--config", config).sail(head_on())
    number = daemon.alert("collision").number

    def limit_nm():
        with contextlib.suppress(AttributeError, KeyError):
            return daemon.view().facts["profile"][None]["cpa_nm"]

    config.write_text("[collision]\ncpa = 0.9\n")
    daemon.process.send_signal(signal.SIGHUP)
    assert "collision.cpa_nm" in daemon.alert("agent.config").finding.text
    assert limit_nm() == 0.7
    config.write_text("[collision]\ncpa_nm = 0.9\n")
    daemon.process.send_signal(signal.SIGHUP)
    until(lambda: limit_nm() == 0.9 and not daemon.standing("agent.config"))
    assert daemon.alert("collision").number == number
    assert not daemon.standing("agent.restart")


def test_a_second_daemon_cannot_share_the_log(daemon):
    daemon.start()
    second = daemon.command("run", "--port", daemon.port, check=False)
    assert (second.returncode, "another Forepeak is using" in second.stderr) == (1, True)
    assert daemon.view()


def test_by_default_nothing_leaves_the_ship_or_is_left_at_home(daemon, program, free_port, tmp_path):
    home, trace = tmp_path / "home", tmp_path / "trace"
    home.mkdir()
    bare = ["env", "-i", f"HOME={home}", f"TMPDIR={home}"]
    traced = [program("strace"), "-f", "--seccomp-bpf", "-e", "trace=connect,sendto,sendmsg,sendmmsg,bind", "-o", trace]
    daemon.start({"display.port": free_port()}, prefix=[*traced, *bare]).sail(head_on())
    until(lambda: daemon.standing("collision") and daemon.view().facts["risk"])
    psutil.Process(daemon.process.pid).children()[0].terminate()
    assert daemon.process.wait(30) == 0
    calls = [line for line in trace.read_text().splitlines() if "AF_INET" in line]
    assert calls
    assert all("bind(" in call and '"127.0.0.1"' in call for call in calls), calls
    assert list(home.rglob("*")) == []


def test_a_replay_stores_only_when_it_is_given_a_state_folder(tmp_path):
    (tmp_path / "log.nmea").write_bytes(b"".join(head_on().log(60)))
    home = {"HOME": str(tmp_path / "home")}
    printed = json_lines(forepeak("replay", tmp_path / "log.nmea", "--json", env=home).stdout)
    assert not (tmp_path / "home").exists()
    forepeak("replay", tmp_path / "log.nmea", "--state-dir", tmp_path / "state")
    stored = json_lines(forepeak("alerts", "--json", "--all", "--state-dir", tmp_path / "state").stdout)
    assert [{key: value for key, value in record.items() if key != "id"} for record in stored] == printed
