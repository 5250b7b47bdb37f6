import contextlib
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np
import pytest

from display.watch import alert, vessel
from forepeak import Config, InputError
from forepeak_plugins.display import Display, feed, scene, server

http = httpx.Client(trust_env=False, timeout=30)


def frame(display, after=0):
    return http.get(f"{display.url}/api/frame?after={after}").raise_for_status().json()


def test_the_engine_is_not_asked_for_anything_while_nobody_looks(serve, watch):
    display = serve()
    display.send({"event": "raised", "alert": 1})
    time.sleep(1.5 * feed.FRAME_S)
    assert watch.views == 0


def test_the_http_and_tls_libraries_are_not_loaded_while_nobody_looks():
    start = "from forepeak_plugins.display import *; Display(DisplaySettings(port=0)).start(None)"
    loaded = subprocess.check_output([sys.executable, "-c", f"import sys; {start}; print(*sys.modules)"], text=True)
    assert {"socketserver", "http.server", "ssl"} & set(loaded.split()) == {"socketserver"}


def test_one_view_serves_every_client(serve, watch, monkeypatch):
    monkeypatch.setattr(feed, "FRAME_S", 600)
    display = serve()
    with ThreadPoolExecutor(8) as pool:
        frames = {answer["frame"] for answer in pool.map(frame, [display] * 8)}
    assert len(frames) == watch.views == 1


def test_an_alert_does_not_wait_for_the_next_frame(serve, watch, monkeypatch):
    monkeypatch.setattr(feed, "FRAME_S", 600)
    display = serve()
    latest = frame(display)["frame"]
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(frame, display, latest)
        watch.change(alerts=[alert(7)])
        display.send({"event": "raised", "alert": 7})
        assert [shown["number"] for shown in waiting.result()["parts"]["watch"]["alerts"]] == [7]


def test_a_client_gets_only_the_targets_that_changed_and_everything_after_a_restart(serve, watch):
    resting = vessel(1, 1)
    watch.change(targets=[resting, vessel(2, 2), vessel(3, 3)])
    display = serve()
    first = frame(display)["frame"]
    watch.change(targets=[resting, vessel(2, 2.1)])
    parts = frame(display, first)["parts"]
    assert set(parts) == {"2", "watch"}
    assert parts["watch"]["targets"] == [1, 2]
    assert {"1", "2"} <= set(frame(serve(), first)["parts"])


def test_in_a_crowd_the_nearest_are_shown_and_any_with_an_alert(serve, watch, monkeypatch):
    monkeypatch.setattr(scene, "MOST_TARGETS", 3)
    watch.change(targets=[vessel(miles, miles) for miles in (9, 1, 30, 2, 5)], alerts=[alert(1, mmsi=30)])
    shown = frame(serve())["parts"]["watch"]
    assert (sorted(shown["targets"]), shown["target_count"]) == ([1, 2, 30], 5)


def test_odd_evidence_from_a_plugin_does_not_blank_the_display(serve, watch):
    watch.change(alerts=[alert(1, evidence={"speed": np.float32(2), "gap": float("nan"), "place": 1j})])
    assert frame(serve())["parts"]["watch"]["alerts"][0]["evidence"] == {"speed": 2, "gap": None, "place": "1j"}


def test_clients_that_never_read_or_never_finish_hold_up_nobody(serve, watch):
    watch.change(targets=[vessel(mmsi, mmsi / 100) for mmsi in range(1, 2000)])
    display = serve()
    with contextlib.ExitStack() as stack:
        for request in [b"GET /api/frame HTTP/1.1\r\nHost: localhost\r\n\r\n" * 50, b"GET /api/fr"] * 3:
            stack.enter_context(socket.create_connection(("127.0.0.1", display.settings.port))).sendall(request)
        latest = frame(display)["frame"]
        watch.change(alerts=[alert(1)])
        display.send({"event": "raised", "alert": 1})
        assert frame(display, frame(display, latest)["frame"])["parts"]["watch"]["alerts"]


def test_connections_past_the_limit_are_closed_at_once(serve, monkeypatch):
    monkeypatch.setattr(server, "MOST_CONNECTIONS_PER_CLIENT", 2)
    address = "127.0.0.1", serve().settings.port
    with contextlib.ExitStack() as stack:
        *_, last = (stack.enter_context(socket.create_connection(address, timeout=5)) for _ in range(3))
        assert last.recv(1) == b""


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example:8642"},
        {"Host": "127.0.0.1.rebound.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_sites_can_neither_read_nor_acknowledge(serve, watch, headers):
    url = serve().url
    assert http.get(f"{url}/api/frame", headers=headers).status_code == 403
    assert http.post(f"{url}/api/acknowledge", json={"alerts": [1]}, headers=headers).status_code == 403
    assert (watch.views, watch.acknowledged) == (0, [])


@pytest.mark.parametrize(
    ("body", "media_type", "status", "cause"),
    [
        (b'{"alerts": [1]}', "text/plain", 415, "application/json"),
        (b'{"alerts": "all"}', "application/json", 400, "$.alerts"),
        (b"", "application/json", 400, "truncated"),
        (b" " * 70_000, "application/json", 413, "65536 bytes"),
    ],
    ids=["a form", "wrong type", "empty", "huge"],
)
def test_a_bad_order_is_refused_with_its_cause(serve, watch, body, media_type, status, cause):
    answer = http.post(f"{serve().url}/api/acknowledge", content=body, headers={"Content-Type": media_type})
    assert (answer.status_code, watch.acknowledged) == (status, [])
    assert cause in answer.json()["error"]


def test_only_the_page_is_served_from_the_disk(serve):
    url = serve().url
    assert "default-src 'none'" in http.get(url).headers["Content-Security-Policy"]
    assert [http.get(url + path).status_code for path in ("/server.py", "/radar/%2e%2e/tracks.py")] == [404, 404]


def test_with_a_token_every_reading_and_order_needs_it(serve, watch, token_file):
    url = serve(token_file=token_file).url
    for headers in ({}, {"Authorization": "Bearer a-secret-of-some-lengtH"}):
        assert http.get(f"{url}/api/frame", headers=headers).status_code == 401
        assert http.post(f"{url}/api/acknowledge", json={"alerts": [1]}, headers=headers).status_code == 401
    headers = {"Authorization": "Bearer a-secret-of-some-length", "Host": "bridge.example"}
    http.post(f"{url}/api/acknowledge", json={"alerts": [2]}, headers=headers).raise_for_status()
    assert watch.acknowledged == [2]


def test_the_network_is_refused_without_a_token():
    with pytest.raises(InputError, match="needs a token_file"):
        Config.load(None, ["display.address=0.0.0.0"]).plugin_settings(Display)


def test_a_short_token_is_refused(serve, tmp_path):
    (tmp_path / "token").write_text("\n")
    with pytest.raises(InputError, match="16 to 200"):
        serve(token_file=str(tmp_path / "token"))


def test_a_taken_port_is_named_and_a_stopped_display_frees_it(serve):
    first = serve()
    frame(first)
    with pytest.raises(InputError, match=f"display.port {first.settings.port}: Address already in use"):
        serve(port=first.settings.port)
    first.stop()
    assert frame(serve(port=first.settings.port))["parts"]
