import csv
import io
import math
import re
from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from forepeak import InputError, Table, csv_writer, parse_time

reusing_files = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
NOON = datetime(2024, 1, 31, 12, tzinfo=UTC).timestamp()


@pytest.fixture
def load(tmp_path):
    def whole(text, required=("ship_name", "length"), **options):
        (path := tmp_path / "ships.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        with Table(path, required, aliases={"length": ["loa"]}, units={"length": "m"}, **options) as table:
            return table.whole()

    return whole


@pytest.mark.parametrize(
    "text",
    [
        "ship_name,length\nALPHA,12.5\nBRAVO,1234\n",
        "\ufeffShip Name ,LOA\r\nALPHA,12.5\r\nBRAVO,1234",
        "shipName,length\rALPHA,12.5\rBRAVO,1234\r",
        "length (m);ship_name\n12,5;ALPHA\n1.234;BRAVO\n",
        "length_m\tship_name\n12,5\tALPHA\n1\u00a0234\tBRAVO\n",
        'ship_name,length\nALPHA,12.5\nBRAVO,"1,234"\n',
        'ship_name,length\nALPHA,"12,5"\nBRAVO,"1234,000"\n',
        'sep=,\nFleet list,\n# exported today\n\n"ship_name", "length",\n"ALPHA", "12.5",\n,,\n  \nBRAVO, 1.234E+03,\n',
        "ship_name,length\n-,m\nALPHA,\uff11\uff12.\uff15\nBRAVO,1234\n,\n",
        "ship_name,length,remarks\nALPHA,12.5\nBRAVO,1234,new\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(load, text):
    rows = load(text)
    assert rows.texts("ship_name") == ["ALPHA", "BRAVO"]
    assert rows.numbers("length").tolist() == [12.5, 1234]


def test_decimal_commas_in_quotes_are_not_taken_for_thousands(load):
    assert load('ship_name,length\nALPHA,"12,5"\nBRAVO,"54,573"\n').numbers("length").tolist() == [12.5, 54.573]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "ships.csv is empty"),
        ("ship_name,length\n", "has a header but no rows"),
        ("Fleet\nship_name,lenght\nA,1\n", "no column named 'length'. Line 2 has: 'ship_name, lenght'"),
        ("ship_name,length,Length\nA,1,2\n", "two columns are named 'length'"),
        ("ship_name,length (ft)\nA,1\n", "column 'length (ft)' is in 'ft', but length must be in m"),
        ("ship_name,LOA_feet\nA,1\n", "is in 'feet'"),
        ("ship_name,length\n,ft\nA,1\n", "is in 'ft'"),
        ("ship_name,LOA\nA,1\n\nB,about 2\n", "ships.csv, line 4, column 'LOA': 'about 2' is not a number"),
        ('ship_name,length\n"A\nB",1\nC,inf\n', "line 4, column 'length': 'inf' is not a number"),
        ("ship_name,length\nA,1_0\n", "'1_0' is not a number"),
        ("ship_name,length\nA,-1\n", "'-1' is below 0"),
        ("ship_name;length\nA;1.234\n", "could have a decimal mark or a mark between thousands"),
        ("ship_name,length\nA,12,5\nB\n", "line 2: 'A,12,5' has 3 cells, but the header has 2"),
        ('ship_name,length\n"A,1\nB,2\n', "line 2: a quote is out of place"),
        ("ship_name,length\nA,1\n" + "x" * 200_000, "line 3: the line is longer than 65,536 characters"),
        ("ship_name,length\nÅSE,1\n".encode("latin-1"), "is not UTF-8 text"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_wrong_table_gets_an_error_that_names_the_cause(load, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(text).numbers("length", low=0)


def test_unknown_values_and_absent_columns_are_nan(load):
    rows = load("ship_name,length\nA,\nB,n/a\nC,0\n", optional=["beam"])
    np.testing.assert_equal(rows.numbers("length"), [math.nan, math.nan, 0])
    assert np.isnan(rows.numbers("beam")).all()


def test_words_match_whatever_their_case_and_a_wrong_one_lists_the_choices(load):
    meanings = {"high_speed": 1, "tug": 2}
    assert load("ship_name,length\nHigh Speed,1\nTUG.,1\n,1\n").choices("ship_name", meanings) == [1, 2, None]
    with pytest.raises(InputError, match="'barge' is not one of: high_speed, tug"):
        load("ship_name,length\nbarge,1\n").choices("ship_name", meanings)


def test_line_numbers_hold_across_chunks_and_cells_that_span_them(load):
    rows = load("ship_name,length\n" + '"A\n\nB",1\n' * 60_000 + "C,1\n" * 100_000)
    assert (len(rows), rows.lines[60_000], rows.lines[-1]) == (160_000, 180_002, 280_001)
    assert set(rows.texts("ship_name")) == {"A\n\nB", "C"}


@pytest.mark.parametrize(
    "text",
    [
        "2024-01-31T12:00:00Z", "2024-01-31 12:00", "2024-01-31T17:30:00+05:30", "2024-01-31T07:00:00-0500",
        "2024-01-31 12:00:00 UTC", "31/01/2024 12:00:00", "1/31/24 12:00 PM", "31.01.2024 12:00", "2024/01/31 12:00",
        "31 Jan 2024 12:00", "January 31, 2024 12:00", "1706702400", "1706702400000", "20240131120000",
    ],
)  # fmt: skip
def test_every_spelling_of_a_time_gives_the_same_instant(load, text):
    assert parse_time(text) == NOON
    assert load(f'time,length\n"{text}",1\n', ["time"]).times("time").tolist() == [NOON]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("01/02/2024", "day or the month first"),
        ("45322", "serial number"),
        ("1.7067E+09", "lost digits"),
        ("2024-02-30", "not a real date"),
        ("2024", "not a date"),
        ("now", "not a date"),
    ],
)
def test_a_doubtful_time_is_refused_with_the_reason(load, text, message):
    with pytest.raises(InputError, match=message):
        load(f"time,length\n{text},1\n", ["time"]).times("time")


@pytest.mark.parametrize(("telling", "month"), [("13/02/2024", 2), ("02/13/2024", 1)])
def test_a_date_far_down_the_file_settles_day_and_month(tmp_path, telling, month):
    (path := tmp_path / "times.csv").write_text("time,n\n" + "01/02/2024,1\n" * 50_000 + f"{telling},1\n")
    with Table(path, ["time"]) as table:
        assert datetime.fromtimestamp(next(iter(table)).times("time")[0], UTC).month == month


@reusing_files
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False, width=32), min_size=1), st.sampled_from(".,"))
def test_numbers_come_back_exactly_with_either_decimal_mark(load, numbers, mark):
    numbers = [0.5, *numbers]
    text = "ship_name;length\n" + "".join(f"A;{number!r}\n".replace(".", mark) for number in numbers)
    assert load(text).numbers("length").tolist() == numbers


