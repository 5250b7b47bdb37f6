"""The demo from a built wheel, outside the checkout."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_file_of_the_packages(wheel):
    held = set(zipfile.ZipFile(wheel).namelist())
    files = [path for package in ROOT.glob("*/forepeak*/") if package.is_dir() for path in package.rglob("*")]
    wanted = {"/".join(p.relative_to(ROOT).parts[1:]) for p in files if p.is_file() and p.suffix != ".pyc"}
    assert wanted - held == set()
    assert {f"forepeak_plugins/{name}/model.onnx" for name in ("anomaly", "tonnage", "risk", "flow")} <= held


def test_the_demo_warns_and_then_summaries_arrive_ashore(wheel, tmp_path):
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    env = os.environ | {"PYTHONPATH": str(tmp_path / "site")}

    def python(*arguments):
        done = subprocess.run([sys.executable, *arguments], cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert python("-c", "import forepeak; print(forepeak.__file__)").startswith(str(tmp_path))
    shown = python("-m", "forepeak", "demo", "--duration", "30", "--speed", "12", "--set", "display.port=0")
    assert "collision: CHANNEL SWIFT" in shown
    assert "anomaly.deceleration: ALDERNEY STAR" in shown
    assert "anomaly.deviation: BALTIC HERON" in shown
    ashore = [line for line in shown.splitlines() if line.startswith("ashore")]
    assert all(part in ashore[-1] for part in ("WAYFARER", "GT", "safety level", "traffic forecast")), shown
    assert "agent." not in shown
