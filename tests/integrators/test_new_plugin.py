import os
import subprocess
import sys

import pytest

from daemon import forepeak, json_lines


def test_a_new_package_installs_passes_its_own_test_and_waits_to_be_enabled(tmp_path):
    forepeak("plugins", "new", "crowd_watch", cwd=tmp_path)
    package, site = tmp_path / "forepeak-crowd_watch", tmp_path / "site"
    offline = ["--no-index", "--no-build-isolation", "--disable-pip-version-check"]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *offline, "--target", site, package], check=True)
    installed = os.environ | {"PYTHONPATH": str(site)}
    tested = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd=package, env=installed, capture_output=True, text=True
    )
    assert "2 passed" in tested.stdout, tested.stdout

    def listed(*options):
        rows = json_lines(forepeak("plugins", "--json", "--state-dir", tmp_path, *options, env=installed).stdout)
        return next((row["version"], row["state"], row["settings"]) for row in rows if row["name"] == "crowd_watch")

    assert listed() == ("0.1.0", "off", {})
    assert listed("--set", "crowd_watch.enabled=true") == ("0.1.0", "enabled", {"within_nm": 2, "max_vessels": 5})


@pytest.mark.parametrize("name", ["../up", "Two Words", "9lives", "collision", "shore"])
def test_a_name_that_could_not_work_is_refused(tmp_path, name):
    done = forepeak("plugins", "new", name, cwd=tmp_path, check=False)
    assert done.returncode == 1 and name in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_folder_that_is_there_is_left_alone(tmp_path):
    (folder := tmp_path / "forepeak-mine").mkdir()
    assert "File exists" in forepeak("plugins", "new", "mine", cwd=tmp_path, check=False).stderr
    assert list(folder.iterdir()) == []
