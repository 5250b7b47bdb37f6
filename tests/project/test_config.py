import re
from pathlib import Path

import msgspec
import pytest
import tomli

from daemon import forepeak
from forepeak import Config, InputError
from forepeak.config import sample_config
from forepeak.plugins.registry import Registry

CONFIG_TOML = Path(__file__).parents[2] / "config.toml"


def test_config_toml_is_what_the_samples_make():
    assert CONFIG_TOML.read_text() == sample_config(), "run `make config`"


def test_config_toml_shows_every_setting_with_its_real_default():
    text = CONFIG_TOML.read_text()
    tables = tomli.loads(re.sub(r"(?m)^# ", "", text))
    shown, defaults = Config.of({}, tables), Config.of({})
    settings = {name: getattr(defaults, name) for name in tables if hasattr(defaults, name)}
    assert settings == {name: getattr(shown, name) for name in settings}
    for written, default in zip(Registry.load(shown).loaded, Registry.load(defaults).loaded, strict=True):
        assert (written.settings, written.enabled) == (default.settings, default.enabled), default.name
        settings[default.name] = default.settings
    assert settings.keys() == tables.keys()
    for name, values in settings.items():
        section = text.partition(f"\n[{name}]\n")[2].partition("\n\n[")[0]
        for field in msgspec.structs.fields(values):
            assert f"{field.encode_name} = " in section, f"{name}.{field.encode_name} is not explained"


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("collision.cpa=1", "unknown setting collision.cpa: the nearest is collision.cpa_nm"),
        ("colision.cpa_nm=1", "unknown setting colision.cpa_nm: the nearest table is collision"),
        ("input.port=/dev/ttyUSB0", "the nearest is input.ports"),
        ("display.enable=true", "the nearest is display.enabled"),
        ("collision.cpa_nm=near", "collision.cpa_nm = 'near'"),
        ("tracks.max_targets=1", "tracks.max_targets = 1: Expected `int` >= 100"),
        ("cpa_nm=1", "needs its table"),
        ("collision.cpa_nm", "needs a value"),
    ],
)
def test_a_mistyped_setting_is_refused_by_name(setting, message):
    with pytest.raises(InputError, match=re.escape(message)):
        Config.load(None, [setting])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[input\n", "line 1"),
        ('[input]\nports = ["ftp://mast"]', "no enabled input reads ftp://mast"),
        ("[input]\nports = []", "input.ports"),
        ('[zones]\nfile = "absent.geojson"', "absent.geojson"),
        ('[anomaly]\nmodel = "absent.onnx"', "absent.onnx"),
        ('[tonnage]\nregister = "absent.csv"', "absent.csv"),
        ('[display]\ntoken_file = "absent.token"', "absent.token"),
        ("[command]\nenabled = true", "command.run is empty"),
        ('[mqtt]\nenabled = true\nusername = "ship"\npassword_file = "absent.txt"', "absent.txt"),
        ('[shore]\nurl = "https://127.0.0.1"\ntoken_file = "absent.token"', "token file cannot be read"),
        ("max_targets = 200", "outside any table"),
    ],
)
def test_the_check_command_catches_a_bad_file(tmp_path, text, message):
    (tmp_path / "config.toml").write_text(text)
    done = forepeak("config", "check", tmp_path / "config.toml", check=False)
    assert (done.returncode, message in done.stderr) == (1, True), done.stderr


def test_a_file_saved_on_windows_reads_the_same_and_set_wins(tmp_path):
    (tmp_path / "config.toml").write_bytes(b"\xef\xbb\xbf[own_ship]\r\nmmsi = 235000001\r\nname = 'A'\r\n")
    own_ship = Config.load(tmp_path / "config.toml", ["own_ship.name=Sea Breeze"]).own_ship
    assert (own_ship.mmsi, own_ship.name) == (235000001, "Sea Breeze")


def test_a_plugin_file_does_not_run_until_it_is_enabled(tmp_path):
    (tmp_path / "loud.py").write_text("raise RuntimeError('it ran')")
    assert Registry.load(Config.of({"plugins.folder": str(tmp_path)})).failed == {}
    enabled = Config.of({"plugins.folder": str(tmp_path), "loud.enabled": True})
    assert Registry.load(enabled).failed == {"loud": "RuntimeError: it ran"}
