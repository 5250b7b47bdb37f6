"""Training and evaluation on a fleet's own table, and the ONNX file against the network that it came from."""

import jax.numpy as jnp
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from forepeak import KNOT, InputError
from forepeak.testing import Scenario
from forepeak_export.anomaly.graph import weights_in
from forepeak_export.anomaly.manoeuvres import manoeuvred
from forepeak_export.anomaly.network import STATE, forward
from forepeak_export.anomaly.rivers import river_traffic
from forepeak_export.anomaly.samples import sampled
from forepeak_export.anomaly.voyages import in_time_order, read_voyages
from forepeak_export.cli import evaluate, train
from forepeak_plugins.anomaly.features import FEATURES
from forepeak_plugins.anomaly.network import SHIPPED, Network
from forepeak_plugins.anomaly.traffic import Traffic

START = 1_700_000_000


@pytest.fixture(scope="module")
def river():
    return river_traffic(np.random.default_rng(3))


@pytest.fixture(scope="module")
def table(river, tmp_path_factory):
    rows = [(244000000 + v.mmsi, START + v.fix_time, v.lat, v.lon, v.sog_kn, v.cog_deg) for v in in_time_order(river)]
    reports = pd.DataFrame(rows, columns=["mmsi", "time", "lat", "lon", "sog", "cog"])
    reports["time"] = pd.to_datetime(reports.time, unit="s").dt.strftime("%Y-%m-%dT%H:%M:%SZ")
    reports.to_csv(path := tmp_path_factory.mktemp("fleet") / "river.csv", index=False)
    return path


def run(command, *arguments):
    return CliRunner().invoke(command, ["anomaly", *map(str, arguments)], catch_exceptions=False)


def test_the_onnx_file_stepped_from_saved_state_agrees_with_jax_over_whole_tracks(river):
    samples = sampled(river, np.random.default_rng(0), 4000)
    rows = samples.windows(samples.manoeuvre_ends()[::4], 35)
    features = samples.features[rows].astype(np.float32)
    assert features[..., FEATURES.index("guide2_present")].any()
    expected = forward(weights_in(SHIPPED), features, jnp.zeros((rows.shape[1], STATE)), jnp.ones(rows.shape, bool))
    assert expected.log_odds.min() < 0 < expected.log_odds.max()

    network, answers = Network(SHIPPED), []
    states = [network.blank_state] * rows.shape[1]
    for step in features.tolist():
        found, states = zip(*network.step(step, states), strict=True)
        answers.append(found)
    parts = expected.runs, expected.log_radii, expected.log_odds[..., None], expected.kind_logits
    np.testing.assert_allclose(answers, np.concatenate(parts, axis=-1), atol=1e-3)
    assert SHIPPED.stat().st_size < 500_000


@pytest.mark.parametrize("kind", ["deceleration", "acceleration", "deviation", "erratic"])
def test_a_synthetic_manoeuvres_positions_agree_with_its_speeds_and_courses(river, kind):
    rng, voyage = np.random.default_rng(0), max(river, key=lambda voyage: voyage.sog_kn[40:80].min())
    for _ in range(20):
        bent = manoeuvred(voyage, voyage.time[40], kind, False, rng)
        velocity = bent.sog_kn * KNOT * np.exp(1j * np.radians(bent.cog_deg))
        reckoned = np.trapezoid(velocity, bent.time)
        assert abs((bent.point[-1] - bent.point[0]) * bent.scale_m[0] - reckoned) < 60
        assert np.abs(bent.point - voyage.point[40 : 40 + len(bent.time)]).max() > 60


def test_a_fine_tuned_model_has_new_weights_and_keeps_watch(table, tmp_path):
    result = run(train, table, "--fine-tune", "--updates", 30, "--out", tuned := tmp_path / "tuned.onnx")
    assert "the thresholds and radii stay as they were" in result.output
    assert not np.allclose(weights_in(tuned)["head"], weights_in(SHIPPED)["head"])
    sea = Scenario()
    sea.target(244000002, range_nm=5, bearing_deg=0, sog_kn=12, cog_deg=0).alter(720, sog_kn=3, over_s=60)
    (alert,) = sea.run(16, only=["anomaly"], settings={"anomaly.model": str(tuned)}).alerts("anomaly")
    assert alert["kind"] == "anomaly.deceleration"


def test_too_few_hours_to_train_from_scratch_are_refused_with_the_way_out(table, tmp_path):
    with pytest.raises(InputError, match="add recordings, or use --fine-tune"):
        run(train, table, "--out", tmp_path / "model.onnx")


def test_lanes_are_seeded_from_a_recording(table, tmp_path):
    run(train, table, "--lanes-only", "--out", lanes := tmp_path / "lanes.bin")
    traffic = Traffic()
    traffic.restore(lanes.read_bytes())
    assert {trail.mmsi for trail in traffic.lanes.trails.values()} == {v.mmsi for v in read_voyages([table])}


def test_evaluation_sets_the_model_beside_its_rivals_and_lanes_help_on_a_river(table, tmp_path):
    printed = run(evaluate, table, "--fit-on", table, "--updates", 30, "--plots", tmp_path).stdout
    assert all(rival in printed for rival in ("dead reckoning", "threshold rule", "plain RNN", "SVM"))
    with_lanes, without = (float(line.split()[-1]) for line in printed.split("\n\n")[2].splitlines()[2:4])
    assert with_lanes < 0.7 * without < 0.7
    assert {plot.name for plot in tmp_path.iterdir()} == {"anomaly-detection.png", "anomaly-prediction.png"}
