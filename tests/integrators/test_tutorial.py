"""The tutorial's code is taken from the page itself."""

import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

import forepeak as api
from daemon import daemon, forepeak, json_lines  # noqa: F401
from forepeak import testing

CHECKOUT = Path(__file__).parents[2]


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", (CHECKOUT / "docs/plugins.md").read_text(), re.DOTALL)


@pytest.fixture
def plugins(tmp_path):
    (folder := tmp_path / "my-plugins").mkdir()
    for name, code in zip(("wash.py", "test_wash.py"), blocks("python"), strict=True):
        (folder / name).write_text(code)
    (tmp_path / "wash.toml").write_text(blocks("toml")[0])
    return folder


def test_the_page_shows_the_example_and_its_test_passes(plugins):
    assert blocks("python") == [(CHECKOUT / "examples" / name).read_text() for name in ("wash.py", "test_wash.py")]
    tested = subprocess.run([sys.executable, "-m", "pytest"], cwd=plugins, capture_output=True, text=True)
    assert "2 passed" in tested.stdout, tested.stdout


def test_the_demos_ferry_raises_the_alert_that_the_page_promises(plugins):
    sailed = forepeak("demo", "--config", "wash.toml", "--speed", 30, "--duration", 8, cwd=plugins.parent)
    assert "CHANNEL SWIFT: expect wash" in sailed.stdout


def test_the_list_shows_a_running_plugins_timing_and_a_broken_ones_error(plugins, daemon):
    (plugins / "broken.py").write_text("import no_such_library")
    scenario = testing.Scenario(start=int(time.time()))
    scenario.own_ship(sog_kn=6)
    scenario.target(244000002, range_nm=0.8, bearing_deg=90, sog_kn=30)
    daemon.start({"plugins.folder": str(plugins), "wash.enabled": True}).sail(scenario)
    daemon.alert("wash")
    options = ["--set", f"plugins.folder={plugins}", "--set", "broken.enabled=true"]
    rows = {row["name"]: row for row in json_lines(daemon.command("plugins", "--json", *options).stdout)}
    assert rows["wash"]["state"] == "running" and rows["wash"]["runs"] > 0 and rows["wash"]["worst_ms"] > 0
    printed = daemon.command("plugins", *options).stdout
    assert re.search(r"broken .*failed to load\n +last error: .*no_such_library", printed)
    assert re.search(r"collision +analyser .* running .* runs, mean .*\n +profile=", printed)


def test_the_reference_names_the_whole_api():
    named = set(re.findall(r"\w+", " ".join(re.findall(r"`[^`\n]+`", (CHECKOUT / "docs/api.md").read_text()))))
    described = [api.Analyser, api.Output, api.Input, api.Bridge, api.Picture, api.Vessel, api.Particulars]
    described += [api.Finding, api.Alert, api.View, api.Model, testing.Outcome]
    members = {name for kind in described for name in dir(kind) if not name.startswith("_")}
    assert {*api.__all__, *testing.__all__, *members} - named == set()