@reusing_files
@given(st.text('0123456789,;."\n\r\t -:/TZe\0²٣', max_size=60), st.booleans())
def test_no_text_raises_anything_but_an_input_error(load, text, lenient):
    for read in ("numbers", "times"):
        try:
            rows = load(f"ship_name,length\n{text}", lenient=lenient)
            assert len(getattr(rows, read)("length")) == len(rows)
        except InputError as error:
            assert "ships.csv" in str(error)


def written(*rows):
    csv_writer(out := io.StringIO()).writerows(rows)
    return list(csv.reader(io.StringIO(out.getvalue(), newline="")))


def test_formulas_are_defused_and_numbers_are_left_alone():
    row = ["=1+1", "@SUM(A1)", "-2+3", "+cmd", "-1.5", -2, "1e-05", "a-b", None]
    assert written(row) == [["'=1+1", "'@SUM(A1)", "'-2+3", "'+cmd", "-1.5", "-2", "1e-05", "a-b", ""]]


@given(st.lists(st.text('=+-@\t\r\n ,"1.ea', max_size=6), min_size=2, max_size=3))
@example(["-1,2+a", ""])
def test_no_written_cell_starts_a_formula(row):
    (cells,) = written(row)
    assert len(cells) == len(row)
    assert all(re.fullmatch(r"\s*[+-][\d.]+(e[+-]?\d+)?|(?!\s*[=+@-]).*", cell, re.DOTALL) for cell in cells)
