"""Build the improved ELM up part by part, and set each stage beside the baselines."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

from forepeak_export.plots import GREY, plot
from forepeak_export.risk.accidents import conditions_of, offered_factors, with_main_type
from forepeak_export.risk.elm import Array, Kalman, hidden, one_hot, probabilities
from forepeak_export.risk.ensemble import MEMBERS, Ensemble, choose_factors, fly_swarm
from forepeak_export.risk.search import random_weights
from forepeak_plugins.risk.factors import Factor, encode
from forepeak_plugins.risk.severity import COLLISION, LEVELS, SERIOUS_LEVEL, Severity

FULL_METHOD = "+ ensemble of the best particles"
IN_USE = "the model in use"
BOOSTING, PLAIN_ELM = "gradient boosting", "plain ELM"

_RANDOM_MACHINES = 5  # One random machine is a matter of luck, so those stages are scored as the mean of several.
_UPDATES = 12
_CALIBRATION_GROUPS = 8


class Tried(NamedTuple):
    chances: list[Array]
    """For each run, a row of the five levels' chances for each accident."""
    fit_s: float = np.nan
    gives_chances: bool = True


def try_methods(learn: pd.DataFrame, test: pd.DataFrame, seed: int = 0) -> tuple[dict[str, Tried], Ensemble]:
    factors = offered_factors(learn)
    inputs, test_inputs = encode(factors, conditions_of(learn)), encode(factors, conditions_of(test))
    tried = _baselines(inputs, learn["level"].to_numpy(), test_inputs)
    outcomes = one_hot(learn["level"].to_numpy())
    solvers: dict[str, Callable[[Array], Array]] = {
        PLAIN_ELM: lambda nodes: np.linalg.lstsq(nodes.astype(float), outcomes)[0],
        "+ Kalman filter": lambda nodes: Kalman.prior().updated(nodes, outcomes).weights,
    }
    machines = random_weights(inputs.shape[1], _RANDOM_MACHINES, seed)
    for method, solve in solvers.items():
        started = time.process_time()
        solved = [solve(hidden(inputs, weights)) for weights in machines]
        fit_s = (time.process_time() - started) / len(machines)
        outputs = [hidden(test_inputs, weights) @ output for weights, output in zip(machines, solved, strict=True)]
        tried[method] = Tried([probabilities(one, outcomes.mean(axis=0)) for one in outputs], fit_s)

    tried["+ fading years, blanked factors"] = _random_machines(factors, learn, test, seed)
    tried["+ effects by main ship type"] = _random_machines(with_main_type(factors, learn), learn, test, seed)
    started = time.process_time()
    factors = choose_factors(learn, factors, seed)
    selection_s = time.process_time() - started
    tried["+ genetic choice of factors"] = _random_machines(factors, learn, test, seed)._replace(fit_s=selection_s)

    started = time.process_time() - selection_s
    particles = fly_swarm(learn, factors, seed)
    for method, members in ("+ particle swarm, its best", particles[:1]), (FULL_METHOD, particles[:MEMBERS]):
        ensemble = Ensemble.untrained(factors, members).updated(learn)
        tried[method] = Tried([ensemble.predict(test)], time.process_time() - started)
    tried[f"+ folding in the test records, in {_UPDATES} parts"] = Tried([_predict_then_learn(ensemble, test)])
    tried["ensemble without the swarm"] = _random_machines(factors, learn, test, seed, MEMBERS)
    return tried, ensemble


def _random_machines(
    factors: list[Factor], learn: pd.DataFrame, test: pd.DataFrame, seed: int, members: int = 1
) -> Tried:
    weights = random_weights(encode(factors, conditions_of(test)).shape[1], _RANDOM_MACHINES * members, seed)
    started = time.process_time()
    runs = [Ensemble.untrained(factors, weights[at::_RANDOM_MACHINES]).updated(learn) for at in range(_RANDOM_MACHINES)]
    fit_s = (time.process_time() - started) / len(runs)
    return Tried([run.predict(test) for run in runs], fit_s)


