"""The KNN as an ONNX graph. Cross-validation runs this same graph, so there is nothing else for it to drift from."""

from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import onnx.parser
import pandas as pd
from onnx.numpy_helper import from_array

from forepeak_export.onnx_file import save_model
from forepeak_export.tonnage.prototypes import BEAM_POWER
from forepeak_plugins.tonnage.estimator import FEATURES, ClassTable, Details

DRAUGHT_ALLOWANCE, DRAUGHT_SOFTNESS, DRAUGHT_FLOOR = 0.1, 0.04, 0.01
"""A prototype loses half its weight when a ship floats 10% deeper than it can, and never all: draught is typed in."""
RAREST_FAMILY_SHIPS = 100
"""A family of fewer ships gains no further weight for being rare."""
SIZE_SHARE_BELOW = 0.25
"""Below the longest known ship, a gap in size alone counts for this much: scaling bridges it."""


class Choices(NamedTuple):
    """What cross-validation settles."""

    k: int = 48
    beam_weight: float = 1.0
    """Of beam against length, in the distance."""
    reach: float = 0.006
    """Neighbours nearer than this count about alike, and the others by the inverse square of their distance."""
    count_power: float = 0.75
    """How much more a prototype counts for holding more ships."""
    beam_power: float = BEAM_POWER
    """How a neighbour's tonnage is scaled for the difference in beam. The power of length makes this up to 3."""
    middle: float = 0.15
    """The estimate starts as the mean of this central share of the neighbours' weight: 0 is their median."""
    agreement: float = 0.2
    """It then moves towards the neighbours that agree with it to about this, in logarithms: the commonest design."""
    range_reach: float = 0.01
    rarity_power: float = 1.0
    """How much more a rare family counts towards the range, so that it holds for a car carrier among bulk carriers."""
    tail: float = 0.1
    """Each end of the range is the mean of this outermost share of the weight, before its margin."""
    depth_power: float = 0.0
    """How tonnage grows with depth, where that is known for both the ship and the prototype."""


# Shapes are n hulls, p prototypes of the category, k neighbours, 2 tonnages, and 3 bands: estimate, low and high.
_GRAPH = """
tonnage (int64[1] category, float[n, 4] hulls) => (float[n, 2, 3] tonnages, float[n] distance, int64[n] family)
<int64[1] second = {1}, int64[1] last = {-1}, int64 along = {-1}, float zero = {0}, float one = {1}>
{
    start = Gather(starts, category)
    end = Gather(ends, category)
    count = Sub(end, start)
    k = Min(most_neighbours, count)
    is_known = Greater(hulls, zero)
    positive = Where(is_known, hulls, one)
    logs = Log(positive)
    length, beam, draught, depth = Split <axis = 1> (logs)

    # The k nearest in length and beam.
    all_lengths = Slice(lengths, start, end)
    all_beams = Slice(weighted_beams, start, end)
    weighted_beam = Mul(beam, beam_weight)
    length_gaps = Sub(length, all_lengths)
    beam_gaps = Sub(weighted_beam, all_beams)
    length_squares = Mul(length_gaps, length_gaps)
    beam_squares = Mul(beam_gaps, beam_gaps)
    all_squares = Add(length_squares, beam_squares)
    squares, places = TopK <largest = 0> (all_squares, k)
    near = Add(places, start)

    near_lengths = Gather(lengths, near)
    near_beams = Gather(beams, near)
    longer = Sub(length, near_lengths)
    wider = Sub(beam, near_beams)

    # How strange the hull is: in shape, and in size.
    larger = Add(longer, wider)
    slimmer = Sub(longer, wider)
    size_squares = Mul(larger, larger)
    shape_squares = Mul(slimmer, slimmer)
    longest = ReduceMax(all_lengths)
    below = Less(length, longest)
    size_share = Where(below, size_share_below, one)
    counted_squares = Mul(size_squares, size_share)
    strangeness = Mean(counted_squares, shape_squares)
    least_square = ReduceMin <axes = [1], keepdims = 0> (strangeness)
    distance = Sqrt(least_square)

    # Their weights in each band. One that cannot float as deep as this ship does now is hardly her kind.
    near_draughts = Gather(deepest_draughts, near)
    spare = Sub(near_draughts, draught)
    sharp_spare = Div(spare, draught_softness)
    floats = Sigmoid(sharp_spare)
    credence = Max(floats, draught_floor)
    credence_by_band = Unsqueeze(credence, tonnage_and_band_axes)
    near_counts = Gather(counts, near)
    counts_by_band = Transpose <perm = [0, 2, 3, 1]> (near_counts)
    squares_by_band = Unsqueeze(squares, tonnage_and_band_axes)
    softened = Add(squares_by_band, reaches_squared)
    closeness = Div(counts_by_band, softened)
    raw_weights = Mul(closeness, credence_by_band)
    total = ReduceSum(raw_weights, last)
    weights = Div(raw_weights, total)

    # Their tonnages, scaled to this ship's size.
    by_length = Mul(longer, length_power)
    by_beam = Mul(wider, beam_power)
    near_depths = Gather(depths, near)
    deeper = Sub(depth, near_depths)
    near_depth_powers = Gather(depth_powers, near)
    has_length, has_beam, has_draught, has_depth = Split <axis = 1> (is_known)
    powers = Where(has_depth, near_depth_powers, zero)
    by_depth = Mul(deeper, powers)
    growth = Sum(by_length, by_beam, by_depth)
    growth_of_both = Unsqueeze(growth, second)
    near_tonnages = Gather(log_tonnages, near)
    tonnages_by_kind = Transpose <perm = [0, 2, 1]> (near_tonnages)
    values = Add(tonnages_by_kind, growth_of_both)

    # Lay the weights end to end in order of tonnage, and take the mean tonnage within each band of them.
    rising, order = TopK <largest = 0> (values, k)
    order_of_one = Unsqueeze(order, band_axis)
    order_by_band = Concat <axis = 2> (order_of_one, order_of_one, order_of_one)
    rising_weights = GatherElements <axis = 3> (weights, order_by_band)
    tops = CumSum(rising_weights, along)
    bottoms = Sub(tops, rising_weights)
    upper = Min(tops, band_tops)
    lower = Max(bottoms, band_bottoms)
    overlap = Sub(upper, lower)
    inside = Relu(overlap)
    rising_by_band = Unsqueeze(rising, band_axis)
    parts = Mul(inside, rising_by_band)
    sums = ReduceSum <keepdims = 0> (parts, last)
    widths = ReduceSum <keepdims = 0> (inside, last)
    means = Div(sums, widths)
    margin = Gather(margins, category)
    widened = Add(means, margin)
    centre, log_low, log_high = Split <axis = 2> (widened)

    # One step of mean shift.
    centre_weights = Gather <axis = 2> (weights, first)
    gaps = Sub(values, centre)
    gap_squares = Mul(gaps, gaps)
    dissent = Add(gap_squares, agreement_squared)
    dissent_squared = Mul(dissent, dissent)
    pulls = Div(centre_weights, dissent_squared)
    pulled = Mul(pulls, values)
    pulled_sum = ReduceSum(pulled, last)
    pull_sum = ReduceSum(pulls, last)
    log_estimate = Div(pulled_sum, pull_sum)
    estimate = Exp(log_estimate)
    low = Exp(log_low)
    high = Exp(log_high)
    lowest = Min(low, estimate)
    highest = Max(high, estimate)
    tonnages = Concat <axis = 2> (estimate, lowest, highest)

    near_families = Gather(families, near)
    ballots = Gather(one_hot, near_families)
    voices = Gather <axis = 1> (weights, first)
    votes = MatMul(voices, ballots)
    winners = ArgMax <axis = 2, keepdims = 0> (votes)
    family = Gather <axis = 1> (winners, first)
}
"""


