import csv
import random
import tracemalloc
from collections import Counter
from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forepeak import InputError, Particulars, Position
from forepeak.recordings import sorting
from forepeak.recordings.track_tables import is_track_table, read_track_table

NOON = datetime(2024, 2, 1, 12, tzinfo=UTC).timestamp()
PLAIN = "mmsi,time,lat,lon,sog,cog,heading\n"
GOOD = "244000002,2024-02-01T12:00:00Z,50.5,-1.25,10.1,0,0\n"


@pytest.fixture
def read(tmp_path):
    def positions(text, dropped=None, progress=lambda _: None):
        (path := tmp_path / "tracks.csv").write_text(text)
        return list(read_track_table(path, Counter() if dropped is None else dropped, progress))

    return positions


def test_the_plain_layout_keeps_zero_apart_from_unknown(read):
    assert read(PLAIN + GOOD + "244000003,2024-02-01T12:00:01Z,91,181,102.3,360,511\n") == [
        (NOON, Position(244000002, "class_a", 50.5, -1.25, 10.1, 0, 0)),
        (NOON + 1, Position(244000003, "class_a", None, None)),
    ]


def test_the_noaa_layout_with_its_wrapped_courses(read):
    header = "MMSI,BaseDateTime,LAT,LON,SOG,COG,Heading,VesselName,IMO,CallSign,VesselType,Status,Length,Width,Draft,"
    rows = "366000001,2024-02-01T12:00:00,40,-74,5,-139.6,511.0,ALPHA,IMO0000000,WX1,37.0,,12.0,4.0,0.0,,B\n"
    alpha = Particulars("ALPHA", "WX1", ship_type=37, length_m=12, beam_m=4)
    assert read(f"{header}Cargo,TransceiverClass\n{rows}") == [
        (NOON, Position(366000001, "class_b", 40, -74, 5, 270, particulars=alpha))
    ]


def test_the_danish_layout_has_the_day_first_and_words_for_codes(read):
    text = (
        "# Timestamp,Type of mobile,MMSI,Latitude,Longitude,Navigational status,ROT,SOG,COG,Heading,IMO,Callsign,Name,"
        "Ship type,Width,Length,Draught,Destination,A,B,C,D\n"
        "01/02/2024 12:00:00,Class A,219000001,55,12,At anchor,-1.1,0.1,20,21,9000001,OX1,BRAVO,"
        "Tanker,,,6.3,KIEL,80,20,0,16\n"
        "01/02/2024 12:00:01,Base Station,2190001,55,12,Unknown value,,,,,Unknown,Unknown,,Undefined,,,,Unknown,,,,\n"
    )
    bravo = Particulars("BRAVO", "OX1", 9000001, 80, 100, 16, 80, 20, 0, 16, 6.3, "KIEL")
    assert read(text) == [
        (NOON, Position(219000001, "class_a", 55, 12, 0.1, 20, 21, -1.1, 1, particulars=bravo)),
        (NOON + 1, Position(2190001, "base_station", 55, 12)),
    ]


def test_the_helcom_layout_has_milliseconds(read):
    text = (
        '"timestamp_pretty";"timestamp";"msgid";"targetType";"mmsi";"lat";"long";"shipType";"name"\n'
        '"01/02/2024 12:00:00";1706788800500;18;"B";230000001;60.1;24.9;"SAILING";"CHARLIE"\n'
    )
    charlie = Particulars("CHARLIE", ship_type=36)
    assert read(text) == [
        (NOON + 0.5, Position(230000001, "class_b", 60.1, 24.9, message_type=18, particulars=charlie))
    ]


def test_a_vessels_unchanged_particulars_are_one_object(read):
    rows = (f'244000002,{NOON + second:.0f},50,-1,ALPHA\u00a0ONE,"9,000,001"\n' for second in range(3))
    first, _, last = (position.particulars for _, position in read("mmsi,time,lat,lon,name,imo\n" + "".join(rows)))
    assert first is last
    assert first == Particulars("ALPHA ONE", imo=9000001)


