import pytest

from forepeak import Config, InputError
from forepeak_plugins.collision.watch import CollisionWatch


def load(tmp_path, text):
    (path := tmp_path / "config.toml").write_bytes(text.encode())
    return Config.load(path)


def test_a_config_saved_on_windows_is_read(tmp_path):
    assert load(tmp_path, '\ufeff[own_ship]\r\nname = "Zeeën"\r\n').own_ship.name == "Zeeën"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[own_ship]\nmmsi =\N{NO-BREAK SPACE}244000001", "line 2.*NO-BREAK SPACE"),
        ("[own_ship]\nname = “Alpha”", "line 2.*LEFT DOUBLE QUOTATION MARK"),
        ("[own_ship]\nname =", "end of document"),
        ('[flow]\nstep = "Daily"', "flow.step = 'Daily': the choices are 'hour', 'day'"),
        ("[own_ship]\nmmsi = " + "[" * 2000, "too deeply nested"),
        ("[own_ship]\nmmsi = " + "1" * 5000, "too long"),
    ],
    ids=["no-break space", "curly quotes", "cut off", "choices", "deep", "long"],
)
def test_a_slip_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, text)


@pytest.mark.parametrize("typed", ["OPEN_SEA", "Open sea", "open-sea"])
def test_a_choice_may_be_typed_in_any_case(tmp_path, typed):
    config = load(tmp_path, f'[collision]\nprofile = "{typed}"\n[nmea_alerts]\nsentences = ["alf"]')
    assert config.plugin_settings(CollisionWatch).profile == "open_sea"
