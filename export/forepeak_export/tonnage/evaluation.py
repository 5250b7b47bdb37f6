"""Score the KNN and its baselines on ships that they never saw."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score

from forepeak_export.plots import COLOURS, GREY, plot
from forepeak_export.tonnage.baselines import length_curve, plain_knn
from forepeak_export.tonnage.ships import hulls_of
from forepeak_export.tonnage.training import TONNAGES
from forepeak_plugins.tonnage.estimator import Estimator, Tonnage

OURS = "compact KNN"
_TITLES = {"gt": "Gross tonnage", "dwt": "Deadweight (t)"}
_MIN_SHIPS, _MAX_SOURCES = 5, 5


def estimate_all(estimator: Estimator, learn: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    """A row for each ship with a known tonnage and each method: the truth, the estimate and any range."""
    parts = []
    for method, dimensions in {OURS: [], f"{OURS} + draught": ["draught"], f"{OURS} + depth": ["depth"]}.items():
        results = estimator.estimate(test["category"].tolist(), hulls_of(test, *dimensions))
        for tonnage in TONNAGES:
            fields = {"estimate": tonnage, "low": f"{tonnage}_low", "high": f"{tonnage}_high"}
            values = [
                [getattr(one, field) if isinstance(one, Tonnage) else None for field in fields.values()]
                for one in results
            ]
            ours = pd.DataFrame(values, test.index, list(fields), dtype=float)
            parts.append(ours.assign(method=method, tonnage=tonnage, truth=test[tonnage]))
    for tonnage in TONNAGES:
        baselines = {
            "plain KNN, k=3": plain_knn(learn, test, tonnage),
            "plain KNN, k=3 + depth": plain_knn(learn, test, tonnage, ["depth"]),
            "curve on length": length_curve(learn, test, tonnage),
        }
        for method, estimates in baselines.items():
            parts.append(estimates.to_frame("estimate").assign(method=method, tonnage=tonnage, truth=test[tonnage]))
    return pd.concat(parts).dropna(subset="truth").join(test[["source", "category", "family", "draught", "depth"]])


def scores(estimates: pd.DataFrame) -> pd.DataFrame:
    merchant = estimates["category"].isin(["cargo", "tanker"])
    plain = ~estimates["method"].str.contains("+", regex=False)
    sources = estimates["source"][merchant].value_counts().index[:_MAX_SOURCES]
    groups = {
        "cargo and tankers": merchant & plain,
        **{f"  from {one}": merchant & plain & (estimates["source"] == one) for one in sources if len(sources) > 1},
        "  with depth and draught": merchant & estimates[["draught", "depth"]].notna().all(axis=1),
        "  car carriers": (estimates["family"] == "car_carrier") & plain,
        "other types": ~merchant & plain,
    }
    rows = [
        {"ships": group, "tonnage": tonnage, "method": method, **_score(some)}
        for group, chosen in groups.items()
        for tonnage in TONNAGES
        for method, some in estimates[chosen & (estimates["tonnage"] == tonnage)].groupby("method")
        if some["estimate"].count() >= _MIN_SHIPS
    ]
    return pd.DataFrame(rows)


def _score(estimates: pd.DataFrame) -> dict[str, str]:
    given = estimates.dropna(subset="estimate")
    held = given["truth"].between(given["low"], given["high"])
    return {
        "n": f"{len(given):,}",
        "withheld": f"{len(estimates) - len(given):,}",
        "R2": f"{r2_score(given['truth'], given['estimate']):.3f}",
        "median error": f"{_errors(given).median():.1%}",
        "in 90% range": f"{held.mean():.1%}" if given["low"].notna().any() else "",
    }


def _errors(estimates: pd.DataFrame) -> pd.Series:
    return (estimates["estimate"] / estimates["truth"] - 1).abs()


def draw(estimates: pd.DataFrame, title: str, path: Path) -> None:
    """For each tonnage, the estimates against the truth, and how the errors of each method are spread."""
    given = estimates.dropna(subset="estimate")
    given = given[~given["method"].str.contains("+", regex=False)]
    tonnages = [tonnage for tonnage in TONNAGES if tonnage in given["tonnage"].array]
    with plot(path, len(tonnages), 2) as axes:
        axes[0].figure.suptitle(title, x=0.01, ha="left", color=GREY)
        for tonnage, scatter, spread in zip(tonnages, axes[::2], axes[1::2], strict=True):
            rows = given[given["tonnage"] == tonnage]
            ours = rows[rows["method"] == OURS]
            held = ours["truth"].between(ours["low"], ours["high"])
            for label, dots, colour in (
                ("outside its 90% range", ours[~held], COLOURS[5]),
                ("inside", ours[held], COLOURS[0]),
            ):
                scatter.scatter(dots["truth"], dots["estimate"], s=6, alpha=0.6, lw=0, color=colour, label=label)
            ends = [ours["truth"].min(), ours["truth"].max()]
            scatter.plot(ends, ends, color=GREY, lw=1)
            scatter.set(title=_TITLES[tonnage], xlabel="True", ylabel="Estimated", xscale="log", yscale="log")
            scatter.legend(markerscale=2.5)
            for method, some in rows.groupby("method"):
                spread.plot(np.sort(_errors(some)) * 100, np.linspace(0, 100, len(some)), label=method)
            spread.set(title="Errors, all types", xlabel="Error (%)", ylabel="Ships within it (%)")
            spread.set(xlim=(0, 60), ylim=(0, 100))
            spread.legend(loc="lower right")
