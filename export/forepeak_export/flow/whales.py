"""The whale optimisation algorithm (Mirjalili and Lewis, 2016)."""

from collections.abc import Callable

import numpy as np

from forepeak_plugins.flow.counts import Floats


def whale_search(
    cost: Callable[[Floats], float], start: Floats, reach: Floats, rng: np.random.Generator, whales: int, rounds: int
) -> tuple[Floats, float]:
    """The cheapest point found within `reach` of `start`, and its cost. It is never worse than `start`.

    The pod swims in offsets from `start`, because the algorithm's moves depend on where the origin is.
    """
    best, least = np.zeros(len(start)), cost(start)
    pod = rng.uniform(-1, 1, (whales, len(start)))
    for boldness in np.linspace(2, 0, rounds, endpoint=False):
        for whale in pod:
            if (found := cost(start + reach * whale)) < least:
                best, least = whale.copy(), found
        pod = np.clip([_moved(whale, best, rng.choice(pod), boldness, rng) for whale in pod], -1, 1)
    return start + reach * best, least


def _moved(whale: Floats, best: Floats, other: Floats, boldness: float, rng: np.random.Generator) -> Floats:
    if rng.random() < 0.5:  # The spiral of a bubble net.
        turn = rng.uniform(-1, 1)
        return best + np.abs(best - whale) * float(np.exp(turn) * np.cos(2 * np.pi * turn))
    stride = boldness * rng.uniform(-1, 1)
    leader = best if abs(stride) < 1 else other  # Close in on the prey, or search elsewhere.
    return leader - stride * np.abs(rng.uniform(0, 2) * leader - whale)