def test_bad_rows_are_counted_by_reason_and_cost_no_good_row(read):
    changes = [
        ("50.5", "95"),
        ("244000002", "x"),
        ("244000002", "2.44E+08"),
        ("-02-", "-13-"),
        (",0,0", ""),
        ("10", '"10'),
    ]
    dropped = Counter()
    positions = read(PLAIN + "".join(GOOD.replace(*change) + GOOD * 2 for change in changes), dropped)
    assert len(positions) == 12
    assert dropped == {"bad lat": 1, "bad mmsi": 2, "bad time": 1, "wrong number of cells": 2}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN + GOOD + GOOD.replace("50.5", "5030.0") * 2, r"line 3, column 'lat': '5030.0' is not between.*2 of 3"),
        (PLAIN + GOOD.replace(".", ","), "do not have the header's 7 cells"),
        (PLAIN + GOOD.replace("2024-02-01T", "01/02/2024 "), "day or the month first"),
        (PLAIN.replace("sog", "speed (km/h)") + GOOD, "sog must be in kn"),
        (PLAIN.replace("time", "time (local)") + GOOD, "time must be in UTC"),
        (PLAIN.replace("lon", "x") + GOOD, "no column named 'lon'"),
        (PLAIN, "no rows"),
    ],
)
def test_a_table_that_cannot_be_trusted_is_an_error(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_row_order_does_not_matter_even_when_sorting_goes_to_disk(read, monkeypatch):
    rng = random.Random(0)
    rows = [f"{rng.randint(1, 5)},{NOON + rng.randrange(300)},{rng.random()},0,1,1,1\n" for _ in range(20_000)]
    in_memory, told = read(PLAIN + "".join(rows)), []
    rng.shuffle(rows)
    monkeypatch.setattr(sorting, "RUN_BYTES", 50_000)
    assert read(PLAIN + "".join(rows), progress=told.append) == in_memory
    assert [utc for utc, _ in in_memory] == sorted(float(row.split(",")[1]) for row in rows)
    assert told == sorted(told)
    assert told[-1] == len(PLAIN + "".join(rows))


@given(st.lists(st.lists(st.binary(min_size=3, max_size=3) | st.sampled_from([b"\0\0\0", b"a\0\0", b"a\0b"]))))
def test_the_sort_agrees_with_pythons(batches):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sorting, "RUN_BYTES", 12)
        merged = sorting.in_order(np.array(batch, "S3") for batch in batches)
        assert b"".join(part.tobytes() for part in merged) == b"".join(sorted(one for b in batches for one in b))


def test_the_sort_holds_only_a_small_part_in_memory(monkeypatch):
    monkeypatch.setattr(sorting, "RUN_BYTES", 1 << 20)
    rng = np.random.default_rng(0)
    tracemalloc.start()
    count = sum(map(len, sorting.in_order(np.frombuffer(rng.bytes(1 << 18), "S128") for _ in range(160))))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count * 128 == 40 << 20
    assert peak < 5 << 20


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("tracks.txt", PLAIN + GOOD, True),
        ("misnamed.csv", "id,when,y,x\n1,2,3,4\n", True),
        ("log.csv", "epoch,AIS_Sentences\n1700000000,!AIVDM,1,1,,A,0,0*00\n", False),
        ("vdr.csv", 'timestamp,type,id,message\n2024-02-01T12:00:00.000Z,NMEA0183,,"$GPHDT,1.0,T*00"\n', False),
        ("noise.nmea", "\0\1\2", False),
    ],
)
def test_track_tables_are_told_from_raw_logs(tmp_path, name, text, expected):
    (path := tmp_path / name).write_text(text)
    assert is_track_table(path) is expected


@pytest.mark.parametrize(
    ("name", "separator", "columns"),
    [("noaa", ",", "MMSI LAT LON"), ("dma", ",", "MMSI Latitude Longitude"), ("helcom", ";", "mmsi lat long")],
)
def test_the_publishers_own_files_lose_no_row(shared, name, separator, columns):
    path, dropped = shared / f"data/layouts/{name}.csv", Counter()
    with path.open() as file:
        rows = [tuple(float(row[key]) for key in columns.split()) for row in csv.DictReader(file, delimiter=separator)]
    positions = read_track_table(path, dropped, lambda _: None)
    assert sorted((position.mmsi, position.lat, position.lon) for _, position in positions) == sorted(rows)
    assert not dropped