def save(
    path: Path,
    prototypes: pd.DataFrame,
    choices: Choices,
    margins: dict[str, list[float]],
    class_tables: dict[str, ClassTable],
    with_deadweight: list[str],
) -> None:
    """`margins` widen each category's ranges of gross tonnage and deadweight, in logarithms."""
    sizes = prototypes.groupby("category").size()
    families, family_names = pd.factorize(prototypes["family"], sort=True)
    widening = np.array([margins.get(category, [0, 0]) for category in sizes.index])
    counts = prototypes["ships"] ** choices.count_power
    family_ships = prototypes.groupby(["category", "family"])["ships"].transform("sum")
    rarity = 1 / family_ships.clip(lower=RAREST_FAMILY_SHIPS) ** choices.rarity_power
    reaches = [[choices.reach, choices.range_reach, choices.range_reach]] * 2
    integers = {
        "starts": sizes.cumsum() - sizes,
        "ends": sizes.cumsum(),
        "most_neighbours": [choices.k],
        "band_axis": [2],
        "tonnage_and_band_axes": [1, 2],
        "first": 0,
        "families": families,
    }
    floats = {
        "lengths": prototypes["length"],
        "beams": prototypes["beam"],
        "weighted_beams": prototypes["beam"] * choices.beam_weight,
        "counts": np.column_stack([counts, counts * rarity, counts * rarity])[:, None],
        "deepest_draughts": prototypes["draught"].fillna(10) + DRAUGHT_ALLOWANCE,
        "depths": prototypes["depth"].fillna(0),
        "depth_powers": prototypes["depth"].notna() * choices.depth_power,
        "log_tonnages": prototypes[["gt", "dwt"]].fillna(0),
        "one_hot": np.eye(len(family_names)),
        "margins": widening[:, :, None] * [0, -1, 1],
        "band_bottoms": [[0.5 - choices.middle / 2], [0], [1 - choices.tail]],
        "band_tops": [[0.5 + choices.middle / 2], [choices.tail], [1]],
        "beam_weight": choices.beam_weight,
        "reaches_squared": np.square(reaches)[:, :, None],
        "length_power": 3 - choices.beam_power,
        "beam_power": choices.beam_power,
        "agreement_squared": choices.agreement**2,
        "size_share_below": SIZE_SHARE_BELOW,
        "draught_softness": DRAUGHT_SOFTNESS,
        "draught_floor": DRAUGHT_FLOOR,
    }
    graph = onnx.parser.parse_graph(_GRAPH)
    graph.initializer.extend(from_array(np.asarray(value, np.int64), name) for name, value in integers.items())
    graph.initializer.extend(from_array(np.asarray(value, np.float32), name) for name, value in floats.items())
    longest_m = np.exp(prototypes.groupby("category")["length"].max()).round().to_dict()
    details = Details(
        list(sizes.index), longest_m, with_deadweight, [name or None for name in family_names], class_tables
    )
    save_model(graph, path, "tonnage", FEATURES, msgspec.to_builtins(details) | {"choices": choices._asdict()})
