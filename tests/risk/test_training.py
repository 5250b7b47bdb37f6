import numpy as np
import pytest

from commands import printed, printed_rows, refusal, write_table
from forepeak_export.risk import graph
from forepeak_export.risk.accidents import conditions_of, read_accidents
from forepeak_export.risk.elm import NODES, PRIOR_PRECISION, Kalman, held_out_error, hidden, one_hot
from forepeak_export.risk.ensemble import fit
from forepeak_export.risk.evaluation import scores, try_model
from forepeak_export.risk.search import random_weights, search_input_weights, select_factors
from forepeak_plugins.risk.severity import ANY_ACCIDENT, COLLISION, LEVELS, Severity

HEADER = "ship_type,lookout,paint,event,level"


def records(path, count=400, seed=0, grave="tug"):
    """A fleet whose tugs have the grave accidents, and in which a missing lookout goes with mild ones."""
    random, lines = np.random.default_rng(seed), []
    for _ in range(count):
        ship_type, lookout, paint, event = map(
            random.choice, (["tug", "cargo"], ["proper", "absent"], ["red", "blue", "grey"], ["collision", "fire"])
        )
        is_grave = random.random() < 0.05 + 0.8 * (ship_type == grave and lookout == "proper")
        lines.append(f"{ship_type},{lookout},{paint},{event},{4 if is_grave else 1 + (event == 'collision')}")
    return write_table(path, HEADER, *lines)


@pytest.fixture(scope="module")
def own_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fleet")
    printed("train", "risk", records(folder / "records.csv"), "--out", folder / "own.onnx")
    return folder / "own.onnx"


def assess(tmp_path, model):
    table = write_table(tmp_path / "cases.csv", "ship_type,lookout", "tug,proper", "tug,absent", "cargo,proper")
    return printed_rows("risk", table, "--set", f"risk.model={model}")


def test_a_users_table_trains_a_model_in_which_a_deficiency_still_cannot_lower_the_level(tmp_path, own_model):
    tug, unwatched_tug, cargo = rows = assess(tmp_path, own_model)
    assert [float(row["p_serious"]) for row in rows] == pytest.approx([0.85, 0.05, 0.05], abs=0.15)
    assert int(unwatched_tug["safety_level"]) > int(tug["safety_level"]) >= int(cargo["safety_level"])


def test_new_records_are_folded_in_without_the_old_ones(tmp_path, own_model):
    newer, updated = records(tmp_path / "newer.csv", seed=1, grave="cargo"), tmp_path / "updated.onnx"
    said = printed("train", "risk", newer, "--update", "--set", f"risk.model={own_model}", "--out", updated)
    assert "800 accidents" in said
    assert [float(row["p_serious"]) for row in assess(tmp_path, updated)] == pytest.approx([0.45, 0.05, 0.45], abs=0.12)


def test_the_evaluation_shows_each_part_beside_the_baselines(tmp_path, own_model):
    tables = own_model.with_name("records.csv"), records(tmp_path / "new.csv", seed=2)
    report = printed("evaluate", "risk", *tables, "--set", f"risk.model={own_model}", "--plots", tmp_path)
    for method in ("gradient boosting", "plain ELM", "+ Kalman", "+ genetic", "+ particle", "+ ensemble", "the model"):
        line = next(line for line in report.splitlines() if line.startswith(method))
        assert float(line[40:].split()[0]) > 0.8, report
    assert (tmp_path / "risk-new.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("kind", [ANY_ACCIDENT, COLLISION])
def test_the_onnx_graph_agrees_with_the_ensemble(tmp_path, kind):
    accidents = read_accidents([records(tmp_path / "records.csv")])
    ensemble = fit(accidents)
    assert ensemble.source_of(kind) == kind
    graph.save(ensemble, tmp_path / "own.onnx")
    estimates = Severity(tmp_path / "own.onnx").estimate(conditions_of(accidents), kind)
    np.testing.assert_allclose(estimates[:, :LEVELS], ensemble.predict(accidents, kind), atol=1e-5)


def test_the_filter_fed_in_parts_ends_where_ridge_regression_on_the_whole_does():
    random = np.random.default_rng(0)
    nodes, outcomes = random.normal(size=(300, NODES + 1)), one_hot(random.integers(1, 6, 300))
    state = Kalman.prior()
    for rows in np.array_split(np.arange(300), [1, 2, 100]):
        state = state.updated(nodes[rows], outcomes[rows])
    ridge = np.linalg.solve(nodes.T @ nodes + np.diag([PRIOR_PRECISION] * NODES + [0]), nodes.T @ outcomes)
    np.testing.assert_allclose(state.weights, ridge, atol=1e-5)


def test_the_genetic_search_keeps_the_factors_that_matter_and_the_swarm_beats_chance():
    random = np.random.default_rng(0)
    blocks = [random.normal(size=(600, 2)) for _ in range(5)]
    outcomes = one_hot(1 + 2 * (blocks[1][:, 0] + blocks[3][:, 0] > 0))
    assert select_factors(blocks, outcomes, 0) == [False, True, False, True, False]
    inputs = np.hstack(blocks)
    machines = [search_input_weights(inputs, outcomes, 0)[0], *random_weights(10, 24, 1)]
    found, *by_chance = (held_out_error(hidden(inputs, weights), outcomes) for weights in machines)
    assert found < min(by_chance)


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        (["ship_type,gt", "cargo,500"], [], "no column named 'level'"),
        (["gt,level", "500,1", "500,7"], [], "line 3, column 'level': '7' is not a severity level from 1 to 5"),
        (["gt,level", "500,1", "600,2"], [], "2 accidents are too few"),
        (["gt,level", *["500,1"] * 40], [], "column 'level' is the same in every row"),
        (["crew,level", *["5,1", "6,2"] * 20, "six,1"], [], "line 42, column 'crew': 'six' is not a number"),
        (["weather,level", "fair,1", "sunny,1"], ["--update"], "column 'weather': 'sunny' is not one of"),
    ],
)
def test_a_table_that_cannot_be_learned_from_says_why(tmp_path, lines, options, message):
    table = write_table(tmp_path / "records.csv", *lines)
    assert message in refusal("train", "risk", table, "--out", tmp_path / "own.onnx", *options)


def test_the_shipped_model_ranks_the_accidents_of_a_later_year(shared):
    later = read_accidents([shared / "data" / "accidents" / "korea-2020.csv"])
    severity = Severity()
    assert severity.details.latest_year < later["year"].min()
    assert scores({"": try_model(severity, later)}, later["level"].to_numpy())["AUC, level 3+"].item() > 0.63


def test_later_years_are_scored_by_what_the_earlier_ones_taught(tmp_path):
    _, *earlier = records(tmp_path / "earlier.csv").read_text().splitlines()
    _, *later = records(tmp_path / "later.csv", 150, grave="cargo").read_text().splitlines()
    lines = [*(f"2018,{line}" for line in earlier), *(f"2019,{line}" for line in later)]
    table = write_table(tmp_path / "records.csv", f"year,{HEADER}", *lines)
    report = printed("evaluate", "risk", table, "--from", 2019)
    assert "150 accidents" in report
    assert float(next(line for line in report.splitlines() if line.startswith("+ ensemble"))[40:].split()[0]) < 0.7
    assert "no accident with a 'year' of 2020 or later" in refusal("evaluate", "risk", table, "--from", 2020)
