import numpy as np
import onnx
import pandas as pd
import pytest

from commands import printed, printed_rows, refusal, write_table
from forepeak_export.tonnage.graph import Choices
from forepeak_export.tonnage.prototypes import MAX_PROTOTYPES, MIN_SHIPS, make_prototypes
from forepeak_export.tonnage.ships import read_ships, sisters
from forepeak_export.tonnage.training import Trained, split
from forepeak_plugins.tonnage.estimator import SHIPPED_MODEL

HEADER = "ship_type,length,beam,gt,dwt"


def fleet_gt(length_m, beam_m):
    """About twice what real cargo ships measure, so that the shipped model cannot pass for the fleet's."""
    return 0.3 * length_m * beam_m**2


def fleet(path, seed=0):
    random = np.random.default_rng(seed)
    lengths_m = random.uniform(80, 200, 150).round()
    beams_m = (lengths_m / random.uniform(5.5, 7, 150)).round()
    gts = fleet_gt(lengths_m, beams_m) * random.lognormal(0, 0.03, 150)
    ships = zip(lengths_m, beams_m, gts, strict=True)
    return write_table(path, HEADER, *(f"70,{length},{beam},{gt:.0f},{1.5 * gt:.0f}" for length, beam, gt in ships))


@pytest.fixture
def ships(tmp_path):
    return read_ships([fleet(tmp_path / "fleet.csv")])


def test_a_users_table_trains_a_model_that_estimates_and_is_evaluated(tmp_path):
    register, model = fleet(tmp_path / "fleet.csv"), tmp_path / "own.onnx"
    printed("train", "tonnage", register, "--out", model)
    in_use = ["--set", f"tonnage.model={model}"]
    asked = write_table(tmp_path / "ships.csv", "ship_type,length,beam", "70,150,24", "80,150,24")
    cargo, tanker = printed_rows("tonnage", asked, *in_use)
    assert int(cargo["est_gt"]) == pytest.approx(fleet_gt(150, 24), rel=0.05)
    assert int(cargo["est_dwt"]) == pytest.approx(1.5 * fleet_gt(150, 24), rel=0.05)
    assert cargo["tonnage_class"] == "40000 DWT"
    assert tanker["tonnage_source"] == "withheld: the model knows no tanker ships"

    report = printed("evaluate", "tonnage", register, fleet(tmp_path / "new.csv", 1), *in_use, "--plots", tmp_path)
    r2, error, held = next(line for line in report.splitlines() if "compact KNN" in line).split()[-3:]
    assert (float(r2) > 0.98, float(error[:-1]) < 4, float(held[:-1]) > 80) == (True, True, True), report
    assert (tmp_path / "tonnage-new.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["ship_type,length,beam", "70,100,16"], "no column named 'gt'"),
        ([HEADER, "70,100,16,4000,", "70,1000,16,4000,"], "line 3, column 'length': '1000' is above 500 m"),
        ([HEADER, "70,100,16,big,"], "line 2, column 'gt': 'big' is not a number"),
        ([HEADER, "70,100,16,,"], "has all of ship_type, length, beam, gt"),
        ([HEADER, *["70,100,16,4000,"] * 50], "needs 10 of different sizes"),
    ],
)
def test_a_table_that_cannot_be_learned_from_says_why(tmp_path, lines, message):
    table = write_table(tmp_path / "fleet.csv", *lines)
    assert message in refusal("train", "tonnage", table, "--out", tmp_path / "own.onnx")


def test_sister_ships_stay_in_one_fold(ships):
    ships = pd.concat([ships, ships.assign(length=ships["length"] + 0.2)], ignore_index=True)
    for learn, test in split(ships):
        groups = sisters(pd.concat([learn, test], ignore_index=True))
        assert set(groups[: len(learn)]).isdisjoint(groups[len(learn) :])


def test_no_prototype_is_a_register_row_even_among_identical_sisters(ships):
    prototypes = make_prototypes(pd.concat([ships] * 4, ignore_index=True), None)
    assert prototypes["ships"].min() >= MIN_SHIPS
    columns = ["length", "beam", "gt"]
    gaps = prototypes[columns].to_numpy()[:, None] - np.log(ships[columns].to_numpy())
    assert np.abs(gaps).max(axis=2).min() > 1e-6


def knn_by_numpy(prototypes, choices, length_m, beam_m):
    """Gross tonnage as estimate, low and high, for prototypes of one family."""
    longer, wider = np.log(length_m) - prototypes["length"], np.log(beam_m) - prototypes["beam"]
    near = prototypes.assign(
        square=longer**2 + (choices.beam_weight * wider) ** 2,
        value=prototypes["gt"] + (3 - choices.beam_power) * longer + choices.beam_power * wider,
    ).nsmallest(choices.k, "square")
    near = near.sort_values("value")

    def weights(reach):
        closeness = near["ships"] ** choices.count_power / (near["square"] + reach**2)
        return closeness / closeness.sum()

    def mean_between(bottom, top, reach):
        places = weights(reach).cumsum().searchsorted(np.linspace(bottom, top, 20_001)[1::2])
        return near["value"].to_numpy()[places].mean()

    centre = mean_between(0.5 - choices.middle / 2, 0.5 + choices.middle / 2, choices.reach)
    pulls = weights(choices.reach) / ((near["value"] - centre) ** 2 + choices.agreement**2) ** 2
    ends = mean_between(0, choices.tail, choices.range_reach), mean_between(1 - choices.tail, 1, choices.range_reach)
    return np.exp([np.average(near["value"], weights=pulls), *ends])


def test_the_onnx_graph_agrees_with_a_knn_in_numpy(ships):
    prototypes, choices = make_prototypes(ships, None), Choices(k=12, beam_weight=0.6)
    hulls = np.random.default_rng(1).uniform([90, 15, 0, 0], [190, 30, 0, 0], (20, 4))
    found = Trained(prototypes, choices, {}, []).estimator().neighbours("cargo", hulls)
    expected = [knn_by_numpy(prototypes, choices, length_m, beam_m) for length_m, beam_m, *_ in hulls]
    np.testing.assert_allclose(found.tonnages[:, 0], expected, rtol=1e-4)


def test_the_shipped_model_is_small_and_is_what_its_register_gives(shared):
    folder = shared / "data" / "ships"
    prototypes = make_prototypes(read_ships([folder / "train.csv"], ["gt"]), None)
    shipped = {one.name: onnx.numpy_helper.to_array(one) for one in onnx.load(SHIPPED_MODEL).graph.initializer}
    np.testing.assert_allclose(shipped["log_tonnages"][:, 0], prototypes["gt"], rtol=1e-6)
    assert len(prototypes) <= MAX_PROTOTYPES
    assert SHIPPED_MODEL.stat().st_size <= 150_000
