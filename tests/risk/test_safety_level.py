from itertools import pairwise, product

import numpy as np
import pytest

from commands import printed_rows, refusal, run, write_table
from forepeak_plugins.risk.hazards import AREAS, HAZARDS
from forepeak_plugins.risk.severity import NOTE, SERIOUS, Severity

MILDEST_FIRST = {
    "visibility": ["good", "moderate", "poor", "fog"],
    "sea_state": ["calm", "slight", "moderate", "rough", "very_rough", "high"],
    "wind": ["light", "strong", "gale", "storm"],
    "weather": ["fair", "rough", "gale", "storm"],
    "lookout": ["proper", "reduced", "absent"],
    "manning": ["full", "short"],
    "fatigue": ["rested", "tired", "exhausted"],
    "nav_aids": ["working", "faulty"],
    "machinery": ["working", "degraded", "failed"],
}
SHIPS = list(product(["fishing", "cargo", "tanker", "passenger", "tug", "pleasure"], [3, 80, 3000, 60_000], AREAS))


@pytest.fixture
def assess(tmp_path):
    def rows(*cases, options=()):
        lines = [",".join(map(str, case.values())) for case in cases]
        return printed_rows("risk", write_table(tmp_path / "conditions.csv", ",".join(cases[0]), *lines), *options)

    return rows


def test_each_row_gets_five_chances_a_range_and_a_level(assess):
    (row,) = assess({"name": "ALPHA", "ship_type": "cargo", "gt": 5000, "area": "coastal", "weather": "fair"})
    chances = [float(row[f"p{level}"]) for level in range(1, 6)]
    assert sum(chances) == pytest.approx(1, abs=1e-4)
    assert float(row["serious_low"]) < float(row["p_serious"]) < float(row["serious_high"])
    assert float(row["p_serious"]) == pytest.approx(sum(chances[2:]), abs=1e-4)
    assert (row["name"], int(row["safety_level"]) <= 2) == ("ALPHA", True)


def test_the_command_says_that_it_is_not_how_likely_an_accident_is(tmp_path):
    assert NOTE in run("risk", write_table(tmp_path / "conditions.csv", "ship_type", "cargo")).stderr


def test_the_records_alone_would_make_a_storm_milder_than_fair_weather():
    """This is the trap that the next test guards against."""
    ship_types, gts, areas = zip(*SHIPS, strict=True)
    fair, storm = (
        Severity().estimate({"ship_type": ship_types, "gt": gts, "area": areas, "weather": [word] * len(SHIPS)})
        for word in ("fair", "storm")
    )
    assert (storm[:, SERIOUS] < fair[:, SERIOUS] - 0.02).any()


@pytest.mark.parametrize(
    ("name", "words"), [*MILDEST_FIRST.items(), ("weather", ["fair", "poor_visibility"])], ids=lambda one: str(one)[:12]
)
def test_worse_conditions_or_a_deficiency_never_lower_the_level(assess, name, words):
    assert MILDEST_FIRST.keys() == HAZARDS.keys()
    random = np.random.default_rng(0)
    cases = [
        {"ship_type": ship_type, "gt": gt, "area": area, "month": random.integers(1, 13), "hour": random.integers(24)}
        | {other: random.choice(list(HAZARDS[other])) if random.random() < share else "" for other in HAZARDS}
        for (ship_type, gt, area), share in product(SHIPS, [0, 0.1, 0.2, 0.4])
    ]
    unknown, *levels = (
        np.array([int(row["safety_level"]) for row in assess(*(case | {name: word} for case in cases))])
        for word in ["", *words]
    )
    for milder, worse in pairwise(levels):
        assert (worse >= milder).all()
    for word, level in zip(words, levels, strict=True):
        assert (level >= unknown).all() or not HAZARDS[name][word].points
    assert (levels[-1] > levels[0]).any()


def test_the_main_reasons_are_named_with_the_weightiest_first(assess):
    (row,) = assess({"ship_type": "cargo", "gt": 5000, "manning": "short", "wind": "storm", "visibility": "Fog"})
    assert (row["safety_level"], row["label"]) == ("5", "critical")
    assert row["reasons"].startswith("storm; fog; ")


def test_a_gale_and_the_sea_that_it_raises_count_once(assess):
    ship = {"ship_type": "cargo", "gt": 5000, "wind": "gale"}
    alone, both = assess(ship | {"sea_state": ""}, ship | {"sea_state": "very_rough"})
    assert both["safety_level"] == alone["safety_level"]


@pytest.mark.parametrize("ship", [{"ship_type": "", "gt": ""}, {"ship_type": "cargo", "gt": 999_999}])
def test_severity_is_withheld_for_an_unknown_or_outlandish_ship_while_the_rules_still_count(assess, ship):
    (row,) = assess(ship | {"wind": "storm"})
    assert (row["p1"], row["p_serious"], row["safety_level"]) == ("", "", "3")
    assert row["reasons"].startswith("storm; severity withheld")


def test_codes_words_and_times_of_day_mean_the_same(assess):
    (coded,) = assess({"ship_type": 70, "gt": 900, "area": "narrow_channel", "month": 3, "hour": 14})
    (worded,) = assess(
        {
            "Type": "\N{FULLWIDTH LATIN CAPITAL LETTER C}argo",
            "GT": 900,
            "Area": "Narrow channel",
            "Month": "March",
            "Hour": "14:30",
        }
    )
    assert list(coded.values())[5:] == list(worded.values())[5:]


def test_what_is_known_only_afterwards_has_no_effect(assess):
    ship = {"ship_type": "fishing", "gt": 9}
    mild, grave = assess(
        ship | {"cause": "poor_maintenance", "event": "breakdown", "level": 1},
        ship | {"cause": "careless_navigation", "event": "capsize_or_sinking", "level": 5},
    )
    assert list(mild.values())[5:] == list(grave.values())[5:]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["colour,size", "red,3"], "no column named"),
        (["ship_type,weather", "cargo,fair", "cargo,sunny"], "line 3, column 'weather': 'sunny' is not one of: fair"),
        (["ship_type,gt", "cargo,big"], "line 2, column 'gt': 'big' is not a number"),
        (["ship_type,hour", "cargo,25"], "line 2, column 'hour': '25' is above 24"),
        (["ship_type,lookout", "cargo,asleep"], "column 'lookout': 'asleep' is not one of: proper, reduced, absent"),
    ],
)
def test_a_wrong_table_names_its_column_or_row(tmp_path, lines, message):
    assert message in refusal("risk", write_table(tmp_path / "conditions.csv", *lines))
