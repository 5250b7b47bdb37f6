"""What the network learns from: each recording, heard in several ways, and some synthetic rivers."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from forepeak_export.anomaly.reception import in_miniature, lacks_motion, reheard
from forepeak_export.anomaly.rivers import river_traffic
from forepeak_export.anomaly.samples import Samples, joined, sampled
from forepeak_export.anomaly.voyages import Array, Voyage

_STEPS_PER_RIVER = 50_000
_MOST_REPEATS = 3
_MINIATURE = (0.4, 0.9)


class Curriculum(NamedTuple):
    training: Samples
    validation: dict[str, Samples]
    """For each recording, the vessels that are kept out of training."""


def held_out(mmsi: Array) -> Array:
    """One vessel in five. The last digits of an MMSI are far from random, hence the prime."""
    return np.asarray(mmsi % 9973 % 5 == 0)


def prepared(recordings: Iterable[tuple[str, list[Voyage]]], most_steps: int, say: Callable[[str], None]) -> Curriculum:
    """`most_steps` bounds each pass through a recording, so that no one source outweighs the rest."""
    rng = np.random.default_rng(0)
    training, validation = [], {}
    for name, voyages in recordings:
        samples = sampled([reheard(voyage, rng) for voyage in voyages], rng, most_steps)
        training.append(samples.of_vessels(~held_out(samples.mmsi)))
        validation[name] = samples.of_vessels(held_out(samples.mmsi))
        say(f"{name}: {samples.under_way_s.sum() / 3600:,.0f} vessel-hours under way, {len(samples.time):,} steps")
        # A small recording is heard again in other ways, as the large ones are mostly of the open sea.
        for _ in range(min(most_steps // max(len(samples.time), 1) - 1, _MOST_REPEATS)):
            size = rng.uniform(*_MINIATURE) if all(map(lacks_motion, voyages)) else 1.0
            again = sampled([reheard(voyage, rng) for voyage in in_miniature(voyages, size)], rng, most_steps)
            training.append(again.of_vessels(~held_out(again.mmsi)))
    rivers = sum(len(part.time) for part in training) // _STEPS_PER_RIVER
    training += [sampled([reheard(v, rng) for v in river_traffic(rng)], rng, most_steps) for _ in range(rivers)]
    return Curriculum(joined(training), validation)
