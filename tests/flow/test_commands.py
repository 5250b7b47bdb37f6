import numpy as np
import pytest

from commands import printed_rows, run
from forepeak import Model, iso_time, parse_time
from forepeak_export.flow.graph import KEPT_VECTORS, svr_graph
from forepeak_export.flow.training import train_svr
from forepeak_export.flow.whales import whale_search
from forepeak_export.onnx_file import save_model
from forepeak_plugins.flow.counts import DAY_S, read_counts
from forepeak_plugins.flow.features import FEATURES

MONDAY = parse_time("2024-01-01")
WEEK = [60, 60, 60, 60, 60, 20, 20]


def rows(*arguments):
    return printed_rows("flow", *arguments)


def table(tmp_path, lines):
    (path := tmp_path / "counts.csv").write_text("\n".join(["time,count", *lines]))
    return path


@pytest.fixture
def days():
    counts = np.random.default_rng(0).poisson(WEEK * 52)
    return [f"{iso_time(MONDAY + day * DAY_S)[:10]},{count}" for day, count in enumerate(counts)]


def test_daily_counts_in_any_order_get_the_next_week(tmp_path, days):
    week = rows(table(tmp_path, days[::-1]))
    assert list(week[0]) == ["time", "count", "forecast", "low", "high"]
    assert (week[0]["time"], week[0]["count"], week[-1]["time"]) == ("2024-12-30", "", "2025-01-05")
    assert [float(day["forecast"]) for day in week] == pytest.approx(WEEK, abs=4)


def test_a_backtest_prints_each_count_beside_its_forecast_and_a_missing_day_as_unknown(tmp_path, days):
    printed = rows(table(tmp_path, days[:-2] + days[-1:]), "--backtest-from", "2024-12-27")
    assert [f"{row['time']},{row['count']}" for row in printed] == [days[-3], "2024-12-28,", days[-1]]
    assert [float(row["forecast"]) for row in printed] == pytest.approx(WEEK[-3:], abs=4)


def test_local_days_stay_days_when_the_clocks_change(tmp_path):
    lines = ["2024-03-30T00:00+01:00,1", "2024-03-31T00:00+01:00,2", "2024-04-01T00:00+02:00,3"]
    series = read_counts(table(tmp_path, lines))
    assert (series.step_s, series.values.tolist()) == (DAY_S, [1, 2, 3])


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        (["2024-01-01,1", "2024-01-02,2"], [], "too little history: 2 of the 21 days"),
        (["2024-01-01,1", "2024-01-02,2"], ["--backtest-from", "2024-01-02"], "too little history"),
        (["2024-01-01,1"], ["--backtest-from", "2025-01-01"], "ends at 2024-01-01"),
        (["2024-01-01,1", "2024-01-02,2", "2024-01-01,3"], [], "lines 2 and 4 have the same time"),
        (["2024-01-01 00:00,1", "2024-01-01 00:15,2"], [], "lines 2 and 3 are 0.25 hours apart"),
        (["2024-01-01,1", "2024-01-08,2"], [], "168 hours apart"),
        (["2024-01-01,-1"], [], "line 2, column 'count': '-1' is below 0"),
        (["2024-01-01,1"], ["--gate", "50,1"], "is not four numbers"),
        (["2024-01-01,1"], ["--place", "mouth"], "none of the configured places"),
    ],
)
def test_a_table_that_cannot_be_forecast_says_why(tmp_path, lines, options, message):
    assert message in str(run("flow", table(tmp_path, lines), *options).exception)


def test_a_recording_with_a_gate_gives_hourly_counts_with_its_gap_unknown(tmp_path):
    lines = ["mmsi,time,lat,lon"]
    for minute in (*range(60), *range(120, 181)):
        time = iso_time(MONDAY + minute * 60)
        lines += [f"244000001,{time},50.005,-1", f"{244000002 + minute // 20},{time},{49.979 + minute % 20 / 500},-1"]
    (path := tmp_path / "tracks.csv").write_text("\n".join(lines))
    hours = rows(path, "--gate", "50,-1.02,50,-0.98")
    assert [(hour["count"], hour["northbound"]) for hour in hours[:3]] == [("3", "3"), ("", "0"), ("3", "3")]
    assert "no vessel was heard" in str(run("flow", path, "--gate", "-1.02,50,-0.98,50").exception)


def test_a_users_table_trains_a_model_that_forecasts_and_is_evaluated(tmp_path, days):
    path, model = table(tmp_path, days), tmp_path / "own.onnx"
    assert run("train", "flow", path, "--until", "2024-10-01", "--out", model).exit_code == 0
    own = rows(path, "--set", f"flow.model={model}")
    assert own != rows(path)
    assert [float(day["forecast"]) for day in own] == pytest.approx(WEEK, abs=6)
    printed = run("evaluate", "flow", path, "--set", f"flow.model={model}", "--plots", tmp_path).stdout
    assert "counts: 90 days from 2024-10-01" in printed
    assert float(next(line for line in printed.splitlines() if "SVR" in line).split()[2]) < 0.9
    assert (tmp_path / "flow-forecasts.png").read_bytes().startswith(b"\x89PNG")


def test_too_short_a_table_is_refused_for_training(tmp_path, days):
    result = run("train", "flow", table(tmp_path, days[:60]), "--out", tmp_path / "own.onnx")
    assert "too few counts" in str(result.exception)


def test_the_onnx_graph_agrees_with_the_svr(tmp_path, days):
    trained = train_svr([read_counts(table(tmp_path, days))])
    # Pure counting noise trains an almost flat surface, which any export would match.
    answers = trained.features[:, 1] + np.random.default_rng(0).normal(0, 1.2, len(trained.features))
    svr = trained.svr.set_params(C=5, gamma=0.005).fit(trained.features, answers)
    assert len(svr.support_) > KEPT_VECTORS
    save_model(svr_graph(svr, trained.features), tmp_path / "m.onnx", "flow", FEATURES, {})
    nearby = trained.features + np.random.default_rng(0).normal(0, 0.05, trained.features.shape)
    (answers,) = Model(tmp_path / "m.onnx", "flow", FEATURES).run(features=nearby.astype(np.float32))
    assert svr.predict(nearby).std() > 0.2
    np.testing.assert_allclose(answers[:, 0], svr.predict(nearby), atol=0.01)


def test_whales_find_the_bottom_of_a_bowl():
    def cost(point):
        return float(((point - [3.4, -7.3]) ** 2).sum())

    point, least = whale_search(cost, np.array([3.0, -7.0]), np.ones(2), np.random.default_rng(0), 10, 30)
    assert point == pytest.approx([3.4, -7.3], abs=0.05)
    assert least == cost(point)
