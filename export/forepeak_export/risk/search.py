"""The two searches: a genetic algorithm over the factors, and a particle swarm over the input weights."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.algorithms.soo.nonconvex.pso import PSO
from pymoo.operators.crossover.ux import UniformCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.operators.sampling.rnd import BinaryRandomSampling
from pymoo.optimize import minimize
from pymoo.problems.functional import FunctionalProblem

from forepeak_export.risk.elm import NODES, Array, held_out_error, hidden

WEIGHT_LIMIT = 1.0
GENOMES, GENERATIONS, MACHINES_PER_GENOME = 12, 10, 3
PARTICLES, FLIGHTS = 24, 8


def random_weights(inputs: int, count: int, seed: int) -> list[Array]:
    shape = (count, inputs + 1, NODES)
    return list(np.random.default_rng(seed).uniform(-WEIGHT_LIMIT, WEIGHT_LIMIT, shape).astype(np.float32))


def select_factors(blocks: Sequence[Array], outcomes: Array, seed: int) -> list[bool]:
    """Which factors to keep, given each one's inputs. Every genome is tried on the same few random machines."""
    inputs, widths = np.hstack(blocks), [block.shape[1] for block in blocks]
    machines = random_weights(inputs.shape[1], MACHINES_PER_GENOME, seed)

    @cache
    def error(genome: tuple[bool, ...]) -> float:
        if not any(genome):
            return np.inf
        kept = inputs * np.repeat(genome, widths)
        return float(np.mean([held_out_error(hidden(kept, weights), outcomes) for weights in machines]))

    genetic = GA(GENOMES, BinaryRandomSampling(), crossover=UniformCrossover(), mutation=BitflipMutation())
    found = _best_first(lambda genome: error(tuple(genome.tolist())), len(blocks), (0, 1), genetic, GENERATIONS, seed)
    best, everything = tuple(found[0].tolist()), (True,) * len(blocks)
    return list(best if error(best) <= error(everything) else everything)


def search_input_weights(inputs: Array, outcomes: Array, seed: int) -> list[Array]:
    """The best place that each particle found, the best of them first."""

    def as_weights(position: Array) -> Array:
        return position.reshape(-1, NODES).astype(np.float32)

    def error(position: Array) -> float:
        return held_out_error(hidden(inputs, as_weights(position)), outcomes)

    size, limits = (inputs.shape[1] + 1) * NODES, (-WEIGHT_LIMIT, WEIGHT_LIMIT)
    swarm = PSO(PARTICLES, adaptive=False, w=0.7, c1=1.5, c2=1.5, pertube_best=False)
    return [as_weights(position) for position in _best_first(error, size, limits, swarm, FLIGHTS, seed)]


def _best_first(
    error: Callable[[Any], float], size: int, limits: tuple[float, float], algorithm: Any, rounds: int, seed: int
) -> Any:
    problem = FunctionalProblem(size, error, xl=limits[0], xu=limits[1])
    population = minimize(problem, algorithm, ("n_gen", rounds), seed=seed).pop
    return population.get("X")[population.get("F")[:, 0].argsort()]
