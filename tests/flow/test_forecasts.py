import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forepeak import parse_time
from forepeak_plugins.flow.counts import DAY_S, HOUR_S, Counts, read_counts
from forepeak_plugins.flow.forecaster import Forecaster, lack_of_history

HOURS = np.arange(1200)
DAILY_WAVE = 1 + 20 * np.maximum(np.sin(HOURS * 2 * np.pi / 24), 0)


@pytest.fixture(scope="module")
def forecaster():
    return Forecaster()


def counted(means, step_s=HOUR_S):
    return Counts(0, step_s, np.random.default_rng(0).poisson(means).astype(float))


@pytest.mark.parametrize("step_s", [HOUR_S, DAY_S])
@pytest.mark.parametrize("horizon", [1, 7])
def test_a_backtest_gives_what_the_earlier_counts_alone_would_have(forecaster, step_s, horizon):
    series = counted(DAILY_WAVE, step_s)
    series.values[[50, 700, 701, 1150]] = np.nan
    series.values[1100] = 500
    whole = np.array(forecaster.backtest(series, 0, horizon))
    for step in (90, 400, 702, 1100, 1101, 1199):
        earlier = series._replace(values=series.values[: step + 1 - horizon])
        np.testing.assert_allclose(np.array(forecaster.ahead(earlier))[:, horizon - 1], whole[:, step], atol=1e-3)


@pytest.mark.parametrize("step_s", [HOUR_S, DAY_S])
def test_a_long_series_forecast_in_stretches_equals_one_forecast_whole(forecaster, monkeypatch, step_s):
    series = counted(np.tile(DAILY_WAVE, 10), step_s)
    stretch = forecaster.backtest(series, 11_111)
    monkeypatch.setattr("forepeak_plugins.flow.forecaster._MEMORY_STEPS", 12_000)
    np.testing.assert_allclose(stretch, forecaster.backtest(series, 11_111), atol=1e-3)


def test_a_thousand_times_the_traffic_gives_a_thousand_times_the_forecast(forecaster):
    series = counted(DAILY_WAVE)
    larger = forecaster.ahead(series._replace(values=series.values * 1000))
    np.testing.assert_allclose(larger, np.array(forecaster.ahead(series)) * 1000, rtol=1e-3, atol=1)


def test_the_daily_cycle_is_learned_through_gaps(forecaster):
    series = counted(DAILY_WAVE)
    series.values[np.random.default_rng(1).random(len(HOURS)) < 0.3] = np.nan
    assert np.abs(forecaster.ahead(series).likely - DAILY_WAVE[:24]).mean() < 1


def test_quiet_weekends_are_learned_in_hourly_counts(forecaster):
    means = DAILY_WAVE * np.where(HOURS // 24 % 7 >= 5, 0.3, 1)
    saturday = 47 * 24
    assert forecaster.ahead(counted(means[:saturday])).likely.sum() < 0.6 * DAILY_WAVE[:24].sum()


def test_runs_of_empty_hours_do_not_drag_a_quiet_gates_forecast_down(forecaster):
    series = counted(np.full(1200, 0.2))
    assert forecaster.backtest(series, 400).likely.mean() == pytest.approx(series.values[400:].mean(), rel=0.2)


def test_one_wild_count_is_soon_forgotten(forecaster):
    series = counted(np.full(400, 50), DAY_S)
    series.values[-30] = 5000
    assert forecaster.ahead(series).likely == pytest.approx(np.full(7, 50), rel=0.1)


@pytest.mark.parametrize("horizon", [1, 24])
def test_the_range_widens_enough_for_traffic_that_wanders(forecaster, horizon):
    series = counted(60 * np.exp(np.cumsum(np.random.default_rng(2).normal(0, 0.05, 3000))))
    forecast, counts = forecaster.backtest(series, 300, horizon), series.values[300:]
    assert 0.85 <= ((forecast.low <= counts) & (counts <= forecast.high)).mean() <= 0.95


def test_too_little_or_too_old_a_history_says_so(forecaster):
    short, stale = counted(np.full(20, 5), DAY_S), counted(np.full(100, 5), DAY_S).extended(60)
    assert "20 of the 21 days" in lack_of_history(short)
    assert "60 days old" in lack_of_history(stale)
    assert np.isnan([forecaster.ahead(short), forecaster.ahead(stale)]).all()


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.sampled_from([0, 1, 7, 1e9, np.nan]), st.integers(1, 80))), st.sampled_from([HOUR_S, DAY_S])
)
def test_any_series_gets_an_ordered_range_or_a_reason(forecaster, runs, step_s):
    series = Counts(0, step_s, np.array([value for value, length in runs for _ in range(length)], float))
    forecast = forecaster.ahead(series)
    if not lack_of_history(series):
        assert np.isfinite(forecast).all()
        assert ((forecast.low >= 0) & (forecast.low <= forecast.likely) & (forecast.likely <= forecast.high)).all()


@pytest.mark.parametrize("port", ["houston", "rotterdam", "singapore"])
def test_the_shipped_model_beats_last_week_on_days_that_it_never_saw(shared, forecaster, port):
    series = read_counts(shared / f"data/flow/{port}-daily.csv")
    since = parse_time("2025-01-01")
    assert parse_time(forecaster.details["until"]) <= since
    first = series.steps_before(since)
    forecast, counts = forecaster.backtest(series, first), series.values[first:]
    assert np.abs(forecast.likely - counts).mean() <= 0.72 * np.abs(series.values[first - 7 : -7] - counts).mean()
    assert 0.85 <= ((forecast.low <= counts) & (counts <= forecast.high)).mean() <= 0.95


def test_the_collapse_at_hormuz_is_followed_within_four_days(shared, forecaster):
    series = read_counts(shared / "data/flow/hormuz-daily.csv")
    assert forecaster.backtest(series, series.steps_before(parse_time("2026-03-05"))).likely[:14].max() < 20
