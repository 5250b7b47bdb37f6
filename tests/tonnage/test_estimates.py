import pytest

from commands import printed_rows, refusal, write_table

HEADER = "ship_type,length,beam"


@pytest.fixture
def estimate(tmp_path):
    def rows(*lines, header=HEADER, options=()):
        return printed_rows("tonnage", write_table(tmp_path / "ships.csv", header, *lines), *options)

    return rows


@pytest.mark.parametrize(
    ("ship", "gt", "dwt", "tonnage_class"),
    [
        pytest.param("80,333,60", 160_000, 305_000, "300000 DWT", id="VLCC"),
        pytest.param("80,183,32", 29_500, 49_000, "50000 DWT", id="medium-range tanker"),
        pytest.param("70,300,50", 107_000, 207_000, "200000 DWT", id="Newcastlemax"),
        pytest.param("70,225,32", 40_000, 76_000, "70000 DWT", id="Panamax"),
        pytest.param("70,90,13", 2500, 3600, "3000 DWT", id="coaster"),
    ],
)
def test_standard_designs_get_their_usual_tonnage(estimate, ship, gt, dwt, tonnage_class):
    (row,) = estimate(ship)
    assert (int(row["est_gt"]), int(row["est_dwt"])) == pytest.approx((gt, dwt), rel=0.1)
    assert int(row["gt_low"]) < gt < int(row["gt_high"])
    assert int(row["dwt_low"]) < dwt < int(row["dwt_high"])
    assert (row["tonnage_class"], row["tonnage_source"]) == (tonnage_class, "estimate")


ORDINARY = {
    "ferry": "60,160,26",
    "largest cruise ship": "60,362,65",
    "river cruiser": "69,135,11",
    "tour boat": "60,12,4",
    "fast catamaran": "40,112,30",
    "crew boat": "40,24,8",
    "largest container ship": "70,400,61",
    "river barge": "79,110,11",
    "canal barge": "79,39,5",
    "bunker barge": "80,45,9",
    "harbour tug": "52,30,11",
    "anchor handler": "31,90,22",
    "pilot boat": "50,15,5",
    "lifeboat": "51,10,3",
    "frigate": "35,140,17",
    "dredger": "33,100,20",
    "inshore fishing boat": "30,10,4",
    "factory trawler": "30,140,19",
    "small yacht": "36,8,3",
    "tall ship": "36,100,14",
    "motor boat": "37,7,3",
}


def test_ordinary_ships_of_every_kind_get_an_estimate_inside_its_range(estimate):
    rows = dict(zip(ORDINARY, estimate(*ORDINARY.values()), strict=True))
    assert [name for name, row in rows.items() if row["tonnage_source"] != "estimate"] == []
    for row in rows.values():
        assert int(row["gt_low"]) <= int(row["est_gt"]) < int(row["gt_high"])


def test_a_ship_sized_like_another_kind_has_a_wider_range_than_that_kind(estimate):
    anchor_handler, other = estimate("31,90,22", "90,90,22")
    assert (anchor_handler["est_gt"], anchor_handler["est_dwt"]) == (other["est_gt"], "")
    assert int(anchor_handler["gt_low"]) < int(other["gt_low"])
    assert int(anchor_handler["gt_high"]) > int(other["gt_high"])


@pytest.mark.parametrize(
    ("ship", "reason"),
    [
        ("70,,20", "length or beam is unknown"),
        ("70,120,0", "length or beam is unknown"),
        ("0,120,20", "ship type is unknown"),
        ("70,1022,126", "no known cargo ship"),
        ("70,20,120", "no known cargo ship"),
        ("80,300,6", "no known tanker ship"),
        ("70,2,1", "no known cargo ship"),
        pytest.param("31,200,22", "no known tug ship", id="a tug that gives the size of her tow"),
    ],
)
def test_an_estimate_is_withheld_with_its_reason(estimate, ship, reason):
    (row,) = estimate(ship)
    assert row["est_gt"] == row["est_dwt"] == row["tonnage_class"] == ""
    assert row["tonnage_source"].startswith(f"withheld: {reason}")