def _baselines(inputs: Array, levels: Array, test_inputs: Array) -> dict[str, Tried]:
    shares = one_hot(levels.astype(int)).mean(axis=0)
    tried = {"always the commonest level": Tried([np.tile(shares, (len(test_inputs), 1))])}

    started = time.process_time()
    svm = SVC().fit(inputs, levels)
    tried["RBF SVM"] = Tried([one_hot(svm.predict(test_inputs))], time.process_time() - started, gives_chances=False)

    started = time.process_time()
    boosting = HistGradientBoostingClassifier(
        learning_rate=0.05, max_depth=3, l2_regularization=1, early_stopping=False, random_state=0
    ).fit(inputs, levels)
    fit_s = time.process_time() - started
    tried[BOOSTING] = Tried([boosting.predict_proba(test_inputs) @ one_hot(boosting.classes_)], fit_s)
    return tried


def _predict_then_learn(ensemble: Ensemble, test: pd.DataFrame) -> Array:
    """As a fleet would use it: each part, in order of time if that is given, is predicted before it is folded in."""
    order = (
        test.reset_index(drop=True)
        .sort_values([name for name in ("year", "month") if name in test], kind="stable")
        .index
    )
    chances = np.empty((len(test), LEVELS))
    for rows in np.array_split(order.to_numpy(), min(_UPDATES, len(test))):
        chances[rows] = ensemble.predict(test.iloc[rows])
        ensemble = ensemble.updated(test.iloc[rows])
    return chances


def try_model(severity: Severity, test: pd.DataFrame) -> Tried:
    """Where the model withholds its estimate, it is scored as giving the average."""
    counts = np.array(severity.details.level_counts[0])
    chances = severity.estimate(conditions_of(test))[:, :LEVELS]
    return Tried([np.where(np.isnan(chances), counts / counts.sum(), chances)])


def try_collisions(ensemble: Ensemble, collisions: pd.DataFrame) -> dict[str, Tried]:
    usual = np.tile(ensemble.level_shares(ensemble.source_of(COLLISION)), (len(collisions), 1))
    return {
        "always the commonest level": Tried([usual]),
        "judged like any accident": Tried([ensemble.predict(collisions)]),
        "judged as a collision": Tried([ensemble.predict(collisions, COLLISION)]),
    }


def scores(tried: dict[str, Tried], levels: Array) -> pd.DataFrame:
    rows = {}
    for method, (runs, fit_s, gives_chances) in tried.items():
        auc, accuracy, log_loss = np.mean([_score(chances, levels) for chances in runs], axis=0)
        rows[method] = auc if gives_chances else np.nan, accuracy, log_loss if gives_chances else np.nan, fit_s
    return pd.DataFrame.from_dict(
        rows, orient="index", columns=["AUC, level 3+", "accuracy", "log loss", "CPU s to fit"]
    )


def _score(chances: Array, levels: Array) -> tuple[float, float, float]:
    serious = levels >= SERIOUS_LEVEL
    auc = roc_auc_score(serious, chances[:, SERIOUS_LEVEL - 1 :].sum(axis=1)) if 0 < serious.mean() < 1 else np.nan
    given = chances[np.arange(len(levels)), levels.astype(int) - 1]
    return auc, np.mean(chances.argmax(axis=1) + 1 == levels), -np.log(given.clip(min=1e-4)).mean()


def draw(chances: dict[str, Array], levels: Array, title: str, path: Path) -> None:
    """Calibration: accidents are grouped by the chance they were given, and each group's outcome set against it."""
    with plot(path, 1, 3, inches=(4, 3.8)) as axes:
        axes[0].figure.suptitle(f"{title}. How bad an accident was, not how likely.", x=0.01, ha="left", color=GREY)
        for least, panel in enumerate(axes, 2):
            for method, given in chances.items():
                outcomes = pd.DataFrame({"given": given[:, least - 1 :].sum(axis=1), "seen": levels >= least}) * 100.0
                groups = outcomes.groupby(
                    outcomes["given"].rank(method="first").sub(1) * _CALIBRATION_GROUPS // len(levels)
                )
                means, error = groups.mean(), 1.645 * groups["seen"].sem()
                panel.errorbar(
                    means["given"], means["seen"], error, marker="o", ms=4, lw=1.2, elinewidth=0.6, label=method
                )
            top = min(max(panel.get_xlim()[1], panel.get_ylim()[1]), 100)
            panel.plot([0, top], [0, top], color=GREY, lw=1, zorder=0)
            panel.set(title=f"Level {least} or above", xlim=(0, top), ylim=(0, top))
            panel.set(xlabel="Chance given (%)", ylabel="Share seen, with 90% range (%)")
        axes[0].legend(loc="upper left")
