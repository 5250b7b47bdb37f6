import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


def test_the_real_server_follows_an_alert_through_its_life(program, tmp_path):
    peer = runpy.run_path(CHECKOUT / "benchmarks" / "signalk_peer.py")
    program("signalk-server", peer["MODULES"] / ".bin")
    session = peer["isolated"](sys.executable, "-m", "outputs.signalk_session", tmp_path)
    paths = {"PYTHONPATH": f"{CHECKOUT / 'tests'}:{CHECKOUT / 'benchmarks'}"}
    seen = json.loads(subprocess.check_output(session, env=os.environ | paths))
    assert {step: (value["state"], value["method"]) for step, value in seen.items()} == {
        "standing before the server started": ("alert", ["visual"]),
        "escalated": ("alarm", ["visual", "sound"]),
        "acknowledged": ("alarm", ["visual"]),
        "cleared": ("normal", []),
        "with a subject": ("warn", ["visual", "sound"]),
    }
    assert seen["escalated"]["message"] == 'ÆGIR "2"'