def test_the_range_of_a_cargo_ship_holds_both_a_bulk_carrier_and_a_car_carrier(estimate):
    (row,) = estimate("70,199,32")
    assert int(row["gt_low"]) < 36_000 < 58_000 < int(row["gt_high"])


def test_a_deep_draught_rules_out_a_car_carrier_and_a_light_one_rules_out_nothing(estimate):
    unknown, ballast, laden = estimate("70,199,32,", "70,199,32,6", "70,199,32,13", header=f"{HEADER},draught")
    assert ballast["est_dwt"] == unknown["est_dwt"]
    assert int(laden["dwt_low"]) > int(unknown["dwt_low"])


def test_a_yacht_has_no_deadweight(estimate):
    (row,) = estimate("36,14,4")
    assert (bool(row["est_gt"]), row["est_dwt"]) == (True, "")


def test_rows_come_back_in_order_with_their_own_columns_and_no_formula(estimate):
    rows = estimate("=1+1,Bulk Carrier,225,32", "B,tug,30,10", "C,70,225,32", header="Name,Type,LOA (m),Breadth")
    assert [row["Name"] for row in rows] == ["'=1+1", "B", "C"]
    assert rows[0]["est_gt"] == rows[2]["est_gt"] != rows[1]["est_gt"]


def test_the_register_overrides_by_imo_number_before_mmsi(estimate, tmp_path):
    lines = ["imo,mmsi,gt,dwt,subtype", "IMO 9000001,,58767,18000,Vehicles Carrier", ",244 000 002,35000,,"]
    options = ["--set", f"tonnage.register={write_table(tmp_path / 'register.csv', *lines)}"]
    ships = ["9000001,244000002,70,199,32", ",244000002,,,", ",244000003,70,199,32"]
    by_imo, by_mmsi, unlisted = estimate(*ships, header=f"imo,mmsi,{HEADER}", options=options)
    assert list(by_imo.values())[5:] == [*["58767"] * 3, *["18000"] * 3, "50000 GT", "register"]
    assert (by_mmsi["est_gt"], by_mmsi["est_dwt"], by_mmsi["tonnage_source"]) == ("35000", "", "register")
    assert unlisted["tonnage_source"] == "estimate"


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["ship_type,length", "70,100"], "no column named 'beam'"),
        ([HEADER, "70,100,16", "70,long,16"], "line 3, column 'length': 'long' is not a number"),
        ([HEADER, "70,100,-16"], "line 2, column 'beam': '-16' is below 0"),
        ([HEADER, "zeppelin,100,16"], "line 2, column 'ship_type': 'zeppelin' is not an AIS ship type"),
        (["ship_type,length (ft),beam", "70,330,16"], "length must be in m"),
    ],
)
def test_a_wrong_table_names_its_column_or_row(tmp_path, lines, message):
    assert message in refusal("tonnage", write_table(tmp_path / "ships.csv", *lines))


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["name,gt", "ALPHA,500"], "no column named 'mmsi' or 'imo'"),
        (["mmsi,gt", ",500"], "line 2, column 'gt': '500' belongs to a ship with no MMSI"),
        (["mmsi,gt", "244000002,500", "244000002,600"], "line 3, column 'mmsi': '244000002' is listed twice"),
        (["mmsi,gt", "2.44E+08,500"], "line 2, column 'mmsi': '2.44E+08' is not a whole number"),
    ],
)
def test_a_wrong_register_names_its_column_or_row(tmp_path, lines, message):
    ships = write_table(tmp_path / "ships.csv", HEADER, "70,100,16")
    register = write_table(tmp_path / "register.csv", *lines)
    assert message in refusal("tonnage", ships, "--set", f"tonnage.register={register}")
